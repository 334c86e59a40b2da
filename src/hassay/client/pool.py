"""A run's engine processes: started on demand, kept warm, and ended together."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Self

from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.base.versions import note_release
from hassay.client.process import EngineProcess
from hassay.environments.docker import Container, has_docker
from hassay.environments.environment import Environment
from hassay.environments.installer import interrupt
from hassay.environments.launcher import Launcher


@dataclass(frozen=True)
class Runtime:
    """What a process has imported. That cannot be undone, so only like processes are shared."""

    version: str
    runner: str = "local"
    python: str | None = None
    extra_packages: tuple[str, ...] = ()

    def launcher(self) -> Launcher:
        """Builds the environment, the first time."""
        return _launcher(self.version, self.runner, self.python)


@cache
def _launcher(version: str, runner: str, python: str | None) -> Launcher:
    if runner == "docker":
        if has_docker():
            note_release(version)
            return Container(version)
        emit(Notice("no Docker engine is running; using the local environment"))
    return Environment(version, python)


@dataclass
class _Slot:
    runtime: Runtime
    process: EngineProcess
    holder: object = None  # whose configuration it has loaded
    user: threading.Thread | None = None


class Pool:
    """Safe to share between threads. Loading is slow, so a holder keeps what it has loaded."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._is_closed = False
        self._slots: list[_Slot] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def processes(self) -> list[EngineProcess]:
        return [slot.process for slot in self._slots if slot.process.is_alive]

    def warm_up(self, runtime: Runtime, holder: object, count: int = 1) -> None:
        """Starts processes now, to import Home Assistant while the host does other work."""
        launcher = runtime.launcher()
        with self._lock:
            for _ in range(count - len(self._usable(runtime, holder))):
                self._start(runtime, launcher)

    @contextmanager
    def take(self, runtime: Runtime, holder: object) -> Iterator[EngineProcess]:
        """A process to itself: one that it has used before, or else a spare or a new one."""
        launcher = runtime.launcher()
        with self._lock:
            idle = [slot for slot in self._usable(runtime, holder) if not slot.user]
            idle.sort(key=lambda slot: (slot.holder is None, slot.process.is_new))
            slot = idle[0] if idle else self._start(runtime, launcher)
            slot.holder, slot.user = holder, threading.current_thread()
        try:
            yield slot.process
        finally:
            slot.user = None

    def release(self, holder: object) -> None:
        """Its processes become spares."""
        with self._lock:
            for slot in self._slots:
                if slot.holder is holder:
                    slot.holder = None

    def end_spares(self, but: Runtime | None) -> None:
        with self._lock:
            for slot in self._slots:
                if slot.holder is None and slot.runtime != but:
                    slot.process.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for slot in self._slots:
                if (user := slot.user) and user is not threading.current_thread():
                    interrupt(user)  # it may be installing packages for its engine
                slot.process.close()

    def _usable(self, runtime: Runtime, holder: object) -> list[_Slot]:
        self._slots = [slot for slot in self._slots if slot.process.is_alive]
        return [
            slot
            for slot in self._slots
            if slot.runtime == runtime and (slot.holder is None or slot.holder is holder)
        ]

    def _start(self, runtime: Runtime, launcher: Launcher) -> _Slot:
        if self._is_closed:  # a thread that was still at work when the run ended
            raise CannotRun("the run has ended")
        self._slots.append(_Slot(runtime, EngineProcess(launcher)))
        return self._slots[-1]
