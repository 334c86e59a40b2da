"""The base of the stand-in entities that live under Home Assistant's own domain components."""

import logging
from collections.abc import Collection
from datetime import timedelta
from functools import reduce
from operator import or_
from typing import Any

from homeassistant.helpers import entity_registry
from homeassistant.helpers.entity_platform import EntityPlatform

from hassay.engine.stand_ins.device import Device

WIDE = 1e9  # a limit that no snapshot gave


class Anything(list[Any]):
    """Modes or options that no snapshot gave, so that none is refused."""

    def __contains__(self, item: object) -> bool:
        return True

    def __bool__(self) -> bool:
        return True


def attribute(name: str, default: Any = None, kind: Any = object) -> Any:
    """A property that reads what the device knows. A value of another kind is only shown."""

    def read(model: "Model") -> Any:
        value = model.device.attributes.get(name)
        return value if value is not None and isinstance(value, kind) else default

    return property(read)


def number(name: str, default: float | None = None) -> Any:
    return attribute(name, default, int | float)


def choices(name: str) -> Any:
    return attribute(name, Anything(), list | tuple | dict)


def state_is(*states: str) -> Any:
    return property(lambda model: model.device.state in states)


def known_state() -> Any:
    return property(lambda model: None if model.device.state == "unknown" else model.device.state)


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
    """Mixed into a domain's entity class, which validates calls and works out the attributes."""

    features: Any = None  # the domain's flag type
    # Attributes that the entity class withholds in some states. Any other stays as it was given.
    withheld: Collection[str] = ()
    should_poll = False
    name = None
    device_class = attribute("device_class")
    hass: Any
    capability_attributes: Any
    state_attributes: Any
    _context: Any

    def __init__(self, device: Device) -> None:
        self.device = device
        self.entity_id = device.entity_id

    @classmethod
    def members_for(cls, entity_class: type) -> dict[str, Any]:
        """What only some releases' entity class needs."""
        return {}

    @property
    def available(self) -> bool:
        return self.device.state != "unavailable"

    @property
    def knows_features(self) -> bool:
        return isinstance(self.device.attributes.get("supported_features"), int)

    @property
    def supported_features(self) -> Any:
        if self.features is None:
            return None
        if self.knows_features:
            return self.features(self.device.attributes["supported_features"])
        return reduce(or_, self.features)

    def attach(self) -> None:
        """Takes the device over, at each start of Home Assistant."""
        self.device.model = self
        self.device.report(None, None, dict(self.device.attributes))

    def reconcile(self, before: str, given: Collection[str]) -> None:
        """After a change, brings the attributes that were not `given` into line with the rest."""

    def was_given(self, given: Collection[str]) -> None:
        """A test has set these attributes."""

    def anticipate(self, action: str, data: dict[str, Any]) -> None:
        """A call is about to reach its component."""

    def implied_state(self, given: Collection[str]) -> str | None:
        """The state that these attributes call for, where a test gives them and no state."""
        return None

    def shown(self) -> dict[str, Any]:
        """Limits and modes that were made up so as to refuse nothing are not shown."""
        shown = {k: v for k, v in self.device.attributes.items() if k not in self.withheld}
        for key, value in (self.state_attributes or {}).items():
            if value is not None:
                shown[str(key)] = value
            elif self.knows_features or key in self.withheld:
                shown.setdefault(str(key), None)
        for key, value in (self.capability_attributes or {}).items():
            if value is None and not self.device.is_invented:  # a snapshot leaves these out
                shown.setdefault(str(key), None)
        if self.features:  # groups and scenes go by these
            shown["supported_features"] = int(self.supported_features)
        return shown

    def change(self, state: Any = None, /, **attributes: Any) -> None:
        self.device.report(state, self._context, attributes)

    def _async_write_ha_state(self) -> None:
        """The device writes its own state."""


class Switch(Model):
    is_on = state_is("on")
    async_turn_on = becomes("on")
    async_turn_off = becomes("off")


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
    entity.attach()
