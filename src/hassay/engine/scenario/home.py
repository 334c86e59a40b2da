"""A home that starts from a scenario's inputs, at a frozen time."""

import asyncio
import json
import logging
from datetime import datetime
from typing import Any

from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import State
from homeassistant.helpers import entity_platform, entity_registry
from homeassistant.helpers.json import json_bytes

from hassay.engine.errors import RequestError
from hassay.engine.home.home import Home
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.scenario import integration
from hassay.engine.scenario.clocks import FrozenLoop
from hassay.protocol import Entry, EntryResult, IntegrationSource, Overlay, StandIn, StateUpdate
from hassay.protocol.verbs import ScenarioVerbs


class ScenarioHome(Home, ScenarioVerbs):
    """Always booted cold and in a fork, since it makes the configuration fit the scenario."""

    loop_type: Any = FrozenLoop
    counts_start_up = True  # nothing else happens in a frozen home

    def __init__(self, loaded: LoadedConfig, at: str, setting: Overlay) -> None:
        self._inputs = {state["entity_id"]: state for state in setting["inputs"]}
        self._entry: Any = None
        self._logged: list[str] = []
        lay_over(loaded, setting)
        super().__init__(loaded, datetime.fromisoformat(at).timestamp())

    def start(self, at: str, given: dict[str, StateUpdate], inspect: bool, end: Any) -> None:
        wanted = {name: StateUpdate(state=state["state"]) for name, state in self._inputs.items()}
        for name in wanted.keys() - self.devices.keys():
            wanted[name]["attributes"] = self._inputs[name].get("attributes", {})
        super().start(at, wanted, inspect, end)

    def set(self, states: dict[str, StateUpdate]) -> None:
        super().set(states)
        for name in sorted(states.keys() & self._inputs.keys()):
            self._backdate(self._inputs.pop(name))

    def add_entry(self, source: IntegrationSource, entry: Entry) -> None:
        self._loop.uses_threads = True  # type: ignore[attr-defined]
        self._entry = self._loop.complete(integration.add_entry(self.hass, source, entry))

    def outcome(self, patience: float = 60) -> EntryResult:
        failure = None
        if self._entry is None or self._entry.state is ConfigEntryState.LOADED:
            self._loop.complete(_pending_work(patience))
        if self._entry and self._entry.state is not ConfigEntryState.LOADED:
            failure = ": ".join(filter(None, (self._entry.state.value, self._entry.reason)))
        registered = list(entity_registry.async_get(self.hass).entities.values())
        if self._entry:
            names = self._entities_of_entry(registered)
        else:
            names = self.hass.states.async_entity_ids()
        states = filter(None, map(self.hass.states.get, sorted(names)))
        return EntryResult(
            states={s.entity_id: _as_in_api(s) for s in states if not s.attributes.get("restored")},
            disabled=sorted(entry.entity_id for entry in registered if entry.disabled),
            failure=failure,
            logged=self._logged,
        )

    def _entities_of_entry(self, registered: list[Any]) -> list[str]:
        """An entity without a unique id is in no registry, though it has a platform."""
        own = {e.entity_id for e in registered if e.config_entry_id == self._entry.entry_id}
        for platform in entity_platform.async_get_platforms(self.hass, self._entry.domain):
            if platform.config_entry is self._entry:
                own |= platform.entities.keys()
        return list(own)

    def _backdate(self, captured: dict[str, Any]) -> None:
        """How long a state has stood can matter as much as its value."""
        if not captured.get("last_changed"):
            return
        changed = datetime.fromisoformat(captured["last_changed"])
        updated = datetime.fromisoformat(captured.get("last_updated") or captured["last_changed"])
        reported = datetime.fromisoformat(captured.get("last_reported") or updated.isoformat())
        old = self.hass.states.get(captured["entity_id"])
        self.hass.states._states[old.entity_id] = State(
            *(old.entity_id, old.state, old.attributes, changed, reported, updated, old.context),
            *(False, old.state_info, updated.timestamp()),
        )

    def _hear(self, record: logging.LogRecord) -> None:
        super()._hear(record)
        if record.levelno >= logging.ERROR:
            error = record.exc_info[1] if record.exc_info else None
            cause = f" ({type(error).__name__}: {error})" if error else ""
            self._logged.append(" ".join(f"{record.getMessage()}{cause}".split())[:500])


def lay_over(loaded: LoadedConfig, setting: Overlay) -> None:
    loaded.snapshot["config"] = {**loaded.snapshot.get("config", {}), **setting["config"]}
    if (written := loaded.configuration.root["homeassistant"]).is_mapping:
        for key in setting["config"]:
            written.value.pop(key, None)
    for state in setting["inputs"]:
        if state["entity_id"] not in loaded.world["computed"]:
            loaded.world["stand_ins"][state["entity_id"]] = StandIn(
                state=state["state"], attributes=state.get("attributes", {}), invented=False
            )


async def _pending_work(patience: float) -> None:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + patience
    while (tasks := asyncio.all_tasks() - {asyncio.current_task()}) and loop.time() < deadline:
        await asyncio.wait(tasks, timeout=deadline - loop.time())


def _as_in_api(state: Any) -> dict[str, Any]:
    try:
        attributes = json.loads(json_bytes(state.attributes))
    except TypeError as error:
        raise RequestError(
            f"{state.entity_id} has an attribute that is not JSON: {error}"
        ) from None
    return {"entity_id": state.entity_id, "state": state.state, "attributes": attributes}
