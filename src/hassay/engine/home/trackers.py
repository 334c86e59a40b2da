"""A person follows the tracker that reported last, though no virtual time has passed."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from homeassistant.core import State

from hassay.engine.loaded_config import LoadedConfig

_INSTANT = timedelta(microseconds=1)


class Trackers:
    def __init__(self, loaded: LoadedConfig) -> None:
        written = loaded.configuration.listed("person")
        stored = (loaded.snapshot.get("helpers") or {}).get("person", ())
        self._rivals: dict[str, set[str]] = defaultdict(set)
        for trackers in (
            *({node.text for node in person["device_trackers"].as_list()} for person in written),
            *(set(person["device_trackers"]) for person in stored),
        ):
            for name in trackers:
                self._rivals[name] |= trackers - {name}

    def put_first(self, hass: Any, entity_id: str) -> None:
        """Before it reports, makes the last reports of its person's other trackers older."""
        states = hass.states._states
        for old in filter(None, map(states.get, self._rivals.get(entity_id, ()))):
            updated = old.last_updated - _INSTANT
            states[old.entity_id] = State(
                *(old.entity_id, old.state, old.attributes, old.last_changed, old.last_reported),
                *(updated, old.context, False, old.state_info, updated.timestamp()),
            )
