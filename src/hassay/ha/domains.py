"""How hassay treats Home Assistant's domains. What a release has is in `facts`."""

import re

from hassay.ha import tables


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

# Domains whose entities come from other integrations, in any supported release.
PLATFORMS = frozenset(tables.table("platforms"))

# Domains whose entities are their own.
OWN_DOMAINS = HELPERS | names("alert automation group person plant script sun tag zone")
ENTITY_DOMAINS = PLATFORMS | OWN_DOMAINS

# Integrations that only compute from states and time. The engine runs these, and no others.
LOGIC = HELPERS | names(
    """alert automation bayesian compensation derivative filter flux generic_hygrostat
    generic_thermostat group history_stats homeassistant integration manual min_max
    mold_indicator persistent_notification person plant random scene script statistics sun
    switch light template threshold time_date tod trend universal utility_meter worldclock
    zone"""
)

# Helpers made by config flow. Not `otp`, whose setting is a secret.
FLOW_HELPERS = names(
    """bayesian compensation derivative filter generic_hygrostat generic_thermostat group
    history_stats integration min_max mold_indicator random statistics switch_as_x template
    threshold tod trend utility_meter"""
)
# What the UI keeps in a store of the domain's name, as a list of items.
COLLECTIONS = HELPERS | names("person zone")

# Loaded with no line in the configuration, or by `default_config:`.
ALWAYS_LOADED = (
    HELPERS
    | (PLATFORMS - {"calendar", "todo"})
    | names(
        """automation backup ffmpeg frontend homeassistant logger persistent_notification
        person recorder script system_log zone"""
    )
)
DEFAULT_CONFIG = names("cloud conversation file history logbook mobile_app sun webhook")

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

ANY_ENTITYS_STATES = names("unknown unavailable")


def domain_of(name: str) -> str:
    """The part before the dot, of an entity id or an action."""
    return name.partition(".")[0]


def written_targets(data: dict[str, object]) -> list[str]:
    """The entities that an action's data names outright."""
    named = data.get("entity_id") or []
    listed = named if isinstance(named, list) else str(named).split(",")
    return sorted(str(name).strip().lower() for name in listed)
