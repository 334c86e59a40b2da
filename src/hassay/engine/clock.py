"""An event loop that jumps to its next timer instead of sleeping, taking the wall clock along."""

import asyncio
import contextvars
import heapq
import selectors
from collections.abc import Callable, Coroutine, Iterator
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

import time_machine

_T = TypeVar("_T")
_MICROS = 1_000_000


class Stuck(Exception):
    """Something waits for an event that no timer will bring."""


@cache
def _wall_clock() -> Any:
    return time_machine.travel(0, tick=False).start()


class _Timer(asyncio.TimerHandle):
    """Timers due at one instant fire in the order that they were set, as on a moving clock."""

    __slots__ = ("is_overdue", "order")
    is_overdue: bool
    order: tuple[float, int]

    def __lt__(self, other: Any) -> bool:
        return self.order < other.order


class _Idle(selectors.SelectSelector):
    def __init__(self, wait: Callable[[float | None], None]) -> None:
        super().__init__()
        self._wait = wait

    def select(self, timeout: float | None = None) -> list[Any]:
        self._wait(timeout)
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    """Time is counted in whole microseconds, so that it never drifts."""

    _scheduled: list[_Timer]

    def __init__(self, start: float) -> None:
        self._elapsed = 0
        self._limit: int | None = None
        self.timers_made = 0
        self.on_turn: Callable[[], None] = lambda: None
        super().__init__(_Idle(self._pass_time))
        self._clock_resolution = 0.5 / _MICROS
        self.set_wall_time(start)

    def time(self) -> float:
        return self._elapsed / _MICROS

    @property
    def wall_time(self) -> float:
        return (self._origin + self._elapsed) / _MICROS

    def set_wall_time(self, timestamp: float) -> None:
        """Only for a loop on which nothing yet waits for a time of day."""
        self._origin = round(timestamp * _MICROS) - self._elapsed
        self._show_wall_time()

    def complete(self, work: Coroutine[Any, Any, _T]) -> _T:
        """Runs `work` to its end, letting time pass only while it waits."""
        task = self.create_task(work)
        self.settle()
        while not task.done():
            due = min(
                (timer.when() for timer in self._scheduled if not timer.cancelled()), default=None
            )
            if due is None:
                raise Stuck
            self.advance(due - self.time())
        return task.result()

    def settle(self) -> None:
        """Runs until nothing is ready. Unlike `async_block_till_done`, it waits out no delay."""
        self.advance(0)

    def advance(self, seconds: float) -> None:
        """Runs every timer due within `seconds`, the last instant included, at its own time."""
        self._limit = self._elapsed + round(seconds * _MICROS)
        self.run_forever()

    def call_at(self, when: float, callback: Any, *args: Any, context: Any = None) -> Any:
        micros = round(when * _MICROS)
        # A real clock has moved on before a timer that is already due gets to run. Code that
        # re-arms until its moment has passed depends on that.
        timer = _Timer(max(micros, self._elapsed + 1) / _MICROS, callback, args, self, context)
        timer.is_overdue = micros <= self._elapsed
        timer.order = (timer.when(), self.timers_made)
        self.timers_made += 1
        heapq.heappush(self._scheduled, timer)
        timer._scheduled = True  # type: ignore[attr-defined]
        return timer

    def timers_of(self, callback: Any) -> list[Any]:
        """Those that are still to call it, soonest first."""
        return sorted(t for t in self._scheduled if not t.cancelled() and t._callback is callback)  # type: ignore[attr-defined]

    def timers_since(self, made: int) -> list[Any]:
        """Those that were set after so many and are still to run, soonest first."""
        return sorted(t for t in self._scheduled if t.order[1] >= made and not t.cancelled())

    def fire_early(self, timer: Any) -> None:
        self.call_soon(timer._callback, *timer._args, context=timer.get_context())
        timer.cancel()
        self.settle()

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:
        """On this thread, so that order is repeatable and the process can fork."""
        future = self.create_future()
        try:
            future.set_result(contextvars.Context().run(func, *args))
        except Exception as error:
            future.set_exception(error)
        return future

    def _show_wall_time(self) -> None:
        """Exactly: from a float, `now()` can fall a microsecond short of what has just fired."""
        seconds, micros = divmod(round(self.wall_time * _MICROS), _MICROS)
        _wall_clock().move_to(seconds)
        _wall_clock().shift(timedelta(microseconds=micros))

    def _write_to_self(self) -> None:
        """There is no other thread to wake this one from."""

    def _due_next(self) -> Iterator[_Timer]:
        first = self._scheduled[0].when() if self._scheduled else None
        return (t for t in self._scheduled if t.when() == first and not t.cancelled())

    def _pass_time(self, timeout: float | None) -> None:
        self.on_turn()
        if timeout == 0:
            return
        assert self._limit is not None
        due = round(self._scheduled[0].when() * _MICROS) if self._scheduled else self._limit + 1
        if due == self._limit + 1 and any(timer.is_overdue for timer in self._due_next()):
            self._limit = due
        if due > self._limit:
            self.stop()
        if (reached := min(due, self._limit)) != self._elapsed:
            self._elapsed = reached
            self._show_wall_time()
