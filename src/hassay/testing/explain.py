"""The message of a failed test: when, what had happened, and why."""

from collections.abc import Collection
from datetime import datetime

from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.logic.references import entity_ids
from hassay.logic.routines import Routine
from hassay.privacy.masking import mask
from hassay.protocol import TimelineEntry

_TIMELINE_LINES = 30
_SUSPECTS = 6
_WIDEST = 500


def failure_message(
    engines: Engines, home: Home | None, summary: str, about: Collection[str]
) -> str:
    """`about` names the entities and actions that the failure concerns."""
    lines = [summary]
    if home:
        lines.append(f"at {home.now.isoformat(' ', 'seconds')}")
    if home and home.is_open:
        if reasons := home.why_not_called(_suspects(engines, about)):
            lines += ["why:", *(f"  {located(engines, line)}" for line in reasons)]
        if timeline := home.timeline():
            lines += ["timeline:", *_timeline(engines, timeline, home.now)]
    masked = mask("\n".join(lines))
    # Cut only now: half of a secret would not have been recognised.
    return "\n".join(line[:_WIDEST] for line in masked.split("\n"))


def located(engines: Engines, line: TimelineEntry) -> str:
    return line["text"] + place_of(engines, line["node"])


def place_of(engines: Engines, node: int | None) -> str:
    return "" if node is None else f" ({engines.node(node).location})"


def _timeline(engines: Engines, timeline: list[TimelineEntry], now: datetime) -> list[str]:
    lines = ["  ..."] if len(timeline) > _TIMELINE_LINES else []
    for line in timeline[-_TIMELINE_LINES:]:
        moment = datetime.fromisoformat(line["time"])
        day = "" if moment.date() == now.date() else f"{moment:%b %d} "
        lines.append(f"  {day}{moment:%H:%M:%S}  {located(engines, line)}")
    return lines


def _suspects(engines: Engines, about: Collection[str]) -> list[int]:
    """The routines with a step that fits best: the action and the entity, else either."""
    routines = engines.project.routines
    scores = [_best_fit(routine, set(about)) for routine in routines]
    best = max(scores, default=0)
    return [position for position, score in enumerate(scores) if score == best > 0][:_SUSPECTS]


def _best_fit(routine: Routine, about: set[str]) -> int:
    if routine.domain not in ("automation", "script"):
        return 0
    fits = (
        (part.action.text in about)
        + 2 * any(about.intersection(entity_ids(target)) for target in part.targets())
        for part in routine.walk()
        if part.role == "action"
    )
    return max(fits, default=0)
