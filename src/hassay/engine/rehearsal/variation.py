"""Renders a template that failed again with other values, to see whether the fault is its own."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from homeassistant.core import State

from hassay.engine.rehearsal.reliance import Reliance
from hassay.logic.templates import Template
from hassay.logic.templates.paths import Path, holding, path_of

_ANY_VALUE = (7, "on", [1, 2, 3], datetime(2026, 6, 15, 6, 30, tzinfo=UTC), {"a": 1}, "06:30:00")
_MOST_VARIED = 8  # values that are changed one at a time
# No value of any type could mend these.
_MISSPELT = re.compile(
    r"positional argument|unexpected keyword argument|invalid keyword argument|^'\w+' is undefined"
    r"|takes (no|exactly|at most|at least) |missing required argument|No (filter|test) named"
)
# These come of a value's type, where the rest come of what it holds.
_OF_TYPE = re.compile(
    r"^'(str|int|float|bool|datetime\.\w+|[\w.]*State\w*) object' has no attribute"
)
_OF_ABSENCE = re.compile(r"None|Undefined")
_INVALID_INPUT = re.compile(r"(?:invalid input|could not convert str to datetime:) '(.+?)'")


class Failure(NamedTuple):
    message: str
    kind: type[BaseException] | None  # None for what is only logged

    @property
    def shape(self) -> str:
        return re.sub(r"-?[\d.]+", "0", self.message)


class Rendered(NamedTuple):
    result: Any
    failure: Failure | None


@dataclass
class Change:
    states: dict[str, str] = field(default_factory=dict)
    attributes: dict[tuple[str, str], Any] = field(default_factory=dict)
    paths: dict[Path, Any] = field(default_factory=dict)

    def state(self, entity_id: str, old: Any) -> Any:
        attributes = {name: v for (own, name), v in self.attributes.items() if own == entity_id}
        if not attributes and entity_id not in self.states:
            return old
        text = self.states.get(entity_id, old.state if old else "")
        attributes = {**(old.attributes if old else {}), **attributes}
        return State(entity_id, text, attributes, validate_entity_id=False)

    def variables(self, old: Mapping[str, Any]) -> dict[str, Any]:
        new = dict(old)
        if isinstance(trigger := new.get("trigger"), Mapping):
            new["trigger"] = {
                key: self.state(value.entity_id, value) if isinstance(value, State) else value
                for key, value in trigger.items()
            }
        return dict(holding(self.paths, new))


class Verdict(NamedTuple):
    fault: Failure | None  # if the template is to blame
    mended: Rendered | None  # with other values, if any will do
    hangs_on_choices: bool = False  # that reach it through variables, and need another run


def judge(
    template: Template, failure: Failure, reliance: Reliance, render: Callable[[Change], Rendered]
) -> Verdict:
    """A failure is the template's own only if it stays whatever is put for what was made up."""
    if _MISSPELT.search(failure.message) and not _names_a_path(failure, reliance):
        return Verdict(failure, None)
    failures = [failure]
    for change in _changes(reliance, made_up=True):
        if not (other := render(change)).failure:
            return Verdict(None, other)
        failures.append(other.failure)
    if not reliance.on_the_unseen:
        of_type = [
            one
            for one in failures
            if _is_of_type(one, template.text) or _is_at_a_known_place(one, template, reliance)
        ]
        if len(set(of_type)) == 1 and len(of_type) >= min(2, len(failures)):
            return Verdict(of_type[0], None)
    is_vague = any(doubt.is_made_up and not doubt.is_number for doubt in reliance.states.values())
    if is_vague or reliance.is_on_unknown_data:
        return Verdict(None, None)
    for change in _changes(reliance, made_up=False):
        if not (other := render(change)).failure:
            return Verdict(None, other)
        failures.append(other.failure)
    is_by_chance = (reliance.on_a_reading or reliance.on_the_clock) and not _is_of_form(failure)
    is_steady = len({one.kind for one in failures}) == 1 and not is_by_chance
    return Verdict(failure if is_steady else None, None, True)


def _names_a_path(failure: Failure, reliance: Reliance) -> bool:
    return any(failure.message.startswith(f"'{path[0]}' is ") for path in reliance.paths)


def _is_at_a_known_place(failure: Failure, template: Template, reliance: Reliance) -> bool:
    """A key is missing from a variable that owes nothing to the rest of what the template reads."""
    missing = re.search(r"has no attribute '(\w+)'", failure.message)
    looks = (e for e in template.expressions if missing and e.name == missing[1] and e.operands)
    paths = [path_of(expression) or () for expression in looks]
    doubted = {path[0] for path in reliance.paths} | {"this"}
    is_steady = not (reliance.choices or reliance.on_a_reading)
    is_known = all(path and path[0] not in doubted and "attributes" not in path for path in paths)
    return bool(paths) and is_steady and is_known


def _is_of_form(failure: Failure) -> bool:
    """Whether it would be the same with another number, or at another moment."""
    is_look_up = re.search(r"has no element|no (first|last) item|None", failure.message)
    return failure.kind not in (ZeroDivisionError, ValueError, OverflowError) and not is_look_up


def _is_of_type(failure: Failure, text: str) -> bool:
    if failure.kind is TypeError:
        return not _OF_ABSENCE.search(failure.message)
    if refused := _INVALID_INPUT.search(failure.message):  # the template's own words
        word = refused[1]
        return word.lower() not in ("unknown", "unavailable", "none") and f"('{word}'" in text
    return bool(_OF_TYPE.search(failure.message) or _MISSPELT.search(failure.message))


def _changes(reliance: Reliance, made_up: bool) -> Iterator[Change]:
    """Everything at once, in each of its other values; then each by itself."""
    states = {n: d.others for n, d in reliance.states.items() if d.is_made_up == made_up}
    attributes, paths = (reliance.attributes, reliance.paths) if made_up else ([], [])
    rounds = max([*map(len, states.values()), len(_ANY_VALUE) * bool(attributes or paths)])
    for at in range(rounds):
        value = _ANY_VALUE[at % len(_ANY_VALUE)]
        yield Change(
            {name: others[at % len(others)] for name, others in states.items() if others},
            dict.fromkeys(attributes, value),
            dict.fromkeys(paths, value),
        )
    if len(states) + len(attributes) + len(paths) < 2:
        return
    for name, others in list(states.items())[-_MOST_VARIED:]:
        yield from (Change(states={name: other}) for other in others)
    usual = Change({}, dict.fromkeys(attributes, 7), dict.fromkeys(paths, 7))
    for value in _ANY_VALUE:
        for key in attributes[:_MOST_VARIED]:
            yield Change({}, usual.attributes | {key: value}, usual.paths)
        for path in paths[:_MOST_VARIED]:
            yield Change({}, usual.attributes, usual.paths | {path: value})
