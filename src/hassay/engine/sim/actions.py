"""Reload, restart and their kind, which the host carries out when someone clicks them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from homeassistant.exceptions import HomeAssistantError

from hassay.engine.home.recording.runs import current_run
from hassay.engine.sim import changes
from hassay.protocol.sim import Subject

if TYPE_CHECKING:
    from hassay.engine.sim.home import BrowsableHome

_OF_THE_HOST: dict[str, Subject] = {
    "homeassistant.check_config": "check",
    "homeassistant.restart": "restart",
    "homeassistant.stop": "stop",
}
# From an automation these are only recorded, as they are in a test.
_RECORDED = {
    *_OF_THE_HOST,
    *(f"homeassistant.reload_{what}" for what in ("all", "config_entry", "core_config")),
}
_LOOKS = ("frontend", "lovelace")


class Actions:
    def __init__(self, home: BrowsableHome) -> None:
        self._home = home

    def attach(self) -> None:
        """In front of each such action that is not yet behind it."""
        services = self._home.hass.services
        for domain, named in services.async_services().items():
            for name, service in named.items():
                is_ours = getattr(service.job.target, "func", None) == self._handle
                is_reload = name.startswith("reload") and domain != "notify"
                if not is_ours and (is_reload or f"{domain}.{name}" in _OF_THE_HOST):
                    handler = partial(self._handle, service.job)
                    services.async_register(domain, name, handler, service.schema)

    async def _handle(self, own: Any, call: Any) -> None:
        home, action = self._home, f"{call.domain}.{call.service}"
        is_run = home.loaded.runs(call.domain) or call.domain in _LOOKS
        if call.context.user_id and not current_run.get():
            await self._clicked(action, call, is_run)
            if call.domain not in changes.RELOADABLE:
                return
        elif action in _RECORDED or not is_run:
            home.record(action, dict(call.data))
            return
        if running := home.hass.async_run_hass_job(own, call):
            await running

    async def _clicked(self, action: str, call: Any, is_run: bool) -> None:
        home = self._home
        why = None
        if action == "homeassistant.reload_config_entry":
            why = "Reload an entry from its own page, under Devices & services."
        elif not is_run:
            why = f"There is nothing to reload: {call.domain} does not run here."
        elif call.data.get("safe_mode"):
            why = "There is no safe mode here."
        if why:
            raise HomeAssistantError(home.host.refuse(why))
        answer = await home.host.ask(_OF_THE_HOST.get(action, "reload"))
        if "errors" in answer:
            raise HomeAssistantError(answer["errors"])
        if action == "homeassistant.reload_all":
            await changes.reload_all(home.hass)
