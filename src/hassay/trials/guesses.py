"""States and durations for trials: guesses from the configuration, which the engine then tests."""

import re
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from hassay.client.home import Home
from hassay.client.wiring import Wiring
from hassay.ha.domains import ANY_ENTITYS_STATES, HELPERS, domain_of
from hassay.ha.facts import facts_for
from hassay.logic.literals import Duration, Limit, as_number
from hassay.logic.parts import Ranged
from hassay.logic.templates import Reading
from hassay.protocol import StateUpdate

_MOMENT = "2026-06-15T06:00:00+00:00"
_LATER = "2026-06-15T07:00:00+00:00"
_ON_OFF = ("off", "on")
# The state at rest, and the likeliest other.
_BY_DOMAIN = {
    "alarm_control_panel": ("disarmed", "armed_away"),
    "assist_satellite": ("idle", "listening"),
    "camera": ("idle", "recording"),
    "climate": ("off", "heat"),
    "cover": ("closed", "open"),
    "device_tracker": ("home", "not_home"),
    "lawn_mower": ("docked", "mowing"),
    "lock": ("locked", "unlocked"),
    "media_player": ("off", "playing"),
    "person": ("home", "not_home"),
    "sun": ("above_horizon", "below_horizon"),
    "timer": ("idle", "active"),
    "todo": ("0", "1"),
    "vacuum": ("docked", "cleaning"),
    "valve": ("closed", "open"),
    "water_heater": ("off", "electric"),
    "weather": ("sunny", "rainy"),
    "zone": ("1", "0"),
    **dict.fromkeys(("button", "event", "input_button", "scene", "image"), (_MOMENT, _LATER)),
    **dict.fromkeys(("counter", "input_number", "number", "sensor"), ("20", "21")),
    **dict.fromkeys(("input_select", "input_text", "select", "text"), ("one", "two")),
}
_HOLDS_A_TIME = re.compile(r"timestamp|next_alarm|last_(seen|boot|updated?|run)|_(time|date|at)$")
_NEGATIVE = re.compile(r"off$|^(is_)?(no|not)_|closed$|^(is_)?locked$|cleared$")
# These show their attributes only while they run.
_RUNNING = {"light": "on", "media_player": "playing"}
_LABELS = ("device_class", "supported_features", "unit_of_measurement")
_COLOURS = {
    "hs_color": ([0, 100], [240, 100]),
    "xy_color": ([0.7, 0.3], [0.15, 0.06]),
    **{
        f"{c}_color": ([255] + [0] * (len(c) - 1), [0, 255] + [0] * (len(c) - 2))
        for c in ("rgb", "rgbw", "rgbww")
    },
}


class StateGuesser:
    def __init__(self, wiring: Wiring, home: Home) -> None:
        """Reads a home at rest."""
        self.wiring = wiring
        self._facts = facts_for(wiring.project.ha_version)
        self.states = home.states()
        self.zone = ZoneInfo(home.render("{{ now().tzinfo }}"))
        self.sun = {event: home.next_sun(event) for event in ("sunrise", "sunset")}
        self._compared: dict[str, list[str]] = defaultdict(list)
        for use in wiring.project.references.states:
            for entity_id in use.entities:
                self._compared[entity_id].append(use.state)

    def attribute(self, entity_id: str, name: str) -> Any:
        return self.states.get(entity_id, {}).get("attributes", {}).get(name)

    def is_fixed(self, reading: Reading) -> bool:
        """Whether it tells what a known device is or can do, which no trial may change."""
        stand_in = self.wiring.stand_ins.get(reading.entity)
        if not reading.attribute or not reading.entity or (stand_in and stand_in["invented"]):
            return False
        known = self._facts.attributes(domain_of(reading.entity)).get(reading.attribute)
        return reading.attribute in _LABELS or bool(known and known.is_capability)

    def choices(self, entity_id: str) -> list[str]:
        """States that the entity could have, the likeliest first."""
        domain, now = domain_of(entity_id), self.states.get(entity_id, {}).get("state", "unknown")
        if options := self.attribute(entity_id, "options"):
            return list(dict.fromkeys([*[now] * (now in options), *map(str, options)]))
        usual: tuple[str, ...] = self._usual(domain)
        compared = [
            s for s in self._compared[entity_id] if s.lower() not in (*ANY_ENTITYS_STATES, "none")
        ]
        if domain == "input_datetime":
            usual = (now, re.sub(r"\d$", lambda digit: "2" if digit[0] == "1" else "1", now))
        elif domain == "input_number":
            usual = tuple(f"{self.attribute(entity_id, end) or 0:g}" for end in ("max", "min"))
        elif (number := as_number(now)) is not None:
            usual = (f"{number + 1:g}",)
        elif domain == "sensor" and _HOLDS_A_TIME.search(entity_id):
            usual = (_MOMENT, _LATER)
        is_free = domain in ("sensor", "select", "text", "input_select", "input_text")
        ordered = [*compared, *usual] if is_free else [*usual, *compared]
        return list(dict.fromkeys([*[now] * (now not in ANY_ENTITYS_STATES), *ordered]))

    def possible(self, entity_id: str) -> Collection[str]:
        """Every state that it can have, where that is known."""
        options = self.attribute(entity_id, "options")
        return list(map(str, options or ())) or self._facts.states(domain_of(entity_id)) or ()

    def _usual(self, domain: str) -> tuple[str, ...]:
        """The state at rest, then the likeliest other, then the rest that the release has."""
        known = sorted(self._facts.usual_states(domain))
        likely = _BY_DOMAIN.get(domain) or (() if known and "on" not in known else _ON_OFF)
        return tuple(dict.fromkeys((*likely, *known)))

    def usual(self, entity_id: str) -> str:
        return self.choices(entity_id)[0]

    def other(self, reading: Reading, avoid: Collection[Any]) -> Any:
        choices = (
            _COLOURS.get(reading.attribute, (1, 2))
            if reading.attribute
            else self.choices(reading.entity)
        )
        is_closed = not reading.attribute and self.possible(reading.entity)
        rest = self._outages(reading.entity) if is_closed else ()
        return next((value for value in (*choices, *rest) if value not in avoid), "other")

    def can_be(self, reading: Reading, value: Any) -> bool:
        possible = () if reading.attribute else self.possible(reading.entity)
        return not possible or str(value) in (*possible, *ANY_ENTITYS_STATES)

    def _outages(self, entity_id: str) -> list[str]:
        return [] if domain_of(entity_id) in HELPERS else sorted(ANY_ENTITYS_STATES)

    def named_state(self, entity_id: str, meaning: str) -> str:
        """The state that a device automation's type, such as `turned_off` or `no_motion`, means."""
        if {"on", "off"} >= set(self.choices(entity_id)):
            return "off" if _NEGATIVE.search(meaning) else "on"
        return meaning.removeprefix("is_").replace("opened", "open").removeprefix("turned_")

    def bounds(self, part: Ranged) -> tuple[float | None, float | None]:
        def number(limit: Limit | None) -> float | None:
            held = self.wiring.existing([limit.entity]) if limit else []
            return as_number(self.usual(held[0])) if held else limit.number if limit else None

        return number(part.above), number(part.below)

    def place(self, zone: str, is_inside: bool) -> dict[str, Any]:
        """The attributes of someone who is in a zone, or far from it."""
        latitude = as_number(self.attribute(zone, "latitude")) or 0
        return {
            "latitude": latitude if is_inside else latitude - 1,
            "longitude": self.attribute(zone, "longitude") or 0,
            "gps_accuracy": 1,
            "in_zones": [zone] * is_inside,
        }

    def holding(self, entity_id: str, moment: datetime) -> str:
        """The state with which a helper or a sensor names that moment."""
        if domain_of(entity_id) != "input_datetime":
            return moment.replace(tzinfo=self.zone).isoformat()
        return str(moment if self.attribute(entity_id, "has_date") else moment.time())

    def update(self, reading: Reading, value: Any, held: StateUpdate) -> StateUpdate:
        """What gives a reading this value, in an entity that is already told to be `held`."""
        if not reading.attribute:
            return StateUpdate(state=f"{value:.10g}" if isinstance(value, float) else str(value))
        update = StateUpdate(attributes={reading.attribute: value})
        if "state" not in held and (running := _RUNNING.get(domain_of(reading.entity))):
            update["state"] = running
        return update

    def between(self, entity_id: str, above: float | None, below: float | None) -> float:
        if above is not None and below is not None:
            return (above + below) / 2
        value = above + 1 if above is not None else below - 1 if below is not None else 0
        least, most = (as_number(self.attribute(entity_id, end)) for end in ("min", "max"))
        return value if least is None or most is None else min(most, max(least, value))

    def background(self, entity_ids: Collection[str]) -> dict[str, StateUpdate]:
        """Ordinary states for the devices behind these entities that no snapshot gave one."""
        return {
            name: StateUpdate(state=self.usual(name))
            for name in self.wiring.sources_of(entity_ids)
            if self.wiring.stand_ins[name]["state"] in ANY_ENTITYS_STATES
        }


def merged(under: StateUpdate, over: StateUpdate) -> StateUpdate:
    attributes = {**under.get("attributes", {}), **over.get("attributes", {})}
    return under | over | (StateUpdate(attributes=attributes) if attributes else StateUpdate())


def seconds(length: Duration | None, if_templated: float = 3600) -> float:
    if length and length.is_template:
        return if_templated
    return (length and length.seconds) or 0
