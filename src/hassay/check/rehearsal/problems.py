"""What a rehearsal found, as problems: each once, in the simplest situation that showed it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hassay.check.rehearsal.director import Record
from hassay.check.rehearsal.takes import in_words
from hassay.client.engines import Engines
from hassay.findings.messages import without_python
from hassay.protocol.rehearsal import Fault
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
    by_place: dict[object, list[tuple[Fault, Route]]] = {}
    for fault, route in sorted(record.faults, key=lambda pair: _rank(*pair)):
        by_place.setdefault(engines.node(fault["node"]).location, []).append((fault, route))
    for seen in by_place.values():
        fault, route = seen[0]
        routines = engines.project.routines
        owners = (routines[at] for one, _ in seen if (at := one["routine"]) is not None)
        node = engines.node(fault["node"])
        said = _NOT_A_NUMBER.sub(r" must be a number, and is given \1", fault["message"])
        said = without_python(said).removeprefix("Validation error: ").rstrip(".")
        name = _NAME.search(said) if fault["kind"] == "undefined" else None
        step = None if fault["step"] is None else engines.node(fault["step"])
        problem = Problem(
            node,
            ", ".join(filter(None, [said, in_words(route)])),
            next((h for p, h in _HINTS if re.search(p, said)), _OTHERWISE[fault["kind"]]),
            None if fault["is_proven"] else "warning",
            (name[1] or name[2]) if name else None,
            explained_by=(step,) if step and fault["kind"] == "command" else (node,),
            seen_in=tuple(dict.fromkeys(routine.heading for routine in owners)),
        )
        alike = [way for one, way in seen if one["message"] == fault["message"]]
        yield Found(RULES[fault["kind"]], problem, fault, alike)


def _rank(fault: Fault, route: Route) -> tuple[bool, bool, bool, int]:
    is_logged = fault["kind"] == "undefined"
    return is_logged, not fault["is_proven"], route.aim.call is not None, len(route.given)
