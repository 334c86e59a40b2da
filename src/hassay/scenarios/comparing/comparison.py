"""Stored outputs against a run's."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hassay.scenarios.adapter import Adapter
from hassay.scenarios.comparing.values import State, States, instant, number

ABSENT: Any = type("Absent", (), {"__repr__": lambda self: "absent"})()


class Change(NamedTuple):
    path: str
    expected: Any
    actual: Any
    item: Any = None  # the member of a list, such as a forecast, that it lies in

    @property
    def size(self) -> float | None:
        """How far a number moved; nothing for any other change."""
        before, after = number(self.expected), number(self.actual)
        if before is None or after is None or bool in (type(self.expected), type(self.actual)):
            return None
        return abs(after - before)


@dataclass
class Comparison:
    expected: States
    actual: States
    changed: dict[str, list[Change]] = field(default_factory=dict)
    vanished: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    disabled: list[str] = field(default_factory=list)
    shadow_prices: set[str] = field(default_factory=set)  # among those changed or new
    fails: bool = False

    @property
    def differs(self) -> bool:
        return bool(self.changed or self.vanished or self.new or self.disabled)


def compare(
    expected: States, actual: States, disabled: Collection[str], adapter: Adapter
) -> Comparison:
    result = Comparison(expected, actual)
    for name in sorted(expected.keys() | actual.keys()):
        if name not in actual:
            (result.disabled if name in disabled else result.vanished).append(name)
            continue
        if name not in expected:
            result.new.append(name)
        elif changes := list(_entity_changes(expected[name], actual[name], adapter)):
            result.changed[name] = changes
        else:
            continue
        if adapter.is_shadow_price(expected.get(name, actual[name])):
            result.shadow_prices.add(name)
    excused = set() if adapter.shadow_prices_fail else result.shadow_prices
    result.fails = bool(result.vanished or {*result.changed, *result.new} - excused)
    return result


def _entity_changes(expected: State, actual: State, adapter: Adapter) -> Iterator[Change]:
    yield from _changes(expected["state"], actual["state"], "state", None)
    before, after = (
        {k: v for k, v in state["attributes"].items() if k not in adapter.ignored_attributes}
        for state in (expected, actual)
    )
    yield from _changes(before, after, "", None)


def _changes(expected: Any, actual: Any, path: str, item: Any) -> Iterator[Change]:
    """`item` is the innermost member of a list that holds these values."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        if expected.keys() != actual.keys():  # keys may be one instant, spelt two ways
            spelling = {instant(key): key for key in expected if instant(key)}
            actual = {spelling.get(instant(key), key): value for key, value in actual.items()}
        for key in sorted(expected.keys() | actual.keys()):
            before, after = expected.get(key, ABSENT), actual.get(key, ABSENT)
            yield from _changes(before, after, f"{path}.{key}" if path else key, item)
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield Change(path, f"{len(expected)} items", f"{len(actual)} items")
        for position, (before, after) in enumerate(zip(expected, actual, strict=False)):
            yield from _changes(before, after, f"{path}[{position}]", before)
    elif not _same(expected, actual):
        yield Change(path, expected, actual, item)


def _same(expected: Any, actual: Any) -> bool:
    if type(expected) in (int, float) and type(actual) in (int, float):
        # The tolerance is for a fraction's last digit. A count or a Unix time must be exact.
        largest = max(abs(expected), abs(actual))
        if expected == actual or not largest < 1e300:
            return bool(expected == actual)
        return math.isclose(
            expected, actual, rel_tol=0, abs_tol=min(max(largest / 1e5, 1e-9), 0.01)
        )
    if type(expected) is not type(actual):
        return False
    return expected == actual or (instant(expected) or ABSENT) == instant(actual)
