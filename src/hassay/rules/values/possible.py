"""What an entity's state or attribute can be, by the release, the configuration or the snapshot."""

from functools import cache, cached_property, lru_cache
from typing import Any

from hassay.base.cache import digest
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of, names
from hassay.ha.facts import Attribute, facts_for
from hassay.logic.literals import as_number
from hassay.project.definitions import slug
from hassay.project.project import Project
from hassay.rules.model import Reading, Routine, Scope, Type, Value
from hassay.rules.values.instead import Instead
from hassay.source.nodes import Kind, Node

_PRESENCE_WORDS = ("home", "away", "not home", "not_home")
_NUMBERS = names("counter input_number number zone")
_TIMES = names("button event input_button scene")  # the state is when it last happened
_ROUTINES = ("automation", "script")
_PEOPLE = names("device_tracker person")
_SWITCHES = names("automation binary_sensor fan input_boolean light script switch")
# The attribute that lists the values of another. Sources and effects come and go, so are not here.
LISTED_IN = {
    "event_type": "event_types",
    "fan_mode": "fan_modes",
    "fan_speed": "fan_speed_list",
    "mode": "available_modes",
    "preset_mode": "preset_modes",
    "swing_horizontal_mode": "swing_horizontal_modes",
    "swing_mode": "swing_modes",
}
_PERCENT = (0.0, 100.0)
_ATTRIBUTE_LIMITS: dict[tuple[str, str], tuple[float, float]] = {
    ("cover", "current_position"): _PERCENT,
    ("cover", "current_tilt_position"): _PERCENT,
    ("fan", "percentage"): _PERCENT,
    ("light", "brightness"): (0, 255),
    ("media_player", "volume_level"): (0, 1),
    ("sun", "azimuth"): (0, 360),
    ("sun", "elevation"): (-90, 90),
    ("valve", "current_position"): _PERCENT,
}


@lru_cache(maxsize=1)
def possible_in(project: Project) -> "Possible":
    return Possible(project)


class Possible:
    def __init__(self, project: Project) -> None:
        self.project, self._inventory = project, project.inventory
        self.facts = facts_for(project.ha_version)
        self._standard = cache(self.facts.attributes)
        self._scopes: dict[Node, Scope] = {}
        self._classes = self.facts.device_classes("sensor")

    @cached_property
    def digest(self) -> str:
        """Changes whenever an answer may."""
        project, inventory = self.project, self._inventory
        defined = {n: d for n, d in inventory.defined.items() if d.domain not in _ROUTINES}
        blocks = [routine.body for routine in project.routines if routine.domain == "template"]
        tops = (*(definition.node for definition in defined.values()), *blocks)
        written = [(n.secret or n.value) for top in tops for n in top.walk() if not n.children()]
        keys = [list(n.value) for top in tops for n in top.walk() if n.is_mapping]
        live = (inventory.states, inventory.registry, sorted(inventory.created_at_run_time))
        zones = inventory.by_domain.get("zone")
        changed = sorted(self._changed_at_run_time)
        return digest(repr((list(defined), written, keys, live, zones, changed)))

    @cached_property
    def computed_by(self) -> dict[Node, str]:
        """Each template entity, by the template that gives its state."""
        own = ((n, d.node) for n, d in self._inventory.defined.items() if d.platform == "template")
        return {_state_of(entry): name for name, entry in own}

    def resolve(self, name: str) -> str:
        return self._inventory.by_registry_id.get(name, name)

    def setting(self, entity: str, key: str, attribute: str = "") -> Any:
        """From the configuration if that defines the entity, since the snapshot may be older."""
        if definition := self._inventory.defined.get(entity):
            node = definition.node[key]
            is_plain = all(n.kind is Kind.WRITTEN and not n.is_template for n in node.walk())
            return node.plain() if is_plain and not node.secret else None
        return self._inventory.attributes(entity).get(attribute or key)

    def instead_of(self, reading: Reading, word: str) -> Instead | None:
        """None if it may be this word."""
        entity = self.resolve(reading.entity)
        if word in ANY_ENTITYS_STATES or word == "*":
            return None
        if reading.attribute:
            words = self._attribute_values(entity, reading.attribute, word)
        else:
            words = self._states(entity, word)
        if words:
            # A sensor may round or pad the number that its template gives.
            numbers = map(as_number, words) if domain_of(entity) == "sensor" else ()
            is_near = as_number(word) is not None and as_number(word) in numbers
            return None if word in words or is_near else Instead(words)
        return None if reading.attribute else self._of_another_kind(entity, word)

    def words(self, reading: Reading) -> Instead | None:
        """What it is, if it is never a number."""
        entity = self.resolve(reading.entity)
        if reading.attribute:
            words = self._attribute_values(entity, reading.attribute, "0")
        elif self._is_a_time(entity):
            return Instead(kind="a time")
        else:
            words = self._states(entity, "home" if domain_of(entity) in _PEOPLE else "0", True)
        is_words = words and all(as_number(word) is None for word in words)
        return Instead(words) if words and is_words else None

    def limits(self, reading: Reading) -> tuple[float | None, float | None]:
        """The least and the most that it can be."""
        entity = self.resolve(reading.entity)
        domain = domain_of(entity)
        if reading.attribute:
            return _ATTRIBUTE_LIMITS.get((domain, reading.attribute), (None, None))
        if domain == "sensor":
            numbers = [n for n in map(as_number, self._computed(entity) or ()) if n is not None]
            return (min(numbers), max(numbers)) if numbers else (None, None)
        if domain not in ("input_number", "counter"):
            return None, None
        keys = ("minimum", "maximum") if domain == "counter" else ("min", "max")
        return as_number(self.setting(entity, keys[0])), as_number(self.setting(entity, keys[1]))

    def options(self, entity: str) -> frozenset[str] | None:
        """Those of a select or an enum sensor, or the modes that are a device's states."""
        domain, definition = domain_of(entity), self._inventory.defined.get(entity)
        if domain == "input_select" and {entity, "*"} & self._changed_at_run_time:
            return None
        if definition:
            if domain not in ("input_select", "select"):
                return None
            listed = definition.node.first("options", "tariffs")
            if not listed.is_template:
                each = listed.as_list()
                is_plain = all(n.kind is Kind.WRITTEN and not n.is_template for n in each)
                return frozenset(str(node.value) for node in each) if is_plain else None
            given = self.value_of(listed).only
        else:
            key = {"climate": "hvac_modes", "water_heater": "operation_list"}.get(domain, "options")
            has_options = domain in ("input_select", "select", "sensor", "climate", "water_heater")
            given = self._inventory.attributes(entity).get(key) if has_options else None
        return frozenset(map(str, given)) if isinstance(given, list) else None

    def modes(self, entity: str) -> frozenset[str] | None:
        """What it can be told to become."""
        any_thermostats = self.facts.states("climate") if domain_of(entity) == "climate" else None
        return self.options(entity) or any_thermostats

    def listed(self, entity: str, attribute: str) -> frozenset[str] | None:
        """The modes or presets that a device offers."""
        key = LISTED_IN.get(attribute, "")
        is_standard = key in self._standard(domain_of(entity))
        given = self._inventory.attributes(entity).get(key) if is_standard else None
        is_known = isinstance(given, list) and entity not in self._inventory.defined
        return frozenset(map(str, given or ())) if is_known else None

    def is_numeric_sensor(self, entity: str) -> bool:
        device_class = self._classes.get(str(self.setting(entity, "device_class")))
        if domain_of(entity) != "sensor" or (device_class and not device_class.is_numeric):
            return False
        keys = ("unit_of_measurement", "state_class")
        return bool(device_class) or any(self.setting(entity, key) is not None for key in keys)

    def scope_of(self, node: Node) -> Scope:
        """That of one of an entity's templates."""
        if node not in self._scopes:
            block, entry = self._entries.get(node, (None, node))
            self._scopes[node] = block.scope_of(entry) if block else Scope()
        return self._scopes[node]

    def value_of(self, node: Node) -> Value:
        return self.scope_of(node).value_of(node)

    def _of_another_kind(self, entity: str, word: str) -> Instead | None:
        domain, number = domain_of(entity), as_number(word)
        if domain == "input_number" and number is not None:
            return None if word == str(number) else Instead(frozenset([str(number)]))
        if word.lower() in ("", "none", "null", "nan", *ANY_ENTITYS_STATES) or number is not None:
            return None
        if self._is_a_time(entity):
            return None if word[0].isdigit() else Instead(kind="a time")
        return Instead(kind="a number") if domain in _NUMBERS or self._measures(entity) else None

    def _measures(self, entity: str) -> bool:
        """Not where its unit is the fault, as it is on a sensor that gives words."""
        definition, live = self._inventory.defined.get(entity), self._inventory.states.get(entity)
        if not self.is_numeric_sensor(entity):
            return False
        if definition and definition.platform == "template":
            value = self.value_of(_state_of(definition.node))
            return value.types <= {Type.NUMBER, Type.NONE}
        if live and live["state"] not in ANY_ENTITYS_STATES:
            return as_number(live["state"]) is not None
        return bool(self.setting(entity, "unit_of_measurement"))

    def _is_a_time(self, entity: str) -> bool:
        domain = domain_of(entity)
        is_stamp = domain == "sensor" and self.setting(entity, "device_class") == "timestamp"
        return is_stamp or domain in _TIMES

    def _attribute_values(self, entity: str, name: str, word: str) -> frozenset[str] | None:
        known: Attribute | None = self._standard(domain_of(entity)).get(name)
        words = known.values if known and known.kind != "list" else None
        if not (words and self.facts.rules_out(word, words)):
            words = None
        words = self.listed(entity, name) or words
        # A device may report a value, such as `none`, that it does not offer.
        now = self._inventory.attributes(entity).get(name)
        return words and words | {str(one) for one in (now, "none") if one == word}

    def _states(self, entity: str, state: str, is_any: bool = False) -> frozenset[str] | None:
        """Every state that it can have, or None where that is not known or is beside the point."""
        domain, inventory, facts = domain_of(entity), self._inventory, self.facts
        if options := self.options(entity):
            return options | facts.usual_states(domain) if domain == "water_heater" else options
        if domain == "sensor":
            return self._computed(entity)
        if domain == "group":
            return self._of_group(entity)
        if domain in _PEOPLE and (state.lower() in _PRESENCE_WORDS or state in ("on", "off")):
            # Any other text may be a zone or a room. The UI has its own words for the fixed two.
            is_a_zone = state != "Home" and inventory.exists(f"zone.{state.lower()}")
            return None if is_a_zone else facts.usual_states(domain)
        if domain == "person" and (zone := self._zone_meant_by(state)):
            return facts.usual_states(domain) | {zone}
        fixed = facts.states(domain)
        if fixed is None or not (is_any or state in fixed or facts.rules_out(state, fixed)):
            return None
        # Home Assistant does not enforce its lists, so an integration can go beyond them, and a
        # custom one can keep a state that was removed.
        entry, live = inventory.registry.get(entity), inventory.states.get(entity)
        if entry and facts.is_built_in(entry["platform"]) and state in facts.removed_states(domain):
            return fixed
        is_seen = live is not None and live["state"] == state
        return fixed | {state} if is_seen or state in facts.removed_states(domain) else fixed

    def _zone_meant_by(self, state: str) -> str | None:
        """A person's state is the name of the zone, and not its id."""
        entity = f"zone.{slug(state.removeprefix('zone.'))}"
        name = "home" if entity == "zone.home" else self.setting(entity, "name", "friendly_name")
        return name if isinstance(name, str) else None

    def _computed(self, entity: str) -> frozenset[str] | None:
        """One that only ever gives one thing is a stub, or has a fault of its own."""
        definition = self._inventory.defined.get(entity)
        if definition is None or definition.platform != "template" or self._is_a_time(entity):
            return None
        value = self.value_of(_state_of(definition.node))
        words = frozenset(str(one) for one in value.constants if one is not None) - {""}
        is_whole = value.without(Type.METHOD).is_finite
        return words if is_whole and len(value.constants) > 1 else None

    def _of_group(self, entity: str) -> frozenset[str] | None:
        definition = self._inventory.defined.get(entity)
        if definition is None or entity in self._inventory.created_at_run_time:
            return None
        written = (definition.node["entities"] or definition.node).as_list()
        domains = {domain_of(one.strip()) for node in written for one in node.text.split(",")}
        if domains and domains <= _PEOPLE:
            return frozenset(("home", "not_home"))
        return frozenset(("on", "off")) if domains and domains <= _SWITCHES else None

    @cached_property
    def _entries(self) -> dict[Node, tuple[Routine, Node]]:
        """The block and the entity that each setting of a template entity belongs to."""
        blocks = (routine for routine in self.project.routines if routine.domain == "template")
        entries = ((b, entry) for b in blocks for v in b.body.children() for entry in v.as_list())
        return {node: (block, entry) for block, entry in entries for node in entry.children()}

    @cached_property
    def _changed_at_run_time(self) -> set[str]:
        """`*` stands for those that a template names."""
        return {
            name
            for call in self.project.calls
            if call.name == "input_select.set_options"
            for name in [*self.project.graph.targets(call), *"*" * call.target.is_templated]
        }


def _state_of(entry: Node) -> Node:
    return entry.first("state", "value_template", "condition", "condition_template")
