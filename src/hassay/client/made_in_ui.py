"""Which of the helpers, people and zones that were made in the UI are known well enough to run."""

from collections import defaultdict
from typing import Any

from hassay.ha.domains import COLLECTIONS, FLOW_HELPERS, domain_of
from hassay.project.project import Project
from hassay.snapshot.model import Entity
from hassay.source.nodes import Node


def entities_by_entry(project: Project) -> dict[Node, list[str]]:
    """Each helper made by config flow, with the entities that the registry gives it."""
    owned = defaultdict(list)
    for entity_id, entry in project.inventory.registry.items():
        if not entry.get("disabled_by"):
            owned[entry.get("config_entry_id"), entry["platform"]].append(entity_id)
    entries = project.configuration.helper_entries
    return {entry: owned[entry["entry_id"].text, entry["domain"].text] for entry in entries}


def can_run(project: Project, entry: Node, entity_ids: list[str]) -> bool:
    """Without its unique id, an entity would not get the id that it has in the home."""
    domain, registry = entry["domain"].text, project.inventory.registry
    return (
        domain in FLOW_HELPERS
        and domain not in project.custom_integrations
        and not (entry["partial"].value or entry["disabled_by"].value)
        and all(_has_own_id(registry[name]) for name in entity_ids)
    )


def _has_own_id(entity: Entity) -> bool:
    """A snapshot puts the registry id in the place of a unique id that may be private."""
    return entity.get("unique_id") not in (None, entity.get("id"))


def whole_items(project: Project) -> dict[str, list[Any]]:
    """The stored items that run, by domain."""
    stored = (project.snapshot.helpers if project.snapshot else None) or {}
    return {
        domain: [dict(item) for item in stored[domain] if _is_whole(project, domain, item)]
        for domain in sorted(stored.keys() & COLLECTIONS)
    }


def _is_whole(project: Project, domain: str, item: Any) -> bool:
    """A person with nothing to follow keeps the snapshot's state, as a stand-in."""
    trackers = item.get("device_trackers") or ()
    is_tracked = any(
        project.inventory.exists(name) or name in project.presumed for name in trackers
    )
    return not item.get("partial") and (domain != "person" or is_tracked)


def entities_of_items(project: Project, items: dict[str, list[Any]]) -> list[str]:
    inventory = project.inventory
    stored = {(domain, item["id"]) for domain, listed in items.items() for item in listed}

    def is_stored(entity_id: str) -> bool:
        object_id, entry = entity_id.partition(".")[2], inventory.registry.get(entity_id)
        own_id = entry.get("unique_id", object_id) if entry else object_id
        return (domain_of(entity_id), str(own_id)) in stored

    return sorted(filter(is_stored, inventory.entities))
