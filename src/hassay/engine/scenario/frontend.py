"""Home Assistant's own frontend, served on a socket that the host made and handed down.

Accepting on an inherited socket needs no bind and no connect, so isolation stays as it is.
"""

import json
import secrets
import socket
from pathlib import Path
from typing import Any

from aiohttp import web
from homeassistant import loader, setup
from homeassistant.helpers.storage import Store

from hassay.engine import patches, versions
from hassay.engine.errors import RequestError
from hassay.engine.loaded_config import LoadedConfig, data_of
from hassay.protocol import Site

_LOGIN = "/hassay-login"
# The browser is outside the isolation, so it is told to fetch from nowhere else either.
_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; form-action 'self'"
_PAGE = """<!doctype html><title>Logging in</title><script>
const given = %s;
localStorage.hassTokens = JSON.stringify(
  {...given.tokens, hassUrl: location.origin, clientId: location.origin + "/"});
location.replace(given.path);
</script>"""


async def serve(hass: Any, loaded: LoadedConfig, listener: int, site: Site) -> str:
    """Gives the path and query of the link that logs a browser in."""
    # Isolation refuses sendmsg, which can name a destination. A plain send cannot.
    patches.replace("asyncio.selector_events:_HAS_SENDMSG", False)
    versions.keep_http_from_listening()
    await _store_settings(hass, loaded, site)
    frontend = await loader.async_get_integration(hass, "frontend")
    await frontend.resolve_dependencies()
    for domain in frontend.all_dependencies & hass.config.components:
        if domain not in hass.data[setup._DATA_SETUP]:  # it was only taken as loaded
            hass.config.components.remove(domain)
    looks = {
        key: data_of(body[key])
        for body in loaded.configuration.bodies("frontend")
        for key in ("themes", "extra_module_url")
        if body[key]
    }
    if not await setup.async_setup_component(hass, "frontend", {"frontend": looks}):
        raise RequestError("Home Assistant's frontend could not be set up")
    await setup.async_setup_component(hass, "labs", {})  # the frontend asks it on every load
    if hass.states.async_entity_ids("person"):  # states are worded only for a loaded domain
        hass.config.components.add("person")
    await _serve_files(hass, site["www"])
    token, app = secrets.token_urlsafe(24), hass.http.app
    start = f"/{site['dashboards'][0]['url_path']}" if site["dashboards"] else "/"
    app.middlewares.insert(0, await _front_door(hass, token, start))
    app.on_response_prepare.append(_confine)
    app._router.freeze = lambda: None  # integrations add routes as they start
    runner = web.AppRunner(app, handler_cancellation=True, access_log=None)
    await runner.setup()
    await web.SockSite(runner, socket.socket(fileno=listener)).start()
    return f"{_LOGIN}?token={token}"


async def _store_settings(hass: Any, loaded: LoadedConfig, site: Site) -> None:
    from homeassistant.components import onboarding

    # Until it is done, anyone may make an owner's account.
    await Store(hass, onboarding.STORAGE_VERSION, "onboarding").async_save(
        {"done": list(onboarding.STEPS)}
    )
    items = []
    for number, dashboard in enumerate(site["dashboards"]):
        shown = {"show_in_sidebar": True, "require_admin": False, "icon": "mdi:view-dashboard"}
        named = {key: dashboard[key] for key in ("url_path", "title")}
        items.append({"id": f"d{number}", "mode": "storage", **named, **shown})
        await Store(hass, 1, f"lovelace.d{number}").async_save({"config": dashboard["config"]})
    await Store(hass, 1, "lovelace_dashboards").async_save({"items": items})
    bodies = loaded.configuration.bodies("lovelace")
    resources = [
        {"id": f"r{number}", "url": item["url"].text, "type": item["type"].text or "module"}
        for number, item in enumerate(i for body in bodies for i in body["resources"].as_list())
    ]
    await Store(hass, 1, "lovelace_resources").async_save({"items": resources})


async def _serve_files(hass: Any, www: str | None) -> None:
    from homeassistant.components.http import StaticPathConfig

    folders = {"/local": Path(www), "/hacsfiles": Path(www, "community")} if www else {}
    await hass.http.async_register_static_paths(
        [StaticPathConfig(url, str(path), False) for url, path in folders.items() if path.is_dir()]
    )


async def _front_door(hass: Any, token: str, start: str) -> Any:
    owner = await hass.auth.async_create_user("Owner", group_ids=["system-admin"])

    @web.middleware
    async def front_door(request: Any, handler: Any) -> Any:
        if request.path != _LOGIN:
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
