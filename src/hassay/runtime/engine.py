"""An engine with one repository loaded."""

from functools import cache
from typing import Any, Self

from hassay.errors import CannotRun
from hassay.project.nodes import Node
from hassay.project.project import NO_VERSION, Project
from hassay.protocol import NodeTable, Observed
from hassay.runtime.building import progress
from hassay.runtime.docker import Container, has_docker
from hassay.runtime.environment import Environment
from hassay.runtime.launcher import Launcher
from hassay.runtime.process import EngineProcess, Refused
from hassay.runtime.world import describe

_SET_UP_SECONDS = 600


@cache
def launcher_for(version: str, runner: str = "local", python: str | None = None) -> Launcher:
    if runner == "docker":
        if has_docker():
            return Container(version)
        progress("no Docker engine is running; using the local environment")
    return Environment(version, python)


class Engine:
    def __init__(self, project: Project) -> None:
        if not project.ha_version:
            raise CannotRun(NO_VERSION)
        python = project.settings.python
        if python and "/" in python:
            python = str(project.root / python)
        self.project = project
        self._launcher = launcher_for(project.ha_version, project.settings.runner, python)
        # Started first, so that it imports Home Assistant while the host describes the world.
        self.process = EngineProcess(self._launcher)
        self._table = NodeTable()
        try:
            self.world = describe(project, self._table)
            self._set_up("load", world=self.world)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.process.close()

    def node(self, number: int) -> Node:
        return self._table.nodes[number]

    def validate(self) -> Observed:
        observed: Observed = self._set_up("validate")
        return observed

    def _set_up(self, verb: str, **arguments: Any) -> Any:
        try:
            return self.process.ask(verb, _SET_UP_SECONDS, **arguments)
        except Refused as refusal:
            raise CannotRun(f"the engine could not {verb} the configuration: {refusal}") from None
