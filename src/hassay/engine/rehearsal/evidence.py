"""Which states and attributes of a rehearsed home are known, and what else the rest could be."""

from functools import cache
from typing import Any, NamedTuple

from homeassistant.const import __version__

from hassay.engine.loaded_config import LoadedConfig
from hassay.ha.domains import HELPERS, domain_of, names
from hassay.ha.facts import facts_for
from hassay.logic.literals import as_number
from hassay.protocol.rehearsal import Take

_BLANK = ("unknown", "unavailable", "none", "null", "")
_NUMBERS = ("7", "0.5", "130", "-3")
_ANY_STATE = ("7", "on", "2026-06-15T06:30:00+00:00", "06:30:00", '{"a": 1}', "[1, 2, 3]")
_COUNTING = names("counter input_number number zone")
_OF_ONE_FORM = names("input_datetime sun")
_PEOPLE = names("device_tracker person")


class Doubt(NamedTuple):
    """`others` are what the value could as well have been."""

    others: tuple[str, ...]
    is_made_up: bool  # else it can occur, though perhaps not at this moment
    is_number: bool = False


class Evidence:
    take: Take

    def __init__(self, loaded: LoadedConfig, guessed: list[str], remembering: set[str]) -> None:
        """`guessed` entities rest on no snapshot. `remembering` ones keep what a run left."""
        self._captured = {one["entity_id"]: one for one in loaded.snapshot.get("states", ())}
        self._stand_ins = loaded.world["stand_ins"]
        self._guessed = set(guessed)
        self._remembering = remembering

    def of_state(self, entity_id: str, state: Any) -> Doubt | None:
        """None if it is a state that the entity has, or that the logic says it can have."""
        text, domain = state.state if state else "", domain_of(entity_id)
        is_meant = text in self.take["meant"].get(entity_id, ())
        closed = self._closed(entity_id, state)
        captured = self._captured.get(entity_id, {}).get("state")
        counts = domain in _COUNTING or as_number(captured) is not None
        if text.lower() in _BLANK or entity_id in self.take["unsure"]:
            return Doubt(closed or (_NUMBERS if counts else _ANY_STATE), True)
        if text in closed:
            return None if is_meant else Doubt(tuple(s for s in closed if s != text), False)
        is_real = text == captured or self._is_worked_out(entity_id)
        if (number := as_number(text)) is not None:
            if is_meant:  # it lies in a range that the logic names, and must stay there
                return Doubt((f"{number + 0.01:.10g}", f"{number - 0.01:.10g}"), True, True)
            if is_real or counts:
                return Doubt(_NUMBERS, not is_real, True)
        elif is_meant or domain in _OF_ONE_FORM or (is_real and domain != "input_text"):
            return None
        return Doubt(_ANY_STATE, True)

    def has_attribute(self, state: Any, name: str) -> bool:
        """A snapshot keeps few attributes, and a device shows some only while it runs."""
        entity_id, value = state.entity_id, state.attributes.get(name)
        given = self.take["given"].get(entity_id, {}).get("attributes", {})
        if value in (None, "", [], {}) or name in given or entity_id in self.take["unsure"]:
            return False
        kept = self._captured.get(entity_id, {}).get("attributes", {})
        return kept.get(name) == value or self._is_worked_out(entity_id) or entity_id == "sun.sun"

    def knows_abilities(self, entity_id: str) -> bool:
        """Whether its features, modes and limits are its own."""
        if entity_id in self._stand_ins:
            return self._captured.get(entity_id, {}).get("state", "unavailable") != "unavailable"
        return entity_id not in self._guessed

    def captured_state(self, entity_id: str) -> str | None:
        return self._captured.get(entity_id, {}).get("state")

    def _is_worked_out(self, entity_id: str) -> bool:
        """By the home's own logic, from states that a snapshot gave."""
        is_kept = entity_id in self._remembering or domain_of(entity_id) in HELPERS
        is_given = entity_id in self._stand_ins or entity_id in self.take["given"]
        return not (is_kept or is_given or entity_id in self._guessed)

    def _closed(self, entity_id: str, state: Any) -> tuple[str, ...]:
        options = state.attributes.get("options") if state else None
        if isinstance(options, list | tuple) and self.knows_abilities(entity_id):
            return tuple(map(str, options))
        return _states_of(domain_of(entity_id))


@cache
def _states_of(domain: str) -> tuple[str, ...]:
    if domain in _PEOPLE:
        return ("home", "not_home")
    return tuple(sorted((facts_for(__version__).states(domain) or set()) - set(_BLANK)))
