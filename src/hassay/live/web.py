"""HTTP with a bearer token, which goes to the named server and nowhere else."""

import asyncio
import errno
import json
import os
import re
from collections.abc import Coroutine
from typing import Any, TypeVar

import aiohttp
from yarl import URL

from hassay.base.errors import CannotRun

_T = TypeVar("_T")
TIMEOUT = 60.0
_CONNECT_TIMEOUT = 10.0


class Unreachable(CannotRun):
    """Nothing answered, or the connection broke."""


class PortClosed(Unreachable):
    """The host is there, and nothing listens."""


class Redirected(CannotRun):
    """It is never followed, since the token would go along."""


def token_from(variable: str) -> str | None:
    token = os.environ.get(variable, "").strip()
    if token and not re.fullmatch(r"[\w.~+/=-]+", token, re.ASCII):
        raise CannotRun(f"{variable} must hold the token alone, with no spaces or quotes")
    return token or None


def base_url(written: str, example: str) -> str:
    """Messages leave out what was written, since a pasted URL can hold a password."""
    try:
        url = URL(written.strip())
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise CannotRun(f"the URL must start with http:// or https://, like {example}")
    if url.user or url.password or url.query_string:
        raise CannotRun(f"the URL must hold no user, password or query, like {example}")
    return str(url.with_fragment(None)).rstrip("/").removesuffix("/api")


def session(url: str) -> aiohttp.ClientSession:
    async def refuse(_: Any, __: Any, event: aiohttp.TraceRequestRedirectParams) -> None:
        place = event.url.join(URL(event.response.headers.get("Location", ""))).origin()
        shown = "another path" if place == event.url.origin() else place  # paths can hold tokens
        raise Redirected(f"{url} redirects to {shown}; give the server's own URL")

    redirects = aiohttp.TraceConfig()
    redirects.on_request_redirect.append(refuse)
    timeout = aiohttp.ClientTimeout(connect=_CONNECT_TIMEOUT)
    return aiohttp.ClientSession(timeout=timeout, trace_configs=[redirects])


def run(url: str, work: Coroutine[Any, Any, _T], timeout: float) -> _T:
    try:
        return asyncio.run(asyncio.wait_for(work, timeout))
    except TimeoutError:
        raise Unreachable(f"{url} did not answer in time") from None
    except aiohttp.ClientSSLError as error:
        raise CannotRun(
            f"{url}: no secure connection: {error.os_error}. "
            "For a private authority, set SSL_CERT_FILE to its certificate."
        ) from None
    except aiohttp.ClientResponseError as error:
        raise Unreachable(f"{url} gave an unusable answer (HTTP {error.status})") from None
    except (aiohttp.ClientError, OSError) as error:
        is_closed = getattr(error, "errno", None) == errno.ECONNREFUSED
        kind = PortClosed if is_closed else Unreachable
        raise kind(f"{url} could not be reached: {error}") from None


def request(
    url: str, path: str, token: str, body: Any = None, timeout: float = TIMEOUT
) -> tuple[int, Any]:
    """The status and the JSON. A body makes it a POST."""

    async def send() -> tuple[int, Any]:
        method, headers = "GET" if body is None else "POST", {"Authorization": f"Bearer {token}"}
        async with (
            session(url) as client,
            client.request(method, url + path, headers=headers, json=body) as response,
        ):
            return response.status, json_or_none(await response.read())

    return run(url, send(), timeout)


def json_or_none(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        return None
