"""Reads *.test.yaml."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hassay.base.models import describe
from hassay.base.wording import did_you_mean
from hassay.source.nodes import Location, Node
from hassay.source.problems import Problem
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, parse_yaml
from hassay.testing.model import BehaviourTest

_PLACEHOLDER = re.compile(r"<(\w+)>")
# Bare words and numbers that YAML would turn into something that the writer did not mean.
_KEEP_AS_WRITTEN = re.compile(r"(?i)on|off|yes|no|[-+]?0\d+|.*[:_].*|\d{4}-\d\d?-\d\d?")


@dataclass(frozen=True)
class Case:
    """One test to run, or the reason that it cannot be."""

    name: str
    location: Location
    test: BehaviourTest | None = None
    step_lines: list[int] = field(default_factory=list)
    error: str | None = None


class _Typed:
    """A number that, as a state or within text, reads as it was typed: 1.10, not 1.1."""

    text: str

    def __str__(self) -> str:
        return self.text


class _TypedInt(_Typed, int): ...


class _TypedFloat(_Typed, float): ...


class _Invalid(Exception):
    def __init__(self, node: Node, message: str) -> None:
        super().__init__(f"{node.location}: {message}")


def refusal(root: Path, path: Path, why: str) -> Case:
    name = Sources(root).name(path)
    return Case(name, Location(name), error=f"{name}: {why}")


def read_cases(root: Path, path: Path) -> list[Case]:
    sources = Sources(root)
    name = sources.name(path)
    budget = Budget()
    top = parse_yaml(sources, name, sources.read(path) or "", budget, lambda *_: None)
    problems = [p for found in sources.problems.values() for p in found if isinstance(p, Problem)]
    if not problems and (
        [key for key, _ in top.items()] != ["tests"] or not top["tests"].children()
    ):
        others = [key for key, _ in top.items() if key != "tests"]
        found = f"unknown key {others[0]}; " if others else ""
        message = f"{found}the file must hold `tests:`, a list of one or more tests"
        problems = [Problem(top.key(others[0]) if others else top, message)]
    if not problems and not top["tests"].is_list:
        problems = [Problem(top["tests"], "`tests:` is a list; start each test with `- `")]
    if problems:
        lines = (f"{p.location}: {'; '.join(filter(None, (p.message, p.hint)))}" for p in problems)
        return [Case(name, problems[0].location, error="\n".join(lines))]
    for node in top["tests"].children():
        _spend_on_cases(node, budget)
    cases: dict[str, Case] = {}
    for case in (case for node in top["tests"].children() for case in _cases_of(node)):
        if first := cases.get(case.name):
            error = f"{case.location}: the test at line {first.location.line} has this name too"
            case = Case(f"{case.name} (line {case.location.line})", case.location, error=error)
        cases[case.name] = case
    return list(cases.values())


def _spend_on_cases(node: Node, budget: Budget) -> None:
    """Each row is a copy of the test, with a copy of its value wherever that is named."""
    if not (rows := node["cases"].children()):
        return
    body = _without_cases(node)
    parts = (part for one in body.walk() for part in (one, *(one.keys or {}).values()))
    uses = Counter(name for part in parts for name in _PLACEHOLDER.findall(part.text))
    for row in rows:
        budget.reuse(row.location, body)
        for name, value in row.items():
            for _ in range(uses[name]):
                budget.reuse(row.location, value)


def _without_cases(node: Node) -> Node:
    return node.holding({key: value for key, value in node.items() if key != "cases"})


def _cases_of(node: Node) -> Iterator[Case]:
    name = str(_value(node["name"]) or f"the test at line {node.location.line}")
    rows = node["cases"]
    if not rows:
        yield _case(name, node, node)
        return
    if not rows.is_list or not rows.value or not all(row.is_mapping for row in rows.value):
        error = f"{rows.location}: `cases:` is a list of one or more mappings"
        yield Case(name, node.location, error=error)
        return
    body = _without_cases(node)
    for row in rows.value:
        label = ", ".join(f"{key}={_value(value)}" for key, value in row.items())
        title = f"{name} [{_value(row['name']) if 'name' in row else label}]"
        try:
            used: set[str] = set()
            filled = _fill(body, row, used)
            for key, _ in row.items():
                if key not in used and key != "name":
                    raise _Invalid(row.key(key), f"nothing in the test uses <{key}>")
            is_named = _PLACEHOLDER.search(name) and "name" not in row
            yield _case(str(_value(filled["name"])) if is_named else title, filled, row)
        except _Invalid as error:
            yield Case(title, row.location, error=str(error))


def _case(name: str, node: Node, place: Node) -> Case:
    try:
        test = BehaviourTest.model_validate(_value(node))
    except ValidationError as error:
        lines = (
            f"{_at(node, e['loc']).location}: {describe(e, BehaviourTest)}" for e in error.errors()
        )
        return Case(name, place.location, error="\n".join(lines))
    return Case(
        name, place.location, test, [step.location.line for step in node["steps"].children()]
    )


def _at(node: Node, path: tuple[str | int, ...]) -> Node:
    place = node
    for step in path:
        if isinstance(step, int) and node.is_list and step < len(node.value):
            place = node = node.value[step]
        elif step in node:
            place, node = node.key(step), node[step]
    return place


def _value(node: Node) -> Any:
    if node.is_mapping:
        return {str(_value(node.key(key))): _value(child) for key, child in node.items()}
    if node.is_list:
        return [_value(child) for child in node.value]
    if node.bare and _KEEP_AS_WRITTEN.fullmatch(node.bare):
        return node.bare
    if node.bare and type(node.value) in (int, float) and str(node.value) != node.bare:
        number = (_TypedInt if isinstance(node.value, int) else _TypedFloat)(node.value)
        number.text = node.bare
        return number
    return node.value


def _fill(node: Node, row: Node, used: set[str]) -> Node:
    """`<name>` alone takes the row's value whatever its type; inside text, it is written in."""
    if node.is_mapping:
        keys = [(_fill(node.key(key), row, used), value) for key, value in node.items()]
        filled = node.holding({str(key.value): _fill(value, row, used) for key, value in keys})
        filled.keys = {str(key.value): key for key, _ in keys}
        return filled
    if node.is_list:
        return node.holding([_fill(child, row, used) for child in node.value])
    used.update(name for name in _PLACEHOLDER.findall(node.text) if name in row)
    if whole := _PLACEHOLDER.fullmatch(node.text):
        if whole[1] not in row:
            hint = did_you_mean(whole[1], map(str, row.value)) or "add it to every case"
            raise _Invalid(row, f"this case gives no value for {whole[0]}; {hint}")
        return row[whole[1]]
    if not node.text:
        return node
    return node.holding(
        _PLACEHOLDER.sub(lambda m: str(_value(row[m[1]])) if m[1] in row else m[0], node.text)
    )
