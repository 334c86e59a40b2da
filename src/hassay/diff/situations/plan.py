"""One situation: how the home stands, what happens in it, and how long it is then watched."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self

from hassay.diff.situations.dials import START, Input
from hassay.ha.domains import ANY_ENTITYS_STATES
from hassay.logic.literals import as_number
from hassay.logic.routines import Routine
from hassay.logic.templates import Reading
from hassay.logic.templates.paths import Path
from hassay.logic.triggers import NumericTrigger, StateTrigger, Trigger
from hassay.protocol import StateUpdate
from hassay.trials.guesses import StateGuesser, merged
from hassay.trials.messages import with_data
from hassay.trials.trial import Trial, Written, change, wait

States = dict[str, StateUpdate]
BEFORE: Path = ("trigger", "from_state")
APPOINTMENT: Path = ("trigger", "calendar_event")

# The attribute of a calendar that gives each text of its event.
_TEXTS: dict[object, str] = {"summary": "message", **{k: k for k in ("description", "location")}}


class Later(NamedTuple):
    """What happens so many seconds after whatever came before."""

    seconds: float
    steps: tuple[Written, ...]


@dataclass(frozen=True)
class Plan:
    routine: Routine | None = None  # that it sets off
    trigger: Trigger | None = None
    background: States = field(default_factory=dict)  # ordinary states, where none is known
    given: States = field(default_factory=dict)
    moment: datetime = START
    lead: float = 0  # how long the given states have held by then
    early: float = 0  # for a trigger on the clock, how long before its moment the watch begins
    before: States = field(default_factory=dict)
    after: States = field(default_factory=dict)
    others: tuple[Written, ...] = ()
    data: dict[Path, Any] | None = None  # sent with those, if they can carry any
    hold: float = 0
    later: tuple[Later, ...] = ()
    watch: tuple[float, ...] = (1,)  # the seconds after the last step at which states are read
    spare: float = 0  # of the last of those, what comes after the changed parts have had their say

    @property
    def sent(self) -> list[Written]:
        if self.data is None or self.routine is None:
            return list(self.others)
        return [with_data(step, self.routine, self.data) for step in self.others]

    @property
    def stimulus(self) -> list[Written]:
        return [*(change(*entry) for entry in self.after.items()), *self.sent]

    @property
    def trial(self) -> Trial:
        given = dict(self.background)
        for name, state in (*self.given.items(), *self.before.items()):
            given[name] = merged(given.get(name, StateUpdate()), state)
        steps = [wait(self.lead + self.early), *self.stimulus]
        for seconds, following in self.later:
            steps += [wait(seconds), *following]
        steps += [wait(b - a) for a, b in zip((0, *self.watch), self.watch, strict=False)]
        at = self.moment - timedelta(seconds=self.lead + self.early)
        return Trial(tuple(step for step in steps if step != wait(0)), given, at.isoformat(" "))

    @property
    def size(self) -> tuple[int, ...]:
        is_outage = "unavailable" in repr((self.given, self.before, self.after))
        return is_outage, len(self.later), len(self.after), self.moment != START

    def setting(self, guesses: StateGuesser, key: Input, value: Any) -> Self:
        """If it is the input that moves, this is what it moves to."""
        if not isinstance(key, Reading) and key[:2] == BEFORE:
            return self._coming_from(guesses, key[2:], value)
        if not isinstance(key, Reading) and key[:2] == APPOINTMENT:
            texts = [Reading(name, _TEXTS[key[-1]]) for name in self.before if key[-1] in _TEXTS]
            before = _with(guesses, self.before, texts[0], str(value)) if texts else self.before
            return replace(self, before=before)
        if not isinstance(key, Reading):
            return self if self.data is None else replace(self, data={**self.data, key: value})
        if key.entity in self.after:
            return replace(self, after=_with(guesses, self.after, key, value))
        before = {name: state for name, state in self.before.items() if name != key.entity}
        return replace(self, given=_with(guesses, self.given, key, value), before=before)

    def _coming_from(self, guesses: StateGuesser, place: Path, value: Any) -> Self:
        for name in self.after:
            if len(place) == 2 and place[0] == "attributes":
                key = Reading(name, str(place[1]))
                return replace(self, before=_with(guesses, self.before, key, value))
            is_open = isinstance(self.trigger, StateTrigger) and not self.trigger.from_
            is_open |= isinstance(self.trigger, NumericTrigger) and value in ANY_ENTITYS_STATES
            # Where any other state would do, a number was put for it.
            is_fitting = isinstance(value, str) or as_number(guesses.usual(name)) is not None
            if place == ("state",) and is_open and is_fitting:
                is_a_move = str(value) != self.after[name].get("state")
                if is_a_move and guesses.can_be(Reading(name), value):
                    return replace(self, before=_with(guesses, self.before, Reading(name), value))
        return self

    def moving(self, guesses: StateGuesser, key: Reading, first: Any, last: Any) -> Self:
        """With this as the one thing that happens."""
        return replace(
            self,
            given={**self.given, **self.after},
            before=_with(guesses, {}, key, first),
            after=_with(guesses, {}, key, last),
            others=(),
        )

    def watched_for(self, seconds: float) -> Self:
        return replace(self, watch=(*self.watch[:-1], self.watch[-1] + seconds))


def _with(guesses: StateGuesser, states: States, key: Reading, value: Any) -> States:
    held = states.get(key.entity, StateUpdate())
    return {**states, key.entity: merged(held, guesses.update(key, value, held))}
