"""Where someone is, in the attributes that zones and zone triggers read."""

from typing import Any

PRESENCE_DOMAINS = ("device_tracker", "person")


def location_for(hass: Any, state: str) -> dict[str, Any]:
    """A phone reports these with its state; a test, and a snapshot, give the state alone."""
    home = hass.states.get("zone.home")
    if state == "not_home":
        latitude = home.attributes["latitude"]
        far = {"latitude": latitude + (-1 if latitude > 0 else 1)}
        return _at(home) | far | {"in_zones": []}
    named = (zone for zone in hass.states.async_all("zone") if zone.name == state)
    zone = home if state == "home" else next(named, None)
    return _at(zone) if zone else {}


def _at(zone: Any) -> dict[str, Any]:
    known = {
        key: zone.attributes[key] for key in ("latitude", "longitude") if key in zone.attributes
    }
    return {**known, "gps_accuracy": 0, "in_zones": [zone.entity_id]}
