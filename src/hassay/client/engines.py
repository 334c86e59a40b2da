"""Engines with one repository loaded, started on demand and kept for reuse."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from threading import Lock
from typing import Any, Self

from hassay.base.cache import Results
from hassay.base.errors import CannotRun
from hassay.client.engine_input import describe
from hassay.client.home import DEFAULT_START, Home
from hassay.client.process import EngineProcess, RequestRefused
from hassay.environments.building import progress
from hassay.environments.docker import Container, has_docker
from hassay.environments.environment import Environment, is_built
from hassay.environments.launcher import Launcher
from hassay.project.project import NO_VERSION, Project
from hassay.protocol import EngineInput, NodeTable, Observed, StateUpdate
from hassay.source.nodes import Node

SET_UP_SECONDS = 600


def launcher_for(project: Project) -> Launcher:
    if not project.ha_version:
        raise CannotRun(NO_VERSION)
    python = project.settings.python
    if python and "/" in python:
        python = str(project.root / python)
    return _launcher(project.ha_version, project.settings.runner, python)


@cache
def _launcher(version: str, runner: str, python: str | None) -> Launcher:
    if runner == "docker":
        if has_docker():
            return Container(version)
        progress("no Docker engine is running; using the local environment")
    return Environment(version, python)


class Engine:
    """One engine process with the repository loaded."""

    def __init__(self, process: EngineProcess, owner: "Engines") -> None:
        self.process = process
        self._owner = owner
        self._is_prepared = False
        world = owner.world  # first, since a new process may still be importing
        if process.is_new:
            self._set_up("recall", remembered=owner.remembered.read())
        self._set_up("load", world=world)

    def validate(self) -> Observed:
        observed: Observed = self._set_up("validate")
        self._is_prepared = False
        self._remember()
        return observed

    def prepare(self) -> None:
        if not self._is_prepared:
            self._set_up("prepare")
            self._is_prepared = True
            self._remember()

    def open(
        self,
        at: str = DEFAULT_START,
        given: dict[str, StateUpdate] | None = None,
        *,
        cold: bool = False,
        inspect: bool = False,
    ) -> Home:
        """A fresh, running home. Close it before opening the next.

        `cold` boots from nothing rather than from the part shared between homes; the result is
        the same. `inspect` gathers what tier 4 reports, which costs some speed.
        """
        self.prepare()
        arguments = {"at": at, "given": given or {}, "cold": cold, "inspect": inspect}
        return Home(self.process, self._owner.project.settings.test_timeout, arguments)

    def _remember(self) -> None:
        if remembered := self._set_up("to_remember"):
            self._owner.remembered.write(remembered)

    def _set_up(self, verb: str, **arguments: Any) -> Any:
        try:
            return self.process.ask(verb, SET_UP_SECONDS, **arguments)
        except RequestRefused as refusal:
            self.process.close()
            raise CannotRun(f"the engine could not {verb} the configuration: {refusal}") from None


class Engines:
    """Safe to share between threads: each `take` gets an engine to itself."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._lock = Lock()
        self._is_closed = False
        self._idle: list[Engine] = []
        self._warm: list[EngineProcess] = []
        self._started: list[EngineProcess] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def world(self) -> EngineInput:
        with self._lock:
            return self._described[0]

    @property
    def remembered(self) -> Results:
        return Results(f"compiled-{self.project.ha_version}", self.project.root)

    def node(self, number: int) -> Node:
        return self._described[1].nodes[number]

    def warm_up(self, count: int = 1) -> None:
        """Starts processes now, to import Home Assistant while the host does other work."""
        with self._lock:
            while sum(process.is_alive for process in self._started) < count:
                self._warm.append(self._start())

    def head_start(self) -> None:
        """Before the configuration is known to load, so only where nothing must be built."""
        version, settings = self.project.ha_version, self.project.settings
        if version and settings.runner == "local" and not settings.python and is_built(version):
            self.warm_up()

    @contextmanager
    def take(self) -> Iterator[Engine]:
        with self._lock:
            engine = self._idle.pop() if self._idle else None
            process = (
                engine.process if engine else self._warm.pop() if self._warm else self._start()
            )
        engine = engine or Engine(process, self)
        try:
            yield engine
        finally:
            if process.is_alive:
                self._idle.append(engine)

    def switch_to(self, project: Project) -> None:
        """Takes in an edited repository, keeping the processes if they run the right version."""
        is_same = project.ha_version and self._started and launcher_for(project) is self._launcher
        self._warm += [engine.process for engine in self._idle]
        self._idle.clear()
        if not is_same:
            self._stop_all()
        self.project = project
        self.__dict__.pop("_described", None)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._stop_all()

    def _stop_all(self) -> None:
        for process in self._started:
            process.close()
        self._started, self._warm, self._idle = [], [], []

    @cached_property
    def _described(self) -> tuple[EngineInput, NodeTable]:
        table = NodeTable()
        return describe(self.project, table), table

    def _start(self) -> EngineProcess:
        if self._is_closed:  # a thread that was still at work when the run ended
            raise CannotRun("the run has ended")
        self._launcher = launcher_for(self.project)
        self._started.append(EngineProcess(self._launcher))
        return self._started[-1]
