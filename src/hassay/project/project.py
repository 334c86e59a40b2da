"""One repository, loaded: what every rule is given."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from hassay.base.cache import Memo
from hassay.base.errors import CannotRun
from hassay.base.files import read_text
from hassay.base.versions import note_release
from hassay.dashboards.lovelace.loading import load_dashboards
from hassay.dashboards.lovelace.references import add_dashboard
from hassay.ha.roots import home_above
from hassay.logic import templates
from hassay.logic.graph import DependencyGraph
from hassay.logic.references import References
from hassay.logic.routines import Routine, find_routines
from hassay.logic.steps import Call
from hassay.privacy.masking import mask, remember, remember_secrets
from hassay.project.inventory import Inventory
from hassay.project.live_home import Found, find_snapshot
from hassay.project.private_values import private_values
from hassay.project.revisions import Revisions
from hassay.project.settings import (
    SETTINGS_FILE,
    Settings,
    matching,
    parse_settings,
    settings_above,
)
from hassay.project.ui.made_in_ui import load_made_in_ui
from hassay.project.unpacking import backup_behind, unpacked
from hassay.snapshot.actions import actions_in
from hassay.snapshot.id_list import parse_id_list
from hassay.snapshot.model import Snapshot, State, without_made_up
from hassay.source.configuration import Configuration
from hassay.source.json_file import load_json
from hassay.source.loader import Loader
from hassay.source.nodes import Kind, Location, Node
from hassay.source.placeholder_secrets import make_up_values
from hassay.source.problems import Problem
from hassay.source.secrets import Secrets
from hassay.source.sources import Sources

CONFIGURATION_FILE = "configuration.yaml"
NO_VERSION = "no Home Assistant version is pinned; set ha_version in hassay.toml"
_WRITTEN_SUFFIXES = (".yaml", ".yml", ".py", ".toml", ".jinja", ".json")


def _around(part: Path) -> str:
    """Advice for someone who named a part of a home."""
    if folder := settings_above(part) or home_above(part):
        return f"; name the folder {folder} instead (`hassay test -k` picks among tests)"
    return ""


class Project:
    """Bad input raises CannotRun. Faults in the configuration collect in `sources.problems`."""

    def __init__(
        self,
        root: Path,
        ha_version: str | None = None,
        settings: Settings | None = None,
        before_loading: Callable[["Project"], None] | None = None,
        home_of: "Project | None" = None,
    ) -> None:
        """`root` is a folder or a backup.

        `before_loading` gets it with only its root, its settings and any pinned version.
        `home_of` is another revision of it, whose knowledge of the live home it is to share.
        """
        if root.is_file() and root.suffix.lower() in _WRITTEN_SUFFIXES:
            raise CannotRun(f"{root}: this is one file, and a home is read whole{_around(root)}")
        self.root = unpacked(root) if root.is_file() else root.resolve()
        if not self.root.is_dir():
            raise CannotRun(f"{root}: there is no such folder or backup")
        self.sources = Sources(self.root)
        self.settings = settings or parse_settings(self.root, self.sources.optional(SETTINGS_FILE))
        paths = self.settings.paths
        self.folder = (self.root / paths.config).resolve()
        pinned = self.sources.optional(self.sources.name(self.folder / ".HA_VERSION")).strip()
        self.pinned = self.settings.ha_version or pinned or None
        self.ha_version = ha_version or self.pinned
        if self.ha_version:
            note_release(self.ha_version)
        if before_loading:
            before_loading(self)
        self.secrets = Secrets(
            self.sources, self.folder, self.root / paths.secrets, remember_secrets
        )
        self.loader = Loader(self.sources, self.folder, self.secrets)
        self.configuration = self._load_configuration()
        self.recorded: Snapshot | None
        self.snapshot_source: str | None
        self.recorded, self.snapshot_source = (
            Found(home_of.recorded, home_of.snapshot_source)
            if home_of
            else find_snapshot(self.sources, self.folder, paths)
        )
        self.snapshot = without_made_up(self.recorded) if self.recorded else None
        self.made_in_ui = load_made_in_ui(self.sources, self.snapshot, self._replaced_dashboards())
        self.configuration.helper_entries = self.made_in_ui.entries
        self.listed = parse_id_list(paths.entities, self.sources.optional(paths.entities))
        self.allowed = parse_id_list(paths.allowlist, self.sources.optional(paths.allowlist))
        if self.snapshot and not self.ha_version:
            self.ha_version = self.snapshot.config.get("version")
        self._described: dict[str, dict[str, Any]] = {}
        self.macros = self._load_macros()
        self.dashboards = list(
            load_dashboards(
                self.sources,
                self.loader,
                self.folder,
                self.configuration,
                self._all(paths.lovelace),
            )
        )
        self.dashboards += self.made_in_ui.dashboards
        self.grafana = [load_json(self.sources, path) for path in self._all(paths.grafana)]
        others = [*self.macros.values(), *self.dashboards, *self.grafana]
        others += self.made_in_ui.entries
        remember(private_values(self.sources, self.configuration, self.routines, others))

    @cached_property
    def routines(self) -> list[Routine]:
        return find_routines(self.configuration)

    @property
    def calls(self) -> list[Call]:
        """Every step that calls an action, in any routine."""
        return [call for routine in self.routines for call in routine.find(Call)]

    @cached_property
    def inventory(self) -> Inventory:
        snapshot = self.snapshot
        if snapshot:
            history = Revisions(self.root, self.settings.paths, snapshot, Project)
            snapshot = history.with_origins(self.memo)
        return Inventory(self.configuration, self.routines, snapshot, self.listed, self.allowed)

    @cached_property
    def _analyses(self) -> Memo:
        """An excerpt shares it with the whole, of which it is a copy."""
        return self.memo("templates", templates.method())

    @cached_property
    def references(self) -> References:
        memo = self._analyses

        def unless_private(text: str) -> templates.Analysis | None:
            found = templates.analyse(text)
            shown = repr(found)
            is_private = mask(shown) != shown or (found["states"] and mask(text) != text)
            return None if is_private else found

        def analyse(node: Node) -> templates.Analysis:
            """Nothing private is written to the cache."""
            kept = None if node.secret else memo.get(node.text, unless_private)
            return kept or templates.analyse(node.text)

        references = References(analyse)
        references.add_configuration(self.configuration, self.routines)
        self.made_in_ui.add_to(references)
        for macro in self.macros.values():
            references.add_template(macro)
        for dashboard in self.dashboards:
            add_dashboard(references, dashboard)
        memo.save()
        return references

    @cached_property
    def presumed(self) -> set[str]:
        """Entities that are named, and that stored files can neither show nor rule out."""
        named = {one.name for one in self.references.of("entity") if one.certain}
        return set(filter(self.inventory.may_be_unlisted, named))

    def made_up_attributes(self, entity_id: str) -> dict[str, Any]:
        """Those of which only the name and the shape are true. No other view of it has them."""
        state = self._recorded_states.get(entity_id)
        attributes = state.get("attributes", {}) if state else {}
        return {key: attributes.get(key) for key in (state.get("made_up", ()) if state else ())}

    def attribute_names(self, entity_id: str) -> set[str] | None:
        """All that it had when its state was recorded, but for any of Home Assistant's own.

        None where they are not known.
        """
        state = self._recorded_states.get(entity_id)
        is_whole = self.recorded and self.recorded.source and state and not state.get("partial")
        return set(state.get("attributes", ())) if state and is_whole else None

    @cached_property
    def _recorded_states(self) -> dict[str, State]:
        return {s["entity_id"]: s for s in (self.recorded.states if self.recorded else ())}

    @cached_property
    def graph(self) -> DependencyGraph:
        inventory = self.inventory
        named = () if inventory.knows_entities else self.references.of("entity")
        entities = {*inventory.entities, *inventory.allowed, *(one.name for one in named)}
        entities |= self.presumed
        snapshot = dict(self.snapshot) if self.snapshot else {}
        return DependencyGraph(
            self.routines,
            self.made_in_ui.tracked_people(inventory.registry, entities) | inventory.defined,
            entities,
            snapshot,
            self.macros,
            self.references.analyse,
        )

    @cached_property
    def time_zone(self) -> str | None:
        zone = self.configuration.root["homeassistant"]["time_zone"]
        written = zone.text if zone.kind is Kind.WRITTEN else ""
        return written or (self.snapshot.config.get("time_zone") if self.snapshot else None)

    @cached_property
    def custom_integrations(self) -> set[str]:
        folders = (self.folder / "custom_components").glob("*/manifest.json")
        return {*self.settings.custom_integrations, *(path.parent.name for path in folders)}

    @property
    def is_backup(self) -> bool:
        return backup_behind(self.root) is not None

    @property
    def cache_key(self) -> Path | None:
        """What results are kept under. Nothing of a backup is kept."""
        return None if self.is_backup else self.root

    def memo(self, name: str, method: str) -> Memo:
        """Nothing of a backup is kept: it may have been encrypted."""
        return Memo(name, self.cache_key, method)

    def described_actions(self, domain: str) -> dict[str, Any]:
        """Each with its fields. A custom integration's own file is newer than any snapshot."""
        if domain not in self._described:
            file, known = (
                self.folder / "custom_components" / domain / "services.yaml",
                self.snapshot,
            )
            own = actions_in(read_text(file, self.sources.name(file))) if file.is_file() else {}
            parts = (known.custom_actions, known.services) if known else ()
            live = {k: v for part in parts for k, v in (part or {}).get(domain, {}).items()}
            self._described[domain] = live | own
        return self._described[domain]

    def about_the_home(self) -> list[str]:
        """For a summary."""
        return [f"Read the home from {self.snapshot_source}"] if self.snapshot_source else []

    def require_folder(self, option: str) -> None:
        if self.is_backup:
            raise CannotRun(f"{option} writes files, so it needs a folder and not a backup")

    def require_loaded(self) -> None:
        """Home Assistant would not start on a configuration with a part that does not load."""
        for node in self.configuration.root.walk():
            if node.kind is Kind.BROKEN and node.location not in self._left_out():
                raise CannotRun(
                    f"{node.location}: the configuration does not load; see `hassay check`"
                )

    def _left_out(self) -> set[Location]:
        """Home Assistant starts without these, or has them on the live host alone."""
        ignored = self.sources.problems.get("ignored-file", ())
        files = {Location(p.location.file) for p in ignored if isinstance(p, Problem)}
        return files | self.sources.withheld.keys()

    def _replaced_dashboards(self) -> set[str]:
        files = map(self.sources.name, self._all(self.settings.paths.lovelace))
        modes = [body["mode"].text.lower() for body in self.configuration.bodies("lovelace")]
        return {*map(self.settings.dashboard_path, files), *["lovelace"] * ("yaml" in modes)}

    def _all(self, patterns: list[str]) -> list[Path]:
        return [path for pattern in patterns for path in matching(self.root, pattern)]

    def _load_configuration(self) -> Configuration:
        path = self.folder / CONFIGURATION_FILE
        if not path.exists():
            below = next(iter(sorted(self.folder.glob(f"*/{CONFIGURATION_FILE}"))), None)
            advice = f"; for the one in {below.parent.name}, set paths.config" if below else ""
            advice = advice or _around(self.root)
            raise CannotRun(f"{self.folder}: there is no {CONFIGURATION_FILE} here{advice}")
        root = self.loader.load(path)
        if root.kind is not Kind.BROKEN and not root.value:
            raise CannotRun(
                f"{root.location.file}: the file is empty, so there is nothing to check"
            )
        if root.kind is not Kind.BROKEN and not root.is_mapping:
            message = f"{CONFIGURATION_FILE} must be a mapping of integrations"
            root = self.sources.broken("yaml-syntax", root.location, message, "write `name:` keys")
        make_up_values(root)
        configuration = Configuration(root)
        for domain, entry in list(configuration.blueprint_users()):
            written = entry["use_blueprint"]["path"]
            if blueprint := self.loader.blueprint(domain, written):
                configuration.blueprints[f"{domain}/{written.text}"] = blueprint
        return configuration

    def _load_macros(self) -> dict[str, Node]:
        folder = self.folder / "custom_templates"
        macros = {}
        for path in sorted(folder.rglob("*.jinja")):
            if path.is_file() and (text := self.sources.read(path)) is not None:
                name = str(PurePosixPath(path.relative_to(folder)))
                macros[name] = Node(text, Location(self.sources.name(path)), text.count("\n") + 1)
        return macros
