"""The base of the stand-in entities that live under Home Assistant's own domain components."""

import logging
from datetime import timedelta
from functools import reduce
from operator import or_
from typing import Any

from homeassistant.helpers import entity_registry
from homeassistant.helpers.entity_platform import EntityPlatform

from hassay.engine.stand_ins.device import Device


class Anything(list[Any]):
    """Modes or options that no snapshot gave, so that none is refused."""

    def __contains__(self, item: object) -> bool:
        return True

    def __bool__(self) -> bool:
        return True


def attribute(name: str, default: Any = None) -> Any:
    def read(model: "Model") -> Any:
        value = model.device.attributes.get(name)
        return default if value is None else value

    return property(read)


def state_is(*states: str) -> Any:
    return property(lambda model: model.device.state in states)


def becomes(state: str | None, **attributes: Any) -> Any:
    """A command that always has the same result."""

    async def command(model: "Model", *arguments: Any, **options: Any) -> None:
        model.change(state, **attributes)

    return command


def keeps(name: str) -> Any:
    """A command whose one argument becomes an attribute."""

    async def command(model: "Model", *arguments: Any, **options: Any) -> None:
        model.change(**{name: next(iter((*arguments, *options.values())))})

    return command


class Model:
    """Home Assistant validates and routes a call as usual; the state shown is the device's."""

    features: Any = None  # the domain's flag type
    should_poll = False
    device_class = attribute("device_class")
    _context: Any

    def __init__(self, device: Device) -> None:
        self.device = device
        self.entity_id = device.entity_id
        device.has_model = True

    @property
    def available(self) -> bool:
        return self.device.state != "unavailable"

    @property
    def supported_features(self) -> Any:
        if self.features is None:
            return None
        everything = reduce(or_, self.features)
        return self.features(self.device.attributes.get("supported_features", everything))

    def change(self, state: Any = None, /, **attributes: Any) -> None:
        self.device.change(state, self._context, **attributes)

    def _async_write_ha_state(self) -> None:
        """The device writes its own state."""


def add_to_component(hass: Any, entity: Any, platforms: dict[tuple[str, str], Any]) -> None:
    """As a platform would, but leaving the snapshot's registry entry exactly as it is."""
    entity.registry_entry = entry = entity_registry.async_get(hass).async_get(entity.entity_id)
    key = (entity.entity_id.partition(".")[0], entry.platform if entry else "hassay")
    if key not in platforms:
        platforms[key] = EntityPlatform(
            hass=hass,
            logger=logging.getLogger(__name__),
            domain=key[0],
            platform_name=key[1],
            platform=None,
            scan_interval=timedelta(days=1),
            entity_namespace=None,
        )
    platform = platforms[key]
    entity.add_to_platform_start(hass, platform, None)
    platform.entities[entity.entity_id] = platform.domain_entities[entity.entity_id] = entity
