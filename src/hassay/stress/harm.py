"""Which commands a person would mind, if they came unasked or did not come."""

import re

from hassay.base.wording import some
from hassay.ha.domains import HELPERS, domain_of, names
from hassay.logic.literals import as_number
from hassay.logic.steps import Command
from hassay.protocol import Call
from hassay.trials.guesses import StateGuesser

# For each closing command: the state that it brings, and one that it ends.
_CLOSES = {
    "turn_off": ("off", "on"),
    "close_cover": ("closed", "open"),
    "set_cover_position": ("closed", "open"),  # to 0
    "close_valve": ("closed", "open"),
    "lock": ("locked", "unlocked"),
    **{f"alarm_arm_{how}": (f"armed_{how}", "disarmed") for how in ("away", "home", "night")},
}
_OPENS = names("turn_on open_cover open_valve unlock open alarm_disarm")
_RUNNING = {"climate": "heat", "water_heater": "electric", "media_player": "playing"}
_IDLE = re.compile(r"^(logbook|system_log|recorder)\.|\.(get_\w+|dismiss|update_entity|reload)$")
_ALERTS = re.compile(r"^(notify\.(?!persistent)|tts\.|telegram_bot\.send)|\.announce$")
# A phone takes these as orders, and shows nothing.
_TO_THE_APP = re.compile(r"command_\w+|clear_(notification|badge)|request_location_update")
_ADDS_UP = re.compile(r"\.(toggle|press|increment|decrement|add_item|select_next|select_previous)$")
_LETS_IN = names("lock.unlock lock.open alarm_control_panel.alarm_disarm")
_TAKES_A_NUMBER = re.compile(r"\.(set_value|set_temperature|set_humidity|calibrate)$")

_SECURES = names("lock valve alarm_control_panel siren")
_IS_A_WAY_IN = re.compile(r"garage|gate|door(?!.*(blind|curtain|shade|shutter))|skylight")
_RUNS_WATER = re.compile(r"valve|irrigat|sprinkl|watering|siren")
_HEATS = re.compile(
    r"heat|boiler|radiator|geyser|pump|oven|stove|kettle|blanket|sauna|(\b|_)iron(\b|_)"
)
_KEEPS_FOOD = re.compile(r"fridge|freezer|refrigerat")
_MOTION = re.compile(r"motion|occup|presen|pir\b")
_SENSES_SOMEONE = re.compile(rf"{_MOTION.pattern}|door|window|contact|opening")
_WARNS = re.compile(r"carbon_monoxide|gas|moisture|safety|smoke|leak|flood|_co(_|\b)")


def direction(action: str, data: dict[str, object]) -> int:
    """1 for a command that turns on, opens or unlocks; -1 for its opposite; else 0."""
    domain, _, verb = action.partition(".")
    if verb == "set_hvac_mode":
        return -1 if data.get("hvac_mode") == "off" else 1
    if verb == "set_cover_position":
        return -1 if as_number(data.get("position")) == 0 else 0
    if domain in ("script", "scene"):
        return 0
    return -1 if verb in _CLOSES else int(verb in _OPENS)


def written_way(command: Command) -> int:
    return direction(command.name, {key: one.value for key, one in command.data.items()})


def way_of(call: Call) -> int:
    return direction(call["action"], call["data"])


def closed_and_open(entity_id: str, action: str) -> tuple[str, str]:
    closed, opened = _CLOSES.get(action.partition(".")[2], ("off", "on"))
    return closed, _RUNNING.get(domain_of(entity_id), opened)


def about(guesses: StateGuesser, entity_id: str) -> str:
    """The words that tell what an entity is."""
    told = (guesses.attribute(entity_id, key) for key in ("device_class", "friendly_name"))
    return " ".join([entity_id.partition(".")[2], *map(str, filter(None, told))]).lower()


def secures(guesses: StateGuesser, entity_id: str) -> bool:
    """It keeps people or water out: a lock, a valve, a gate, or a switch that is named for one."""
    pattern = {"cover": _IS_A_WAY_IN, "switch": _RUNS_WATER}.get(domain_of(entity_id))
    is_named = pattern and pattern.search(about(guesses, entity_id))
    return bool(is_named) or domain_of(entity_id) in _SECURES


def heats(guesses: StateGuesser, entity_id: str) -> bool:
    domain = domain_of(entity_id)
    is_named = domain == "switch" and _HEATS.search(about(guesses, entity_id))
    return bool(is_named) or domain in ("climate", "water_heater")


def is_needed(guesses: StateGuesser, entity_id: str) -> bool:
    """Whoever turns it off for a while means it to come on again."""
    domain = domain_of(entity_id)
    is_cooling = domain == "switch" and _KEEPS_FOOD.search(about(guesses, entity_id))
    return bool(is_cooling) or domain == "automation" or heats(guesses, entity_id)


def is_guarded(guesses: StateGuesser, entity_id: str) -> bool:
    return secures(guesses, entity_id) or heats(guesses, entity_id)


def senses_someone(guesses: StateGuesser, entity_id: str) -> bool:
    is_named = _SENSES_SOMEONE.search(about(guesses, entity_id))
    return bool(is_named) and domain_of(entity_id) == "binary_sensor"


def senses_motion(guesses: StateGuesser, entity_id: str) -> bool:
    return senses_someone(guesses, entity_id) and bool(_MOTION.search(about(guesses, entity_id)))


def is_alarm(guesses: StateGuesser, entity_id: str, state: str | None) -> bool:
    """To act on it again is right, and to miss it is not."""
    is_on = state == "on" and domain_of(entity_id) == "binary_sensor"
    is_a_fault = state in ("triggered", "error", "jammed")
    return is_a_fault or (is_on and bool(_WARNS.search(about(guesses, entity_id))))


def is_idle(action: str) -> bool:
    """It only reads, logs or tidies up."""
    return bool(_IDLE.search(action))


def is_alert(action: str, message: object = "") -> bool:
    return bool(_ALERTS.search(action)) and not _TO_THE_APP.fullmatch(str(message))


def alerts(call: Call) -> bool:
    return is_alert(call["action"], call["data"].get("message"))


def adds_up(action: str) -> bool:
    """Twice is not the same as once."""
    return bool(_ADDS_UP.search(action))


def arms(action: str) -> bool:
    return ".alarm_arm_" in action


def lets_in(action: str) -> bool:
    return action in _LETS_IN


def takes_a_number(action: str) -> bool:
    return bool(_TAKES_A_NUMBER.search(action)) and not action.startswith(("text.", "input_text."))


def is_outward(call: Call) -> bool:
    """Whether `expect_calls` sees it."""
    return domain_of(call["action"]) not in HELPERS


def targets_of(calls: list[Call]) -> list[str]:
    return list(dict.fromkeys(name for call in calls for name in call["entity_id"]))


def worded(calls: list[Call]) -> str:
    texts = (" ".join([call["action"], some(call["entity_id"], 2)]).strip() for call in calls)
    return some(dict.fromkeys(texts), 3)


def left(state: str) -> str:
    """As in "leaves it open", or "leaves it on heat"."""
    return state if state in names("on open unlocked disarmed playing") else f"on {state}"
