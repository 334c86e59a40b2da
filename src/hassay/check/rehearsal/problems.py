"""What a rehearsal found, as problems: each once, in the simplest situation that showed it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hassay.check.rehearsal.director import Record
from hassay.check.rehearsal.extent import title_of
from hassay.check.rehearsal.sightings import Sighting
from hassay.client.engines import Engines
from hassay.findings.messages import without_python
from hassay.protocol.rehearsal import Fault
from hassay.source.nodes import Location
from hassay.source.problems import Problem
from hassay.trials.routes import Route

RULES = {
    "template": "failing-template",
    "undefined": "undefined-in-run",
    "command": "refused-command",
    "value": "refused-value",
}
# The first whose pattern is in the message is taken.
_HINTS = (
    (r"^'\w+' is undefined", "correct the name, or set the variable on every way here"),
    (r"cannot (combine|compare)", "convert both sides to one type"),
    (r"argument", "correct the arguments"),
    (r"does not support", "use an action that the device supports"),
    (r"by zero", "test the divisor first"),
)
_OTHERWISE = {
    "template": "give a default, or guard the value",
    "undefined": "correct the name, or give a default",
    "command": "give a value that the action and the device accept",
    "value": "give `{{ none }}` in that case, or add an `availability` template",
}
_NAME = re.compile(r"^'(\w+)' is undefined|has no attribute '(\w+)'")
_NOT_A_NUMBER = re.compile(r" has device class .* non-numeric value: ('.*?') \(<class.*")


class Found(NamedTuple):
    rule: str
    problem: Problem
    fault: Fault
    routes: list[Route]  # that showed it, the simplest first


def problems_of(engines: Engines, record: Record) -> Iterator[Found]:
    by_place: dict[Location, list[Sighting]] = {}
    for sighting in sorted(record.faults, key=_rank):
        by_place.setdefault(engines.node(sighting.fault["node"]).location, []).append(sighting)
    for seen in by_place.values():
        fault = seen[0].fault
        alike = [s.route for s in seen if s.route and s.fault["message"] == fault["message"]]
        yield Found(RULES[fault["kind"]], _problem(engines, seen), fault, alike)


def _problem(engines: Engines, seen: list[Sighting]) -> Problem:
    fault, situation, subject, *_ = seen[0]
    routines, node = engines.project.routines, engines.node(fault["node"])
    owners = [routines[at] for one in seen if (at := one.fault["routine"]) is not None]
    said = _NOT_A_NUMBER.sub(r" must be a number, and is given \1", fault["message"])
    said = without_python(said).removeprefix("Validation error: ").rstrip(".")
    said = said.replace("__new__()", "the function")
    name = _NAME.search(said) if fault["kind"] == "undefined" else None
    is_of_a_step = fault["kind"] == "command" and fault["step"] is not None
    caller = subject if owners and subject is not owners[0] else None
    if caller:
        situation = f"called from {title_of(caller)} {situation}".strip()
    return Problem(
        node,
        f"{said} ({situation})" if situation else said,
        next((hint for sign, hint in _HINTS if re.search(sign, said)), _OTHERWISE[fault["kind"]]),
        None if fault["is_proven"] else "warning",
        (name[1] or name[2]) if name else None,
        explained_by=(engines.node(fault["step"] or 0) if is_of_a_step else node,),
        related=((caller.heading, "called from here"),) if caller else (),
        seen_in=tuple(dict.fromkeys(routine.heading for routine in owners)),
    )


def _rank(sighting: Sighting) -> tuple[bool, bool, bool, int]:
    fault = sighting.fault
    is_logged = fault["kind"] == "undefined"
    return is_logged, not fault["is_proven"], *sighting.effort
