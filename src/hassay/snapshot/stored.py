"""A home as its `.storage` files describe it, in the shapes of a live capture, unsanitised."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.files import MAX_FILE_BYTES, MEGABYTE, read_text
from hassay.ha.domains import HELPERS, names

MAX_STORE_BYTES = 200 * MEGABYTE
_REGISTRIES = ("entity", "device", "area", "floor", "label")
# No other store is opened: `auth` and its kind hold the keys to the home.
STORES = frozenset(
    {"core.config", "core.config_entries", "core.restore_state", "zone", *HELPERS}
    | {f"core.{name}_registry" for name in _REGISTRIES}
)
_NOT_CONFIGURATION = names("custom_components deps esphome node_modules www secrets.yaml")
_US_UNITS = {"length": "mi", "temperature": "°F"}
_METRIC_UNITS = {"length": "km", "temperature": "°C"}


def read_storage(given: Path) -> dict[str, Any]:
    """`given` is the `.storage` folder, or the configuration folder that holds it."""
    folder = given / ".storage" if (given / ".storage").is_dir() else given
    if not folder.is_dir():
        raise CannotRun(f"{given}: there is no such folder")
    texts = {
        name: read_text(folder / name, str(folder / name), MAX_STORE_BYTES)
        for name in STORES
        if (folder / name).exists()
    }
    above = folder.resolve().parent
    version, custom = None, None
    if (above / ".HA_VERSION").is_file():
        version = read_text(above / ".HA_VERSION", ".HA_VERSION").strip()
        custom = [path.parent.name for path in above.glob("custom_components/*/manifest.json")]
    return from_stores(str(folder), texts, version, custom) | {"files": _configuration_in(above)}


def is_configuration(name: str) -> bool:
    """Whether a file below the configuration folder may define an entity."""
    path = PurePosixPath(name)
    is_apart = any(step.startswith((".", "/")) or step in _NOT_CONFIGURATION for step in path.parts)
    return path.suffix in (".yaml", ".yml") and not is_apart


def _configuration_in(folder: Path) -> dict[str, bytes]:
    if not (folder / "configuration.yaml").is_file():
        return {}
    files = {}
    for parent, below, own in os.walk(folder):
        below[:] = [name for name in below if is_configuration(f"{name}/any.yaml")]
        for path in (Path(parent, name) for name in own if is_configuration(name)):
            with suppress(OSError):  # then the configuration is not whole, and proves nothing
                if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
                    files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def from_stores(
    place: str, texts: Mapping[str, str | bytes], version: str | None, custom: Iterable[str] | None
) -> dict[str, Any]:
    """`custom` names the custom integrations. It is None where they could not be seen."""
    if "core.entity_registry" not in texts:
        raise CannotRun(f"{place}: there is no core.entity_registry here")
    stores = {name: _data(f"{place}/{name}", text) for name, text in texts.items()}

    def items(store: str, key: str) -> list[dict[str, Any]]:
        return list(stores[store].get(key, ())) if store in stores else []

    entities = items("core.entity_registry", "entities")
    devices = [
        *items("core.device_registry", "devices"),
        *items("core.device_registry", "child_devices"),
    ]
    composites: dict[str, Any] = defaultdict(lambda: {"split_ids": []})
    for device in devices:
        if device.get("composite_device_id"):
            composites[device["composite_device_id"]]["split_ids"].append(device["id"])
    config = {**stores.get("core.config", {}), "version": version}
    is_us = config.get("unit_system_v2", config.get("unit_system")) in ("us_customary", "imperial")
    config["unit_system"] = _US_UNITS if is_us else _METRIC_UNITS
    entries = items("core.config_entries", "entries")
    if custom is not None:
        platforms = (entry["platform"] for entry in entities)
        config["components"] = {*custom, *platforms, *(entry["domain"] for entry in entries)}
    made_in_ui = {domain: items(domain, "items") for domain in (*HELPERS, "zone")}
    return {
        "config": config,
        "states": _states(entities, stores.get("core.restore_state", ()), made_in_ui),
        "entities": entities,
        "devices": devices,
        "composites": composites,
        "areas": [{**area, "area_id": area["id"]} for area in items("core.area_registry", "areas")],
        "floors": items("core.floor_registry", "floors"),
        "labels": items("core.label_registry", "labels"),
        "helpers": {domain: made_in_ui[domain] for domain in HELPERS},
        "config_entries": entries,
    }


def _data(name: str, text: str | bytes) -> Any:
    try:
        return json.loads(text)["data"]
    except (ValueError, RecursionError, KeyError, TypeError):
        raise CannotRun(f"{name}: this is cut off, or is not one of Home Assistant's") from None


def _states(
    entities: list[dict[str, Any]], saved: Iterable[Any], made_in_ui: dict[str, list[Any]]
) -> list[dict[str, Any]]:
    """Only some entities have their state saved. The registry describes the rest."""
    # The state of an entity that is gone stays for a week, with the time when it was last seen.
    saved = sorted(saved, key=lambda item: item.get("last_seen", ""))
    registered = {entry["entity_id"] for entry in entities}
    states = {
        item["state"]["entity_id"]: item["state"]
        for item in saved
        if item["state"]["entity_id"] in registered
        or item.get("last_seen") == saved[-1].get("last_seen")
    }
    zones = {zone["id"]: zone for zone in made_in_ui["zone"]}
    for entry in entities:
        entity_id = entry["entity_id"]
        if entry.get("disabled_by"):
            states.pop(entity_id, None)
        elif entity_id not in states:
            attributes = {
                **(entry.get("capabilities") or {}),
                "device_class": entry.get("device_class") or entry.get("original_device_class"),
                "supported_features": entry.get("supported_features") or None,
                "unit_of_measurement": entry.get("unit_of_measurement"),
            }
            if entry["platform"] == "zone" and entry["unique_id"] in zones:
                attributes |= {**zones[entry["unique_id"]], "editable": True}
            states[entity_id] = {"entity_id": entity_id, "state": "", "attributes": attributes}
    return list(states.values())
