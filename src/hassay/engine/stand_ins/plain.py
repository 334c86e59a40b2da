"""Stand-ins that are only a state, since their domain's component does not run."""

from typing import Any

from homeassistant.const import __version__
from homeassistant.util import dt as dt_util

from hassay.ha.domains import domain_of
from hassay.ha.facts import facts_for

_FOLLOWS_VALUE = {"select_option": "option", "set_value": "value"}
_SHOWS_LAST_USE = {("scene", "turn_on"), ("tts", "speak")}
_MOTION_DETECTION = {"enable_motion_detection": True, "disable_motion_detection": None}


def capabilities_of(entity_id: str) -> list[str]:
    """The attributes that stay while it is unavailable."""
    known = facts_for(__version__).attributes(domain_of(entity_id)) or {}
    return [name for name, attribute in known.items() if attribute.is_capability]


def result_of(
    entity_id: str, state: str, action: str, data: dict[str, Any]
) -> tuple[Any, dict[str, Any]] | None:
    """The state and attributes that an action brings, if it plainly brings any."""
    domain = domain_of(entity_id)
    if (domain, action) in _SHOWS_LAST_USE:
        return dt_util.utcnow().isoformat(), {}
    if domain == "camera":
        is_switch = action in _MOTION_DETECTION
        return (None, {"motion_detection": _MOTION_DETECTION[action]}) if is_switch else None
    if action in ("turn_on", "turn_off", "toggle"):
        is_on = action == "turn_on" or (action == "toggle" and state != "on")
        return "on" if is_on else "off", {}
    if action in _FOLLOWS_VALUE:
        return data.get(_FOLLOWS_VALUE[action]), {}
    return None
