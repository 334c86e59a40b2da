"""A home at a frozen time, with captured inputs, and an integration run for real inside one."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

from hassay.base.documents import checked, read_json
from hassay.base.errors import CannotRun
from hassay.base.files import read_text
from hassay.client.engines import SET_UP_SECONDS
from hassay.client.home import Home
from hassay.client.pool import Pool, Runtime
from hassay.client.process import EngineProcess, RequestRefused
from hassay.client.self_test import require_supported
from hassay.environments.environment import Environment
from hassay.protocol import EngineInput, IntegrationSource, NodeTable, Overlay
from hassay.protocol.verbs import ScenarioVerbs
from hassay.source.nodes import Location, Node


class ScenarioHome(Home, ScenarioVerbs):
    def __init__(
        self, process: EngineProcess, timeout: float, at: datetime, setting: Overlay
    ) -> None:
        opening = {"at": at.isoformat(), "given": {}, "cold": True, "inspect": False}
        super().__init__(process, timeout, {**opening, "setting": setting})


@dataclass(frozen=True)
class Integration:
    """A custom integration's folder or, with only a domain, one of Home Assistant's own."""

    domain: str
    folder: Path | None = None
    requirements: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()

    @classmethod
    def at(cls, path: Path) -> Self:
        """`path` holds manifest.json, or is a repository with one custom integration."""
        found = [*path.glob("manifest.json")] or [*path.glob("custom_components/*/manifest.json")]
        if len(found) != 1:
            raise CannotRun(f"{path}: expected the folder of one integration, with manifest.json")
        (file,) = found
        manifest = checked(dict[str, Any], read_json(file, str(file)), str(file))
        folder = file.parent.resolve()
        if manifest.get("domain") != folder.name:
            raise CannotRun(f"{file}: domain must be the folder's name, {folder.name}")
        lists = {key: manifest.get(key, []) for key in ("requirements", "dependencies")}
        for key, listed in lists.items():
            if not isinstance(listed, list) or not all(isinstance(item, str) for item in listed):
                raise CannotRun(f"{file}: {key} must be a list of text")
        for requirement in lists["requirements"]:  # anything else would be an option to uv
            if not re.fullmatch(r"[A-Za-z0-9][^\r\n]*", requirement):
                raise CannotRun(f"{file}: requirements: {requirement!r} names no package")
        return cls(folder.name, folder, *map(tuple, lists.values()))

    def installed_in(self, environment: Environment) -> IntegrationSource:
        packages = self.requirements and environment.overlay(self.requirements, self._locked)
        return IntegrationSource(
            domain=self.domain,
            folder=str(self.folder) if self.folder else None,
            packages=[str(packages)] if packages else [],
            dependencies=list(self.dependencies),
        )

    @property
    def locked_version(self) -> str | None:
        """The Home Assistant release that its author develops with."""
        pins = dict(pin.split("==") for pin in self._locked)
        return pins.get("homeassistant")

    @cached_property
    def _locked(self) -> list[str]:
        """The versions that its author develops with, and so made the stored outputs with."""
        repository = self.folder.parent.parent if self.folder else None
        for name in ("uv.lock", "poetry.lock"):
            if repository and (file := repository / name).is_file():
                try:
                    packages = tomllib.loads(read_text(file, str(file))).get("package", [])
                except tomllib.TOMLDecodeError as error:
                    raise CannotRun(f"{file}: invalid TOML: {error}") from None
                return [f"{p['name']}=={p['version']}" for p in packages if "version" in p]
        return []


class IntegrationRunner:
    """Runs one integration again and again on a warm engine, each time in a fresh, empty home.

    An engine that hangs or dies is replaced on the next run.
    """

    def __init__(
        self, integration: Integration, ha_version: str, timeout: float, pool: Pool | None = None
    ) -> None:
        """With no pool it has its own, which closing ends."""
        environment = Environment(ha_version)
        require_supported(environment, ha_version, None)
        self.source = source = integration.installed_in(environment)
        extra = (source["folder"] or source["domain"], *source["packages"])
        self._runtime = Runtime(ha_version, extra_packages=extra)
        self._timeout = timeout
        self._pool, self._owns_pool = pool or Pool(), pool is None
        with self._engine():  # now, so that no run's time includes it
            pass

    @contextmanager
    def opened(self, at: datetime, setting: Overlay) -> Iterator[ScenarioHome]:
        """A home at the instant `at`, ready for the integration's entry."""
        try:
            with (
                self._engine() as process,
                ScenarioHome(process, self._timeout, at, setting) as home,
            ):
                yield home
        except RequestRefused as refusal:
            raise CannotRun(str(refusal)) from None

    def close(self) -> None:
        if self._owns_pool:
            self._pool.close()

    @contextmanager
    def _engine(self) -> Iterator[EngineProcess]:
        # Every process of this runtime holds the same thing, so none needs a holder.
        with self._pool.take(self._runtime, None) as process:
            if process.is_new:
                load(process, self.source)
            yield process


def load(process: EngineProcess, subject: EngineInput | IntegrationSource) -> None:
    """A repository, or no configuration and an integration. A failure ends the process."""
    try:
        engine = process.within(SET_UP_SECONDS)
        if "domain" in subject:
            engine.load(_empty())
            engine.import_integration(cast(IntegrationSource, subject))
        else:
            engine.load(subject)
        engine.prepare()
    except BaseException as error:
        process.close()
        if isinstance(error, RequestRefused):
            raise CannotRun(f"the engine could not start: {error}") from None
        raise


def _empty() -> EngineInput:
    table = NodeTable()
    root = table.add(Node({}, Location("configuration.yaml")))
    return EngineInput(
        nodes=table.rows,
        root=root,
        blueprints={},
        macros={},
        helper_entries=[],
        running_entries={},
        snapshot={"entities": [], "helpers": {}},
        custom_integrations=[],
        computed={},
        definitions={},
        stand_ins={},
        assumed=[],
        made_up={},
        actions=[],
    )
