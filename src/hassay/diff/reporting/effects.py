"""What a search found, and what it could not reach, as the parts of a report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from hassay.base.wording import count
from hassay.diff.changes.subjects import Subject
from hassay.diff.problems import Noticed
from hassay.diff.reporting.wording import Wording, shown
from hassay.diff.search.search import Case, Search
from hassay.logic.routines import Routine
from hassay.logic.steps import FireEvent
from hassay.privacy.masking import mask
from hassay.report.model import Difference, Effect
from hassay.source.problems import Problem, Skip

_HINT = "give a default, or guard the step"
_NOUNS = {"action": "step"}


@dataclass(frozen=True)
class Generated(Difference):
    """A difference in a generated situation. For a computed state, `action` is `state`."""

    when: str


def effects(search: Search) -> Iterator[Effect]:
    head = search.changes.head
    owners = list(dict.fromkeys(case.divergence.owner for case in search.cases.values()))
    for case in sorted(search.cases.values(), key=lambda c: owners.index(c.divergence.owner)):
        name, when, outcome = worded(search, case)
        owner = case.divergence.owner
        if isinstance(owner, Routine):
            node = owner.heading if owner in head.routines else None
        else:
            node = head.entities.get(owner or "")
        edits = [site.part.node for site in case.subject.edits if site.routine is owner]
        if node and owner in head.routines and len(case.subject.hunks) == 1:
            node = next((one for one in edits if one.location.file == node.location.file), node)
        others = case.situations - 1
        like = f" (and in {count(others, 'like situation')})" if others else ""
        place = str(node.location) if node else ""
        yield Effect(
            name, place, f"{when}, {outcome}{like}", list(_differences(search, case, when))
        )


def worded(search: Search, case: Case) -> tuple[str, str, str]:
    """Whose difference it is, when it shows, and what it is."""
    wording, owner = Wording(search.stages, case.subject), case.divergence.owner
    name = owner.name if isinstance(owner, Routine) else wording.name(owner or "")
    return name, wording.when(case.plan, case.choices), wording.outcome(case.divergence, case.plan)


def new_errors(search: Search) -> Noticed:
    for error, subject, plan in search.new_errors:
        if error.cause != "made up":
            when = Wording(search.stages, subject).when(plan)
            message = mask(f"{_titled(error.owner)} now raises {when}: {error.reason}")
            rule = "new-error" if error.cause == "home" else "outage-raises"
            yield rule, Problem(error.node, message, _HINT)


def skips(search: Search) -> Iterator[Skip]:
    for subject in search.tallies:
        yield from _skips_of(search, subject)
    for error, _, _ in search.new_errors:
        if error.cause == "made up":
            why = f"it raised, perhaps only on a value that hassay made up: {error.reason}"
            yield Skip(f"{_titled(error.owner)} at {error.node.location}", why)


def quiet(search: Search) -> Iterator[str]:
    """What was edited, and was run in every edited part, with nothing to show for it."""
    doubted = {subject for _, subject, _ in search.new_errors}
    for subject, tally in search.tallies.items():
        is_quiet = subject.is_edited and not tally.differs and subject not in doubted
        if is_quiet and not (search.callers_differ(subject) or any(_skips_of(search, subject))):
            yield subject.name


def counted(subjects: list[Subject]) -> str:
    kinds = Counter("" if s.entity else next(iter(s.routines.values())).domain for s in subjects)
    return ", ".join(
        count(number, kind) if kind else count(number, "computed entity", "computed entities")
        for kind, number in sorted(kinds.items())
    )


def _skips_of(search: Search, subject: Subject) -> Iterator[Skip]:
    tally, head = search.tallies[subject], search.changes.head
    routine = subject.routines.get(head)
    node = head.entities.get(subject.entity) if subject.entity else routine and routine.heading
    what = f'"{subject.name}"' + (f" at {node.location}" if node else "")
    parts = [site.part for hunk in subject.hunks for site in hunk]
    if not tally.situations:
        yield Skip(what, f"no situation could be run: {tally.obstacle or 'nothing sets it off'}")
    elif subject.entity and not tally.differs:
        if any(part.role == "action" for part in parts):
            yield Skip(what, "its changed steps may not have been reached")
        elif not tally.has_acted:
            yield Skip(what, "no situation gave it a state")
    elif not (tally.differs or tally.has_acted or any(search.unreached(subject))):
        yield Skip(what, "no situation made it call anything")
    for kind, at in search.unreached(subject) if tally.situations else ():
        state, role = kind.split()
        noun = f"{state} {_NOUNS.get(role, role)}"
        yield Skip(what, f"no situation reached its {noun} at {at.location}")
    if any(isinstance(site.part, FireEvent) for site in subject.edits) and not tally.differs:
        yield Skip(what, "an event that it fires has changed, which only a listener would show")


def _differences(search: Search, case: Case, when: str) -> Iterator[Generated]:
    versions = {version.name: version for version in search.changes.versions}
    merged: dict[str, Generated] = {}
    for made in case.divergence.group.calls:
        call = made.call
        source = versions[made.side].wiring.entity_of(made.routine) if made.routine else None
        one = Generated(
            _second(call["time"]), made.side, call["action"], [], source, call["data"], when
        )
        merged.setdefault(repr(one), one).entity_id.extend(call["entity_id"])
    yield from merged.values()
    for state in case.divergence.states:
        time = _second(state.time.isoformat())
        for side, value in zip(versions, (state.old, state.new), strict=True):
            held = shown(state.entity, state.attribute, value)
            data: dict[str, Any] = {state.attribute or "state": held}
            if value is not None or state.attribute:
                yield Generated(time, side, "state", [state.entity], state.entity, data, when)


def _second(time: str) -> str:
    return datetime.fromisoformat(time).isoformat(timespec="seconds")


def _titled(owner: Routine | str) -> str:
    return f'{owner.domain} "{owner.name}"' if isinstance(owner, Routine) else owner or "the home"
