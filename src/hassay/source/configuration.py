"""The loaded configuration, seen integration by integration, with its blueprints expanded."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from hassay.source.nodes import Kind, Node

BLUEPRINT_DOMAINS = ("automation", "script", "template")


@dataclass(frozen=True)
class Section:
    """One `integration:` block, from configuration.yaml or a package."""

    domain: str
    key: Node
    body: Node


class Configuration:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.blueprints: dict[str, Node] = {}  # by "domain/path"
        self.helper_entries: list[Node] = []  # the helpers that were made by a config flow

    @cached_property
    def by_domain(self) -> dict[str, list[Section]]:
        sections = defaultdict(list)
        for holder in (self.root, *self.packages):
            for key, body in holder.items():
                domain = str(key).partition(" ")[0]
                sections[domain].append(Section(domain, holder.key(key), body))
        return dict(sections)

    @property
    def packages(self) -> list[Node]:
        packages = self.root["homeassistant"]["packages"]
        return packages.children() if packages.is_mapping else []

    def bodies(self, domain: str) -> list[Node]:
        return [section.body for section in self.by_domain.get(domain, ())]

    def listed(self, domain: str) -> Iterator[Node]:
        """The entries of an integration that takes a list, such as automation."""
        for body in self.bodies(domain):
            yield from (item for item in body.as_list() if item.value)

    def named(self, domain: str) -> Iterator[tuple[Node, Node]]:
        """The keys and entries of an integration that takes a mapping, such as script."""
        for body in self.bodies(domain):
            for mapping in body.as_list():
                for key, entry in mapping.items():
                    if entry.kind is not Kind.BROKEN or mapping.key(key) is not mapping:
                        yield mapping.key(key), entry

    def blueprint_users(self) -> Iterator[tuple[str, Node]]:
        for domain in BLUEPRINT_DOMAINS:
            is_named = domain == "script"
            entries = (
                (entry for _, entry in self.named(domain)) if is_named else self.listed(domain)
            )
            yield from ((domain, entry) for entry in entries if "use_blueprint" in entry)

    def blueprint_for(self, domain: str, entry: Node) -> Node | None:
        blueprint = self.blueprints.get(f"{domain}/{entry['use_blueprint']['path'].text}")
        return blueprint if blueprint and blueprint.is_mapping else None

    def inputs(self, domain: str, entry: Node) -> dict[str, Node]:
        """What fills in each input of the blueprint that an entry uses, if it uses one."""
        blueprint = self.blueprint_for(domain, entry)
        if blueprint is None:
            return {}
        defaults = {name: spec["default"] for name, spec in declared_inputs(blueprint).items()}
        return defaults | dict(entry["use_blueprint"]["input"].items())

    def expanded(self, domain: str, entry: Node) -> Node:
        """An automation, script or template as Home Assistant sees it once inputs are filled in."""
        blueprint = self.blueprint_for(domain, entry)
        if blueprint is None:
            return entry
        inputs = self.inputs(domain, entry)
        merged = entry.holding({**_substitute(blueprint, inputs).value, **entry.value})
        merged.keys = {**(blueprint.keys or {}), **(entry.keys or {})}
        for key in ("blueprint", "use_blueprint"):
            merged.value.pop(key, None)
        return merged


def declared_inputs(blueprint: Node) -> dict[str, Node]:
    inputs: dict[str, Node] = {}
    for name, spec in blueprint["blueprint"]["input"].items():
        inputs.update(spec["input"].items() if "input" in spec else [(name, spec)])
    return inputs


def _substitute(node: Node, inputs: dict[str, Node]) -> Node:
    if node.kind is Kind.INPUT:
        return inputs.get(node.value) or node
    if node.is_mapping:
        return node.holding({key: _substitute(child, inputs) for key, child in node.items()})
    if node.is_list:
        return node.holding([_substitute(child, inputs) for child in node.value])
    return node
