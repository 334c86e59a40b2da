"""A snapshot as the contents of `.storage`.

The formats are those of the oldest supported release. Later releases migrate them, as they
would on a real upgrade.
"""

from hashlib import md5
from typing import Any

from hassay.engine.helper_entries import stored_settings
from hassay.engine.loaded_config import LoadedConfig
from hassay.ha.domains import FLOW_HELPERS, HELPER_DEFAULTS, HELPERS, LOGIC, PLATFORMS, domain_of

_LONG_AGO = "2020-01-01T00:00:00+00:00"
_DATES = {"created_at": _LONG_AGO, "modified_at": _LONG_AGO}
_NO_ENTRY = "hassay"
_STARTED = (LOGIC | FLOW_HELPERS | PLATFORMS) - {"sun"}
# A reading or a running timer belongs to the moment of the snapshot; a setting does not.
_RESTORED = (HELPERS - {"timer", "schedule", "input_button"}) | {"automation"}
# Made by config flow, these have no initial mode or target but the one that they restore.
_CONTROLLERS = ("generic_hygrostat", "generic_thermostat")
_TARGETS = ("temperature", "preset_mode", "humidity", "mode")


def stores_for(loaded: LoadedConfig) -> dict[str, dict[str, Any]]:
    snapshot = loaded.snapshot
    devices = {device["id"]: device for device in snapshot.get("devices") or ()}
    entities = snapshot.get("entities") or []
    contents: dict[str, tuple[int, Any]] = {
        "core.config_entries": (5, {"entries": _config_entries(loaded, devices)}),
        "core.device_registry": (
            12,
            {"devices": [_device(d, devices) for d in devices.values()], "deleted_devices": []},
        ),
        "core.entity_registry": (
            19,
            {"entities": [_entity(e, devices) for e in entities], "deleted_entities": []},
        ),
        "core.area_registry": (9, {"areas": list(map(_area, snapshot.get("areas") or ()))}),
        "core.floor_registry": (3, {"floors": list(map(_floor, snapshot.get("floors") or ()))}),
        "core.label_registry": (2, {"labels": list(map(_label, snapshot.get("labels") or ()))}),
        "core.restore_state": (1, _restored(loaded)),
    }
    for domain, items in snapshot["helpers"].items():
        contents[domain] = (1, {"items": [_item(domain, item) for item in items]})
    return {
        key: {"version": 2 if key == "person" else 1, "minor_version": minor}
        | {"key": key, "data": data}
        for key, (minor, data) in contents.items()
    }


def _item(domain: str, item: dict[str, Any]) -> dict[str, Any]:
    whole = {"name": item["id"], **HELPER_DEFAULTS.get(domain, {}), **item}
    if domain == "zone":  # each start gives it its place
        return {"radius": 100, "passive": False, **whole, "latitude": 0, "longitude": 0}
    whole.pop("user_id", None)  # users exist only on the live host
    return whole


def _pick(source: dict[str, Any], scalars: str = "", lists: str = "") -> dict[str, Any]:
    return {
        **{key: source.get(key) for key in scalars.split()},
        **{key: [item for item in source.get(key) or () if item] for key in lists.split()},
        **_DATES,
    }


def _entry_of(device: dict[str, Any]) -> str:
    chosen = device.get("config_entry_id") or device.get("primary_config_entry")
    return chosen or next(iter(device.get("config_entries") or ()), _NO_ENTRY)


def _config_entries(loaded: LoadedConfig, devices: dict[str, Any]) -> list[dict[str, Any]]:
    domains = dict.fromkeys(map(_entry_of, devices.values()), _NO_ENTRY)
    for entity in loaded.snapshot.get("entities") or ():
        if entry_id := entity.get("config_entry_id"):
            # Without its options, a helper's own integration must not load it.
            is_started = entity["platform"] in _STARTED
            domains[entry_id] = _NO_ENTRY if is_started else entity["platform"]
    running = {entry["entry_id"].text: stored_settings(entry) for entry in loaded.running_entries}
    domains |= {entry_id: settings["domain"] for entry_id, settings in running.items()}
    return [
        {
            **_pick({}, "disabled_by unique_id", "subentries"),
            "entry_id": entry_id,
            "domain": domain,
            "title": domain,
            "source": "user",
            "data": {},
            "options": {},
            "discovery_keys": {},
            "version": 1,
            "minor_version": 1,
            "pref_disable_new_entities": False,
            "pref_disable_polling": False,
            **running.get(entry_id, {}),
        }
        for entry_id, domain in domains.items()
    ]


def _device(device: dict[str, Any], devices: dict[str, Any]) -> dict[str, Any]:
    entry, parent = _entry_of(device), devices.get(device.get("parent_device_id") or "", {})
    scalars = """id name name_by_user disabled_by entry_type manufacturer model model_id
        hw_version sw_version serial_number configuration_url via_device_id"""
    return {
        **_pick(device, scalars, "labels connections"),
        "area_id": device.get("area_id") or parent.get("area_id"),
        "identifiers": device.get("identifiers") or [[_NO_ENTRY, device["id"]]],
        "config_entries": [entry],
        "config_entries_subentries": {entry: [None]},
        "primary_config_entry": entry,
    }


def _entity(entity: dict[str, Any], devices: dict[str, Any]) -> dict[str, Any]:
    scalars = """entity_id platform area_id capabilities config_entry_id device_class disabled_by
        entity_category hidden_by icon name original_device_class original_icon original_name
        translation_key previous_unique_id suggested_object_id unit_of_measurement"""
    entity_id = entity["entity_id"]
    return {
        **_pick(entity, scalars, "aliases labels"),
        "id": entity.get("id") or md5(entity_id.encode(), usedforsecurity=False).hexdigest(),
        "unique_id": str(entity.get("unique_id") or entity_id.partition(".")[2]),
        "device_id": entity.get("device_id") if entity.get("device_id") in devices else None,
        "options": entity.get("options") or {},
        "categories": {},
        "config_subentry_id": None,
        "supported_features": 0,
        "has_entity_name": False,
    }


def _area(area: dict[str, Any]) -> dict[str, Any]:
    scalars = "name floor_id icon picture humidity_entity_id temperature_entity_id"
    return {**_pick(area, scalars, "aliases labels"), "id": area["area_id"]}


def _floor(floor: dict[str, Any]) -> dict[str, Any]:
    return _pick(floor, "floor_id name icon level", "aliases")


def _label(label: dict[str, Any]) -> dict[str, Any]:
    return _pick(label, "label_id name color description icon")


def _restored(loaded: LoadedConfig) -> list[dict[str, Any]]:
    settings = {
        name: {key: seen["attributes"][key] for key in _TARGETS if key in seen["attributes"]}
        for entry in loaded.running_entries
        for name, seen in loaded.world["running_entries"][entry["entry_id"].text].items()
        if entry["domain"].text in _CONTROLLERS
        or (entry["domain"].text, domain_of(name)) == ("utility_meter", "select")
    }
    return [
        {
            "state": {
                "entity_id": state["entity_id"],
                "state": state["state"],
                "attributes": settings.get(state["entity_id"], {}),
                "last_changed": _LONG_AGO,
                "last_updated": _LONG_AGO,
            },
            "last_seen": _LONG_AGO,
        }
        for state in loaded.snapshot.get("states") or ()
        if (domain_of(state["entity_id"]) in _RESTORED or state["entity_id"] in settings)
        and state["entity_id"] in loaded.world["computed"]
        and state["state"] not in ("unknown", "unavailable")
    ]
