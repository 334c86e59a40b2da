"""A home as its `.storage` files describe it, in the shapes of a live capture, unsanitised."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from hassay.base.errors import CannotRun
from hassay.base.files import MAX_FILE_BYTES, MEGABYTE, read_text
from hassay.ha.domains import COLLECTIONS, names

MAX_STORE_BYTES = 200 * MEGABYTE
_REGISTRIES = ("entity", "device", "area", "floor", "label")
# No other store is opened: `auth` and its kind hold the keys to the home.
STORES = frozenset(
    {"core.config", "core.config_entries", "core.restore_state", *COLLECTIONS}
    | {"energy", "lovelace", "lovelace_dashboards"}
    | {f"core.{name}_registry" for name in _REGISTRIES}
)
DASHBOARD_STORE = re.compile(r"lovelace\.[a-z0-9_]+")
_NOT_CONFIGURATION = names("custom_components deps esphome node_modules www secrets.yaml")
_US_UNITS = {"length": "mi", "temperature": "°F"}
_METRIC_UNITS = {"length": "km", "temperature": "°C"}


def read_storage(given: Path) -> dict[str, Any]:
    """`given` is the `.storage` folder, or the configuration folder that holds it."""
    folder = given / ".storage" if (given / ".storage").is_dir() else given
    if not folder.is_dir():
        raise CannotRun(f"{given}: there is no such folder")
    above = folder.resolve().parent
    described = above.glob("custom_components/*/services.yaml")
    return read_stores(folder, str(folder)) | {
        "files": _configuration_in(above),
        "custom_actions": {path.parent.name: read_text(path, str(path)) for path in described},
    }


def holds_stores(folder: Path) -> bool:
    """A repository may keep a dashboard or two there, which tell nothing of the home."""
    return (folder / "core.entity_registry").is_file()


def read_stores(folder: Path, place: str) -> dict[str, Any]:
    """`place` is what messages call the `.storage` folder."""

    texts = _read(folder, place, STORES)
    texts |= _read(folder, place, dashboard_stores(place, texts))
    above = folder.resolve().parent
    version, custom = None, None
    if (above / ".HA_VERSION").is_file():
        version = read_text(above / ".HA_VERSION", ".HA_VERSION").strip()
        custom = [path.parent.name for path in above.glob("custom_components/*/manifest.json")]
    return from_stores(place, texts, version, custom)


def read_dashboards(folder: Path, place: str) -> list[dict[str, Any]]:
    """Whole, each with its URL path and title. A repository may keep these and no other store."""
    texts = _read(folder, place, ("lovelace", "lovelace_dashboards"))
    listed = dashboard_stores(place, texts)
    return _dashboards(_Stores(place, texts | _read(folder, place, listed)), listed)


def read_resources(folder: Path, place: str) -> list[dict[str, Any]]:
    name = "lovelace_resources"
    return _Stores(place, _read(folder, place, [name])).items(name, "items", "url")


def _read(folder: Path, place: str, wanted: Iterable[str]) -> dict[str, str]:
    present = (name for name in wanted if (folder / name).exists())
    return {n: read_text(folder / n, f"{place}/{n}", MAX_STORE_BYTES) for n in present}


def config_entries_in(place: str, text: bytes) -> list[dict[str, Any]]:
    name = "core.config_entries"
    return _Stores(place, {name: text}).items(name, "entries", "entry_id domain")


def dashboard_stores(place: str, texts: Mapping[str, str | bytes]) -> dict[str, dict[str, Any]]:
    """The dashboards that are listed, by the name of each one's store."""
    name = "lovelace_dashboards"
    listed = _Stores(place, {name: texts[name]} if name in texts else {}).items(name, "items")
    named = {f"lovelace.{item['id']}": item for item in listed if item.get("url_path")}
    return {name: item for name, item in named.items() if DASHBOARD_STORE.fullmatch(name)}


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
    stores = _Stores(place, texts)
    items = stores.items
    entities = items("core.entity_registry", "entities", "entity_id platform")
    devices = [
        *items("core.device_registry", "devices"),
        *items("core.device_registry", "child_devices"),
    ]
    composites: dict[str, Any] = defaultdict(lambda: {"split_ids": []})
    for device in devices:
        if device.get("composite_device_id"):
            composites[device["composite_device_id"]]["split_ids"].append(device["id"])
    config = {**stores.mapping("core.config"), "version": version}
    is_us = config.get("unit_system_v2", config.get("unit_system")) in ("us_customary", "imperial")
    config["unit_system"] = _US_UNITS if is_us else _METRIC_UNITS
    entries = items("core.config_entries", "entries", "domain")
    if custom is not None:
        platforms = (entry["platform"] for entry in entities)
        config["components"] = {*custom, *platforms, *(entry["domain"] for entry in entries)}
    made_in_ui = {domain: items(domain, "items") for domain in COLLECTIONS}
    saved = stores.saved_states()
    raw = {
        "source": "files",
        "config": config,
        "states": _states(entities, saved, made_in_ui),
        "entities": entities,
        "deleted": items("core.entity_registry", "deleted_entities", "entity_id"),
        "saved_as": {s["state"]["entity_id"]: s.get("entity_registry_id") for s in saved},
        "devices": devices,
        "composites": composites,
        "areas": [{**area, "area_id": area["id"]} for area in items("core.area_registry", "areas")],
        "floors": items("core.floor_registry", "floors", "floor_id"),
        "labels": items("core.label_registry", "labels", "label_id"),
        "helpers": made_in_ui,
        "config_entries": entries,
        "dashboards": _dashboards(stores, dashboard_stores(place, texts)),
        "energy": stores.mapping("energy"),
    }
    # A home writes a store once it has something to keep. A copy may have left any out.
    if any(entry.get("config_entry_id") for entry in entities) and not entries:
        lacking = [f"{name}s" for name in _REGISTRIES[1:] if f"core.{name}_registry" not in texts]
        for part in (*lacking, "config_entries", *["helpers"] * COLLECTIONS.isdisjoint(texts)):
            del raw[part]
    return raw


class _Stores:
    def __init__(self, place: str, texts: Mapping[str, str | bytes]) -> None:
        self._place, self._data = place, {}
        for name, text in texts.items():
            try:
                self._data[name] = json.loads(text)["data"]
            except json.JSONDecodeError as error:
                raise CannotRun(
                    f"{place}/{name}: this is cut off, or was edited and is no longer JSON: "
                    f"{error.msg} (line {error.lineno})"
                ) from None
            except (ValueError, RecursionError, KeyError, TypeError):
                raise self._refusal(name) from None

    def mapping(self, name: str) -> dict[str, Any]:
        if not isinstance(data := self._data.get(name, {}), dict):
            raise self._refusal(name)
        return data

    def items(self, name: str, key: str, needed: str = "id") -> list[dict[str, Any]]:
        return self._checked(name, self.mapping(name).get(key, []), needed)

    def saved_states(self) -> list[dict[str, Any]]:
        name = "core.restore_state"
        saved = self._checked(name, self._data.get(name, []), "")
        self._checked(name, [item.get("state") for item in saved], "entity_id state")
        return saved

    def _checked(self, name: str, items: Any, needed: str) -> list[dict[str, Any]]:
        if not isinstance(items, list) or not all(
            isinstance(item, dict) and all(isinstance(item.get(k), str) for k in needed.split())
            for item in items
        ):
            raise self._refusal(name)
        return items

    def _refusal(self, name: str) -> CannotRun:
        return CannotRun(
            f"{self._place}/{name}: this is cut off, or is not one of Home Assistant's"
        )


def _dashboards(stores: _Stores, listed: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Later releases list the default dashboard with the rest."""
    if all(item["url_path"] != "lovelace" for item in listed.values()):
        listed = {"lovelace": {"url_path": "lovelace", "title": "Overview"}, **listed}
    return [
        {"url_path": item["url_path"], "title": item.get("title") or item["url_path"], "config": c}
        for name, item in listed.items()
        if isinstance(c := stores.mapping(name).get("config"), dict)
    ]


def _states(
    entities: list[dict[str, Any]], saved: Iterable[Any], made_in_ui: dict[str, list[Any]]
) -> list[dict[str, Any]]:
    """Only some entities have their state saved. The registry describes the rest."""
    # The state of an entity that is gone stays for a week, with the time when it was last seen.
    saved = sorted(saved, key=lambda item: item.get("last_seen", ""))
    newest = saved[-1].get("last_seen") if saved else None
    registered = {entry["entity_id"] for entry in entities}
    states = {
        item["state"]["entity_id"]: item["state"]
        for item in saved
        if item["state"]["entity_id"] in registered
        or (item.get("last_seen") == newest and not item.get("entity_registry_id"))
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
            if entry["platform"] == "zone" and entry.get("unique_id") in zones:
                attributes |= {**zones[entry["unique_id"]], "editable": True}
            states[entity_id] = {"entity_id": entity_id, "state": "", "attributes": attributes}
            states[entity_id]["partial"] = True
    return list(states.values())
