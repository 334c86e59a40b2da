"""The clock's other two modes: frozen for scenarios, and real for `sim`."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

import time_machine

from hassay.engine.clock import VirtualLoop

_T = TypeVar("_T")


class FrozenLoop(VirtualLoop):
    """The time of day stands still, while the loop's own timers run without a wait.

    With `uses_threads`, an executor job gets a thread, since an integration's job may call back
    into the loop and wait. The loop rests until the job ends or calls, so order is repeatable.
    """

    uses_threads = False

    def __init__(self, start: float) -> None:
        self._woken = threading.Event()
        self._jobs: set[asyncio.Future[Any]] = set()
        super().__init__(start)

    @property
    def wall_time(self) -> float:
        return self._instant

    def set_wall_time(self, timestamp: float) -> None:
        self._instant = timestamp
        super().set_wall_time(timestamp)

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:
        if not self.uses_threads:
            return super().run_in_executor(executor, func, *args)
        job: Future[Any] = Future()

        def work() -> None:
            try:
                job.set_result(func(*args))
            except Exception as error:
                job.set_exception(error)

        job.set_running_or_notify_cancel()
        future = asyncio.wrap_future(job, loop=self)
        self._jobs.add(future)
        future.add_done_callback(self._jobs.discard)
        self._woken.clear()
        threading.Thread(target=work, daemon=True).start()
        self._woken.wait()
        return future

    def _write_to_self(self) -> None:
        self._woken.set()

    def _pass_time(self, timeout: float | None) -> None:
        if self._jobs and timeout != 0:
            self._woken.wait()
            self._woken.clear()
        else:
            super()._pass_time(timeout)


class RealLoop(asyncio.SelectorEventLoop):
    """An ordinary loop at the true time of day, with the virtual one's controls."""

    uses_threads = False
    timers_made = 0

    def __init__(self, start: float) -> None:
        super().__init__()
        self.on_turn: Callable[[], None] = lambda: None
        time_machine.travel(start, tick=True).start()

    def set_wall_time(self, timestamp: float) -> None:
        time_machine.travel(time_machine.escape_hatch.time.time(), tick=True).start()

    def call_at(self, *arguments: Any, **options: Any) -> asyncio.TimerHandle:
        self.timers_made += 1
        return super().call_at(*arguments, **options)

    def complete(self, work: Coroutine[Any, Any, _T]) -> _T:
        return self.run_until_complete(work)

    def settle(self) -> None:
        self.advance(0.01)

    def advance(self, seconds: float) -> None:
        self.complete(asyncio.sleep(seconds))

    def run_in_executor(self, executor: Any, func: Any, *args: Any) -> Any:
        if self.uses_threads:
            return super().run_in_executor(executor, func, *args)
        return VirtualLoop.run_in_executor(self, executor, func, *args)  # type: ignore[arg-type]
