"""A broker for Home Assistant's real MQTT triggers, and for the entities that YAML defines.

Such an entity is a stand-in, so that tests can set and command it. Beside it, out of the state
machine, its real class reads each message, and the stand-in takes on whatever that changes.
"""

import copy
import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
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
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.logic.routines import Routine
from hassay.logic.triggers import MqttTrigger

# These would make registry entries, and the snapshot's must stay as they are.
_IDENTITY = ("device", "unique_id", "default_entity_id", "object_id")
# It would start with a state of its own making, which a message then could not change it to.
_GUESSING = ("optimistic",)
_LABELS = ("device_class", "friendly_name", "unit_of_measurement")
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
        labels = [key for key in _LABELS if key != "friendly_name" or "device" not in config]
        config = {key: value for key, value in config.items() if key not in _IDENTITY + _GUESSING}
        try:
            platform = import_module(f"homeassistant.components.mqtt.{domain}")
            platform.PLATFORM_SCHEMA_MODERN(copy.deepcopy(config))
        except (ImportError, vol.Invalid):  # tier 1 reports it, or lists it as skipped
            return
        reader = _Reader(self, device, platform, config)
        await reader.start()
        reader.describe(labels)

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
        self._left: tuple[str, dict[str, Any]] | None = None  # the stand-in, when last in step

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
        self._shown = _resumed(entity, self._device)
        self._left = self._known()

    def describe(self, labels: list[str]) -> None:
        """The YAML's modes and limits are newer than a snapshot's. The UI may change a label."""
        device, entity = self._device, self._entity
        if device.memory.setdefault("described_by", self) is not self:  # this is a restart
            return
        shown = entity._async_calculate_state().attributes
        facts = {key: shown[key] for key in labels if key in shown.keys() - device.attributes}
        facts |= {str(key): value for key, value in (entity.capability_attributes or {}).items()}
        if entity.supported_features is not None:
            facts["supported_features"] = int(entity.supported_features)
        device.change(**facts)
        self._left = self._known()

    async def catch_up(self) -> None:
        """Once a test or a command has changed the stand-in, even a repeated message counts."""
        if self._left != self._known():
            subscriptions = self._broker.subscriptions
            subscriptions[:] = [entry for entry in subscriptions if entry.reader is not self]
            await self.start()

    def _known(self) -> tuple[str, dict[str, Any]]:
        return self._device.state, dict(self._device.attributes)

    def _show(self) -> None:
        if self._shown is None:
            return
        device, now = self._device, self._entity._async_calculate_state()
        (state, attributes), self._shown = self._shown, (now.state, now.attributes)
        if device.is_held:
            self._left = None
            return
        changed = {k: v for k, v in now.attributes.items() if v != attributes.get(k)}
        shown = None if now.state == state else now.state
        if shown == "unavailable":
            self._before_outage = device.state
        elif shown == "unknown" and state == "unavailable":
            shown = self._before_outage
        elif now.state != "unavailable":
            for key in attributes.keys() - now.attributes.keys():
                device.attributes.pop(key, None)
        if device.state == "unavailable" != now.state:
            shown = shown or now.state
        was_in_step, states = self._left == self._known(), device.hass.states
        before = states.get(device.entity_id)
        device.change(shown, None, **changed)
        # An event's state is its time, which two in one virtual instant may share.
        always_counts = self._entity.force_update or domain_of(device.entity_id) == "event"
        if always_counts and states.get(device.entity_id) is before:
            states.async_set(before.entity_id, before.state, before.attributes, force_update=True)
        self._left = self._known() if was_in_step else None


def _resumed(entity: Any, device: Device) -> tuple[str, dict[str, Any]]:
    """Tells a new entity the state that bears on what a message means, and gives what it shows."""
    state, domain = device.state, domain_of(device.entity_id)
    if state in ("on", "off") and hasattr(entity, "is_on"):
        entity._attr_is_on = state == "on"
    elif state in ("opening", "closing") and domain in ("cover", "valve"):
        entity._attr_is_opening, entity._attr_is_closing = state == "opening", state == "closing"
    elif domain == "sensor" and state not in ANY_ENTITYS_STATES:
        entity._attr_native_value = state
        with suppress(ValueError):  # a time, which it holds in another form
            if (shown := entity._async_calculate_state()).state == state:
                return shown.state, shown.attributes
        entity._attr_native_value = None
    shown = entity._async_calculate_state()
    return shown.state, shown.attributes


def is_awaited(routines: list[Routine], topic: str) -> bool:
    """A trigger does not listen while its automation is off, or before its wait begins."""
    nodes = (t.option("topic") for routine in routines for t in routine.find(MqttTrigger))
    return any(node.is_template or matches(node.text, topic) for node in nodes)


def matches(pattern: str, topic: str) -> bool:
    expression = re.escape(pattern).replace(r"\+", "[^/]*").replace(r"/\#", "(/.*)?")
    return bool(re.fullmatch(expression.replace(r"\#", ".*"), topic))
