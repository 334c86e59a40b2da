"""Gives each zone a place of its own, where a snapshot, a secret or the lack of both hides it."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from homeassistant.const import EVENT_CORE_CONFIG_UPDATE
from homeassistant.helpers.entity_platform import DATA_DOMAIN_ENTITIES

from hassay.engine.home.presence import HOME, Point, centre, located, point_in
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.stand_ins.device import Device
from hassay.ha.domains import domain_of
from hassay.protocol import StateUpdate
from hassay.protocol.history import PRESENCE_DOMAINS, ZONE_SHAPE

_USUAL_RADIUS = 100


class Zones:
    def __init__(self, loaded: LoadedConfig, devices: dict[str, Device]) -> None:
        self._loaded = loaded
        self._devices = devices
        self._trackers = [name for name in devices if domain_of(name) in PRESENCE_DOMAINS]
        self._given: dict[str, dict[str, Any]] = {}  # kept through restarts
        self._captured = {
            state["entity_id"]: point_in(state.get("attributes", {}))
            for state in loaded.snapshot.get("states", ())
            if domain_of(state["entity_id"]) == "zone"
        }

    async def lay_out(self, hass: Any, given: dict[str, StateUpdate]) -> dict[str, StateUpdate]:
        """Places the zones, then the people. Gives back what is left to be set of `given`."""
        if not hass.states.get(HOME):  # an invalid `zone:` leaves the home with none
            return given
        rest = dict(given)
        for name, wanted in given.items():
            attributes = wanted.get("attributes", {})
            shape = {key: attributes[key] for key in ZONE_SHAPE if key in attributes}
            if shape and domain_of(name) == "zone" and hass.states.get(name):
                self._given[name] = shape
                if "state" not in wanted and shape == attributes:
                    del rest[name]

        async def place_home(_: Any = None) -> None:
            await self._reshape(hass, hass.states.get(HOME), {})

        await place_home()
        if HOME in self._given:  # a start puts it back where the core settings have it
            hass.bus.async_listen(EVENT_CORE_CONFIG_UPDATE, place_home)
        for zone, point in list(self._centres(hass)):
            await self._reshape(hass, zone, {"latitude": point[0], "longitude": point[1]})
        for name in self._trackers:
            device = self._devices[name]
            if "latitude" not in device.attributes and "state" not in given.get(name, ()):
                whole = located(hass, name, StateUpdate(state=device.state), device.attributes)
                device.change(**whole["attributes"])
        return rest

    def _centres(self, hass: Any) -> Iterator[tuple[Any, Point]]:
        """Dummy secrets put every zone on one spot. Only those that share a secret belong there."""
        home = hass.states.get(HOME)
        zones = [zone for zone in hass.states.async_all("zone") if zone is not home]
        latitude, longitude = at_home = home.attributes["latitude"], home.attributes["longitude"]
        step = 0.1 if longitude < 0 else -0.1  # a snapshot's zones lie north or south of the home
        line = ((latitude, longitude + step * number) for number in count(1))
        centres = {zone.entity_id: self._known_centre(zone) for zone in zones}
        own = set(centres.values())
        free = (point for point in line if point not in own)
        by_secret = {self._secret_of(HOME): at_home}
        for zone in zones:
            point = centres[zone.entity_id] or next(free)
            if secret := self._secret_of(zone.entity_id):
                if secret not in by_secret:
                    by_secret[secret] = next(free) if point in by_secret.values() else point
                point = by_secret[secret]
            yield zone, point

    def _known_centre(self, zone: Any) -> Point | None:
        """The store of a zone made in the UI has no place for it."""
        if zone.attributes.get("editable") and zone.entity_id not in self._devices:
            return self._captured.get(zone.entity_id)
        return centre(zone)

    def _secret_of(self, entity_id: str) -> str | None:
        loaded = self._loaded
        if (number := loaded.world["definitions"].get(entity_id)) is not None:
            return loaded.nodes[number]["latitude"].secret
        core = loaded.configuration.root["homeassistant"]
        return core["latitude"].secret if entity_id == HOME else None

    async def _reshape(self, hass: Any, zone: Any, changes: dict[str, Any]) -> None:
        name = zone.entity_id
        usual = {"radius": _USUAL_RADIUS, "passive": False, "friendly_name": zone.name}
        wanted = usual | dict(zone.attributes) | changes | self._given.get(name, {})
        if wanted == zone.attributes:
            return
        if device := self._devices.get(name):
            device.change(**wanted)
        elif entity := hass.data[DATA_DOMAIN_ENTITIES]["zone"].get(name):
            await entity.async_update_config({**wanted, "name": zone.name})
