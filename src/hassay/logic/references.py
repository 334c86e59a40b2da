"""Everything that a configuration names, found by position and never by pattern alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hassay.ha.domains import ENTITY_ID, REGISTRY_ID, names
from hassay.logic.conditions import StateCondition
from hassay.logic.literals import PLACES, entity_ids
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call
from hassay.logic.templates import Analysis, looks_like_entity
from hassay.logic.triggers import StateTrigger
from hassay.source.configuration import Configuration, declared_inputs
from hassay.source.nodes import Kind, Node

# Keys that hold entity ids of any domain, even a misspelt one.
_ID_KEYS = names(
    """entity_id entity_ids entity entities include_entities snapshot_entities add_entities
    device_trackers group_members heater target_sensor humidifier children"""
)
# Keys that hold either a literal or an entity id.
_ID_OR_LITERAL_KEYS = names(
    """at above below after before zone source scene camera_image lights sensors
    indoor_temp_sensor outdoor_temp_sensor indoor_humidity_sensor"""
)
_MAPPINGS_KEYED_BY_ID = names("customize entities entity_config")
# Prose, samples, and names of other things that are shaped like entity ids.
_NEVER_IDS = names(
    """alias description example event_type event_types event id unique_id default_entity_id
    object_id scene_id metadata note logger logs service action perform_action service_template
    trigger platform condition path topic tag group entity_globs include_entity_globs
    customize_glob use_blueprint selector to from not_to not_from state option options"""
)
_PROSE = names("alias description example metadata note")
# Blocks of steps are reached as parts of their own.
_BLOCKS = names(
    """triggers conditions condition actions and or not if then else default sequence parallel
    wait_for_trigger while until"""
)
_ROUTINE_DOMAINS = names("automation script template")
_NO_REFERENCES = names("logger frontend http lovelace system_log")


@dataclass(frozen=True)
class Reference:
    kind: str  # "entity", "action", or one of PLACES
    name: str
    node: Node
    certain: bool = True  # False for a string that merely looks like an id
    by_name: bool = False  # template functions take an area's name as well as its id


@dataclass(frozen=True)
class StateUse:
    """A state that an entity is expected to have, or an option that it is told to take."""

    entities: tuple[str, ...]
    state: str
    node: Node


class References:
    """Collects references from routines, other configuration, macros and dashboards."""

    def __init__(self, analyse: Callable[[Node], Analysis]) -> None:
        self._analyse = analyse
        self._found: dict[tuple[str, str, Node], Reference] = {}
        self._parts: set[Node] = set()
        self.states: list[StateUse] = []
        self.templates: dict[Node, Analysis] = {}

    def __iter__(self) -> Iterator[Reference]:
        return iter(self._found.values())

    def of(self, *kinds: str) -> list[Reference]:
        return [reference for reference in self if reference.kind in kinds]

    def add(self, reference: Reference) -> None:
        key = (reference.kind, reference.name, reference.node)
        if reference.node.kind is Kind.WRITTEN and (reference.certain or key not in self._found):
            self._found[key] = reference

    def add_configuration(self, configuration: Configuration, routines: list[Routine]) -> None:
        for routine in routines:
            self._parts.update(part.node for part in routine.parts)
            for part in routine.walk():
                self._add_part(part)
            if routine.domain in _ROUTINE_DOMAINS:
                self.scan(routine.body)
        for domain, entry in configuration.blueprint_users():
            self._add_inputs(entry, configuration.blueprint_for(domain, entry))
        for domain, sections in configuration.by_domain.items():
            for section in sections:
                if domain == "homeassistant":
                    self.scan(section.body["customize"], "customize")
                elif domain == "group":
                    for group in section.body.children():
                        self.scan(group, "" if group.is_mapping else "entities")
                elif domain not in _ROUTINE_DOMAINS | _NO_REFERENCES:
                    self.scan(section.body)
        self._add_notifiers(configuration)

    def analyse(self, node: Node) -> Analysis:
        return self.templates.get(node) or self._analyse(node)

    def add_template(self, node: Node, guess: bool = True) -> None:
        analysis = self.templates[node] = self._analyse(node)
        for kind, name, certain in analysis["names"]:
            if certain or guess:
                self.add(Reference(kind, name, node, certain, by_name=True))
        self.states += [StateUse((entity,), state, node) for entity, state in analysis["states"]]

    def add_entities(self, holder: Node) -> None:
        """An `entity_id` value: one id, a list, or several with commas between."""
        for node in holder.as_list():
            for entity_id in entity_ids(node):
                self.add(Reference("entity", entity_id, node))

    def add_target(self, target: Node) -> None:
        if "entity_id" in target:
            self.add_entities(target["entity_id"])
        for kind in PLACES if target.is_mapping else ():
            if f"{kind}_id" in target:
                self._add_places(kind, target[f"{kind}_id"])

    def add_action(self, node: Node) -> None:
        if ENTITY_ID.fullmatch(name := node.text.strip().lower()):
            self.add(Reference("action", name, node))

    def scan(self, node: Node, key: str = "") -> None:
        """Free-form configuration, where only the key above a value says what it is."""
        if node in self._parts or key in _PROSE or key.startswith("exclude"):
            return
        if "enabled" in node and node["enabled"].value is False:
            return
        if node.is_list:
            for item in node.value:
                self.scan(item, key)
        elif node.is_mapping:
            for name, child in node.items():
                if key in _MAPPINGS_KEYED_BY_ID:
                    self._add_keyed(node.key(name), child)
                if name not in ("use_blueprint", "selector"):
                    self.scan(child, str(name))
        elif node.is_template:
            self.add_template(node, guess=key not in _NEVER_IDS or key == "state")
        elif node.text and key not in _NEVER_IDS:
            self._add_by_key(node, key)

    def _add_keyed(self, key: Node, value: Node) -> None:
        self.add_entities(key)
        state = value["state"] or value
        if state.text and (entities := entity_ids(key)):
            self.states.append(StateUse(entities, state.text, state))

    def _add_by_key(self, node: Node, key: str) -> None:
        if key in _ID_KEYS:
            self.add_entities(node)
        elif looks_like_entity(node.text):
            is_named = key.endswith(("_entity", "_entity_id", "_entities", "_entity_ids"))
            certain = is_named or key in _ID_OR_LITERAL_KEYS or key.startswith("linked_")
            self.add(Reference("entity", node.text, node, certain))

    def _add_places(self, kind: str, holder: Node, certain: bool = True) -> None:
        for node in holder.as_list():
            if node.text and not node.is_template and node.text != "none":
                self.add(Reference(kind, node.text, node, certain))

    def _add_part(self, part: Part) -> None:
        node = part.node
        self._parts.update(child.node for child in part.children)
        if part.action.text == "recorder.purge_entities":  # meant for entities that are gone
            return
        for whole in (node, node["condition"]):  # the short forms of a template condition
            if whole.is_template:
                self.add_template(whole)
        for key, value in node.items():
            if key not in _BLOCKS:
                self.scan(value, str(key))
        self.add_target(node["target"])
        self.add_action(part.action)
        if part.type == "device":
            self._add_places("device", node["device_id"])
        if isinstance(part, Call) and part.targets_by_data:
            self.add_target(part.data)
        if "event_data" in node and REGISTRY_ID.fullmatch(node["event_data"]["device_id"].text):
            self._add_places("device", node["event_data"]["device_id"], certain=False)
        self._add_states(part)

    def _add_states(self, part: Part) -> None:
        values: list[Node] = []
        if isinstance(part, StateTrigger | StateCondition) and not part.attribute:
            values = [expected.node for expected in part.expected]
            for helper in part.helpers if isinstance(part, StateCondition) else ():
                self.add_entities(helper.node)
        elif part.action.text.endswith("select.select_option"):
            values = [part.data["option"]]
        elif part.action.text in ("climate.set_hvac_mode", "climate.set_temperature"):
            values = [part.data["hvac_mode"]]
        entities = tuple(name.text for name in part.target.entities) if values else ()
        for value in values:
            if value.text and not value.is_template and entities and value.kind is Kind.WRITTEN:
                self.states.append(StateUse(entities, value.text, value))

    def _add_inputs(self, entry: Node, blueprint: Node | None) -> None:
        """An input's selector says what it names, wherever the blueprint goes on to use it."""
        given = entry["use_blueprint"]["input"]
        if blueprint is None:
            self.scan(given)
            return
        for name, spec in declared_inputs(blueprint).items():
            selector, value = spec["selector"], given[name]
            if "entity" in selector:
                self.add_entities(value)
            if "target" in selector:
                self.add_target(value)
            for kind in PLACES:
                if kind in selector:
                    self._add_places(kind, value)

    def _add_notifiers(self, configuration: Configuration) -> None:
        """Notify groups and alerts name their actions without the domain."""
        members = [
            member.first("action", "service")
            for entry in configuration.listed("notify")
            if entry["platform"].text == "group"
            for member in entry["services"].as_list()
        ]
        for _, alert in configuration.named("alert"):
            members += alert["notifiers"].as_list()
        for node in members:
            if node.text:
                self.add(Reference("action", f"notify.{node.text.lower()}", node))
