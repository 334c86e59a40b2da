"""Which of a home's entities tell where people are, and the states that tell nothing."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from hassay.ha.domains import domain_of, names
from hassay.privacy.classifier import holds_secret, is_about_absence

State = Mapping[str, Any]
# By entity, those that its state is worked out from. These two stand for what is no entity.
Flows = Mapping[str, Collection[str]]
PEOPLE, SECRETS = "people", "secrets"

_BY_DOMAIN = {
    "alarm_control_panel": "disarmed",
    "calendar": "off",
    "device_tracker": "home",
    "lock": "locked",
    "person": "home",
    "script": "off",
    "timer": "idle",
    "zone": "0",
}
_WAYS_IN = names("door garage garage_door gate lock opening window")
_SIGNS_OF_LIFE = names("motion moving occupancy presence")
_FOLLOW_PEOPLE = names(
    """mobile_app proximity owntracks gpslogger life360 icloud traccar traccar_server places ping
    google_travel_time here_travel_time waze_travel_time private_ble_device bermuda mqtt_room"""
)
# What these are worked out from is taken for private, unless it can be seen.
_MAY_FOLLOW = names("template bayesian history_stats")
_FAR_OR_LONG = (None, "", "km", "mi", "m", "ft", "h", "min", "d")
_SOMEONE_IS_IN = re.compile(
    r"^(?!.*\b(?:no|not|nobody|away|left|out|empty|alone|holiday|vacation|occupancy|presence)\b)"
    r".*\b(?:(?:any|some|every) ?(?:one|body)|home)\b"
)
# A group, a sensor or a select can repeat a person's, a lock's or an alarm's state.
_ECHOES = (
    (re.compile(r"(un)?lock(ed|ing)|jammed"), "locked"),
    (re.compile(r"(dis)?arm(ed|ing)(_\w+)?"), "disarmed"),
    (re.compile(r"(not_)?home"), "home"),
)


class Absence:
    def __init__(self, states: Iterable[State], entries: Iterable[State], flows: Flows) -> None:
        """`entries` are the entity registry's."""
        traits = {state["entity_id"]: state.get("attributes") or {} for state in states}
        platforms = {entry["entity_id"]: entry.get("platform") for entry in entries}
        groups = {n: t["entity_id"] for n, t in traits.items() if _is_group(n, t)}
        flows = {**groups, **flows}
        seen = {
            name
            for name, own in traits.items()
            if _tells(name, own, platforms.get(name), is_explained=name in flows)
        }
        self._computed = {*flows, *(n for n, one in platforms.items() if one in _MAY_FOLLOW)}
        self._telling = _downstream({PEOPLE, *seen}, flows)
        codes = {name for name, own in traits.items() if holds_secret(name, own)}
        self.secret = _downstream({SECRETS, *codes}, flows)

    def tells(self, entity_id: str) -> bool:
        return entity_id in self._telling

    def neutral_state(self, entity_id: str, state: str, attributes: State) -> str | None:
        """What stands in for the state, whoever is in. None if the true one tells nothing."""
        domain, kind = domain_of(entity_id), attributes.get("device_class")
        options = attributes.get("options") or attributes.get("operation_list") or []
        if domain in _BY_DOMAIN:
            return _BY_DOMAIN[domain]
        if kind in _WAYS_IN and domain in ("cover", "binary_sensor"):
            return "closed" if domain == "cover" else "off"
        for words, neutral in _ECHOES:
            if words.fullmatch(state.lower()):
                return neutral_option(options, neutral)
        if options and is_about_absence(state):
            return neutral_option(options)
        if not self.tells(entity_id):
            return None
        if options:
            return neutral_option(options)
        if state in ("on", "off") or domain in ("automation", "binary_sensor", "input_boolean"):
            return self._neutral_flag(entity_id, _title(entity_id, attributes), kind)
        is_number = re.fullmatch(r"-?\d+(\.\d+)?", state) or attributes.get("unit_of_measurement")
        return str(attributes.get("min", 0)) if is_number else "unknown"

    def _neutral_flag(self, entity_id: str, title: str, kind: str | None) -> str:
        """As it would be with everyone in and sitting still, where its name shows which that is."""
        if domain_of(entity_id) == "automation" or (
            is_about_absence(title) and _SOMEONE_IS_IN.search(title.lower())
        ):
            return "on"
        is_plain = is_about_absence(title) or kind in _SIGNS_OF_LIFE
        is_guess = entity_id in self._computed or not is_plain
        return "unknown" if is_guess and domain_of(entity_id) == "binary_sensor" else "off"


def neutral_option(options: Collection[Any], wanted: str = "home") -> str:
    """The one that says that someone is in, or else one that does not say that nobody is."""
    texts = [str(option) for option in options] or [wanted]
    named = (text for name in (wanted, "none") for text in texts if text.lower() == name)
    silent = (text for text in texts if not is_about_absence(text))
    return next(named, None) or next(silent, texts[0])


def with_neutral_modes(attributes: State) -> dict[str, Any]:
    """A thermostat or a humidifier can be in its `away` mode."""
    modes = {"preset_mode": "preset_modes", "mode": "available_modes"}
    return dict(attributes) | {
        key: neutral_option(attributes.get(listed) or ())
        for key, listed in modes.items()
        if is_about_absence(str(attributes.get(key, "")))
    }


def _is_group(entity_id: str, traits: State) -> bool:
    return isinstance(traits.get("entity_id"), list) and domain_of(entity_id) != "scene"


def _tells(entity_id: str, traits: State, platform: str | None, is_explained: bool) -> bool:
    domain, kind = domain_of(entity_id), traits.get("device_class")
    if domain in ("automation", "script", "scene"):  # named for what they do, not for their state
        return False
    if domain in ("alarm_control_panel", "device_tracker", "person", "zone"):
        return True
    if kind in _SIGNS_OF_LIFE or (platform in _FOLLOW_PEOPLE and kind != "battery"):
        return True
    is_unseen = platform in _MAY_FOLLOW and not is_explained
    if is_unseen and domain in ("sensor", "binary_sensor"):
        return traits.get("unit_of_measurement") in _FAR_OR_LONG or is_about_absence(entity_id)
    # A temperature for when nobody is in is a setting, and says nothing of when that is.
    is_setting = domain in ("input_number", "number") and traits.get("unit_of_measurement")
    return is_about_absence(_title(entity_id, traits)) and not is_setting


def _title(entity_id: str, traits: State) -> str:
    return f"{entity_id.partition('.')[2]} {traits.get('friendly_name', '')}".replace("_", " ")


def _downstream(sources: set[str], flows: Flows) -> set[str]:
    while new := {n for n, of in flows.items() if n not in sources and not sources.isdisjoint(of)}:
        sources = sources | new
    return sources
