"""Where someone is. Some releases judge a zone by coordinates and others by `in_zones`.

A phone reports both with its state. A test, a snapshot or a history may give any one of the three.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from homeassistant.components.zone import in_zone
from homeassistant.util import slugify

from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.protocol import StateUpdate
from hassay.protocol.history import PRESENCE_DOMAINS

Point = tuple[float, float]
HOME = "zone.home"
_METRES_A_DEGREE = 111_320
_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1))


def located(hass: Any, entity_id: str, wanted: StateUpdate, held: Mapping[str, Any]) -> StateUpdate:
    """A change to a person or tracker, made whole. `held` is the attributes that it has now."""
    if domain_of(entity_id) not in PRESENCE_DOMAINS or not hass.states.get(HOME):
        return wanted
    state, given = wanted.get("state"), wanted.get("attributes", {})
    if state in ANY_ENTITYS_STATES:
        lost: dict[str, Any] = {key: None for key in ("latitude", "longitude") if key in held}
        lost |= {"in_zones": []} if "in_zones" in held else {}
        return StateUpdate(state=state, attributes=lost | given)
    zones = sorted(filter(centre, hass.states.async_all("zone")), key=_radius)
    named = next((zone for zone in zones if state and _is_called(zone, state)), None)
    accuracy = given.get("gps_accuracy") or 0
    point = point_in({**held, **given}) if given.keys() & {"latitude", "longitude"} else None
    if point is None:
        listed = given.get("in_zones")
        if state is None and listed is None:
            return wanted
        zone = named or next((zone for zone in zones if zone.entity_id in (listed or ())), None)
        point = _inside(zone, zones) if zone else _outside(hass.states.get(HOME), zones)
        accuracy = 0
    around = _around(point, zones, accuracy if isinstance(accuracy, int | float) else 0)
    inside = [zone.entity_id for zone in zones if zone is named or zone in around]
    whole = {"latitude": point[0], "longitude": point[1], "gps_accuracy": 0, "in_zones": inside}
    known = {key: value for key, value in given.items() if value is not None or key not in whole}
    return StateUpdate(state=state or _state_in(around), attributes=whole | known)


def centre(zone: Any) -> Point | None:
    return point_in(zone.attributes)


def point_in(attributes: Mapping[str, Any]) -> Point | None:
    try:
        return float(attributes["latitude"]), float(attributes["longitude"])
    except (KeyError, TypeError, ValueError):
        return None


def _radius(zone: Any) -> float:
    return float(zone.attributes["radius"])


def _is_called(zone: Any, state: str) -> bool:
    return slugify(state) in (slugify(zone.name), zone.object_id)


def _around(point: Point, zones: list[Any], accuracy: float = 0) -> list[Any]:
    return [zone for zone in zones if in_zone(zone, *point, accuracy)]


def _active(around: list[Any]) -> Any:
    """The zone that gives the state: the smallest that is not passive."""
    return next((zone for zone in around if not zone.attributes.get("passive")), None)


def _state_in(around: list[Any]) -> str:
    zone = _active(around)
    return "not_home" if zone is None else "home" if zone.entity_id == HOME else str(zone.name)


def _inside(zone: Any, zones: list[Any]) -> Point:
    """Clear of the smaller zones within it, as a town's centre may be the home."""
    radius = _radius(zone)
    points = list(_rings(zone, (0, radius * 0.5, radius * 0.95)))
    own = None if zone.attributes.get("passive") else zone
    return next((point for point in points if _active(_around(point, zones)) is own), points[0])


def _outside(home: Any, zones: list[Any]) -> Point:
    points = list(_rings(home, (_METRES_A_DEGREE, 10 * _METRES_A_DEGREE)))
    return next((point for point in points if not _around(point, zones)), points[0])


def _rings(zone: Any, distances: tuple[float, ...]) -> Iterator[Point]:
    latitude, longitude = zone.attributes["latitude"], zone.attributes["longitude"]
    inward = -1 if latitude > 0 else 1
    for metres in distances:
        for north, east in _DIRECTIONS:
            degrees = metres / _METRES_A_DEGREE
            across = degrees / max(0.01, math.cos(math.radians(latitude)))
            yield latitude + inward * north * degrees, longitude + east * across
