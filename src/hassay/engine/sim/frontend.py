"""Home Assistant's own frontend, served on a socket that the host made and handed down.

Accepting on an inherited socket needs no bind and no connect, so isolation stays as it is.
"""

from __future__ import annotations

import copy
import json
import os
import secrets
import socket
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aiohttp import web
from homeassistant import loader, setup
from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.helpers.storage import Store

from hassay.engine import patches, versions
from hassay.engine.errors import RequestError
from hassay.engine.home.booting.runnable import runnable_config
from hassay.engine.sim.actions import Actions
from hassay.engine.sim.changes import themes_of
from hassay.engine.sim.requests import Requests
from hassay.protocol.sim import DEFAULT_DASHBOARD, FORECAST_CARD, LOGIN_PATH, Site

if TYPE_CHECKING:
    from hassay.engine.sim.home import BrowsableHome

# The browser is outside the isolation, so it is told to fetch from nowhere else either.
_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'"
_PAGE = """<!doctype html><title>Logging in</title><script>
const given = %s;
localStorage.hassTokens = JSON.stringify(
  {...given.tokens, hassUrl: location.origin, clientId: location.origin + "/"});
location.replace(given.path);
</script>"""
_OWN = "hassay_"  # how the ids of stored items start that did not come from the browser
_CARD = f"/{FORECAST_CARD}.js"

# Errors that come of running without integrations, and are none of the home's.
_OF_THE_SIM = (
    "Error loading libturbojpeg",
    "Failed to load services.yaml",
    "Unable to get manifest",
)


class Frontend:
    """Outlives a restart, after which it is served again."""

    def __init__(self, home: BrowsableHome, listener: int, token: str) -> None:
        self._home, self._listener, self._token = home, listener, token
        self._requests, self._actions = Requests(home), Actions(home)
        self._shown: dict[str, Any] = {}  # each dashboard as the files last gave it
        # Isolation refuses sendmsg, which can name a destination. A plain send cannot.
        patches.replace("asyncio.selector_events:_HAS_SENDMSG", False)
        versions.keep_http_from_listening()

    async def serve(self, site: Site) -> None:
        hass = self._home.hass
        self._outline = self._outline_of(site)
        await _store_settings(hass, site)
        frontend = await loader.async_get_integration(hass, "frontend")
        await frontend.resolve_dependencies()
        for domain in frontend.all_dependencies & hass.config.components:
            if domain not in hass.data[setup._DATA_SETUP]:  # it was only taken as loaded
                hass.config.components.remove(domain)
        if not await setup.async_setup_component(hass, "frontend", self._looks()):
            raise RequestError("Home Assistant's frontend could not be set up")
        log = hass.data["system_log"]
        log.addFilter(lambda record: not str(record.msg).startswith(_OF_THE_SIM))
        await setup.async_setup_component(hass, "labs", {})  # the frontend asks it on every load
        if hass.states.async_entity_ids("person"):  # states are worded only for a loaded domain
            hass.config.components.add("person")
        await _serve_files(hass, site["www"])
        await self.show(site)
        self._requests.watch_commands()
        await self._listen(hass, f"/{site['dashboards'][0]['url_path']}")

    def needs_restart(self, site: Site) -> list[str]:
        return [name for name, now in self._outline_of(site).items() if now != self._outline[name]]

    async def show(self, site: Site) -> list[str]:
        """Makes the present files those that a reload reads. Names the changed dashboards."""
        hass, changed = self._home.hass, []
        config = await runnable_config(hass, self._home.loaded) | self._looks()
        patches.replace(".config:load_yaml_config_file", lambda *_: copy.deepcopy(config))
        self._actions.attach()
        stored = hass.data["lovelace"].dashboards
        for dashboard in site["dashboards"]:
            if self._shown.get(url_path := dashboard["url_path"]) != dashboard["config"]:
                self._shown[url_path] = copy.deepcopy(dashboard["config"])
                await (stored.get(url_path) or stored[None]).async_save(dashboard["config"])
                changed.append(f"the dashboard {dashboard['title']}")
        return changed

    def _looks(self) -> dict[str, Any]:
        return {"frontend": {"themes": themes_of(self._home.loaded)}}

    @staticmethod
    def _outline_of(site: Site) -> dict[str, Any]:
        return {
            "the list of dashboards": [(d["url_path"], d["title"]) for d in site["dashboards"]],
            "the custom cards": (site["resources"], site["www"]),
        }

    async def _listen(self, hass: Any, start: str) -> None:
        app = hass.http.app
        app.middlewares.insert(0, await _front_door(hass, self._token, start))
        app.middlewares.append(self._requests.middleware())  # last, so after authentication
        app.on_response_prepare.append(_confine)
        app._router.freeze = lambda: None  # integrations add routes as they start
        runner = web.AppRunner(app, handler_cancellation=True, access_log=None, shutdown_timeout=1)
        await runner.setup()
        await web.SockSite(runner, socket.socket(fileno=os.dup(self._listener))).start()

        async def stop(event: Any) -> None:
            await runner.cleanup()

        hass.bus.async_listen_once(EVENT_HOMEASSISTANT_STOP, stop)


async def logins(hass: Any) -> dict[str, Any]:
    data = await Store(hass, 1, "auth").async_load()
    return {"auth": {"version": 1, "minor_version": 1, "key": "auth", "data": data}}


async def _store_settings(hass: Any, site: Site) -> None:
    from homeassistant.components import onboarding

    # Until it is done, anyone may make an owner's account.
    await Store(hass, onboarding.STORAGE_VERSION, "onboarding").async_save(
        {"done": list(onboarding.STEPS)}
    )
    shown = {"show_in_sidebar": True, "require_admin": False, "icon": "mdi:view-dashboard"}
    dashboards = []
    for dashboard in site["dashboards"]:
        if (url_path := dashboard["url_path"]) != DEFAULT_DASHBOARD:
            named = {"id": _OWN + url_path, "url_path": url_path, "title": dashboard["title"]}
            dashboards.append({"mode": "storage", **named, **shown})
        else:  # where the oldest release keeps it; later ones move it to the list
            await Store(hass, 1, url_path).async_save({"config": dashboard["config"]})
    resources = [*site["resources"], {"url": _CARD, "type": "module"}]
    await _store_items(hass, "lovelace_dashboards", dashboards)
    await _store_items(
        hass, "lovelace_resources", [{"id": _OWN + str(n), **r} for n, r in enumerate(resources)]
    )


async def _store_items(hass: Any, key: str, items: list[dict[str, Any]]) -> None:
    """Beside those that were made in the browser before a restart."""
    store = Store(hass, 1, key)
    stored = (await store.async_load() or {}).get("items", ())
    await store.async_save({"items": items + [i for i in stored if not i["id"].startswith(_OWN)]})


async def _serve_files(hass: Any, www: str | None) -> None:
    from homeassistant.components.http import StaticPathConfig

    paths = {_CARD: Path(__file__).with_name("forecast-card.js")}
    paths |= {"/local": Path(www), "/hacsfiles": Path(www, "community")} if www else {}
    await hass.http.async_register_static_paths(
        [StaticPathConfig(url, str(path), False) for url, path in paths.items() if path.exists()]
    )


async def _front_door(hass: Any, token: str, start: str) -> Any:
    owners = [user for user in await hass.auth.async_get_users() if user.is_owner]
    owner = next(iter(owners), None) or await hass.auth.async_create_user(
        "Owner", group_ids=["system-admin"]
    )

    @web.middleware
    async def front_door(request: Any, handler: Any) -> Any:
        if request.path != LOGIN_PATH:
            # A Unix socket's peer has no address, and Home Assistant expects one.
            return await handler(request.clone(remote="127.0.0.1"))
        if not secrets.compare_digest(request.query.get("token", "").encode(), token.encode()):
            raise web.HTTPUnauthorized
        refresh = await hass.auth.async_create_refresh_token(owner, f"http://{request.host}/")
        tokens = {"access_token": "", "expires": 0, "refresh_token": refresh.token}
        given = json.dumps({"tokens": tokens, "path": start}).replace("<", "\\u003c")
        headers = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
        return web.Response(text=_PAGE % given, content_type="text/html", headers=headers)

    return front_door


async def _confine(request: Any, response: Any) -> None:
    response.headers["Content-Security-Policy"] = _POLICY
    if request.path.startswith(("/local/", "/hacsfiles/")):  # or a saved card would not be fetched
        response.headers["Cache-Control"] = "no-cache"
