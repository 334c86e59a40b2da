"""The state of one stand-in, which outlives a restart of Home Assistant as a real device does."""

from typing import Any

from homeassistant.util import dt as dt_util

from hassay.protocol import StandIn

_FOLLOWS_VALUE = {"select_option": "option", "set_value": "value"}


class Device:
    hass: Any

    def __init__(self, entity_id: str, described: StandIn) -> None:
        self.entity_id = entity_id
        self.state = described["state"]
        self.attributes = dict(described["attributes"])
        self.is_invented = described["invented"]
        self.is_held = False  # deaf to commands while the home starts
        self.has_model = False
        self.last_mode: str | None = None  # what a thermostat returns to when turned on

    def change(self, state: Any = None, context: Any = None, /, **attributes: Any) -> None:
        if state is not None:
            self.state = str(state)
        self.attributes.update(attributes)
        self.hass.states.async_set(self.entity_id, self.state, self.attributes, context=context)

    def obey(self, action: str, data: dict[str, Any], context: Any) -> None:
        """What an action plainly does, in a domain that has no model."""
        if self.has_model or self.is_held or self.state == "unavailable":
            return
        if self.entity_id.startswith("scene."):
            self.change(dt_util.utcnow().isoformat(), context)
        elif action in ("turn_on", "turn_off", "toggle") and not self.entity_id.startswith(
            "camera."
        ):
            is_on = action == "turn_on" or (action == "toggle" and self.state != "on")
            self.change("on" if is_on else "off", context)
        elif action in _FOLLOWS_VALUE:
            self.change(data.get(_FOLLOWS_VALUE[action]), context)
