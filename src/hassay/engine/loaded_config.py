"""The repository under test, as the engine holds it."""

import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from homeassistant import components
from homeassistant.util.yaml import Input

from hassay.ha.domains import LOGIC
from hassay.logic.routines import Routine, find_routines
from hassay.protocol import EngineInput, decode_nodes
from hassay.source.configuration import Configuration
from hassay.source.nodes import UI, Kind, Location, Node

BUILT_IN = Path(components.__path__[0])
_SUPPLIED = {"trigger", "this", "repeat", "wait", "context", "value"}


class LoadedConfig:
    def __init__(self, world: EngineInput, folder: Path) -> None:
        self.world = world
        self.folder = folder  # an empty stand-in for the configuration folder
        self.snapshot = world["snapshot"]
        self.nodes = decode_nodes(world["nodes"])
        self.configuration = Configuration(self.nodes[world["root"]])
        self.configuration.blueprints = {n: self.nodes[i] for n, i in world["blueprints"].items()}
        self.configuration.helper_entries = [self.nodes[i] for i in world["helper_entries"]]
        for entry in self.configuration.helper_entries:
            entry.location = Location(UI)  # by which a routine knows that it is a helper
        self.macros = {name: self.nodes[number] for name, number in world["macros"].items()}
        self.routines = find_routines(self.configuration)
        self.live_components: list[str] | None = self.snapshot.get("config", {}).get("components")

    @property
    def running_entries(self) -> list[Node]:
        running = self.world["running_entries"]
        return [e for e in self.configuration.helper_entries if e["entry_id"].text in running]

    @cached_property
    def entries_by_id(self) -> dict[str, Node]:
        return {entry["entry_id"].text: entry for entry in self.configuration.helper_entries}

    @cached_property
    def nodes_by_template(self) -> dict[str, list[Node]]:
        """Home Assistant keeps a template's text, though not where it came from."""
        found: dict[str, list[Node]] = {}
        for node in self.nodes:
            if node.is_template:
                found.setdefault(node.text.strip(), []).append(node)
        return found

    def template_node(self, text: str, near: Node | None) -> Node:
        """Where a template is written: within `near` if it is there, else its first use."""
        places = self.nodes_by_template.get(text.strip(), [])
        within = set(near.walk()) if near and len(places) > 1 else set()
        found = next((node for node in places if node in within), next(iter(places), None))
        return found or near or self.configuration.root

    def definition_of(self, entity_id: str) -> Node | None:
        number = self.world["definitions"].get(entity_id)
        return None if number is None else self.nodes[number]

    def definition_around(self, node: Node) -> Node | None:
        """The template block that holds a node, with the triggers and variables that feed it."""
        blocks = (r.body for r in self.routines_holding(node) if r.domain == "template")
        return next(blocks, self._entry_by_node.get(node))

    @cached_property
    def _entry_by_node(self) -> dict[Node, Node]:
        return {n: entry for entry in self.configuration.helper_entries for n in entry.walk()}

    def routines_holding(self, node: Node) -> list[Routine]:
        return self._routines_by_node.get(node, [])

    @cached_property
    def _routines_by_node(self) -> dict[Node, list[Routine]]:
        found: dict[Node, list[Routine]] = {}
        for routine in self.routines:
            for node in routine.body.walk():
                found.setdefault(node, []).append(routine)
        return found

    @cached_property
    def package_names(self) -> dict[Node, Node]:
        """For each node in a package, the key that names the package."""
        packages = self.configuration.root["homeassistant"]["packages"]
        return {n: packages.key(name) for name, package in packages.items() for n in package.walk()}

    def entity_of(self, routine: Routine) -> str | None:
        return self._entity_by_heading.get(routine.heading.number)

    @cached_property
    def _entity_by_heading(self) -> dict[int | None, str]:
        return {number: entity_id for entity_id, number in self.world["computed"].items()}

    def entries_of(self, domain: str) -> list[Node]:
        """An integration's own sections, and the entries that name it as their platform."""
        by_domain = self.configuration.by_domain
        entries = (entry for name in by_domain for entry in self.configuration.listed(name))
        as_platform = [entry for entry in entries if entry["platform"].text == domain]
        in_ui = [entry for entry in self.running_entries if entry["domain"].text == domain]
        return [*as_platform, *self.configuration.bodies(domain), *in_ui]

    def section_of(self, domain: str) -> Node | None:
        return next(iter(self.entries_of(domain)), None)

    @cached_property
    def variables(self) -> set[str]:
        """Every name that the configuration gives a variable, anywhere."""
        holders = ("variables", "trigger_variables", "fields", "data", "data_template")
        mappings = [node.value for node in self.nodes if node.is_mapping]
        keys = {str(k) for m in mappings for h in holders if h in m for k, _ in m[h].items()}
        responses = {m["response_variable"].text for m in mappings if "response_variable" in m}
        return keys | responses | _SUPPLIED

    def is_built_in(self, domain: str) -> bool:
        return manifest(domain) is not None and domain not in self.world["custom_integrations"]

    def is_custom(self, domain: str) -> bool:
        """Known to be on the live host, though not part of Home Assistant."""
        live = {part for name in self.live_components or () for part in name.split(".")}
        return not self.is_built_in(domain) and domain in {
            *live,
            *self.world["custom_integrations"],
        }

    def runs(self, domain: str) -> bool:
        return domain in LOGIC and self.is_built_in(domain)


@cache
def manifest(domain: str) -> dict[str, Any] | None:
    if not domain.isidentifier() or not (BUILT_IN / domain / "__init__.py").exists():
        return None
    return json.loads((BUILT_IN / domain / "manifest.json").read_bytes())


@cache
def has_platform(domain: str, platform: str) -> bool:
    path = BUILT_IN / domain / platform
    return manifest(domain) is not None and (path.with_suffix(".py").exists() or path.is_dir())


def data_of(node: Node) -> Any:
    """The value as Home Assistant's loader would give it, less the parts that did not load."""
    if node.is_mapping:
        return {k: data_of(child) for k, child in node.items() if child.kind is not Kind.BROKEN}
    if node.is_list:
        return [data_of(child) for child in node.value if child.kind is not Kind.BROKEN]
    return Input(node.value) if node.kind is Kind.INPUT else node.value
