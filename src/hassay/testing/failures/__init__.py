"""The message of a failed test: when, what had happened, and why."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from hassay.base.wording import count
from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.privacy.masking import mask
from hassay.protocol import TimelineEntry
from hassay.report.of_tests import Entry, Failure
from hassay.testing.failures.bearing import Bearing, Subject

_TIMELINE_LINES = 30
_WIDEST = 500


def explain(
    engines: Engines, home: Home | None, summary: str, subject: Subject, touched: Collection[str]
) -> Failure:
    """`touched` are the entities that the test has set."""
    failure = Failure(_safe(summary), home.now.isoformat() if home else None)
    if not (home and home.is_open):
        return failure
    happened = home.timeline()
    bearing = Bearing(engines.project, happened, subject, touched)
    why = bearing.reasons(home.why_not_called(bearing.suspects))
    kept = _without_repeats(bearing.lines())[-_TIMELINE_LINES:]
    timeline = [_entry(engines, line) for line in kept]
    if left_out := len(happened) - len(kept):
        timeline.append(Entry(home.now.isoformat(), "gap", f"{count(left_out, 'line')} left out"))
    return replace(failure, why=[_entry(engines, line) for line in why], timeline=timeline)


def as_text(failure: Failure) -> str:
    lines = [failure.what]
    if failure.time:
        now = datetime.fromisoformat(failure.time)
        lines.append(f"at {now.isoformat(' ', 'seconds')}")
        lines += ["why:", *(f"  {_placed(one)}" for one in failure.why)] if failure.why else []
        lines += ["timeline:"] if failure.timeline else []
        for entry in failure.timeline:
            moment = datetime.fromisoformat(entry.time)
            day = "" if moment.date() == now.date() else f"{moment:%b %d} "
            line = f"{day}{moment:%H:%M:%S}  {_placed(entry)}"
            lines.append(f"  ({entry.text})" if entry.kind == "gap" else f"  {line}")
    return "\n".join(lines)


def located(engines: Engines, line: TimelineEntry) -> str:
    return line["text"] + place_of(engines, line["node"])


def place_of(engines: Engines, node: int | None) -> str:
    return "" if node is None else f" ({engines.node(node).location})"


def _placed(entry: Entry) -> str:
    return entry.text + (f" ({entry.file}:{entry.line})" if entry.file else "")


def _entry(engines: Engines, line: TimelineEntry) -> Entry:
    place = () if line["node"] is None else engines.node(line["node"]).location[:2]
    return Entry(line["time"], line.get("kind", "note"), _safe(line["text"]), *place)


def _safe(text: str) -> str:
    """Cut only once it is masked: half of a secret would not have been recognised."""
    return "\n".join(line[:_WIDEST] for line in mask(text).split("\n"))


def _without_repeats(lines: list[TimelineEntry]) -> list[TimelineEntry]:
    """Of what happens again and again, such as each minute, the first time and the last two."""
    keys = [(line["text"], line["node"]) for line in lines]
    total, seen = Counter(keys), Counter[tuple[str, int | None]]()
    kept = []
    for key, line in zip(keys, lines, strict=True):
        seen[key] += 1
        if seen[key] == 1 or seen[key] > total[key] - 2:
            kept.append(line)
    return kept
