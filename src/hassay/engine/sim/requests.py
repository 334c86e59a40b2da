"""The browser's requests that Home Assistant alone would answer untruly.

Its folder is an empty one, its devices are stand-ins, and it has no network.
"""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING, Any

from aiohttp import web
from homeassistant.components import persistent_notification
from homeassistant.helpers import entity_registry
from homeassistant.helpers.json import json_dumps

from hassay.engine.errors import RequestError
from hassay.engine.loaded_config import data_of
from hassay.ha.domains import FLOW_HELPERS
from hassay.source.nodes import Node

if TYPE_CHECKING:
    from hassay.engine.sim.home import BrowsableHome

_EDITED = re.compile(r"/api/config/(automation|scene|script)/config/(.+)")
_STATE = re.compile(r"/api/states/([^/]+)")
_ENTRY = re.compile(r"/api/config/config_entries/entry/([^/]+)(/reload)?")
_FLOW = re.compile(r"/api/config/config_entries/(options/|subentries/)?flow")
_CHANGE = re.compile(r"(?!calendar/|todo/).*/(create|delete|remove|reorder|save|update)")

_NOT_KEPT = "What you change in the browser lasts until sim stops. It is not written to your files."
_NO_DEVICES = "Integrations do not run here: their entities are stand-ins."
_IN_FILES = "Blueprints come from your files. Put this one in the blueprints folder."
_REFUSED = {
    **dict.fromkeys(("blueprint/delete", "blueprint/import", "blueprint/save"), _IN_FILES),
    **dict.fromkeys(
        ("config/core/detect", "config/core/update"),
        "These settings come from the snapshot, or from `homeassistant:` in your files.",
    ),
    **dict.fromkeys(
        ("http/config/configure", "http/config/promote"),
        "It is served on this machine alone, on the port that --port gives.",
    ),
    "config/device_registry/remove": _NO_DEVICES,
    "config/device_registry/remove_config_entry": _NO_DEVICES,
}
# What a real entity would take from the registry, and a stand-in does not.
_OF_THE_ENTITY = ("device_class", "disabled_by", "icon", "name")


class Requests:
    def __init__(self, home: BrowsableHome) -> None:
        self._home = home
        self._has_warned = False

    def watch_commands(self) -> None:
        handlers = self._home.hass.data["websocket_api"]
        for name, (handler, schema) in handlers.items():
            if name in _REFUSED or _CHANGE.fullmatch(name) or name == "config_entries/disable":
                handlers[name] = partial(self._command, handler), schema

    def middleware(self) -> Any:
        @web.middleware
        async def instead(request: Any, handler: Any) -> Any:
            user = request.get("hass_user")
            answer = await self._answer(request) if user and user.is_admin else None
            return await handler(request) if answer is None else answer

        return instead

    def _command(self, handler: Any, hass: Any, connection: Any, message: dict[str, Any]) -> None:
        if why := _REFUSED.get(message["type"]) or self._why_not(message):
            connection.send_error(message["id"], "not_supported", self._home.host.refuse(why))
        else:
            self._warn_once()
            handler(hass, connection, message)

    def _why_not(self, message: dict[str, Any]) -> str | None:
        home, kind, name = self._home, message["type"], message.get("entity_id", "")
        if kind.startswith("config_entries/") and not home.is_running(message["entry_id"]):
            return _NO_DEVICES
        if kind == "config/device_registry/update" and message.get("disabled_by"):
            return _NO_DEVICES
        if kind.startswith("config/entity_registry/"):
            entry = entity_registry.async_get(home.hass).async_get(name)
            is_renamed = message.get("new_entity_id", name) != name
            if entry and name in home.devices and (is_renamed or _changes_entity(message, entry)):
                return f"{name} is a stand-in. Only its area, labels and visibility can change."
        return None

    async def _answer(self, request: Any) -> Any:
        """None leaves it to Home Assistant."""
        home, path, is_post = self._home, request.path, request.method == "POST"
        if edited := _EDITED.fullmatch(path):
            return await self._editor(request.method, edited[1], edited[2])
        if is_post and path == "/api/config/core/check_config":
            answer = await home.host.ask("check")
            result = "invalid" if "errors" in answer else "valid"
            return _json({"result": result, "errors": None, "warnings": None, **answer})
        if is_post and (state := _STATE.fullmatch(path)):
            return await self._set_state(state[1], await _body(request))
        if (entry := _ENTRY.fullmatch(path)) and not home.is_running(entry[1]):
            return _json({"message": home.host.refuse(_NO_DEVICES)}, 403)
        if is_post and (flow := _FLOW.fullmatch(path)):
            return self._flow(bool(flow[1]), await _body(request))
        return None

    async def _editor(self, method: str, domain: str, key: str) -> Any:
        written = self._written(domain, key)
        if method == "GET":
            return _json(data_of(written)) if written else None
        answer = await self._home.host.ask("save", domain, written)
        return _json({"message": answer["errors"]}, 403)

    def _written(self, domain: str, key: str) -> Node | None:
        configuration = self._home.loaded.configuration
        if domain == "script":
            found = (entry for name, entry in configuration.named(domain) if name.value == key)
        else:
            found = (one for one in configuration.listed(domain) if str(one["id"].value) == key)
        return next(found, None)

    async def _set_state(self, entity_id: str, body: dict[str, Any]) -> Any:
        """Home Assistant would change only what is shown, and the stand-in would know nothing."""
        states, attributes = self._home.hass.states, body.get("attributes")
        known = states.get(entity_id)
        if not known or known.attributes.get("restored") or body.get("state") is None:
            return None
        if not isinstance(attributes, dict | None):
            return _json({"message": "The attributes must be a mapping."}, 400)
        try:
            await self._home.give(entity_id, str(body["state"]), attributes)
        except RequestError as refusal:
            return _json({"message": str(refusal)}, 400)
        return _json(states.get(entity_id).as_dict())

    def _flow(self, is_of_an_entry: bool, body: dict[str, Any]) -> Any:
        handler = body.get("handler")
        if entry_id := handler if is_of_an_entry else body.get("entry_id"):
            entry_id = entry_id[0] if isinstance(entry_id, list) else entry_id
            is_real = self._home.is_running(str(entry_id))
        else:
            is_real = str(handler) in FLOW_HELPERS
        if not is_real:  # this dialog shows the body as it is
            return web.Response(text=self._home.host.refuse(_NO_DEVICES), status=403)
        self._warn_once()
        return None

    def _warn_once(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            self._home.host.tell(_NOT_KEPT)
            persistent_notification.async_create(self._home.hass, _NOT_KEPT, "hassay sim")


def _changes_entity(message: dict[str, Any], entry: Any) -> bool:
    differing = (key for key in _OF_THE_ENTITY if key in message)
    is_removal = message["type"].endswith("/remove")
    options = dict(entry.options.get(message.get("options_domain"), {}))
    is_converted = any(
        options.get(key) != value
        for key, value in (message.get("options") or {}).items()
        if "unit" in key
    )
    return is_removal or is_converted or any(message[k] != getattr(entry, k) for k in differing)


async def _body(request: Any) -> dict[str, Any]:
    """Empty where Home Assistant will refuse it anyway."""
    try:
        body = await request.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _json(value: Any, status: int = 200) -> Any:
    return web.json_response(value, status=status, dumps=json_dumps)
