"""What a scenario tests, an integration or a configuration, and the engines that run it."""

import runpy
from dataclasses import dataclass, field
from fnmatch import filter as matching
from pathlib import Path
from typing import Self

from pydantic import Field

from hassay.base.documents import checked
from hassay.base.errors import CannotRun
from hassay.base.models import Strict
from hassay.client.engines import Engines
from hassay.client.frozen import Integration, IntegrationRunner, ScenarioHome
from hassay.client.pool import Pool
from hassay.client.process import EngineDied, RequestRefused
from hassay.ha.domains import domain_of
from hassay.privacy.masking import mask, mask_data
from hassay.project.project import CONFIGURATION_FILE, Project
from hassay.project.settings import Settings, read_settings, settings_above
from hassay.protocol import EntryResult, Overlay, TimelineEntry
from hassay.scenarios.adapter import Adapter
from hassay.scenarios.haeo import Haeo
from hassay.scenarios.model import Scenario

ADAPTER_FILE = "hassay_adapter.py"
_SHIPPED = {"haeo": Haeo}
# Their states say when they last ran, and nothing of what they did.
_NOT_OUTPUTS = ("automation", "script", "scene")


class _Selection(Strict):
    """config.json, where the subject is a configuration."""

    outputs: list[str] = Field(default=[])


@dataclass
class Subjects:
    """Keeps an engine warm for each subject that is used, until it is closed."""

    integration: str | None = None  # a folder, or the domain of one of Home Assistant's own
    ha_version: str | None = None
    adapter_file: Path | None = None
    lent: Engines | None = None
    _pool: Pool = field(default_factory=Pool)
    _known: dict[Integration, Integration] = field(default_factory=dict)
    _engines: dict[Path, Engines] = field(default_factory=dict)
    _runners: dict[tuple[Integration, str], IntegrationRunner] = field(default_factory=dict)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()
        for engines in self._engines.values():
            engines.close()

    @property
    def pool(self) -> Pool:
        return self.lent.pool if self.lent else self._pool

    def named(self) -> Integration | None:
        if self.integration is None:
            return None
        if Path(self.integration).is_dir():
            return Integration.at(Path(self.integration))
        if not self.integration.isidentifier():
            raise CannotRun(f"{self.integration}: there is no such folder")
        return Integration(self.integration)

    def subject_of(self, scenario: Scenario) -> Integration | Path:
        """An integration, or the root of a repository."""
        domain = scenario.domain
        if named := self.named():
            if domain not in (None, named.domain):
                raise scenario.fault("environment", f"it is for {domain}, not {named.domain}")
            return named
        for folder in scenario.path.resolve().parents:
            if self.lent and folder == self.lent.project.root:
                custom = self.lent.project.folder / "custom_components"
                if not domain:
                    return folder
            else:
                custom = folder / "custom_components"
            if domain and (custom / domain).is_dir():
                return Integration.at(custom / domain)
            if not domain and holds_configuration(folder):
                return folder
            if not domain and custom.is_dir():
                return Integration.at(folder)
        if domain and domain not in _SHIPPED:
            return Integration(domain)
        what = f"{domain} is" if domain else "an integration or a configuration is"
        raise CannotRun(f"no folder above shows where {what}; pass --integration DIR")

    def adapter_for(self, scenario: Scenario) -> Adapter:
        """A scenario's own folder is never searched for code, since a stranger may have sent it."""
        own = scenario.path.resolve()
        if own.is_file() and own.parent.parent.name == "scenarios":  # a download, not yet split
            own = own.parent
        beside = (folder / ADAPTER_FILE for folder in own.parents[:2])
        if file := self.adapter_file or next(filter(Path.is_file, beside), None):
            return _load_adapter(file)
        domain = scenario.domain
        if domain is None and "participants" in scenario.config:
            subject = self.named() if self.integration else Integration("haeo")
            domain = subject.domain if subject else None
        return _SHIPPED.get(domain or "", Adapter)()

    def version_for(self, scenario: Scenario, integration: Integration) -> str:
        integration = self._known.setdefault(integration, integration)  # its lock is read once
        version = (
            self.ha_version
            or _settings_around(scenario.path).ha_version
            or (self.lent and self.lent.project.ha_version)
            or integration.locked_version
            or scenario.environment.ha_version
        )
        if not version:
            raise scenario.fault("environment", "ha_version is missing; or pass --ha-version")
        return version

    def engines_for(self, root: Path, fallback_version: str | None = None) -> Engines:
        if self.lent and self.lent.project.root == root:
            return self.lent
        if root not in self._engines:
            project = Project(root, self.ha_version)
            project.ha_version = project.ha_version or fallback_version
            project.require_loaded()
            self._engines[root] = Engines(project, self.pool)
        return self._engines[root]

    def run(self, scenario: Scenario, adapter: Adapter) -> EntryResult:
        subject = self.subject_of(scenario)
        if isinstance(subject, Path):
            engines = self.engines_for(subject, scenario.environment.ha_version)
            return _run_configuration(engines, scenario)
        entry = adapter.entry(scenario)
        key = (subject, self.version_for(scenario, subject))
        if key not in self._runners:
            settings = _settings_around(scenario.path)
            self._runners[key] = IntegrationRunner(*key, settings.test_timeout, self.pool)
        runner = self._runners[key]
        with runner.opened(scenario.start, _setting(scenario)) as home:
            try:
                home.add_entry(runner.source, entry)
                return home.outcome()
            except EngineDied:
                if not subject.folder:
                    raise
                # hassay's own faults are reported. Only the integration's code ends a process.
                raise CannotRun(f"the engine died while {subject.domain} ran") from None


def _setting(scenario: Scenario) -> Overlay:
    return Overlay(inputs=scenario.inputs, config=scenario.core_settings)


def holds_configuration(folder: Path) -> bool:
    return (folder / read_settings(folder).paths.config / CONFIGURATION_FILE).exists()


def is_integration_only(folder: Path) -> bool:
    """An integration's own repository, which has scenarios and no configuration to check."""
    try:
        return (folder / "custom_components").is_dir() and not holds_configuration(folder)
    except CannotRun:
        return False  # loading it as a configuration reports the fault


def _settings_around(path: Path) -> Settings:
    return read_settings(folder) if (folder := settings_above(path)) else Settings()


def _load_adapter(file: Path) -> Adapter:
    try:
        adapter = runpy.run_path(str(file)).get("adapter")
    except (Exception, SystemExit) as error:
        raise CannotRun(f"{file}: {type(error).__name__}: {error}") from None
    if not isinstance(adapter, Adapter):
        raise CannotRun(f"{file}: it must set `adapter` to an instance of hassay's Adapter")
    return adapter


def _placed(error: TimelineEntry, engines: Engines) -> str:
    place = "" if error["node"] is None else f"{engines.node(error['node']).location}: "
    return place + error["text"]


def _run_configuration(engines: Engines, scenario: Scenario) -> EntryResult:
    project = engines.project
    patterns = checked(_Selection, scenario.config, scenario.files["config"]).outputs
    setting = _setting(scenario)
    try:
        with engines.take() as engine:
            engine.prepare()
            timeout = project.settings.test_timeout
            with ScenarioHome(engine.process, timeout, scenario.start, setting) as home:
                outcome = home.outcome()
    except RequestRefused as refusal:
        raise CannotRun(mask(str(refusal))) from None
    states, given = outcome["states"], {state["entity_id"] for state in scenario.inputs}
    for pattern in patterns:
        if not matching([*states, *(scenario.outputs or ())], pattern):
            raise scenario.fault("config", f"outputs: {pattern} matches no entity")
    chosen = {name for pattern in patterns for name in matching(states, pattern)}
    if not patterns:
        defined = engines.world["definitions"].keys() - given
        chosen = {name for name in defined if domain_of(name) not in _NOT_OUTPUTS}
        chosen |= {name for call in home.calls for name in call["entity_id"]}
    kept = {name: states[name] for name in sorted(chosen & states.keys())}
    return EntryResult(
        states={name: {**mask_data(state), "entity_id": name} for name, state in kept.items()},
        disabled=outcome["disabled"],
        failure=mask(_placed(home.errors[0], engines)) if home.errors else None,
        logged=list(map(mask, outcome["logged"])),
    )
