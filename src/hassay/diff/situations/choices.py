"""The values that each input is tried at."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any

from hassay.diff.situations.dials import Dials, Input
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.logic.literals import as_number, clock_of
from hassay.logic.templates import Reading
from hassay.trials.guesses import StateGuesser


class Choices:
    """The values to try of what either version turns on. What only one of them names is first."""

    def __init__(self, guesses: StateGuesser, sides: Sequence[Dials]) -> None:
        self._guesses, self._sides = guesses, sides
        keys = list(dict.fromkeys(key for side in sides for key in side.words))
        keys.sort(key=lambda k: all(_at(side, k) == _at(sides[0], k) for side in sides))
        self.values = {key: found for key in keys if (found := self._values(key))}
        self.clocks = _odd_first([side.clocks for side in sides])
        self.days = _odd_first([side.days for side in sides])
        self.lengths = _odd_first([side.lengths for side in sides])

    def _values(self, key: Input) -> list[Any]:
        guesses = self._guesses
        edges = _odd_first([side.edges.get(key, set()) for side in self._sides])
        lists = [side.words.get(key, []) for side in self._sides]
        words = sorted((w for one in lists for w in one), key=lambda w: all(w in x for x in lists))
        found = [*(value for edge in edges[:6] for value in _around(edge, edges)), *words]
        if not isinstance(key, Reading) or key.attribute:
            others = [] if edges else [0, 7] if not words else ["other"]
            return _unique([*found, *others])
        name = key.entity
        found = [*(later for word in words if (later := _a_minute_after(word))), *found]
        is_number = edges or any(key in side.numeric for side in self._sides)
        usual = guesses.choices(name)
        if not is_number and as_number(usual[0]) is None:
            usual = [state for state in usual if as_number(state) is None]
        elif is_number:
            usual = [] if edges else [s for s in usual if as_number(s) is not None][:1]
            usual += [] if edges else ["137", "0"]
        found += [*usual[:3], *["unavailable"] * (name in guesses.wiring.stand_ins)]
        return [state for state in _unique(map(_as_state, found)) if self._can_be(name, state)]

    def _can_be(self, name: str, state: str) -> bool:
        guesses = self._guesses
        if state in ANY_ENTITYS_STATES:
            return domain_of(name) != "input_boolean"
        least, most = (as_number(guesses.attribute(name, end)) for end in ("min", "max"))
        if domain_of(name) in ("input_number", "number") and least is not None and most is not None:
            return (number := as_number(state)) is not None and least <= number <= most
        possible = guesses.possible(name)
        return not possible or state in possible


def _around(edge: float, edges: list[float]) -> list[float]:
    """The threshold, and a value on each side that is short of the next."""
    gaps = (high - low for low, high in pairwise(sorted(edges)) if edge in (low, high))
    step = min([1 if float(edge).is_integer() else 0.1, *(gap / 2 for gap in gaps)])
    values = (round(edge + sign * step, 9) for sign in (-1, 1, 0))
    return [int(value) if float(value).is_integer() else value for value in values]


def _a_minute_after(word: Any) -> str | None:
    """A sensor of the time of day is compared as text, so a time is a threshold too."""
    clock = clock_of(word) if isinstance(word, str) and len(word) == len("12:00") else None
    return f"{datetime.combine(date.min, clock) + timedelta(minutes=1):%H:%M}" if clock else None


def _at(side: Dials, key: Input) -> object:
    return side.edges.get(key), side.words.get(key)


def _odd_first(sets: list[set[Any]]) -> list[Any]:
    return sorted(set().union(*sets), key=lambda one: (all(one in s for s in sets), one))


def _as_state(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _unique(values: Iterable[Any]) -> list[Any]:
    return list({repr(value): value for value in values}.values())
