"""Which states and attributes are safe to commit. Of the rest, only the shape is kept."""

import math
import re
from functools import cache, partial
from typing import Any

from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, domain_of, names
from hassay.ha.facts import facts_for
from hassay.privacy import classifier
from hassay.privacy.absence import Absence, with_neutral_modes
from hassay.privacy.identifiers import Identifiers
from hassay.privacy.masking import mask
from hassay.snapshot.model import true_attributes
from hassay.snapshot.shapes import shape_of

UNKNOWN = "unknown"
# What an entity is, as against how it stands at the moment.
LISTS = names(
    """options available_modes available_tones effect_list event_types fan_modes fan_speed_list
    hvac_modes operation_list preset_modes sound_mode_list supported_color_modes swing_modes
    swing_horizontal_modes closed_tilt_positions supported_speeds"""
)
_LIMITS = names(
    """supported_features min max step minimum maximum min_temp max_temp target_temp_step
    min_humidity max_humidity target_humidity_step min_color_temp_kelvin max_color_temp_kelvin
    percentage_step open_tilt_position tilt_start_angle tilt_end_angle"""
)
_LABELS = names(
    """friendly_name device_class state_class unit_of_measurement temperature_unit
    precipitation_unit pressure_unit visibility_unit wind_speed_unit"""
)
# These are absent while an entity is unavailable.
TRAITS = names(
    """editable auto assumed_state has_date has_time code_arm_required passive radius mode
    source_type tracking_type entity_id id"""
)
DESCRIPTION = LISTS | _LIMITS | _LABELS
# Checks and stand-ins act on these, so a false one would be worse than none.
_NEVER_MADE_UP = DESCRIPTION | TRAITS | {"restored"}
_READINGS = names(
    """brightness color_temp_kelvin current_humidity current_position current_temperature
    current_tilt_position humidity percentage target_temp_high target_temp_low temperature
    volume_level is_volume_muted oscillating pressure wind_speed cloud_coverage uv_index"""
)
_CHOSEN_FROM = {
    "color_mode": "supported_color_modes",
    "fan_mode": "fan_modes",
    "preset_mode": "preset_modes",
    "swing_mode": "swing_modes",
}
CLOCK = re.compile(r"\d\d:\d\d(:\d\d)?")  # a date, under any name, may be that of a holiday
_NUMBER = re.compile(r"-?\d{1,12}(\.\d+)?")


def clean_state(state: dict[str, Any], privacy: Identifiers, absence: Absence) -> dict[str, Any]:
    entity_id, raw = state["entity_id"], with_neutral_modes(true_attributes(state))
    attributes = describing(raw, privacy)
    if domain_of(entity_id) != "automation":
        attributes.pop("id", None)
    value = absence.neutral_state(entity_id, str(state["state"]), attributes)
    is_neutral = value is not None
    if value is None:
        is_secret = entity_id in absence.secret and state["state"] not in fixed_words()
        value = UNKNOWN if is_secret else _reading(entity_id, str(state["state"]), attributes)
        attributes |= {
            key: classifier.coarse(raw[key]) for key in _READINGS if _is_number(raw.get(key))
        }
        for key, listed in _CHOSEN_FROM.items():
            if raw.get(key) in attributes.get(listed, ()):
                attributes[key] = raw[key]
    clean = {"entity_id": entity_id, "state": value, "attributes": attributes}
    rest = {k: v for k, v in state.get("attributes", {}).items() if k not in attributes}
    rest = {k: v for k, v in rest.items() if k not in _NEVER_MADE_UP}
    is_safe = partial(is_safe_name, privacy=privacy)
    if made_up := sorted(filter(is_safe, rest)):
        # The length of a list can tell how many are in.
        limit = {"longest": 0} if is_neutral else {}
        attributes |= {key: shape_of(rest[key], is_safe, **limit) for key in made_up}
        clean["made_up"] = made_up
    if state.get("partial") or state["state"] == "unavailable" or len(made_up) < len(rest):
        clean["partial"] = True
    return clean


def is_safe_name(key: str, privacy: Identifiers) -> bool:
    """Of an attribute or a setting. Some are dates, addresses or codes."""
    is_word = re.fullmatch(r"[^\W\d][\w ()/%-]{0,60}", key) and not re.search(r"\d{4}", key)
    return bool(is_word) and not classifier.looks_random(key) and not privacy.hides_label(key)


def describing(raw: dict[str, Any], privacy: Identifiers) -> dict[str, Any]:
    """Of attributes or capabilities, those that say what an entity is and can do."""
    kept: dict[str, Any] = {}
    for key in (DESCRIPTION | TRAITS) & raw.keys():
        value = raw[key]
        if key == "entity_id":
            members = map(str, value if isinstance(value, list) else ())
            value = [name for name in members if ENTITY_ID.fullmatch(name)]
            value = [name for name in value if not privacy.hides(name)] or None
        elif key in LISTS:
            # A list with a gap would make a check call a true option impossible.
            is_safe = isinstance(value, list) and all(_is_label(item, privacy) for item in value)
            value = value if is_safe else None
        elif key in _LABELS or key == "id":
            value = value if _is_label(value, privacy) else None
        elif key in ("mode", "source_type", "tracking_type"):
            value = value if re.fullmatch(r"[a-z_]{1,16}", str(value)) else None
        elif not _is_number(value):
            value = None
        if value is not None:
            kept[key] = value
    if "supported_color_modes" in kept:  # a set, in any order
        kept["supported_color_modes"] = sorted(kept["supported_color_modes"])
    return kept


def may_be_private(name: str, number: Any, unit: Any) -> bool:
    """Whether a number may be a code, a serial number or a coordinate."""
    text = str(number).removesuffix(".0")
    if not unit and (re.fullmatch(r"\d{4,}", text) or classifier.is_precise(text)):
        return True
    is_quoted = mask(text, label=name) != text
    return is_quoted or bool(
        classifier.kinds_in(name) or classifier.holds_coordinate(name, text, unit)
    )


def _reading(entity_id: str, state: str, attributes: dict[str, Any]) -> str:
    domain, unit = domain_of(entity_id), attributes.get("unit_of_measurement")
    name = f"{entity_id} {attributes.get('friendly_name', '')}"
    if domain in ("input_text", "text"):
        return UNKNOWN
    if state in fixed_words() or state in attributes.get(
        "options", attributes.get("operation_list", ())
    ):
        return state
    if domain in ("input_datetime", "time"):
        return state if CLOCK.fullmatch(state) else UNKNOWN
    is_quantity = domain in ("counter", "input_number", "number", "todo") or (
        domain == "sensor" and (unit or "state_class" in attributes or len(state) < 4)
    )
    if is_quantity and _NUMBER.fullmatch(state) and not may_be_private(name, state, unit):
        return str(classifier.coarse(state))
    return UNKNOWN


@cache
def fixed_words() -> frozenset[str]:
    """Home Assistant's own states, but for those that say whether the house is locked up."""
    domains = ENTITY_DOMAINS - {"alarm_control_panel", "lock"}
    words = (facts_for(None).states(domain) or () for domain in domains)
    return names("unavailable ok problem").union(*words)


def _is_number(value: Any) -> bool:
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def _is_label(value: Any, privacy: Identifiers) -> bool:
    return _is_number(value) or (isinstance(value, str) and not privacy.hides_label(value))
