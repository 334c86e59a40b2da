"""MQTT messages and webhook requests, delivered to Home Assistant's real triggers."""

import json
import re
import time
from typing import Any
from urllib.parse import urlencode

from homeassistant.util.aiohttp import MockRequest

from hassay.engine.errors import RequestError

_SUBSCRIPTIONS = "hassay_mqtt"


def replace_broker() -> None:
    from homeassistant.components.mqtt import trigger

    def subscribe(hass: Any, topic: str, listener: Any, encoding: Any = "utf-8", **_: Any) -> Any:
        subscriptions = hass.data.setdefault(_SUBSCRIPTIONS, [])
        subscriptions.append(entry := (topic, listener, encoding))
        return lambda: subscriptions.remove(entry)

    trigger.async_subscribe_internal = subscribe


def publish(hass: Any, topic: str, payload: str) -> int:
    """Gives the number of triggers that listen to the topic."""
    matching = [entry for entry in hass.data.get(_SUBSCRIPTIONS, ()) if _matches(entry[0], topic)]
    for pattern, listener, encoding in matching:
        from homeassistant.components.mqtt.models import ReceiveMessage

        body = payload if encoding else payload.encode()
        hass.loop.call_soon(listener, ReceiveMessage(topic, body, 0, False, pattern, time.time()))
    return len(matching)


def _matches(pattern: str, topic: str) -> bool:
    expression = re.escape(pattern).replace(r"\+", "[^/]*").replace(r"/\#", "(/.*)?")
    return bool(re.fullmatch(expression.replace(r"\#", ".*"), topic))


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
