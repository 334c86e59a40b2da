"""States and durations for trials: guesses from the configuration, which the engine then tests."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any
from zoneinfo import ZoneInfo

from hassay.client.home import Home
from hassay.client.wiring import Wiring
from hassay.ha.domains import domain_of
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node

BLANK = ("unavailable", "unknown")
_MOMENT = "2026-06-15T06:00:00+00:00"
_LATER = "2026-06-15T07:00:00+00:00"
_ON_OFF = ("off", "on")
# The state at rest comes first.
_BY_DOMAIN = {
    "alarm_control_panel": ("disarmed", "armed_away"),
    "climate": ("off", "heat"),
    "cover": ("closed", "open"),
    "device_tracker": ("home", "not_home"),
    "lawn_mower": ("docked", "mowing"),
    "lock": ("locked", "unlocked"),
    "media_player": ("off", "playing"),
    "person": ("home", "not_home"),
    "sun": ("above_horizon", "below_horizon"),
    "timer": ("idle", "active"),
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
_UNITS = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1, "milliseconds": 0.001}


class Values:
    def __init__(self, wiring: Wiring, home: Home) -> None:
        """Reads a home at rest."""
        self.wiring = wiring
        self.states = home.states()
        self.zone = ZoneInfo(home.render("{{ now().tzinfo }}"))
        self.sun = {event: home.next_sun(event) for event in ("sunrise", "sunset")}
        self._compared: dict[str, list[str]] = defaultdict(list)
        for use in wiring.project.references.states:
            for entity_id in use.entities:
                self._compared[entity_id].append(use.state)

    def attribute(self, entity_id: str, name: str) -> Any:
        return self.states.get(entity_id, {}).get("attributes", {}).get(name)

    def choices(self, entity_id: str) -> list[str]:
        """States that the entity could have, the likeliest first."""
        domain, now = domain_of(entity_id), self.states.get(entity_id, {}).get("state", "unknown")
        if options := self.attribute(entity_id, "options"):
            return list(dict.fromkeys([*[now] * (now in options), *map(str, options)]))
        usual: tuple[str, ...] = _BY_DOMAIN.get(domain, _ON_OFF)
        compared = [s for s in self._compared[entity_id] if s.lower() not in (*BLANK, "none")]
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
        return list(dict.fromkeys([*[now] * (now not in BLANK), *ordered]))

    def usual(self, entity_id: str) -> str:
        return self.choices(entity_id)[0]

    def resting(self, entity_id: str) -> list[str]:
        """The states in which the entity is likely to spend most of its time."""
        domain = domain_of(entity_id)
        now = self.states.get(entity_id, {}).get("state", "")
        return [now, _BY_DOMAIN.get(domain, _ON_OFF)[0], "idle", "standby"]

    def other(self, entity_id: str, avoid: Collection[str]) -> str:
        return next((state for state in self.choices(entity_id) if state not in avoid), "other")

    def number(self, node: Node) -> float | None:
        """A threshold: a number, or the entity that holds one."""
        held = self.wiring.listed(node)
        return as_number(self.usual(held[0]) if held else node.value)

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
            if self.wiring.stand_ins[name]["state"] in BLANK
        }


def as_number(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return number if abs(number) < 1e15 else None


def as_states(node: Node) -> list[str]:
    words = {True: "on", False: "off"}
    values = (item.value for item in node.as_list())
    return [words[value] if isinstance(value, bool) else str(value) for value in values]


def wanted(value: Any, attribute: str = "") -> StateUpdate:
    if attribute:
        return StateUpdate(attributes={attribute: value})
    return StateUpdate(state=f"{value:.10g}" if isinstance(value, float) else str(value))


def merged(under: StateUpdate, over: StateUpdate) -> StateUpdate:
    attributes = {**under.get("attributes", {}), **over.get("attributes", {})}
    return under | over | (StateUpdate(attributes=attributes) if attributes else StateUpdate())


def duration(node: Node, if_templated: float = 3600) -> float:
    """Seconds, for a `for:`, delay, timeout or offset."""
    if any(part.is_template for part in node.walk()):
        return if_templated
    if node.is_mapping:
        return sum((as_number(node[unit].value) or 0) * size for unit, size in _UNITS.items())
    if clock := re.fullmatch(r"([+-]?)(\d+):(\d+)(?::([\d.]+))?", node.text.strip()):
        seconds = int(clock[2]) * 3600 + int(clock[3]) * 60 + (as_number(clock[4]) or 0)
        return -seconds if clock[1] == "-" else seconds
    return as_number(node.value) or 0
