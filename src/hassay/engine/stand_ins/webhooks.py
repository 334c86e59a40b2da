"""Webhook requests, delivered to Home Assistant's real triggers."""

import json
from typing import Any
from urllib.parse import urlencode

from homeassistant.util.aiohttp import MockRequest

from hassay.engine.errors import RequestError
from hassay.engine.loaded_config import LoadedConfig


def id_meant(loaded: LoadedConfig, name: str) -> str:
    """A test may name the automation, to keep the webhook's own id out of the file."""
    routines = (routine for routine in loaded.routines if loaded.entity_of(routine) == name)
    hooks = (t.option("webhook_id") for r in routines for t in r.triggers if t.type == "webhook")
    return next((str(hook.value) for hook in hooks), name)


async def send_webhook(
    hass: Any, webhook_id: str, method: str, body: Any, form: Any, query: dict[str, Any]
) -> None:
    if webhook_id not in hass.data.get("webhook", ()):
        raise RequestError(f"no automation that is on listens for the webhook {webhook_id}")
    from homeassistant.components.webhook import async_handle_webhook

    is_form = form is not None or body is None
    request = MockRequest(
        content=(urlencode(form or {}) if is_form else json.dumps(body)).encode(),
        mock_source="a test",
        method=method,
        headers={} if is_form else {"Content-Type": "application/json"},
        query_string=urlencode(query),
    )
    request.remote = "127.0.0.1"
    if (await async_handle_webhook(hass, webhook_id, request)).status != 200:
        raise RequestError(f"the webhook {webhook_id} does not take {method} requests")
