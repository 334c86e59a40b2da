"""Where a stand-in may differ from a demo device. docs/stand-ins.md says the same in words."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

ABSENT = "(absent)"


class Disagreement(NamedTuple):
    entity_id: str
    cause: str  # an action's name, `scene`, `snapshot`, `set` or `unavailable`
    about: str  # an attribute, `state`, `error`, or `passed` for the states on the way
    real: Any
    own: Any
    real_error: str | None = None


class Stated(NamedTuple):
    why: str
    where: str  # a pattern for "entity_id cause about"
    only_if: Callable[[Disagreement], Any] = lambda found: True
    is_past: bool = False  # the latest release's demo no longer shows it

    def covers(self, found):
        return re.fullmatch(self.where, " ".join(found[:3])) and self.only_if(found)


STATE = "(state|passed)"
STATED = [
    # A snapshot leaves out what may be private.
    Stated("it has few attributes", r"\S+ snapshot .*", lambda it: it.own in (None, ABSENT)),
    Stated("it hides some states", r"\S+ snapshot state"),
    Stated(
        "a default takes the place of what the entity class needs",
        r"\S+ snapshot (\w+_color|percentage|display_precision|away_mode)",
    ),
    Stated(
        "it has no alarm code and no map of rooms, so none is refused",
        r"(alarm|vacuum).*",
        lambda it: re.match("invalid_code|Invalid alarm code|Area mapping", it.real_error or ""),
    ),
    Stated(
        "it has only the home's unit, and some errors are in the device's",
        "climate.heatpump set_temperature error",
        lambda it: all("Accepted range" in (error or "") for error in (it.real, it.own)),
        is_past=True,
    ),
    # Home Assistant leaves these to each device.
    Stated(
        "a stand-in does all that its features claim",
        r"(alarm|media_player|remote).*",
        lambda it: re.match("NotImplementedError|<AlarmControlPanelState", it.real_error or ""),
    ),
    Stated(
        "an integration's own attributes stay as they are",
        r".* (cleaned_area|last_command_sent|previous_state|next_state)",
    ),
    Stated(
        "turning on returns to the last mode or speed",
        rf"(climate|water_heater|fan)\S+ (turn_on|toggle) ({STATE}|percentage|preset_mode)",
        lambda it: "off" not in (it.real, it.own) and it.own != 0,
    ),
    Stated("a fan remembers to oscillate", r"fan\S+ (turn_off|toggle|scene) oscillating"),
    Stated(
        "a thermostat that is off is not heating", r".* hvac_action", lambda it: it.own == "off"
    ),
    Stated(
        "a cover with no position is on its way too",
        r"cover.* passed",
        lambda it: it.own in (["opening", *it.real], ["closing", *it.real]),
    ),
    Stated(
        "turning slats, or a command to be as it is, shows no in-between state",
        r"(cover\S+ (\w*tilt\w*|scene)|(lock|valve)\S+ \w+) passed",
        lambda it: it.own == [] and len(it.real) == 2,
    ),
    Stated(
        "a cover that only tilts follows its slats",
        rf"cover.pergola_roof \w*(tilt|scene)\w* {STATE}",
        is_past=True,
    ),
    Stated("a lock jams only if a test says so", rf"lock.poorly_installed_door lock {STATE}"),
    Stated(
        "a player turns `on`, stops as `idle`, and plays what it is sent",
        rf"media_player\S+ (turn_on|toggle|media_stop|clear_playlist|play_media|scene) {STATE}",
    ),
    Stated(
        "a player has no library and no playhead",
        r"media_player\S+ (?!set )\w+ (entity_picture|media_(title|artist|track|episode|pos\w+))"
        r"|media_player.group \w+ media_content_\w+",
    ),
    Stated("finding a vacuum does not stop it", rf"vacuum\S+ (locate|send_command) {STATE}"),
]
