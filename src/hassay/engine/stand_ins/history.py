"""The recorder's history, kept in memory for history_stats, statistics and their kind."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import callback
from homeassistant.helpers.recorder import DATA_INSTANCE

from hassay.engine import patches


class History:
    def __init__(self, entity_ids: set[str]) -> None:
        self._entity_ids = entity_ids
        self._states: dict[str, list[Any]] = defaultdict(list)

    def attach(self, hass: Any) -> None:
        @callback
        def record(event: Any) -> None:
            if event.data["entity_id"] in self._entity_ids and event.data["new_state"]:
                self._states[event.data["entity_id"]].append(event.data["new_state"])

        for entity_id in sorted(self._entity_ids):
            if state := hass.states.get(entity_id):
                self._states[entity_id].append(state)
        hass.bus.async_listen(EVENT_STATE_CHANGED, record)
        hass.data[DATA_INSTANCE] = hass  # readers want only its executor
        patches.replace(".components.recorder.history:state_changes_during_period", self._during)
        patches.replace(".components.recorder.history:get_last_state_changes", self._last)

    def _during(
        self,
        hass: Any,
        start_time: datetime,
        end_time: datetime | None = None,
        entity_id: str = "",
        no_attributes: bool = False,
        descending: bool = False,
        limit: int | None = None,
        include_start_time_state: bool = True,
    ) -> dict[str, list[Any]]:
        changes = [s for s in self._states[entity_id] if s.last_changed == s.last_updated]
        before = [s for s in changes if s.last_changed <= start_time]
        within = [s for s in changes[len(before) :] if not end_time or s.last_changed <= end_time]
        found = [*before[-1:], *within] if include_start_time_state else within
        return {entity_id: (found[::-1] if descending else found)[:limit]} if found else {}

    def _last(self, hass: Any, number_of_states: int, entity_id: str) -> dict[str, list[Any]]:
        return {entity_id: self._states[entity_id][-number_of_states:]}
