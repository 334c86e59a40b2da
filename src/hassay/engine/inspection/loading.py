"""What is missing from a started home."""

from collections.abc import Iterator
from typing import Any

from homeassistant.helpers import entity_registry
from homeassistant.helpers.entity import entity_sources

from hassay.engine.loaded_config import LoadedConfig
from hassay.ha.domains import PLATFORMS, domain_of
from hassay.protocol import Observation
from hassay.source.nodes import Node


def not_loaded(
    hass: Any, loaded: LoadedConfig, excused: set[int], reported: set[int]
) -> Iterator[Observation]:
    computed, sources = loaded.world["computed"], entity_sources(hass)
    # An entity under an id that hassay did not foresee may be one of those that seem to be missing.
    surprises = {
        domain_of(n) for n in sources if n not in computed and n not in loaded.world["stand_ins"]
    }
    for entity_id, number in computed.items():
        definition = loaded.definition_of(entity_id)
        entry = entity_registry.async_get(hass).async_get(entity_id)
        if number is None or definition is None or (entry and entry.disabled_by):
            continue
        state = hass.states.get(entity_id)
        if domain_of(entity_id) in ("automation", "script") and entity_id in sources:
            is_missing = state.state == "unavailable"
        else:
            is_missing = entity_id not in sources and domain_of(entity_id) not in surprises
        if is_missing and (excused | reported).isdisjoint(n.number for n in definition.walk()):
            yield Observation(
                rule="failed-to-load",
                node=number,
                message=f"{entity_id} did not load",
                hint="see what tier 1 says; in a package, write `name:` rather than `name: {}`",
                explained_by=[
                    node.number for node in _could_explain(loaded, loaded.nodes[number], definition)
                ],
            )


def _could_explain(loaded: LoadedConfig, heading: Node, definition: Node) -> list[Node]:
    """A fault in one entry takes down its template block, its platform, or its kind of helper."""
    configuration = loaded.configuration
    marks = {definition, *definition.children()}  # a blueprint's entity is a copy
    holders = {routine for mark in marks for routine in loaded.routines_holding(mark)}
    for routine in loaded.routines:
        if routine.heading is heading or routine in holders:
            path = routine.source["use_blueprint"]["path"].text
            blueprint = configuration.blueprints.get(f"{routine.domain}/{path}", heading)
            return [heading, routine.source, blueprint, *_package_of(loaded, routine.source)]
    nodes = [heading, definition, *_package_of(loaded, definition)]
    for domain in PLATFORMS & configuration.by_domain.keys():
        nodes += [entry for entry in configuration.listed(domain) if definition in entry.walk()]
    for domain, sections in configuration.by_domain.items():
        # The core section holds every package.
        if domain != "homeassistant" and any(
            s.body.is_mapping and definition in s.body.walk() for s in sections
        ):
            nodes += [node for section in sections for node in (section.key, section.body)]
    return nodes


def _package_of(loaded: LoadedConfig, node: Node) -> list[Node]:
    """The name of its package, where a bad one is reported."""
    return [loaded.package_names[node]] if node in loaded.package_names else []
