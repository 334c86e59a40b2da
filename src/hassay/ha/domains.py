"""What hassay knows about Home Assistant's domains without running it."""

import re


def names(text: str) -> frozenset[str]:
    """A long set of words, written without the quotes and commas."""
    return frozenset(text.split())


ENTITY_ID = re.compile(r"[a-z][a-z0-9_]*\.[a-z0-9_]+")
REGISTRY_ID = re.compile(r"[0-9a-f]{32}")

HELPERS = names(
    """counter input_boolean input_button input_datetime input_number input_select input_text
    schedule timer"""
)

# The stored settings of a helper made in the UI, for where a snapshot does not give them.
HELPER_DEFAULTS: dict[str, dict[str, object]] = {
    "counter": {"initial": 0, "step": 1, "minimum": None, "maximum": None, "restore": True},
    "input_boolean": {},
    "input_button": {},
    "input_datetime": {"has_date": True, "has_time": True},
    "input_number": {"min": -1e9, "max": 1e9, "step": 1, "mode": "box"},
    "input_select": {"options": []},
    "input_text": {"min": 0, "max": 255, "mode": "text"},
    "timer": {"duration": "0:00:00", "restore": False},
}

# Domains whose entities come from other integrations.
PLATFORMS = names(
    """ai_task air_quality alarm_control_panel assist_satellite binary_sensor button calendar
    camera climate conversation cover date datetime device_tracker event fan geo_location
    humidifier image image_processing infrared lawn_mower light lock media_player notify number
    remote scene select sensor siren stt switch text time todo tts update vacuum valve wake_word
    water_heater weather"""
)

ENTITY_DOMAINS = (
    HELPERS | PLATFORMS | names("alert automation group person plant script sun tag zone")
)

# Integrations that only compute from states and time. The engine runs these, and no others.
LOGIC = HELPERS | names(
    """alert automation bayesian compensation derivative filter flux generic_hygrostat
    generic_thermostat group history_stats homeassistant integration manual min_max
    mold_indicator persistent_notification person plant random scene script statistics sun
    switch light template threshold time_date tod trend universal utility_meter worldclock
    zone"""
)

# Loaded with no line in the configuration, or by `default_config:`.
ALWAYS_LOADED = (
    HELPERS
    | (PLATFORMS - {"calendar", "todo"})
    | names(
        """automation backup frontend homeassistant logger persistent_notification person
        recorder script system_log zone"""
    )
)
DEFAULT_CONFIG = names("cloud conversation ffmpeg file history logbook mobile_app sun webhook")

# Nothing commands these, so each of their changes comes from outside.
REPORTING = names(
    "air_quality binary_sensor calendar device_tracker event geo_location image sensor weather"
)
# These run for real, and yet a recorded change of state may be a person's doing.
SET_BY_PEOPLE = (HELPERS - {"schedule", "timer"}) | names("alarm_control_panel automation person")

# States that a device passes through on its way to the one that it was told to take.
IN_BETWEEN = names("arming buffering closing disarming locking opening unlocking")

# Each key under one of these is an action of that name.
ACTION_PER_KEY = names("rest_command script shell_command")

_ON_OFF = """automation binary_sensor calendar fan humidifier input_boolean light remote schedule
    script siren switch update"""
FIXED_STATES = dict.fromkeys(names(_ON_OFF), names("on off")) | {
    "alarm_control_panel": names(
        """disarmed armed_home armed_away armed_night armed_vacation armed_custom_bypass pending
        arming disarming triggered"""
    ),
    "alert": names("idle on off"),
    "climate": names("off heat cool heat_cool auto dry fan_only"),
    "cover": names("open opening closed closing"),
    "lock": names("locked locking unlocked unlocking open opening jammed"),
    "media_player": names("off on idle playing paused standby buffering"),
    "sun": names("above_horizon below_horizon"),
    "timer": names("idle active paused"),
    "vacuum": names("cleaning docked idle paused returning error"),
    "valve": names("open opening closed closing"),
}
ANY_ENTITYS_STATES = names("unknown unavailable")


def domain_of(name: str) -> str:
    """The part before the dot, of an entity id or an action."""
    return name.partition(".")[0]


def written_targets(data: dict[str, object]) -> list[str]:
    """The entities that an action's data names outright."""
    named = data.get("entity_id") or []
    listed = named if isinstance(named, list) else str(named).split(",")
    return sorted(str(name).strip().lower() for name in listed)
