"""When a device with moving parts reports: after the call has returned, and after its travel."""

import contextvars
import time
from collections import deque
from collections.abc import Callable, Generator
from typing import Any

from homeassistant.helpers.entity import CONTEXT_RECENT_TIME_SECONDS

# Each turn makes a report, and yields the seconds until the next.
Movement = Generator[float, None, None]

_REPORTS = "hassay_reports"
_PATIENCE = 500  # turns of the loop, for a script that polls without ever waiting


class _Reports:
    """Runs one job each time that the home comes to rest, without moving the clock.

    By then a script has got past its steps that take no time, and is listening.
    """

    def __init__(self, loop: Any) -> None:
        self._loop = loop
        self._jobs: deque[Callable[[], None]] = deque()
        self._is_polling = False

    def add(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        if not self._is_polling:
            self._is_polling = True
            self._poll_soon(0)

    def _poll_soon(self, turns: int) -> None:
        # An empty context, or a report would count as a step of the run that sent the command.
        self._loop.call_soon(self._poll, turns, context=contextvars.Context())

    def _poll(self, turns: int) -> None:
        if not self._jobs:
            self._is_polling = False
        elif self._loop._ready and turns < _PATIENCE:
            self._poll_soon(turns + 1)
        else:
            self._poll_soon(0)
            self._jobs.popleft()()


class Drive:
    """Carries out one movement at a time. A new command takes over from the one under way."""

    def __init__(self) -> None:
        self.travel = 0.0
        self.is_jammed = False
        self.position: float | None = None  # where it was left, if that is not fully shown
        self._hass: Any = None
        self._movement: Movement | None = None
        self._goal: object = None  # of the last command
        self._heading: object = None  # of the movement under way
        self._due = 0.0
        self._late = 0.0
        self._context: Any = None
        self._commanded = 0.0

    @property
    def now(self) -> float:
        """The device's own time, which is behind while it makes up for a restart."""
        return time.time() - self._late

    @property
    def context(self) -> Any:
        """The command's, for as long as Home Assistant credits a change to it."""
        return self._context if self.now - self._commanded <= CONTEXT_RECENT_TIME_SECONDS else None

    def attach(self, hass: Any) -> None:
        """Goes on with a movement, from where it got to while Home Assistant was down."""
        self._hass = hass
        if not self._movement:
            self.interrupt()  # its state may have changed meanwhile
        while self._movement and self._due <= time.time():
            self._late = time.time() - self._due
            self._advance()
        self._late = 0
        self._schedule(self._due - time.time())

    def command(self, goal: object, movement: Movement, context: Any) -> None:
        """Saying again what it is already doing changes nothing."""
        if goal == self._goal:
            return
        self._goal = goal

        def begin() -> None:
            self._end_movement()
            self._movement, self._context, self._commanded = movement, context, self.now
            self._heading = goal
            self._schedule(self._advance())

        self.after_call(begin)

    def after_call(self, job: Callable[[], None]) -> None:
        if _REPORTS not in self._hass.data:
            self._hass.data[_REPORTS] = _Reports(self._hass.loop)
        self._hass.data[_REPORTS].add(job)

    def interrupt(self) -> None:
        self._end_movement()
        self._goal = self.position = None

    def _end_movement(self) -> None:
        if self._movement:
            self._movement.close()
        self._movement = None

    def _advance(self) -> float:
        assert self._movement
        seconds = next(self._movement, None)
        if seconds is None:
            self._movement = None
            if self._goal == self._heading:
                self._goal = None
        self._due = self.now + (seconds or 0)
        return seconds or 0

    def _schedule(self, seconds: float) -> None:
        movement = self._movement

        def go_on() -> None:
            if self._movement is movement:
                self._schedule(self._advance())

        if movement and seconds:
            self._hass.loop.call_later(seconds, go_on)
        elif movement:
            self.after_call(go_on)
