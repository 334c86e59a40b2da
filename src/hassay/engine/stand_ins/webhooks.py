"""Webhook requests, delivered to Home Assistant's real triggers."""

import json
from typing import Any
from urllib.parse import urlencode

from homeassistant.util.aiohttp import MockRequest

from hassay.engine.errors import RequestError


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
