"""Works out the states and the time at which conditions hold."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import datetime, time, timedelta
from random import Random
from typing import Any, TypeVar

from hassay.client.home import DEFAULT_START
from hassay.logic.literals import WEEKDAYS, as_number
from hassay.logic.templates import Reading
from hassay.logic.templates.paths import Path
from hassay.logic.triggers import Trigger
from hassay.protocol import StateUpdate
from hassay.trials.guesses import StateGuesser, merged

_T = TypeVar("_T")
Range = tuple[float | None, float | None]  # above the first and below the second


class Situation:
    """States and a time that meet demands. One that cannot be met is counted as a clash."""

    def __init__(self, guesses: StateGuesser, chance: Random | None = None) -> None:
        self.guesses = guesses
        self.states: dict[str, StateUpdate] = {}
        self.moment = datetime.fromisoformat(DEFAULT_START)
        self.is_timed = False
        self.lead = 0.0  # how long the states must have held
        self.clashes = 0
        self.trigger: Trigger | None = None  # that starts the run
        self.ranged: set[str] = set()  # the entities whose state was asked to be in a range
        self.which = 0  # of the trigger's entities
        # The variables whose contents a trial can choose, such as an event's data, and the choices.
        self.free: Sequence[Path] = ()
        self._data: dict[Reading, Any] = {}
        self._paths: dict[Reading, Path] = {}
        self._chance = chance  # picks among alternatives; without it the first is taken
        # What has been asked of each value that may still be chosen anew.
        self._ranges: dict[Reading, Range] = {}
        self._avoided: dict[Reading, list[Any]] = {}

    @property
    def data(self) -> dict[Path, Any]:
        return {self._paths[reading]: value for reading, value in self._data.items()}

    def reading_at(self, path: Path | None) -> Reading | None:
        """Stands for a place in a free variable, which is then asked of as an attribute is."""
        if not (path and any(path[: len(root)] == root for root in self.free)):
            return None
        self._paths[reading := Reading("", repr(path))] = path
        return reading

    def current(self, reading: Reading) -> Any:
        if reading in self._paths:
            return self._data.get(reading)
        held = self.states.get(reading.entity, StateUpdate())
        return (
            held.get("attributes", {}).get(reading.attribute)
            if reading.attribute
            else held.get("state")
        )

    def fix(self, entity_id: str, state: StateUpdate) -> None:
        """Whatever was asked of it before."""
        self.states[entity_id] = merged(self.states.get(entity_id, StateUpdate()), state)
        self._ranges = {r: v for r, v in self._ranges.items() if r.entity != entity_id}
        self._avoided = {r: v for r, v in self._avoided.items() if r.entity != entity_id}

    def put(self, reading: Reading, value: Any) -> None:
        if self.current(reading) is None and not self.guesses.is_fixed(reading):
            self._choose(reading, value)

    def one_of(self, reading: Reading, options: list[Any], want: bool = True) -> None:
        if self.guesses.is_fixed(reading):
            own = self.guesses.attribute(*reading)
            self.clashes += any(_is_same(own, option) for option in options) != want
            return
        if want and options:
            options = [option for option in options if self.guesses.can_be(reading, option)]
            self.clashes += not options and self.current(reading) is None
        held, avoided = self.current(reading), self._avoided.get(reading, [])
        is_free = held is None or reading in self._avoided
        if not want and is_free and options:
            avoided = self._avoided[reading] = [*avoided, *options]
            self._choose(reading, self.guesses.other(reading, avoided))
        elif is_free and (left := [option for option in options if option not in avoided]):
            self._avoided.pop(reading, None)
            self._choose(reading, self.pick(left))
        elif held is not None:
            self.clashes += any(_is_same(held, option) for option in options) != want

    def within(self, reading: Reading, bounds: Range, want: bool = True) -> None:
        self.ranged = self.ranged | ({reading.entity} if not reading.attribute else set())
        is_fixed = self.guesses.is_fixed(reading)
        held = as_number(self.guesses.attribute(*reading) if is_fixed else self.current(reading))
        is_open = reading in self._ranges or reading in self._avoided
        if is_fixed or (held is not None and not is_open):
            self.clashes += held is None or _is_within(held, bounds) != want
            return
        outside: list[Range] = [(None, bounds[0]), (bounds[1], None)]
        sides = [bounds] if want else [side for side in outside if side != (None, None)]
        known = self._ranges.get(reading, (None, None))
        if narrowed := next(filter(None, (_overlap(known, side) for side in sides)), None):
            self._ranges[reading] = narrowed
            self._avoided.pop(reading, None)
            if held is None or not _is_within(held, narrowed):
                self._choose(reading, self.guesses.between(reading.entity, *narrowed))
        elif held is not None:
            self.clashes += _is_within(held, bounds) != want

    def at(self, clock: time) -> None:
        if not self.is_timed:
            self.moment, self.is_timed = datetime.combine(self.moment, clock), True

    def on(self, days: list[str]) -> None:
        ahead = [(WEEKDAYS.index(d) - self.moment.weekday()) % 7 for d in days if d in WEEKDAYS]
        self.moment += timedelta(min(ahead, default=0))

    def pick(self, options: Sequence[_T]) -> _T:
        return self._chance.choice(options) if self._chance else options[0]

    def any_of(self, alternatives: Sequence[_T], meet: Callable[["Situation", _T], None]) -> None:
        """Takes whichever alternative clashes least."""
        tried = []
        for alternative in alternatives:
            tried.append(self._copy())
            meet(tried[-1], alternative)
        if tried:
            least = min(one.clashes for one in tried)
            vars(self).update(vars(self.pick([one for one in tried if one.clashes == least])))
        else:
            self.clashes += 1

    def later(self) -> "Situation":
        """After a pause, in which any state may change."""
        other = self._copy()
        other.states = {}
        other._ranges = {r: v for r, v in self._ranges.items() if r in self._paths}
        other._avoided = {r: v for r, v in self._avoided.items() if r in self._paths}
        return other

    def _copy(self) -> "Situation":
        other = copy(self)
        other.states, other._ranges = dict(self.states), dict(self._ranges)
        other._avoided, other._data = dict(self._avoided), dict(self._data)
        return other

    def _choose(self, reading: Reading, value: Any) -> None:
        if reading in self._paths:
            self._data[reading] = value
        elif self.guesses.wiring.exists(reading.entity):
            before = self.states.get(reading.entity, StateUpdate())
            self.states[reading.entity] = merged(
                before, self.guesses.update(reading, value, before)
            )


def _is_same(held: Any, option: Any) -> bool:
    number = as_number(held)
    return str(held) == str(option) or (number is not None and number == as_number(option))


def _is_within(number: float, bounds: Range) -> bool:
    above, below = bounds
    return (above is None or number > above) and (below is None or number < below)


def _overlap(one: Range, other: Range) -> Range | None:
    above = max((low for low, _ in (one, other) if low is not None), default=None)
    below = min((high for _, high in (one, other) if high is not None), default=None)
    return None if above is not None and below is not None and above >= below else (above, below)
