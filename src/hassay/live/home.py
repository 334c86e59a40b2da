"""A running Home Assistant, over its REST and WebSocket APIs."""

import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import aiohttp

from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE
from hassay.live import web
from hassay.live.web import Unreachable

_EXAMPLE = "http://homeassistant.local"
_PORTS = "A new Home Assistant OS listens on port 80, and other installations on 8123."
_compact = partial(json.dumps, separators=(",", ":"))
_LARGEST_REPLY = 256 * MEGABYTE
Command = dict[str, Any]


class ApiError(CannotRun):
    """Home Assistant answered a command with an error."""

    def __init__(self, command: Command, error: dict[str, Any]) -> None:
        self.code = error.get("code")
        name = "{domain}.{service}".format(**command) if "service" in command else command["type"]
        advice = "; HA_TOKEN must be an administrator's" if self.code == "unauthorized" else ""
        super().__init__(f"Home Assistant refused {name}: {error.get('message')}{advice}")


class NotConfigured(CannotRun):
    """There is no URL, or no token."""


class LiveHome:
    """Each call has a connection of its own, so none goes stale during a long gate or restart."""

    def __init__(self, url: str, token: str) -> None:
        self.url = web.base_url(url, _EXAMPLE)
        self._token = token

    @classmethod
    def find(cls, given: str | None, in_settings: str | None) -> "LiveHome":
        url = given or os.environ.get("HA_URL") or in_settings
        if not url:
            raise NotConfigured(
                f"no home is named; set HA_URL, or url under [deploy] in hassay.toml, to {_EXAMPLE}"
                " or wherever it is"
            )
        if not (token := web.token_from("HA_TOKEN")):
            raise NotConfigured(
                "HA_TOKEN is not set; make a long-lived access token on the Security tab of your "
                "Home Assistant profile"
            )
        return cls(url, token)

    @property
    def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}"}

    def config(self) -> dict[str, Any]:
        try:
            return self._rest("/api/config", "components")
        except web.PortClosed as error:
            raise Unreachable(f"{error}. {_PORTS}") from None

    def require_administrator(self) -> None:
        if not self.ask("auth/current_user")["is_admin"]:
            raise CannotRun(f"{self.url}: HA_TOKEN must be an administrator's, and is not")

    def serves_www(self) -> bool:
        """Only if the folder was there when it started. It then forbids a listing."""
        return web.request(self.url, "/local/", self._token)[0] != 404

    def ignores_http_yaml(self) -> bool:
        """A release that has this command keeps those settings in its own storage."""
        return not isinstance(self.ask_all([{"type": "http/config"}])[0], ApiError)

    def check_config(self, timeout: float) -> dict[str, Any]:
        return self._rest("/api/config/core/check_config", "result", {}, timeout)

    def diagnostics(self, entry_id: str) -> dict[str, Any]:
        """What the Download diagnostics button gives for a config entry."""
        path = f"/api/diagnostics/config_entry/{entry_id}"
        status, reply = web.request(self.url, path, self._token)
        if status != 200 or not isinstance(reply, dict) or "data" not in reply:
            why = {401: "HA_TOKEN must be an administrator's", 404: "the integration offers none"}
            raise CannotRun(f"{self.url} gave no diagnostics: {why.get(status, f'HTTP {status}')}")
        return reply

    def ask(self, kind: str, **fields: Any) -> Any:
        (result,) = self.ask_all([{"type": kind, **fields}])
        if isinstance(result, ApiError):
            raise result
        return result

    def ask_all(self, commands: list[Command], timeout: float = web.TIMEOUT) -> list[Any]:
        """Each command's result, or its `ApiError`."""

        async def converse() -> list[Any]:
            async with self._socket() as socket:
                return [await self._send(socket, n, each) for n, each in enumerate(commands, 1)]

        return web.run(self.url, converse(), timeout)

    def call(self, action: str, timeout: float) -> None:
        (result,) = self.ask_all([_call(action)], timeout)
        if isinstance(result, ApiError):
            raise result

    def restart(self, timeout: float) -> None:
        """Returns once the old process has hung up, so that it is not taken for the new one."""

        async def converse() -> None:
            async with self._socket() as socket:
                with suppress(Unreachable):
                    result = await self._send(socket, 1, _call("homeassistant.restart"))
                    if isinstance(result, ApiError):
                        raise result
                    while True:
                        await self._receive(socket)

        web.run(self.url, converse(), timeout)

    def _rest(
        self, path: str, key: str, body: Any = None, timeout: float = web.TIMEOUT
    ) -> dict[str, Any]:
        status, reply = web.request(self.url, path, self._token, body, timeout)
        if status == 401 and body is not None:  # any user may read, so the token may be good
            raise CannotRun(f"{self.url} refused {path}; HA_TOKEN must be an administrator's")
        if status == 401:
            raise self._wrong_token()
        if status == 403:
            raise CannotRun(f"{self.url} forbids this address; see ip_bans.yaml on the host")
        if status >= 500:
            raise Unreachable(f"{self.url} is not serving Home Assistant (HTTP {status})")
        if status != 200 or not isinstance(reply, dict) or key not in reply:
            kind = Unreachable if status == 404 else CannotRun  # 404 is also an early start
            raise kind(f"{self.url} does not answer as Home Assistant does (HTTP {status})")
        return reply

    @asynccontextmanager
    async def _socket(self) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        async with (
            web.session(self.url) as client,
            client.ws_connect(f"{self.url}/api/websocket", max_msg_size=_LARGEST_REPLY) as socket,
        ):
            await self._receive(socket)
            await socket.send_json({"type": "auth", "access_token": self._token})
            if (await self._receive(socket)).get("type") != "auth_ok":
                raise self._wrong_token()
            yield socket

    async def _send(
        self, socket: aiohttp.ClientWebSocketResponse, number: int, command: Command
    ) -> Any:
        await socket.send_json({**command, "id": number}, dumps=_compact)
        while (reply := await self._receive(socket)).get("id") != number:
            pass
        return reply.get("result") if reply.get("success") else ApiError(command, reply["error"])

    async def _receive(self, socket: aiohttp.ClientWebSocketResponse) -> dict[str, Any]:
        message = await socket.receive()
        if message.type is not aiohttp.WSMsgType.TEXT:
            raise Unreachable(f"{self.url} closed the connection")
        reply: dict[str, Any] = message.json()
        return reply

    def _wrong_token(self) -> CannotRun:
        return CannotRun(f"{self.url} did not accept HA_TOKEN; it is wrong, expired or revoked")


def size_as_sent(value: Any) -> int:
    return len(_compact(value))


def ailment(config: dict[str, Any]) -> str | None:
    """Why an instance that answers is not the whole home."""
    if config.get("recovery_mode"):
        return "is in recovery mode"
    if config.get("safe_mode"):
        return "is in safe mode"
    if config.get("state") in ("NOT_RUNNING", "STARTING"):
        return "is still starting"
    return None if config.get("state") == "RUNNING" else "is stopping"


def _call(action: str) -> Command:
    domain, _, service = action.partition(".")
    return {"type": "call_service", "domain": domain, "service": service}
