"""The YAML of tests, read as it was typed, with each fault at its line."""

import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from hassay.base.models import Strict, describe
from hassay.source.nodes import Location, Node
from hassay.source.problems import Problem
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, parse_yaml

_Model = TypeVar("_Model", bound=Strict)

PLACEHOLDER = re.compile(r"<(\w+)>")
# Bare words and numbers that YAML would turn into something that the writer did not mean.
_KEEP_AS_WRITTEN = re.compile(r"(?i)on|off|yes|no|[-+]?0\d+|.*[:_].*|\d{4}-\d\d?-\d\d?")


class Invalid(Exception):
    def __init__(self, *faults: tuple[Location, str]) -> None:
        super().__init__("\n".join(f"{place}: {message}" for place, message in faults))
        self.location = faults[0][0]


class _Typed:
    """A number that, as a state or within text, reads as it was typed: 1.10, not 1.1."""

    text: str

    def __str__(self) -> str:
        return self.text


class _TypedInt(_Typed, int): ...


class _TypedFloat(_Typed, float): ...


def read_yaml(root: Path, path: Path, budget: Budget) -> Node:
    sources = Sources(root)
    top = parse_yaml(sources, sources.name(path), sources.read(path) or "", budget, lambda *_: None)
    problems = [p for found in sources.problems.values() for p in found if isinstance(p, Problem)]
    if problems:
        raise Invalid(
            *((p.location, "; ".join(filter(None, (p.message, p.hint)))) for p in problems)
        )
    return top


def parsed(shape: type[_Model], node: Node) -> _Model:
    try:
        return shape.model_validate(value_of(node))
    except ValidationError as error:
        faults = ((_at(node, e["loc"]).location, describe(e, shape)) for e in error.errors())
        raise Invalid(*faults) from None


def value_of(node: Node) -> Any:
    if node.is_mapping:
        return {str(value_of(node.key(key))): value_of(child) for key, child in node.items()}
    if node.is_list:
        return [value_of(child) for child in node.value]
    if node.bare and _KEEP_AS_WRITTEN.fullmatch(node.bare):
        return node.bare
    if node.bare and type(node.value) in (int, float) and str(node.value) != node.bare:
        number = (_TypedInt if isinstance(node.value, int) else _TypedFloat)(node.value)
        number.text = node.bare
        return number
    return node.value


def without(node: Node, left_out: str) -> Node:
    return node.holding({key: value for key, value in node.items() if key != left_out})


def _at(node: Node, path: tuple[str | int, ...]) -> Node:
    place = node
    for step in path:
        if isinstance(step, int) and node.is_list and step < len(node.value):
            place = node = node.value[step]
        elif step in node:
            place, node = node.key(step), node[step]
    return place
