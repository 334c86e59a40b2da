"""Everything that a running home lists, unsanitised, in few requests."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from hassay.base.errors import CannotRun
from hassay.ha.domains import COLLECTIONS, FLOW_HELPERS
from hassay.live.dashboards import DEFAULT, naming
from hassay.live.home import ApiError, LiveHome, ailment
from hassay.live.options_forms import options_forms
from hassay.snapshot.reading.shown_entries import shown_entry

_TIMEOUT = 300
_ESSENTIAL = {
    "states": "get_states",
    "services": "get_services",
    "entities": "config/entity_registry/list",
    "devices": "config/device_registry/list",
    "areas": "config/area_registry/list",
    "floors": "config/floor_registry/list",
    "sources": "entity/source",
    "labels": "config/label_registry/list",
}
# Older releases, and homes that have not loaded a helper's domain, do not know these.
_OPTIONAL = {
    "composites": "config/device_registry/list_composite_splits",
    "config_entries": "config_entries/get",
    "dashboards": "lovelace/dashboards/list",
    "energy": "energy/get_prefs",
    **{domain: f"{domain}/list" for domain in sorted(COLLECTIONS)},
}


def capture(home: LiveHome, stored: Sequence[dict[str, Any]] | None = ()) -> dict[str, Any]:
    """`stored` are the entries of core.config_entries, if it was read. None leaves helpers out."""
    _require_whole(home)
    commands = _ESSENTIAL | _OPTIONAL
    replies = home.ask_all([{"type": kind} for kind in commands.values()], _TIMEOUT)
    raw: dict[str, Any] = {"source": "api"}
    for part, reply in zip(commands, replies, strict=True):
        if not isinstance(reply, ApiError):
            raw[part] = reply
        elif part in _ESSENTIAL or reply.code not in ("unknown_command", "not_found"):
            raise reply
    raw["helpers"] = {domain: raw.pop(domain) for domain in COLLECTIONS & raw.keys()}
    if isinstance(people := raw["helpers"].get("person"), dict):
        raw["helpers"]["person"] = people["storage"]
    # The list leaves out capabilities and device classes.
    entity_ids = [entry["entity_id"] for entry in raw["entities"]]
    details = home.ask("config/entity_registry/get_entries", entity_ids=entity_ids)
    raw["entities"] = [entry for entry in details.values() if entry]
    raw["dashboards"] = _dashboards(home, raw["dashboards"]) if "dashboards" in raw else []
    if "config_entries" in raw and stored is not None:
        raw["config_entries"] = _with_options(home, raw, stored)
    raw["config"] = _require_whole(home)  # again, in case it restarted meanwhile
    return raw


def _dashboards(home: LiveHome, listed: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One that was never saved has no configuration, and is left out."""
    by_path = {DEFAULT: {"title": "Overview"}} | {item["url_path"]: item for item in listed}
    paths = [path for path, item in by_path.items() if item.get("mode") != "yaml"]
    asked = [{"type": "lovelace/config", **naming(p)} for p in paths]
    return [
        {"url_path": path, "title": by_path[path].get("title") or path, "config": reply}
        for path, reply in zip(paths, home.ask_all(asked, _TIMEOUT), strict=True)
        if isinstance(reply, dict)
    ]


def _with_options(
    home: LiveHome, raw: dict[str, Any], stored: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The stored file is a moment behind, so an entry in it counts only if it is as recent."""
    saved = {entry["entry_id"]: entry for entry in stored}
    entries = {entry["entry_id"]: entry for entry in raw["config_entries"]}
    unknown = []
    for entry_id, entry in entries.items():
        if entry_id in saved and _is_as_recent(saved[entry_id], entry):
            entries[entry_id] = {**saved[entry_id], "state": entry.get("state")}
        elif entry["domain"] in FLOW_HELPERS:
            unknown.append(entry_id)
    forms = options_forms(
        home, [i for i in unknown if entries[i].get("supports_options")], _TIMEOUT
    )
    attributes = {state["entity_id"]: state.get("attributes", {}) for state in raw["states"]}
    made = defaultdict(list)
    for entity in raw["entities"]:
        made[entity.get("config_entry_id")].append(entity)
    for entry_id in unknown:
        own: dict[str, Any] = next(
            (attributes.get(entity["entity_id"], {}) for entity in made[entry_id]), {}
        )
        entries[entry_id] = shown_entry(entries[entry_id], forms.get(entry_id), made[entry_id], own)
    return list(entries.values())


def _is_as_recent(saved: dict[str, Any], listed: dict[str, Any]) -> bool:
    written = saved.get("modified_at")
    return (
        not written
        or datetime.fromisoformat(written).timestamp() >= listed.get("modified_at", 0) - 0.001
    )


def _require_whole(home: LiveHome) -> dict[str, Any]:
    config = home.config()
    if problem := ailment(config):
        raise CannotRun(f"{home.url} {problem}, so it would list only a part of the home")
    return config
