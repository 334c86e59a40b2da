"""Engines with one repository loaded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Self, cast

from hassay.base.cache import Results, code_digest, digest
from hassay.base.errors import CannotRun
from hassay.client.engine_input import describe
from hassay.client.home import DEFAULT_START, Home
from hassay.client.pool import Pool, Runtime
from hassay.client.process import EngineProcess, RequestRefused
from hassay.client.reuse import Conversation, Reuse
from hassay.client.reuse.version import Version
from hassay.client.sections import SoundSections
from hassay.client.self_test import require_supported
from hassay.environments.environment import is_built
from hassay.environments.launcher import Launcher
from hassay.project.project import NO_VERSION, Project
from hassay.protocol import EngineInput, NodeTable, Observed, Preset, StateUpdate
from hassay.protocol.engine_input import Remembered
from hassay.protocol.verbs import EngineVerbs
from hassay.source.nodes import Node
from hassay.source.secrets import SECRETS_FILE

SET_UP_SECONDS = 600


def runtime_of(project: Project) -> Runtime:
    if not project.ha_version:
        raise CannotRun(NO_VERSION)
    python = project.settings.python
    if python and "/" in python:
        python = str(project.root / python)
    return Runtime(project.ha_version, project.settings.runner, python)


def launcher_for(project: Project) -> Launcher:
    return runtime_of(project).launcher()


class Engine:
    """One engine process with the repository loaded."""

    def __init__(self, process: EngineProcess, owner: Engines) -> None:
        self.process = process
        self._owner = owner
        self._is_prepared = False
        self._opened = 0
        self._is_inspecting = False
        world = owner.world  # first, since a new process may still be importing
        runtime = runtime_of(owner.project)
        require_supported(runtime.launcher(), runtime.version, world)
        with self._setting_up("load") as engine:
            if process.is_new:
                engine.recall(cast(Remembered, owner.remembered.read()))
            engine.load(world)

    def validate(self) -> Observed:
        sections = SoundSections(self._owner.project, self._owner.method)
        with self._setting_up("validate") as engine:
            observed = engine.validate(sections.known())
        sections.save(observed.pop("sound"))
        self._is_prepared = False
        self._remember()
        return observed

    def prepare(self) -> None:
        if not self._is_prepared:
            with self._setting_up("prepare") as engine:
                engine.prepare()
            self._is_prepared = True
            self._remember()

    def open(
        self,
        at: str = DEFAULT_START,
        given: dict[str, StateUpdate] | None = None,
        *,
        cold: bool = False,
        inspect: bool = False,
        presets: Sequence[Preset] = (),
        rehearsal: bool = False,
    ) -> Home:
        """A fresh, running home. Close it before opening the next.

        `cold` boots from nothing rather than from the part shared between homes; the result is
        the same. `inspect` gathers what tier 4 reports, which costs some speed. A
        `rehearsal` answers the verbs of one, and runs no automation unasked.
        """
        self.prepare()
        self._opened += 1
        if self._opened == 2:  # the first home has compiled what most others will need
            self._remember()
        arguments = {"at": at, "given": given or {}, "cold": cold, "inspect": inspect}
        arguments |= {"presets": list(presets), "rehearsal": rehearsal}
        process: EngineProcess | Conversation = self.process
        if (reuse := self._owner.reuse) and not (cold or inspect or rehearsal):
            process = reuse.conversation(self.process, self._version, self._owner.node)
        return Home(process, self._owner.project.settings.test_timeout, arguments)

    def start_inspection(self, seconds: float) -> None:
        """Of a boot and the time after it. That takes another core, and leaves this engine free."""
        self.prepare()
        with self._setting_up("boot") as engine:
            engine.inspect_aside(DEFAULT_START, seconds)
        self._is_inspecting = True

    def inspection(self, seconds: float) -> Observed:
        """Of the one that was started, if this engine has one."""
        is_started, self._is_inspecting = self._is_inspecting, False
        engine = self.process.within(self._owner.project.settings.test_timeout)
        if is_started and (reply := engine.inspected_aside()):
            self._remember()
            return cast(Observed, reply["value"])
        with self.open(inspect=True) as home:
            home.wait(seconds)
            return home.inspection()

    def _version(self) -> Version:
        states = self.process.ask("routine_states", SET_UP_SECONDS)
        return Version(self._owner.project, self._owner.world, states)

    def _remember(self) -> None:
        with self._setting_up("remember") as engine:
            if self._owner.remembers and (remembered := engine.to_remember()):
                self._owner.remembered.write(dict(remembered))

    @contextmanager
    def _setting_up(self, verb: str) -> Iterator[EngineVerbs]:
        try:
            yield self.process.within(SET_UP_SECONDS)
        except RequestRefused as refusal:
            self.process.close()
            raise CannotRun(f"the engine could not {verb} the configuration: {refusal}") from None


class Engines:
    """Safe to share between threads: each `take` gets an engine to itself."""

    def __init__(self, project: Project, pool: Pool | None = None) -> None:
        """With no pool it has its own, which closing ends."""
        self.project = project
        self.pool = pool or Pool()
        self.reuse: Reuse | None = None
        self.remembers = True  # what its engines compile is kept for the next run
        self._owns_pool = pool is None
        self._lock = Lock()
        self._loaded: dict[EngineProcess, Engine] = {}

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
        return Results(f"compiled-{self.project.ha_version}", self.project.cache_key)

    @property
    def method(self) -> str:
        """A digest of who judges, under which an engine's results may be kept."""
        project = self.project
        # Only this disk knows these, so no guess at a secret can be tried against a digest.
        files = (name for name in project.sources.texts if Path(name).name == SECRETS_FILE)
        stamps = [(project.root / name).stat().st_ctime_ns for name in files]
        return digest(code_digest(), repr((runtime_of(project), stamps)))

    def node(self, number: int) -> Node:
        return self._described[1].nodes[number]

    def warm_up(self, count: int = 1) -> None:
        """Starts processes now, to import Home Assistant while the host does other work."""
        self.pool.warm_up(runtime_of(self.project), self, count)

    def head_start(self) -> None:
        """Before the configuration is known to load, so only where nothing must be built."""
        version, settings = self.project.ha_version, self.project.settings
        if version and settings.runner == "local" and not settings.python and is_built(version):
            self.warm_up()

    @contextmanager
    def take(self) -> Iterator[Engine]:
        with self.pool.take(runtime_of(self.project), self) as process:
            if process not in self._loaded:
                self._loaded[process] = Engine(process, self)
            yield self._loaded[process]

    @contextmanager
    def reusing(self, reuse: Reuse | None) -> Iterator[None]:
        """For one round of tests, whose homes are answered from the last where they can be."""
        self.reuse = reuse
        if reuse:
            reuse.begin_round()
        try:
            yield
        finally:
            self.reuse = None

    def beside(self, project: Project) -> Engines:
        """For another project, such as a changed copy. Closing it leaves its processes warm."""
        return Engines(project, self.pool)

    def switch_to(self, project: Project) -> None:
        """Takes in an edited repository, keeping the processes if they run the right version."""
        self._unload()
        if self._owns_pool:
            self.pool.end_spares(but=runtime_of(project) if project.ha_version else None)
        self.project = project
        self.__dict__.pop("_described", None)

    def close(self) -> None:
        if self._owns_pool:
            self.pool.close()
        self._unload()

    def _unload(self) -> None:
        self.pool.release(self)
        self._loaded = {}

    @cached_property
    def _described(self) -> tuple[EngineInput, NodeTable]:
        table = NodeTable()
        return describe(self.project, table), table
