"""Helpers made by config flow, as the config entries that Home Assistant sets up."""

from importlib import import_module
from typing import Any

from homeassistant.config_entries import HANDLERS

from hassay.engine.loaded_config import LoadedConfig
from hassay.source.nodes import Node

# The option that names the domain of its entity, where it can be any of several.
_KIND_KEYS = ("template_type", "group_type", "target_domain", "entity_type")


def set_aside_unloadable(loaded: LoadedConfig) -> None:
    """An entry that a later release wrote is no fault of the home, so its entities stand in."""
    world = loaded.world
    for entry in [entry for entry in loaded.running_entries if not _can_load(entry)]:
        stand_ins = world["running_entries"].pop(entry["entry_id"].text)
        world["stand_ins"].update(stand_ins)
        world["assumed"] += stand_ins
        world["made_up"]["states"] += stand_ins
        if entry["domain"].text in ("group", "switch_as_x"):
            world["made_up"]["groups"] += stand_ins
        for entity_id in stand_ins:
            del world["computed"][entity_id], world["definitions"][entity_id]


def stored_settings(entry: Node) -> dict[str, Any]:
    """Home Assistant migrates an older version itself. One that is not known is its own."""
    flow = _flow(entry["domain"].text)
    version, minor = entry["version"].value, entry["minor_version"].value
    return {
        "domain": entry["domain"].text,
        "title": entry["title"].text,
        "options": entry["options"].plain() or {},
        "version": version or flow.VERSION,
        "minor_version": minor or (1 if version else flow.MINOR_VERSION),
        "subentries": [{"unique_id": None, **one.plain()} for one in entry["subentries"].as_list()],
    }


def _can_load(entry: Node) -> bool:
    domain, kind = entry["domain"].text, entry["options"].first(*_KIND_KEYS).text
    try:
        has_kind = not kind or hasattr(_module(domain, kind), "async_setup_entry")
        return has_kind and bool((entry["version"].value or 0) <= _flow(domain).VERSION)
    except ImportError:  # it has no such flow or kind, or a package could not be installed
        return False


def _flow(domain: str) -> Any:
    _module(domain, "config_flow")
    return HANDLERS[domain]


def _module(domain: str, platform: str) -> Any:
    return import_module(f"homeassistant.components.{domain}.{platform}")
