"""Formulas over states and numbers, and whether any values make one true.

A test tells values apart only at its landmarks. So it is enough to try the landmarks, a number in
each gap between them, and one word that is none of them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from hassay.logic.literals import as_number

ANOTHER_WORD = "\0"
_MOST_STEPS = 2000  # past this a formula is taken to be satisfiable, which reports nothing


@dataclass(frozen=True)
class Quantity:
    """Something with one value at a time, such as a state."""

    key: Hashable
    span: tuple[int, int] | None = None  # it is a whole number between these, inclusive


class Formula:
    parts: tuple[Formula, ...] = ()

    @cached_property
    def tests(self) -> list[Test]:
        return [test for part in self.parts for test in part.tests]

    @cached_property
    def quantities(self) -> frozenset[Quantity]:
        return frozenset(test.quantity for test in self.tests)


class Test(Formula):
    __test__ = False

    def __init__(
        self, quantity: Quantity, holds: Callable[[Any], bool], landmarks: Iterable[Any] = ()
    ) -> None:
        self.quantity, self.holds, self.landmarks = quantity, holds, tuple(landmarks)
        self.tests = [self]


class All(Formula):
    def __init__(self, parts: Iterable[Formula]) -> None:
        self.parts = tuple(parts)


class Either(Formula):
    def __init__(self, parts: Iterable[Formula]) -> None:
        self.parts = tuple(parts)


class Not(Formula):
    def __init__(self, part: Formula) -> None:
        self.parts = (part,)


ALWAYS, NEVER = All(()), Either(())


def unknown(key: Hashable = None) -> Test:
    """It may hold or not. Those with one key do so together."""
    return Test(Quantity(object() if key is None else key, (0, 1)), bool)


def one_of(quantity: Quantity, values: Iterable[Any]) -> Test:
    listed = tuple(values)
    return Test(quantity, listed.__contains__, listed)


def between(quantity: Quantity, above: float | None, below: float | None) -> Test:
    """Neither end is included, and a word is not."""

    def holds(value: Any) -> bool:
        number = as_number(value)
        if number is None:
            return False
        return (above is None or number > above) and (below is None or number < below)

    return Test(quantity, holds, [end for end in (above, below) if end is not None])


def satisfiable(*formulas: Formula) -> bool:
    """False only where no values make all of them true."""
    return _Search(All(formulas)).succeeds()


def conflict(formula: Formula, others: Sequence[Formula]) -> list[int] | None:
    """The positions of some `others` that rule it out, none of them spare; or None if none do."""
    kept = _bearing_on(formula, others)
    if satisfiable(formula, *(others[index] for index in kept)):
        return None
    for spare in list(kept):
        if not satisfiable(formula, *(others[index] for index in kept if index != spare)):
            kept.remove(spare)
    return kept


def _bearing_on(formula: Formula, others: Sequence[Formula]) -> list[int]:
    """Those that share a quantity with it, at any remove."""
    shared = set(formula.quantities)
    found = {index for index, other in enumerate(others) if not other.tests}
    while more := {
        index
        for index, other in enumerate(others)
        if index not in found and not shared.isdisjoint(other.quantities)
    }:
        found |= more
        shared.update(*(others[index].quantities for index in more))
    return sorted(found)


def _candidates(quantity: Quantity, tests: list[Test]) -> list[Any]:
    landmarks = [landmark for test in tests for landmark in test.landmarks]
    numbers = sorted({n for n in map(as_number, landmarks) if n is not None} | {0.0})
    if quantity.span:
        low, high = quantity.span
        near = {int(number) + step for number in numbers for step in (-1, 0, 1)}
        return sorted(number for number in near | {low, high} if low <= number <= high)
    gaps = [(one + other) / 2 for one, other in pairwise(numbers)]
    return [*landmarks, *numbers, *gaps, numbers[0] - 1, numbers[-1] + 1, ANOTHER_WORD]


_Left = dict[Quantity, int]  # a bit for each candidate that is still possible
_Goal = tuple[Formula, bool]


class _Search:
    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._steps = 0
        self._passing: dict[Test, int] = {}
        self._every: _Left = {}
        by_quantity = defaultdict(list)
        for test in dict.fromkeys(formula.tests):
            by_quantity[test.quantity].append(test)
        for quantity, tests in by_quantity.items():
            values = _candidates(quantity, tests)
            self._every[quantity] = (1 << len(values)) - 1
            for test in tests:
                self._passing[test] = sum(1 << n for n, v in enumerate(values) if test.holds(v))

    def succeeds(self) -> bool:
        pending: list[tuple[list[_Goal], _Left]] = [([(self._formula, True)], self._every)]
        while pending:
            self._steps += 1
            goals, left = pending.pop()
            left = dict(left)
            choices = self._narrow(goals, left)
            if choices is None:
                continue
            if not choices or self._steps > _MOST_STEPS:
                return True
            ways = [(list(self._open(choice, left)), choice) for choice in choices]
            fewest, chosen = min(ways, key=lambda way: len(way[0]))
            rest = [choice for choice in choices if choice is not chosen]
            pending += [([*rest, goal], left) for goal in fewest]
        return False

    def _narrow(self, goals: list[_Goal], left: _Left) -> list[_Goal] | None:
        """Applies all that needs no choice, and gives the choices. None if a quantity runs out."""
        choices = []
        while goals:
            formula, wanted = goal = goals.pop()
            if isinstance(formula, Test):
                left[formula.quantity] &= self._mask(formula, wanted)
                if not left[formula.quantity]:
                    return None
            elif isinstance(formula, Not):
                goals.append((formula.parts[0], not wanted))
            elif isinstance(formula, All) == wanted or len(formula.parts) == 1:
                goals += [(part, wanted) for part in formula.parts]
            else:
                choices.append(goal)
        return choices

    def _open(self, choice: _Goal, left: _Left) -> Iterator[_Goal]:
        formula, wanted = choice
        return ((part, wanted) for part in formula.parts if self._may(part, wanted, left))

    def _may(self, formula: Formula, wanted: bool, left: _Left) -> bool:
        """Judges each test by itself, so it is quick, and wrong only in saying yes."""
        if isinstance(formula, Test):
            return bool(left[formula.quantity] & self._mask(formula, wanted))
        if isinstance(formula, Not):
            return self._may(formula.parts[0], not wanted, left)
        each = (self._may(part, wanted, left) for part in formula.parts)
        return all(each) if isinstance(formula, All) == wanted else any(each)

    def _mask(self, test: Test, wanted: bool) -> int:
        return self._passing[test] if wanted else ~self._passing[test]
