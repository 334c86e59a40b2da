"""`test_timeout` for the user's Python, which runs in this process."""

import faulthandler
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any, NoReturn

import pytest

from hassay.testing.python.checks import is_the_users

_AGAIN_SECONDS = 1  # for a `finally` that hangs in its turn
_LAST_RESORT_SECONDS = 30
_STDERR = pytest.StashKey[int]()


class TimeLimit:
    """Real time, spent over any number of `running` blocks."""

    def __init__(self, seconds: float, config: pytest.Config) -> None:
        self._left = self._seconds = seconds
        self._stderr = _real_stderr(config)
        self._alarms = 0
        self._place = ""
        self._is_running = False

    @contextmanager
    def running(self) -> Iterator[None]:
        is_free = not signal.getitimer(signal.ITIMER_REAL)[0]  # pytest-timeout may have set it
        if not is_free or threading.current_thread() is not threading.main_thread():
            yield
            return
        before = signal.signal(signal.SIGALRM, self._on_alarm)
        self._start()
        try:
            yield
        finally:
            self.stop()
            signal.signal(signal.SIGALRM, before)
        if self._alarms:
            self._fail()

    @contextmanager
    def paused(self) -> Iterator[None]:
        was_running = self._is_running
        self.stop()
        try:
            yield
        finally:
            if was_running:
                self._start()

    def stop(self) -> None:
        if self._is_running:
            self._is_running = False
            self._left = signal.setitimer(signal.ITIMER_REAL, 0)[0]
            faulthandler.cancel_dump_traceback_later()
            if sys.gettrace() == self._on_step:
                sys.settrace(None)

    def _start(self) -> None:
        self._is_running = True
        signal.setitimer(signal.ITIMER_REAL, max(self._left, 0.001), _AGAIN_SECONDS)
        # Python handles no signal within one long call into C. That ends the process, as a failure.
        wait = self._left + _LAST_RESORT_SECONDS
        faulthandler.dump_traceback_later(wait, exit=True, file=self._stderr)

    def _on_alarm(self, _: int, frame: FrameType | None) -> None:
        if not self._is_running:
            return
        self._alarms += 1
        users = [each for each, _ in walk_stack(frame) if is_the_users(each)] if frame else []
        if self._alarms > 1:  # a bare `except:` took the first, so fail within that handler too
            for each in users:
                each.f_trace = self._on_step
            sys.settrace(self._on_step)
        elif users:
            self._place = f"{Path(users[0].f_code.co_filename).name}:{users[0].f_lineno}: "
        self._fail()

    def _on_step(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line" and self._is_running:
            self._fail()
        return None if event == "call" else self._on_step

    def _fail(self) -> NoReturn:
        raise pytest.fail.Exception(
            f"{self._place}this ran past its time limit, {self._seconds:g} s of real time "
            "(test_timeout). The home's clock moves only with `home.wait`, so sleeping or polling "
            "changes nothing",
            pytrace=False,
        ) from None


def _real_stderr(config: pytest.Config) -> int:
    """A descriptor that pytest does not capture."""
    if _STDERR not in config.stash:
        capture = config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            descriptor = config.stash[_STDERR] = os.dup(2)
        config.add_cleanup(lambda: os.close(descriptor))
    return config.stash[_STDERR]
