"""What is known of each entity's state and attributes, with or without a snapshot."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from hassay.base.cache import digest
from hassay.ha.domains import HELPERS, domain_of, names
from hassay.ha.facts import facts_for
from hassay.logic.literals import as_number
from hassay.logic.templates.values import Reading, Type, type_of
from hassay.project.project import Project
from hassay.source.nodes import Kind, Node

_NUMERIC_DOMAINS = names("counter input_number number zone")
# Home Assistant alone writes their attributes. A schedule takes on the data of its blocks.
_CLOSED_DOMAINS = (HELPERS - {"schedule"}) | names("automation person script sun zone")
_KINDS = {"text": Type.TEXT, "number": Type.NUMBER, "boolean": Type.BOOLEAN, "list": Type.LIST}
# Where the code that writes an attribute declares no type, so that the facts have none.
_UNDECLARED = {
    (domain, name): kind
    for kind, domains, attributes in (
        (Type.DATETIME, "automation script", "last_triggered"),
        (Type.DATETIME, "media_player", "media_position_updated_at"),
        (Type.TEXT, "calendar", "start_time end_time"),
        (Type.TEXT, "timer", "duration finishes_at remaining"),
        (Type.TEXT, "sun", "next_dawn next_dusk next_midnight next_noon next_rising next_setting"),
        (Type.BOOLEAN, "sun", "rising"),
        (Type.BOOLEAN, "calendar", "all_day"),
        (Type.NUMBER, "automation script", "current"),
        (Type.NUMBER, "sun", "azimuth elevation"),
        (Type.NUMBER, "cover valve", "current_position current_tilt_position"),
        (Type.NUMBER, "input_datetime", "day hour minute month second timestamp year"),
        (Type.NUMBER, "water_heater weather", "current_temperature temperature"),
    )
    for domain in names(domains)
    for name in names(attributes)
}


class Known(NamedTuple):
    """Of one entity."""

    attributes: dict[str, Type]  # that it is seen or defined to have
    device_class: str = ""
    is_numeric: bool | None = None
    options: tuple[str, ...] = ()  # the states that it chooses between
    is_closed: bool = False  # it has no attributes but these and its domain's
    is_seen: bool = False  # the snapshot has it, available and from no custom integration


class Entities:
    def __init__(self, project: Project) -> None:
        self.facts = facts_for(project.ha_version)
        self.standard = cache(self.facts.attributes)  # by domain
        inventory = project.inventory
        self._known = {name: self._of_live(project, name) for name in inventory.states}
        self.entries = {n: d.node for n, d in inventory.defined.items() if d.platform == "template"}
        self._known |= {
            name: _of_template(entry, self[name]) for name, entry in self.entries.items()
        }
        self.customized = frozenset(_customized(project))
        self.digest = digest(repr((self._known, sorted(self.customized), project.ha_version)))

    def __getitem__(self, entity_id: str) -> Known:
        return self._known.get(entity_id) or Known({})

    def is_closed(self, entity_id: str) -> bool:
        return self[entity_id].is_closed or domain_of(entity_id) in _CLOSED_DOMAINS

    def is_numeric(self, entity_id: str) -> bool | None:
        domain = domain_of(entity_id)
        if domain in _NUMERIC_DOMAINS:
            return True
        return self[entity_id].is_numeric if domain in ("sensor", "input_text") else False

    def type_of(self, reading: Reading) -> Type:
        """An attribute's, while it has a value."""
        domain, name = domain_of(reading.entity), reading.attribute
        standard = self.standard(domain).get(name)
        declared = _UNDECLARED.get((domain, name)) or _KINDS.get((standard and standard.kind) or "")
        seen = self[reading.entity].attributes.get(name, Type.NONE)
        # A snapshot is JSON, so a time in it is text; and an integration may ignore the type.
        if seen in (Type.NONE, declared) or (seen, declared) == (Type.TEXT, Type.DATETIME):
            return declared or Type.ANY
        return seen if not declared and seen in (Type.NUMBER, Type.BOOLEAN) else Type.ANY

    def _of_live(self, project: Project, entity_id: str) -> Known:
        state = project.inventory.states[entity_id]["state"]
        attributes = project.inventory.attributes(entity_id)
        named = dict.fromkeys(sorted(project.attribute_names(entity_id) or ()))
        shapes = named | project.made_up_attributes(entity_id) | attributes
        entry = project.inventory.registry.get(entity_id)
        is_custom = entry is not None and not self.facts.is_built_in(entry["platform"])
        is_measured = attributes.get("unit_of_measurement") or attributes.get("state_class")
        options = attributes.get("options")
        has_value = state not in ("unknown", "unavailable")
        return Known(
            {name: type_of(value) for name, value in shapes.items()},
            str(attributes.get("device_class") or ""),
            True if is_measured else as_number(state) is not None if has_value else None,
            tuple(map(str, options)) if isinstance(options, list) else (),
            is_seen=has_value and not is_custom,
        )


def _of_template(entry: Node, live: Known) -> Known:
    own = entry.first("attributes", "attribute_templates")
    is_listed = (own.is_mapping or not own) and not any(
        node.kind in (Kind.INPUT, Kind.BROKEN) for node in (entry, own)
    )
    is_measured = entry["unit_of_measurement"].text or entry["state_class"].text
    return Known(
        dict.fromkeys([*live.attributes, *(str(name) for name, _ in own.items())], Type.ANY),
        entry["device_class"].text,
        True if is_measured else live.is_numeric,
        is_closed=is_listed,
    )


def _customized(project: Project) -> Iterator[str]:
    """Attributes that are added to entities from outside."""
    for core in project.configuration.bodies("homeassistant"):
        for key in ("customize", "customize_domain", "customize_glob"):
            yield from (str(name) for entry in core[key].children() for name, _ in entry.items())
