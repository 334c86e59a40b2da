"""Everything that a running home lists, unsanitised, in a fixed number of requests."""

from typing import Any

from hassay.base.errors import CannotRun
from hassay.ha.domains import HELPERS
from hassay.live.home import ApiError, LiveHome, ailment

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
    **{domain: f"{domain}/list" for domain in sorted(HELPERS)},
}


def capture(home: LiveHome) -> dict[str, Any]:
    _require_whole(home)
    commands = _ESSENTIAL | _OPTIONAL
    replies = home.ask_all([{"type": kind} for kind in commands.values()], _TIMEOUT)
    raw: dict[str, Any] = {"source": "api"}
    for part, reply in zip(commands, replies, strict=True):
        if not isinstance(reply, ApiError):
            raw[part] = reply
        elif part in _ESSENTIAL or reply.code != "unknown_command":
            raise reply
    raw["helpers"] = {domain: raw.pop(domain) for domain in HELPERS & raw.keys()}
    # The list leaves out capabilities and device classes.
    entity_ids = [entry["entity_id"] for entry in raw["entities"]]
    details = home.ask("config/entity_registry/get_entries", entity_ids=entity_ids)
    raw["entities"] = [entry for entry in details.values() if entry]
    raw["config"] = _require_whole(home)  # again, in case it restarted meanwhile
    return raw


def _require_whole(home: LiveHome) -> dict[str, Any]:
    config = home.config()
    if problem := ailment(config):
        raise CannotRun(f"{home.url} {problem}, so it would list only a part of the home")
    return config
