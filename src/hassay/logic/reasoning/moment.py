"""The quantities that conditions test, at one moment of a run."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from datetime import time
from functools import cached_property

from hassay.logic.literals import Duration
from hassay.logic.reasoning.formulas import (
    All,
    Either,
    Formula,
    Not,
    Quantity,
    between,
    one_of,
    unknown,
)
from hassay.source.nodes import Node

DAY = 86400
# These stay the same for the whole of a run.
TRIGGER_ID = Quantity("trigger.id")
TO_STATE, FROM_STATE = Quantity("trigger.to_state"), Quantity("trigger.from_state")
LASTING = frozenset((TRIGGER_ID, TO_STATE, FROM_STATE))

# The sun's place is counted in seconds from sunrise, on a day so short that it is seldom shorter.
# An offset that could reach across such a day is not reasoned about.
_SUN_EVENTS = {"sunrise": 0, "sunset": 6 * 3600}
_LONGEST_OFFSET = 2.5 * 3600
_HORIZON_LAG = 300  # `sun.sun` changes about when the event comes, and not exactly then


@dataclass(frozen=True)
class Moment:
    """What is tested at one moment says nothing of another."""

    # The entity id for an id in the registry.
    resolve: Callable[[str], str] = str
    # A blueprint's defaults, which often switch something off on purpose.
    defaults: frozenset[Node] = frozenset()
    # To ask for any other is a slip, or is left from a trigger that is disabled.
    trigger_ids: frozenset[str] = frozenset()
    instant: object = field(default_factory=object)

    def later(self) -> "Moment":
        return replace(self, instant=object())

    def quantity(self, key: Hashable, span: tuple[int, int] | None = None) -> Quantity:
        return Quantity((self.instant, key), span)

    def state(self, entity: str, attribute: str = "") -> Quantity:
        return self.quantity(("state", self.resolve(entity), attribute))

    def age(self, entity: str) -> Quantity:
        """Seconds since its state changed."""
        return self.quantity(("age", self.resolve(entity)))

    def is_in(self, entity: str, zone: str) -> Formula:
        return unknown((self.instant, self.resolve(entity), zone))

    @property
    def clock(self) -> Quantity:
        return self.quantity("clock", (0, DAY - 1))

    @property
    def weekday(self) -> Quantity:
        return self.quantity("weekday", (0, 6))

    @property
    def sun(self) -> Quantity:
        return self.quantity("sun", (-DAY, DAY))

    @cached_property
    def daylight(self) -> Formula:
        """How the state of `sun.sun` goes with sunrise and sunset."""
        rise, fall = _SUN_EVENTS.values()
        near = between(self.sun, rise - _HORIZON_LAG, fall + _HORIZON_LAG)
        well_within = between(self.sun, rise + _HORIZON_LAG, fall - _HORIZON_LAG)
        above, below = (
            one_of(self.state("sun.sun"), [state]) for state in ("above_horizon", "below_horizon")
        )
        return All([Either([Not(above), near]), Not(All([below, well_within]))])


def seconds_of(clock: time) -> int:
    return clock.hour * 3600 + clock.minute * 60 + clock.second


def sun_place(event: str, offset: Duration | None) -> float | None:
    seconds = offset.seconds if offset else 0
    if event not in _SUN_EVENTS or seconds is None or abs(seconds) > _LONGEST_OFFSET:
        return None
    return _SUN_EVENTS[event] + seconds
