"""Grafana's HTTP API, directly or with curl on a host that can see it."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from hassay.base.errors import CannotRun
from hassay.live import web
from hassay.live.shell import Shell

# Its options come on standard input, which keeps the token off the host's process list.
_CURL = "exec curl -q --silent --show-error --globoff --write-out '\\n%{http_code}' --config -"
_ADD_ON = (
    "The Grafana add-on's published port always does; "
    "ask http://a0d7b954-grafana.local.hass.io:3000 through SSH instead"
)


@dataclass(frozen=True)
class Served:
    body: dict[str, Any]
    may_be_edited: bool  # in Grafana's editor, since it was last provisioned


class LiveGrafana:
    def __init__(self, url: str, token: str, through: Shell | None = None) -> None:
        self.url = web.base_url(url, "http://homeassistant.local:3000")
        self._token = token
        self._through = through

    def datasources(self) -> list[dict[str, Any]]:
        status, reply = self._request("/api/datasources")
        if status != 200 or not isinstance(reply, list):
            raise CannotRun(f"{self.url} does not answer as Grafana does (HTTP {status})")
        return reply

    def dashboard(self, uid: str, api_version: str | None = None) -> Served | None:
        """`api_version` is that of a dashboard saved as a resource, as those of schema v2 are."""
        path, key = "/api/dashboards/uid/", "dashboard"
        if api_version:
            path, key = f"/apis/{quote(api_version)}/namespaces/default/dashboards/", "spec"
        status, reply = self._request(path + quote(uid, safe=""))
        if status == 404:
            return None
        if status != 200 or not isinstance(reply, dict) or not isinstance(reply.get(key), dict):
            raise CannotRun(f"{self.url} did not give the dashboard {uid} (HTTP {status})")
        if not api_version:  # `provisioned` means that the editor may not save it
            return Served(reply[key], not (reply.get("meta") or {}).get("provisioned"))
        notes = (reply.get("metadata") or {}).get("annotations") or {}
        author = notes.get("grafana.app/updatedBy") or notes.get("grafana.app/createdBy") or ""
        return Served(reply[key], author.startswith(("user:", "service-account:", "anonymous:")))

    def query(self, query: dict[str, Any], start: str, end: str) -> dict[str, Any]:
        """One query's `frames`, or its `error`."""
        body = {"from": start, "to": end, "queries": [{**query, "refId": "A"}]}
        status, reply = self._request("/api/ds/query", body)
        reply = reply if isinstance(reply, dict) else {}
        result: dict[str, Any] | None = (reply.get("results") or {}).get("A")
        return {"error": reply.get("message") or f"HTTP {status}"} if result is None else result

    def _request(self, path: str, body: Any = None) -> tuple[int, Any]:
        if self._through:
            status, reply = self._curl(self._through, path, body)
        else:
            try:
                status, reply = web.request(self.url, path, self._token, body)
            except web.Redirected as error:
                raise CannotRun(f"{error}. {_ADD_ON}") from None
        if 300 <= status < 400:
            raise CannotRun(f"{self.url} redirects; give the server's own URL. {_ADD_ON}")
        if status == 401:
            raise CannotRun(
                f"{self.url} did not accept GRAFANA_TOKEN; it needs a service account's token, "
                "and Grafana's own port rather than Home Assistant's ingress"
            )
        if status == 403:
            raise CannotRun(f"{self.url}: GRAFANA_TOKEN's account may not use {path}")
        return status, reply

    def _curl(self, shell: Shell, path: str, body: Any) -> tuple[int, Any]:
        options = [
            ("url", self.url + path),
            ("max-time", f"{web.TIMEOUT:g}"),
            ("header", f"Authorization: Bearer {self._token}"),
        ]
        if body is not None:
            options += [("header", "Content-Type: application/json"), ("data", json.dumps(body))]
        # The values are ASCII on one line, for which curl's quoting is JSON's.
        lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in options)
        reply, _, status = shell.run(_CURL, stdin=lines.encode()).rpartition(b"\n")
        return int(status), web.json_or_none(reply)
