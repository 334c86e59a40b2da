"""A broker for Home Assistant's real MQTT triggers, and for the entities that YAML defines.

Such an entity is a stand-in, so that tests can set and command it. Beside it, out of the state
machine, its real class reads each message, and the stand-in takes on whatever that changes.
"""

import copy
import logging
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import voluptuous as vol
from homeassistant.core import HassJob
from homeassistant.helpers.entity_platform import EntityPlatform, current_platform

from hassay.engine import patches
from hassay.engine.stand_ins.device import Device
from hassay.ha.domains import domain_of
from hassay.logic.routines import Routine
from hassay.logic.triggers import MqttTrigger

# These would make registry entries, and the snapshot's must stay as they are.
_IDENTITY = ("device", "unique_id", "default_entity_id", "object_id")
_READ_NO_STATE = ("button", "camera", "image", "notify", "scene", "tag")


@dataclass(eq=False)
class _Subscription:
    pattern: str
    job: Any
    encoding: str | None
    reader: "_Reader | None"


class Broker:
    """Has the shape of the integration's client."""

    connected = True

    def __init__(self, hass: Any) -> None:
        from homeassistant.components.mqtt.models import DATA_MQTT, MqttData

        self.hass = hass
        self.data = hass.data[DATA_MQTT] = MqttData(client=self, config=[])
        self.conf: dict[str, Any] = {}
        self.subscriptions: list[_Subscription] = []
        self.subscriber: _Reader | None = None

    async def add_reader(self, device: Device, config: dict[str, Any]) -> None:
        if (domain := domain_of(device.entity_id)) in _READ_NO_STATE:
            return
        config = {key: value for key, value in config.items() if key not in _IDENTITY}
        try:
            platform = import_module(f"homeassistant.components.mqtt.{domain}")
            platform.PLATFORM_SCHEMA_MODERN(copy.deepcopy(config))
        except (ImportError, vol.Invalid):  # tier 1 reports it, or lists it as skipped
            return
        await _Reader(self, device, platform, config).start()

    def async_subscribe(
        self, topic: str, listener: Any, qos: int, encoding: str | None = None, job_type: Any = None
    ) -> Callable[[], None]:
        entry = _Subscription(
            topic, HassJob(listener, job_type=job_type), encoding, self.subscriber
        )
        self.subscriptions.append(entry)
        return lambda: self.subscriptions.remove(entry)

    async def publish(self, topic: str, payload: str) -> bool:
        """Whether anything heard it."""
        from homeassistant.components.mqtt.models import ReceiveMessage

        for reader in dict.fromkeys(entry.reader for entry in self._hearing(topic)):
            if reader:
                await reader.catch_up()
        message = None
        for entry in self._hearing(topic):
            body = payload if entry.encoding else payload.encode()
            message = ReceiveMessage(topic, body, 0, False, entry.pattern, time.time())
            self.hass.async_run_hass_job(entry.job, message)
        self.data.state_write_requests.process_write_state_requests(message)
        return message is not None

    def _hearing(self, topic: str) -> list[_Subscription]:
        return [entry for entry in self.subscriptions if matches(entry.pattern, topic)]


class _Reader:
    def __init__(
        self, broker: Broker, device: Device, platform: Any, config: dict[str, Any]
    ) -> None:
        self._broker = broker
        self._device = device
        self._platform = platform
        self._config = config
        self._entity: Any = None
        self._before_outage = "unknown"

    async def start(self) -> None:
        broker, hass, domain = self._broker, self._broker.hass, domain_of(self._device.entity_id)
        platform = EntityPlatform(
            hass=hass,
            logger=logging.getLogger(__name__),
            domain=domain,
            platform_name="mqtt",
            platform=None,
            scan_interval=timedelta(days=1),
            entity_namespace=None,
        )
        made: list[Any] = []
        broker.data.config = [{domain: [copy.deepcopy(self._config)]}]
        token = current_platform.set(platform)
        await self._platform.async_setup_entry(
            hass, SimpleNamespace(entry_id="hassay", subentries={}), made.extend
        )
        current_platform.reset(token)
        entity = self._entity = made[0]
        entity.entity_id = self._device.entity_id
        entity.add_to_platform_start(hass, platform, None)
        entity.async_write_ha_state = lambda: self._show() if self._entity is entity else None
        broker.subscriber = self
        self._shown: tuple[str, dict[str, Any]] | None = None
        await entity.async_added_to_hass()
        broker.subscriber = None
        if self._device.state != "unavailable":  # as the broker's retained message would say
            entity._available = dict.fromkeys(entity._available, True)
            entity._available_latest = True
        patches.check_private_names()
        self._shown = entity._async_calculate_state().state, {}

    async def catch_up(self) -> None:
        """After a test or a command has changed the state, a message counts though it repeats."""
        if self._shown and self._shown[0] != self._device.state:
            subscriptions = self._broker.subscriptions
            subscriptions[:] = [entry for entry in subscriptions if entry.reader is not self]
            await self.start()

    def _show(self) -> None:
        if self._shown is None:
            return
        now = self._entity._async_calculate_state()
        (state, attributes), self._shown = self._shown, (now.state, now.attributes)
        changed = {
            key: now.attributes.get(key)
            for key in {**attributes, **now.attributes}
            if key != "friendly_name" and now.attributes.get(key) != attributes.get(key)
        }
        shown = None if now.state == state else now.state
        if shown == "unavailable":
            self._before_outage = self._device.state
        elif shown == "unknown" and state == "unavailable":
            shown = self._before_outage
        self._device.change(shown, None, **changed)


def is_awaited(routines: list[Routine], topic: str) -> bool:
    """A trigger does not listen while its automation is off, or before its wait begins."""
    nodes = (t.option("topic") for routine in routines for t in routine.find(MqttTrigger))
    return any(node.is_template or matches(node.text, topic) for node in nodes)


def matches(pattern: str, topic: str) -> bool:
    expression = re.escape(pattern).replace(r"\+", "[^/]*").replace(r"/\#", "(/.*)?")
    return bool(re.fullmatch(expression.replace(r"\#", ".*"), topic))
