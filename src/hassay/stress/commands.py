"""What a call means for the device that gets it."""

import re

from hassay.base.wording import some
from hassay.ha.domains import HELPERS, domain_of, names
from hassay.protocol import Call
from hassay.trials.guesses import StateGuesser

# For each closing command: the state that it brings, and one that it ends.
_CLOSES = {
    "turn_off": ("off", "on"),
    "close_cover": ("closed", "open"),
    "close_valve": ("closed", "open"),
    "lock": ("locked", "unlocked"),
}
_OPENS = names("turn_on open_cover open_valve unlock open")
_RUNNING = {"climate": "heat", "water_heater": "electric", "media_player": "playing"}
_GUARDED = names("lock valve cover climate water_heater alarm_control_panel siren")
_SOUNDS_GUARDED = re.compile(r"heat|boiler|radiator|geyser|valve|irrigat|sprinkl|pump|garage")
_IDLE = re.compile(r"^(logbook|system_log|recorder)\.|\.(get_\w+|dismiss|update_entity|reload)$")
_ADDS_UP = re.compile(
    r"^(notify|tts|telegram_bot)\.|\.(toggle|press|increment|decrement|play_media|announce|add_item"
    r"|select_next|select_previous|unlock|open|alarm_disarm|alarm_trigger)$"
)


def direction(action: str, data: dict[str, object]) -> int:
    """1 for a command that turns on, opens or unlocks; -1 for its opposite; else 0."""
    verb = action.partition(".")[2]
    if verb == "set_hvac_mode":
        return -1 if data.get("hvac_mode") == "off" else 1
    return -1 if verb in _CLOSES else int(verb in _OPENS)


def closed_and_open(entity_id: str, action: str) -> tuple[str, str]:
    closed, opened = _CLOSES.get(action.partition(".")[2], ("off", "on"))
    return closed, _RUNNING.get(domain_of(entity_id), opened)


def is_guarded(guesses: StateGuesser, entity_id: str) -> bool:
    """Locks, valves, covers and heating, and the switches that are named for them."""
    domain, _, name = entity_id.partition(".")
    text = f"{name} {guesses.attribute(entity_id, 'friendly_name') or ''}".lower()
    return domain in _GUARDED or (domain == "switch" and bool(_SOUNDS_GUARDED.search(text)))


def is_idle(call: Call) -> bool:
    """It only reads, logs or tidies up."""
    is_clearing = "clear_notification" in call["data"].values()
    return is_clearing or bool(_IDLE.search(call["action"]))


def is_noticed_twice(call: Call) -> bool:
    """Whether making it again is plainly not the same as making it once."""
    return bool(_ADDS_UP.search(call["action"]))


def is_outward(call: Call) -> bool:
    """Whether `expect_calls` sees it."""
    return domain_of(call["action"]) not in HELPERS


def worded(calls: list[Call]) -> str:
    texts = (" ".join([call["action"], some(call["entity_id"], 2)]).strip() for call in calls)
    return some(dict.fromkeys(texts), 3)
