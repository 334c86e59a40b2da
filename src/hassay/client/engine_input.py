"""What the engine is told about a repository: its configuration, and what must stand in."""

from functools import cache
from typing import Any

from hassay.base.cache import digest
from hassay.client.made_in_ui import can_run, entities_by_entry, entities_of_items, whole_items
from hassay.ha.domains import ENTITY_ID, HELPER_DEFAULTS, HELPERS, LOGIC, REGISTRY_ID, domain_of
from hassay.ha.facts import facts_for
from hassay.logic.literals import PLACES
from hassay.project.inventory import SUN_SENSORS
from hassay.project.project import Project
from hassay.protocol import EngineInput, NodeTable, StandIn
from hassay.protocol.engine_input import MadeUp


def describe(project: Project, table: NodeTable) -> EngineInput:
    configuration = project.configuration
    root = table.add(configuration.root)
    blueprints = {name: table.add(node) for name, node in configuration.blueprints.items()}
    macros = {name: table.add(node) for name, node in project.macros.items()}
    snapshot = project.snapshot.model_dump() if project.snapshot else {}
    snapshot.pop("helper_entries", None)  # they go as nodes
    snapshot["helpers"] = whole_items(project)
    entries = entities_by_entry(project)
    running = {entry: names for entry, names in entries.items() if can_run(project, entry, names)}
    of_entries = {name for names in entries.values() for name in names}
    computed = _computed(project, table, of_entries)
    for entity_id in entities_of_items(project, snapshot["helpers"]):
        computed.setdefault(entity_id, None)
    definitions = {
        n: table.add(d.node) for n, d in project.inventory.defined.items() if n in computed
    }
    for entry, names in running.items():
        computed |= dict.fromkeys(names, table.add(entry["title"]))
        definitions |= dict.fromkeys(names, table.add(entry))
    invented = _invent_registry(project, snapshot)
    others = (_existing(project) | invented.keys()) - computed.keys()
    stand_ins = _stand_ins(project, others)
    assumed = [name for name in stand_ins if name in of_entries or _is_helper(project, name)]
    for entity_id in assumed:
        if _define_helper(project, snapshot, entity_id):
            computed[entity_id] = None
            del stand_ins[entity_id]
    mqtt_entities = {
        name: table.add(definition.node)
        for name, definition in project.inventory.defined.items()
        if definition.platform == "mqtt" and name in stand_ins
    }
    described = EngineInput(
        nodes=table.rows,
        root=root,
        blueprints=blueprints,
        macros=macros,
        helper_entries=[table.add(entry) for entry in entries],
        running_entries={
            entry["entry_id"].text: _stand_ins(project, set(names))
            for entry, names in running.items()
        },
        snapshot=snapshot,
        custom_integrations=sorted(project.custom_integrations),
        computed=computed,
        definitions=definitions,
        stand_ins=stand_ins,
        assumed=assumed,
        made_up=MadeUp(
            states=[name for name in assumed if name in stand_ins or _has_no_state(project, name)],
            settings={name: _guessed_settings(project, name) for name in assumed},
            attributes={n: sorted(keys) for n in stand_ins if (keys := _made_up(project, n))},
            groups=[name for name in assumed if _is_group(project, name)],
            places=[kind for kind in PLACES if project.inventory.places(kind) is None],
            entities=sorted({*invented, *invented.values()}),
        ),
        actions=_actions(project),
    )
    if mqtt_entities or any(part.type == "mqtt" for r in project.routines for part in r.walk()):
        described["mqtt_entities"] = mqtt_entities
    return described


def _computed(project: Project, table: NodeTable, of_entries: set[str]) -> dict[str, int | None]:
    inventory = project.inventory
    computed: dict[str, int | None] = {
        entity_id: table.add(definition.heading)
        for entity_id, definition in inventory.defined.items()
        if definition.platform in LOGIC and entity_id not in of_entries
    }
    for entity_id in inventory.entities:
        entry = inventory.registry.get(entity_id)
        is_sun = entry["platform"] == "sun" if entry else entity_id in ("sun.sun", *SUN_SENSORS)
        if is_sun or entity_id == "zone.home":
            computed.setdefault(entity_id, None)
    return computed


def _existing(project: Project) -> set[str]:
    inventory = project.inventory
    actions = {reference.name for reference in project.references.of("action")}
    existing = inventory.entities | project.presumed | (inventory.allowed.keys() - actions)
    if not inventory.knows_entities:
        existing |= {
            reference.name
            for reference in project.references.of("entity")
            if ENTITY_ID.fullmatch(reference.name)
            and domain_of(reference.name) != "script"
            and reference.name not in actions
        }
    disabled = {name for name, entry in inventory.registry.items() if entry.get("disabled_by")}
    made_later = {
        name for name in inventory.created_at_run_time if name.startswith(("scene.", "group."))
    }
    # Home Assistant's state machine takes no id with a doubled or outer underscore.
    return {n for n in existing - disabled - made_later if "" not in n.replace(".", "_").split("_")}


def _stand_ins(project: Project, entity_ids: set[str]) -> dict[str, StandIn]:
    return {entity_id: _stand_in(project, entity_id) for entity_id in sorted(entity_ids)}


def _stand_in(project: Project, entity_id: str) -> StandIn:
    saved = project.inventory.states.get(entity_id)
    return StandIn(
        state=saved["state"] if saved else "unknown",
        attributes=_made_up(project, entity_id) | project.inventory.attributes(entity_id),
        invented=not saved or (saved["state"] == "unknown" and bool(saved.get("partial"))),
    )


def _made_up(project: Project, entity_id: str) -> dict[str, Any]:
    """Not Home Assistant's own attributes, which its entity classes would act on."""
    shapes = project.made_up_attributes(entity_id)
    own = _own_attributes(project.ha_version, domain_of(entity_id)) if shapes else ()
    return {key: value for key, value in shapes.items() if key not in own}


@cache
def _own_attributes(version: str | None, domain: str) -> set[str]:
    return set(facts_for(version).attributes(domain))


def _is_helper(project: Project, entity_id: str) -> bool:
    entry = project.inventory.registry.get(entity_id)
    is_logic = entry is not None and entry["platform"] in LOGIC - {"person", "zone"}
    return is_logic or domain_of(entity_id) in HELPERS


def _has_no_state(project: Project, entity_id: str) -> bool:
    """The rest start as off or idle, whatever their definition."""
    has_settings = domain_of(entity_id) not in ("input_boolean", "input_button", "timer")
    return has_settings and entity_id not in project.inventory.states


def _guessed_settings(project: Project, entity_id: str) -> list[str]:
    known = project.inventory.attributes(entity_id)
    return [key for key in HELPER_DEFAULTS.get(domain_of(entity_id), ()) if key not in known]


def _is_group(project: Project, entity_id: str) -> bool:
    entry = project.inventory.registry.get(entity_id)
    return entry is not None and entry["platform"] in ("group", "switch_as_x")


def _define_helper(project: Project, snapshot: dict[str, Any], entity_id: str) -> bool:
    """Makes a real helper of one known only by name, with its attributes or wide limits."""
    domain, _, object_id = entity_id.partition(".")
    attributes = project.inventory.attributes(entity_id)
    settings = HELPER_DEFAULTS.get(domain)
    if settings is None or (domain == "input_select" and not attributes.get("options")):
        return False
    entry = project.inventory.registry.get(entity_id)
    own_id = str((entry and entry.get("unique_id")) or object_id)
    known = {key: attributes.get(key, default) for key, default in settings.items()}
    snapshot["helpers"].setdefault(domain, []).append({"id": own_id, "name": object_id, **known})
    return True


def _actions(project: Project) -> list[str]:
    services = project.snapshot.services if project.snapshot else None
    named = {reference.name for reference in project.references.of("action")}
    actions = {f"{domain}.{name}" for domain, names in (services or {}).items() for name in names}
    actions |= project.inventory.defined_actions | (named & project.allowed.keys())
    # Tier 3 judges action names. Here, one from a domain that the snapshot lacks must not fail.
    actions |= {name for name in named if domain_of(name) not in (services or ())}
    return sorted(name for name in actions if domain_of(name) != "script")


def _invent_registry(project: Project, snapshot: dict[str, Any]) -> dict[str, str]:
    """With no registries, what is named is taken to exist. Gives registry ids by entity id."""
    parts = [part for routine in project.routines for part in routine.every_part()]
    if snapshot.get("devices") is None:
        devices = {reference.name for reference in project.references.of("device")}
        # Home Assistant looks up the devices of disabled parts too.
        devices |= {part.node["device_id"].text for part in parts if part.type == "device"} - {""}
        snapshot["devices"] = [{"id": device} for device in sorted(devices)]
    if snapshot.get("entities"):
        return {}
    entries = {}
    for part in parts:
        for target in part.targets():
            if REGISTRY_ID.fullmatch(target.text):
                domain = part.node["domain"].text or domain_of(part.action.text) or "sensor"
                entries[target.text] = {
                    "entity_id": f"{domain}.stand_in_{digest(target.text)[:8]}",
                    "id": target.text,
                    "platform": "hassay",
                    "device_id": part.node["device_id"].text or None,
                }
    snapshot["entities"] = list(entries.values())
    return {str(entry["entity_id"]): registry_id for registry_id, entry in entries.items()}
