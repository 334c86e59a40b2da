"""The call that makes a template entity run one of its own lists of steps."""

from typing import Any

from hassay.ha.domains import domain_of
from hassay.ha.facts import facts_for
from hassay.trials.guesses import StateGuesser
from hassay.trials.trial import Written

# Where the action is not named as the key is, or needs data.
_CALLS: dict[str, tuple[str, dict[str, Any]]] = {
    "cover.set_cover_position": ("set_cover_position", {"position": 50}),
    "cover.set_cover_tilt_position": ("set_cover_tilt_position", {"tilt_position": 50}),
    "fan.set_direction": ("set_direction", {"direction": "forward"}),
    "fan.set_oscillating": ("oscillate", {"oscillating": True}),
    "fan.set_percentage": ("set_percentage", {"percentage": 50}),
    "light.set_hs": ("turn_on", {"hs_color": [240, 100]}),
    "light.set_level": ("turn_on", {"brightness": 128}),
    "light.set_rgb": ("turn_on", {"rgb_color": [0, 0, 255]}),
    "light.set_temperature": ("turn_on", {"color_temp_kelvin": 3000}),
}
# Where the data is one of the entity's own values: the field, and the attribute that has it.
_OWN_VALUES = {
    "fan.set_preset_mode": ("preset_mode", "preset_modes"),
    "number.set_value": ("value", "max"),
    "select.select_option": ("option", "options"),
    "vacuum.set_fan_speed": ("fan_speed", "fan_speed_list"),
}


def call_for(guesses: StateGuesser, entity_id: str, key: str) -> Written | None:
    domain = domain_of(entity_id)
    named = f"alarm_{key}" if domain == "alarm_control_panel" else key
    action, data = _CALLS.get(f"{domain}.{key}", (named, {}))
    if own := _OWN_VALUES.get(f"{domain}.{key}"):
        value = guesses.attribute(entity_id, own[1])
        data = {own[0]: value[-1] if value and isinstance(value, list) else value}
    if not facts_for(guesses.wiring.project.ha_version).action(name := f"{domain}.{action}"):
        return None
    return {"call": {"action": name, "target": {"entity_id": entity_id}, "data": data}}
