"""What `sim` is to run, read from the files as they are now."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.client.engine_input import describe
from hassay.client.engines import launcher_for
from hassay.environments.environment import Environment
from hassay.privacy.masking import mask
from hassay.project.project import NO_VERSION, Project
from hassay.protocol import EngineInput, Entry, IntegrationSource, NodeTable
from hassay.protocol.sim import Dashboard, Site
from hassay.scenarios import folders, run
from hassay.scenarios.adapter import Adapter
from hassay.scenarios.capturing.sanitise import masked
from hassay.scenarios.model import Scenario
from hassay.scenarios.subjects import Subjects, holds_configuration
from hassay.sim.cards import Cards
from hassay.sim.dashboards import BY_AREA, find_dashboards, plain

Stamps = dict[str, tuple[int, int]]


@dataclass
class Reading:
    """Of a configuration or of an integration, and either may come with a scenario."""

    environment: Environment
    site: Site
    # What a running home cannot take in: if this differs, another must be started.
    basis: object
    scenario: Scenario | None = None
    adapter: Adapter = field(default_factory=Adapter)
    world: EngineInput | None = None
    table: NodeTable = field(default_factory=NodeTable)
    integration: tuple[IntegrationSource, Entry] | None = None
    not_found: list[str] = field(default_factory=list)

    def masked(self, text: str) -> str:
        return mask(masked(text, self.scenario.config) if self.scenario else text)


class Files:
    """`stamps` tells when the files below a folder, and some others, were last written."""

    def __init__(
        self, path: Path, subjects: Subjects, stamps: Callable[[Path, set[Path]], Stamps]
    ) -> None:
        self.subjects = subjects
        self.project: Project | None = None  # the latest, even if Home Assistant cannot load it
        self._path, self._stamps = path, stamps
        self._folders: set[Path] = {path} if path.is_dir() else set()
        self._others: set[Path] = {path} - self._folders
        self._dashboards: dict[str, Dashboard] = {}

    def stamps(self) -> Stamps:
        found: Stamps = {}
        for folder in self._folders:
            found |= self._stamps(folder, self._others)
        return found

    def read(self) -> Reading:
        """Raises CannotRun if Home Assistant could not start on them."""
        path, self.project = self._path, None
        if path.is_dir() and not folders.is_scenario(path) and holds_configuration(path):
            return self._configuration(path, None)
        scenario, adapter = run.load(folders.only_one(path), Path.cwd(), self.subjects)
        subject = self.subjects.subject_of(scenario)
        if isinstance(subject, Path):
            return self._configuration(subject, scenario)
        self._folders |= {subject.folder} if subject.folder else set()
        code = subject.folder and self._stamps(subject.folder, set())
        version = self.subjects.version_for(scenario, subject)
        environment = Environment(version)
        return Reading(
            environment,
            Site(dashboards=[], resources=[], www=None),
            (version, _parts_of(scenario), code),
            scenario,
            adapter,
            integration=(subject.installed_in(environment), adapter.entry(scenario)),
        )

    def _configuration(self, root: Path, scenario: Scenario | None) -> Reading:
        self._folders.add(root)
        project = Project(root, self.subjects.ha_version)
        if scenario and not project.ha_version:
            project.ha_version = scenario.environment.ha_version
        self._others |= {project.root / name for name in project.sources.texts}
        self._others |= set(project.folder.glob(".storage/lovelace*"))
        environment, self.project = _environment_of(project), project
        project.require_loaded()
        table = NodeTable()
        world = describe(project, table)
        site, not_found = self._site_of(project)
        if not (site["dashboards"] or scenario):
            site["dashboards"].append(BY_AREA)
        basis = project.ha_version, scenario and _parts_of(scenario)
        return Reading(
            environment, site, basis, scenario, world=world, table=table, not_found=not_found
        )

    def _site_of(self, project: Project) -> tuple[Site, list[str]]:
        found, earlier, notes = find_dashboards(project), self._dashboards, []
        self._dashboards = {}
        for url_path, (title, node, why_not) in found.items():
            if node:
                config = plain(node)
                self._dashboards[url_path] = Dashboard(
                    url_path=url_path, title=title, config=config
                )
            elif url_path in earlier:  # it is half written
                self._dashboards[url_path] = earlier[url_path]
                notes.append(f"dashboard left as it was: {url_path}: {why_not}")
            else:
                notes.append(f"dashboard not found: {url_path}: {why_not}")
        cards = Cards(project, [one.node for one in found.values() if one.node])
        self._others |= cards.files
        www = str(project.folder / "www")
        site = Site(dashboards=list(self._dashboards.values()), resources=cards.resources, www=www)
        return site, notes + cards.notes


def _parts_of(scenario: Scenario) -> object:
    return scenario.config, scenario.environment, scenario.inputs


def _environment_of(project: Project) -> Environment:
    """A socket cannot be handed down into a container."""
    if not project.ha_version:
        raise CannotRun(NO_VERSION)
    launcher = launcher_for(project) if project.settings.runner == "local" else None
    return launcher if isinstance(launcher, Environment) else Environment(project.ha_version)
