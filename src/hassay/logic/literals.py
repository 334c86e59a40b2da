"""Home Assistant's ways of writing ids, states, durations and clock times, each read once."""

import re
from dataclasses import dataclass
from datetime import time
from typing import Any, NamedTuple

from hassay.ha.domains import ENTITY_ID, REGISTRY_ID
from hassay.source.nodes import Kind, Node

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
PLACES = ("device", "area", "floor", "label")

_UNITS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1, "milliseconds": 0.001}
_PERIOD = re.compile(r"([+-]?) *(\d{1,9}) *: *(\d{1,9})(?: *: *([\d.]+))?")
_CLOCK = re.compile(r"(\d{1,2}):(\d{1,2})(?::(\d{1,2}))?")
_FALSE = ("0", "0.0", "false", "no", "off", "disable")


class Name(NamedTuple):
    """An id or other word, and where it is written."""

    text: str
    node: Node


class ExpectedState(NamedTuple):
    """A state, which is text, or an attribute's value, which is anything."""

    value: Any
    node: Node


@dataclass(frozen=True)
class Duration:
    node: Node
    seconds: float | None  # None where it is a template, or invalid

    @property
    def is_template(self) -> bool:
        return any(part.is_template for part in self.node.walk())


@dataclass(frozen=True)
class Limit:
    """One side of a range: a number, or the entity that holds one."""

    node: Node
    number: float | None
    entity: str | None


@dataclass(frozen=True)
class TimeOfDay:
    """A time of day: a clock time, or the entity that holds one. A template gives neither."""

    node: Node
    clock: time | None
    entity: str | None
    offset: Duration | None = None


@dataclass(frozen=True)
class WrittenTarget:
    """What a part names. `DependencyGraph.targets` resolves it to entities."""

    entities: list[Name]  # entity ids, or their ids in the registry
    places: dict[str, list[Name]]  # by each of PLACES
    is_all: bool
    is_templated: bool  # it may name more than this
    excluded: "WrittenTarget | None" = None


def entity_ids(node: Node) -> tuple[str, ...]:
    """The ids, or registry ids, in one scalar."""
    if node.is_template:
        return ()
    pieces = (piece.strip().lower() for piece in node.text.split(","))
    return tuple(p for p in pieces if ENTITY_ID.fullmatch(p) or REGISTRY_ID.fullmatch(p))


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if abs(number) < 1e15 else None


def is_false(node: Node) -> bool:
    return node.kind is not Kind.INPUT and str(node.value).strip().lower() in _FALSE


def words(holder: Node) -> list[Name]:
    """One value or a list of them, as text. YAML reads a bare `on` as true."""
    return [
        Name(("off", "on")[node.value] if isinstance(node.value, bool) else str(node.value), node)
        for node in holder.as_list()
        if node.kind is not Kind.INPUT
    ]


def expected(holder: Node, of_attribute: bool) -> list[ExpectedState]:
    return [
        ExpectedState(node.plain() if of_attribute else text, node) for text, node in words(holder)
    ]


def seconds_in(node: Node) -> float | None:
    if node.kind is Kind.INPUT:
        return None
    if node.is_mapping:
        amounts = [(as_number(part.value), _UNITS.get(unit)) for unit, part in node.items()]
        known = [number * size for number, size in amounts if number is not None and size]
        return sum(known) if known and len(known) == len(amounts) else None
    if period := _PERIOD.fullmatch(node.text.strip()):
        if (seconds := as_number(period[4] or 0)) is None:
            return None
        seconds += int(period[2]) * 3600 + int(period[3]) * 60
        return -seconds if period[1] == "-" else seconds
    return as_number(node.value)


def duration(node: Node) -> Duration | None:
    return None if node.value is None else Duration(node, seconds_in(node))


def clock_of(text: str) -> time | None:
    match = _CLOCK.fullmatch(text.strip())
    try:
        return time(*(int(part or 0) for part in match.groups())) if match else None  # type: ignore[arg-type]
    except ValueError:
        return None


def limit(node: Node) -> Limit | None:
    entity = next(iter(entity_ids(node)), None)
    return None if node.value is None else Limit(node, as_number(node.value), entity)


def moment(node: Node) -> TimeOfDay | None:
    entity = next(iter(entity_ids(node["entity_id"] or node)), None)
    found = TimeOfDay(node, clock_of(node.text), entity, duration(node["offset"]))
    return None if node.value is None else found


def target(entity_holders: list[Node], place_holders: list[Node]) -> WrittenTarget:
    """Each holder is a mapping that may have `entity_id`, or `area_id` and the like."""
    listed = [node for holder in entity_holders for node in holder["entity_id"].as_list()]
    places = {
        kind: [node for holder in place_holders for node in holder[f"{kind}_id"].as_list()]
        for kind in PLACES
    }
    written = (*entity_holders, *listed, *(node for nodes in places.values() for node in nodes))
    exclusions = [holder["exclude"] for holder in place_holders if holder["exclude"].is_mapping]
    return WrittenTarget(
        [Name(name, node) for node in listed for name in entity_ids(node)],
        {
            kind: [
                Name(n.text, n) for n in nodes if n.text not in ("", "none") and not n.is_template
            ]
            for kind, nodes in places.items()
        },
        is_all=any(node.text.lower() == "all" for node in listed),
        is_templated=any(node.is_template or node.kind is Kind.INPUT for node in written),
        excluded=target(exclusions, exclusions) if exclusions else None,
    )
