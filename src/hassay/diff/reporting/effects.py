"""The differences and new errors that a search found, as the parts of a report."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hassay.base.wording import count
from hassay.diff.changes.subjects import Subject
from hassay.diff.problems import Noticed
from hassay.diff.reporting.timeline import timeline
from hassay.diff.reporting.wording import Wording, shown, titled
from hassay.diff.search.search import Case, Search
from hassay.logic.routines import Routine
from hassay.privacy.masking import mask
from hassay.report.model import Difference, Effect
from hassay.source.problems import Problem

_HINT = "give a default, or guard the step"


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
        stages = search.stages[case.subject]
        wording = Wording(stages, case.subject)
        yield Effect(
            *(name, place, f"{when}, {outcome}{like}", list(_differences(case, wording, when))),
            timeline(case, wording, stages[1].guesses.zone),
        )


def worded(search: Search, case: Case) -> tuple[str, str, str]:
    """Whose difference it is, when it shows, and what it is."""
    wording, owner = Wording(search.stages[case.subject], case.subject), case.divergence.owner
    name = owner.name if isinstance(owner, Routine) else wording.name(owner or "")
    return name, wording.when(case.plan, case.choices), wording.outcome(case.divergence, case.plan)


def new_errors(search: Search) -> Noticed:
    for error, subject, plan in search.new_errors:
        if error.cause != "made up":
            when = Wording(search.stages[subject], subject).when(plan)
            message = mask(f"{titled(error.owner)} now raises {when}: {error.reason}")
            rule = "new-error" if error.cause == "home" else "outage-raises"
            has_templates = any(node.is_template for node in error.node.walk())
            yield rule, Problem(error.node, message, _HINT if has_templates else None)


def counted(subjects: list[Subject]) -> str:
    kinds = Counter("" if s.entity else next(iter(s.routines.values())).domain for s in subjects)
    return ", ".join(
        count(number, kind) if kind else count(number, "computed entity", "computed entities")
        for kind, number in sorted(kinds.items())
    )


def _differences(case: Case, wording: Wording, when: str) -> Iterator[Difference]:
    versions = {version.name: version for version in case.subject.versions}
    merged: dict[str, Generated] = {}
    for made in case.divergence.group.calls:
        call = made.call
        source = versions[made.side].wiring.entity_of(made.routine) if made.routine else None
        one = Generated(
            wording.time(call["time"]), made.side, call["action"], [], source, call["data"], when
        )
        merged.setdefault(repr(one), one).entity_id.extend(call["entity_id"])
    yield from merged.values()
    for state in case.divergence.states:
        time = wording.time(state.time.isoformat())
        for side, value in zip(versions, (state.old, state.new), strict=True):
            held = shown(state.entity, state.attribute, value)
            data: dict[str, Any] = {state.attribute or "state": held}
            if value is not None or state.attribute:
                yield Generated(time, side, "state", [state.entity], state.entity, data, when)
