"""Plays recorded history into a home, a batch at a time."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, Protocol

from homeassistant.core import Context
from homeassistant.helpers.event import _TRACK_STATE_CHANGE_DATA

from hassay.engine import patches
from hassay.engine.errors import RequestError
from hassay.engine.home.presence import located
from hassay.engine.home.recording.activity import Watcher
from hassay.engine.home.recording.guard import Guard
from hassay.engine.home.recording.runs import Run, Runs
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.presses import Presses
from hassay.ha.domains import IN_BETWEEN, SET_BY_PEOPLE, domain_of, written_targets
from hassay.protocol import StateUpdate
from hassay.protocol.history import (
    PRESENCE_DOMAINS,
    Delta,
    FeedResult,
    Input,
    RestartInput,
    StateInput,
    UnmatchedPress,
)

_ECHO_SECONDS = 120  # a cover takes this long to do as it is told
_NOT_CHOSEN = IN_BETWEEN | {"unknown", "unavailable", "pending", "triggered"}
_ROUNDING = 0.002  # an export cuts times to the millisecond


class FedHome(Protocol):
    hass: Any  # a restart replaces it
    devices: dict[str, Device]
    loaded: LoadedConfig
    runs: Runs
    guard: Guard

    def set(self, states: dict[str, StateUpdate]) -> None: ...

    def wait(self, seconds: float) -> None: ...

    def call(self, action: str, target: dict[str, Any], data: dict[str, Any]) -> Any: ...

    def restart(self, down: float) -> None: ...


class Feeder:
    """Also notes which entities the home reads, so that the host can leave out the others."""

    def __init__(self, home: FedHome, watcher: Watcher) -> None:
        self._home = home
        self._watcher = watcher
        self._presses = Presses(home.loaded.snapshot)
        self._unmatched: list[UnmatchedPress] = []
        self._before_outage: dict[str, str] = {}
        self._read: set[str] = set()
        self._told: set[str] = set()
        self._seeded = ""
        patches.wrap(".core:StateMachine.get", self._noting_get)
        patches.wrap(".core:StateMachine.async_all", self._noting_all)
        home.runs.on_began.append(self._seed)
        home.runs.on_reached.append(self._seed)

    def feed(self, inputs: list[Input], until: float) -> FeedResult:
        echoes = []
        for index, one in enumerate(inputs):
            may_be_echo = one["kind"] == "state" and one["may_be_echo"]
            self._reach(one["time"] + _ROUNDING * may_be_echo)
            self._home.guard.reset()
            if one["kind"] == "state" and may_be_echo and self._is_echo(one):
                echoes.append(index)
                continue
            # The other version of the home may have no such helper, option or script.
            with suppress(RequestError):
                self._play(one)
        self._reach(until)
        tracked = self._home.hass.data.get(_TRACK_STATE_CHANGE_DATA)
        read = {str(name).lower() for name in self._read}.union(
            tracked.callbacks if tracked else ()
        )
        new = sorted(read - self._told)
        self._told.update(new)
        self._read.clear()
        unmatched, self._unmatched = self._unmatched, []
        return FeedResult(echoes=echoes, read=new, unmatched=unmatched)

    def _noting_get(self, get: Callable[..., Any]) -> Callable[..., Any]:
        def noting(states: Any, entity_id: str) -> Any:
            self._read.add(entity_id)
            return get(states, entity_id)

        return noting

    def _noting_all(self, listed: Callable[..., Any]) -> Callable[..., Any]:
        def noting(states: Any, domain_filter: Any = None) -> Any:
            found = listed(states, domain_filter)
            if domain_filter:
                self._read.update(state.entity_id for state in found)
            return found

        return noting

    def _seed(self, run: Run) -> None:
        """A routine's random choices must not depend on what the others have drawn."""
        name = run.routine.key or run.routine.body["alias"].text
        if (seed := f"{name} {time.time():.3f}") != self._seeded:
            random.seed(seed)
            self._seeded = seed

    def _reach(self, moment: float) -> None:
        self._home.wait(max(0, moment - time.time()))

    def _play(self, one: Input) -> None:
        if one["kind"] == "state":
            self._state(one)
        elif one["kind"] == "event":
            press = one["event_type"], one["data"], one.get("button", ())
            self._unmatched += self._presses.fire(self._home.hass, *press)
            self._home.wait(0)
        elif one["kind"] == "call":
            self._call(one["action"], one["data"])
        elif one["kind"] == "restart":
            self._restart(one)
        else:
            self._presses.remotes[one["integration"]] = one["remotes"]

    def _is_echo(self, one: StateInput) -> bool:
        """Whether the home's own logic has just brought the entity to this state."""
        entity_id, state = one["entity_id"], one["delta"].get("state")
        when = self._watcher.commanded.get(entity_id)
        if when is None or time.time() - datetime.fromisoformat(when).timestamp() > _ECHO_SECONDS:
            return False
        current = self._home.hass.states._states.get(entity_id)
        is_press = domain_of(entity_id) in ("button", "input_button", "scene")
        if is_press:  # whose state is a time
            del self._watcher.commanded[entity_id]
            return True
        if state in IN_BETWEEN or (current and _same(current.state, state)):
            return True
        del self._watcher.commanded[entity_id]
        return False

    def _state(self, one: StateInput) -> None:
        entity_id, delta = one["entity_id"], one["delta"]
        state = delta.get("state")
        if not (device := self._home.devices.get(entity_id)):
            self._set_by_hand(entity_id, state, delta.get("attributes", {}))
            return
        if state == "unavailable" and device.state != state:
            self._before_outage[entity_id] = device.state
        elif delta.get("is_back"):  # as this version of the home left it
            state = self._before_outage.get(entity_id, state)
        for key in delta.get("removed", ()):
            device.attributes.pop(key, None)
        context = Context(user_id=one["user"]) if "user" in one else None
        attributes = self._attributes(device, state, delta)

        def change() -> None:
            try:
                device.change(state, context, **attributes)
            except RequestError:  # attributes that no such entity can have; the state still counts
                device.change(state, context)

        # It runs, with all that follows from it, before the clock next moves.
        self._home.hass.loop.call_soon(change)

    def _attributes(self, device: Device, state: str | None, delta: Delta) -> dict[str, Any]:
        attributes = delta.get("attributes", {})
        if domain_of(device.entity_id) not in PRESENCE_DOMAINS:
            return attributes
        wanted = StateUpdate(state=state or device.state, attributes=attributes)
        return located(self._home.hass, device.entity_id, wanted, device.attributes)["attributes"]

    def _set_by_hand(self, entity_id: str, state: str | None, attributes: dict[str, Any]) -> None:
        domain = domain_of(entity_id)
        if domain == "person":
            if current := self._home.hass.states.get(entity_id):
                wanted = StateUpdate(state=state or current.state, attributes=attributes)
                self._home.set({entity_id: wanted})
        elif domain not in SET_BY_PEOPLE or state is None or _is_not_chosen(domain, state):
            return
        elif domain == "input_button":
            self._home.call("input_button.press", {"entity_id": entity_id}, {})
        else:
            self._home.set({entity_id: StateUpdate(state=state)})

    def _call(self, action: str, data: dict[str, Any]) -> None:
        """What a person asks of a device or a helper is replayed as the state that it brought."""
        computed = self._home.loaded.world["computed"]
        is_for_logic = any(
            name in computed and domain_of(name) not in SET_BY_PEOPLE
            for name in written_targets(data)
        )
        if is_for_logic or action.startswith(("script.", "automation.trigger")):
            self._home.call(action, {}, data)

    def _restart(self, restart: RestartInput) -> None:
        for entity_id, delta in restart["meanwhile"].items():
            if device := self._home.devices.get(entity_id):
                if not delta.get("is_back"):
                    device.state = delta.get("state", device.state)
                elif device.state == "unavailable":
                    device.state = self._before_outage.get(entity_id, delta["state"])
                device.attributes.update(self._attributes(device, None, delta))
        self._home.restart(restart["down"])


def _is_not_chosen(domain: str, state: str) -> bool:
    """To a text or a list of options, `pending` is a word like any other."""
    is_worded = domain in ("input_select", "input_text")
    return state in (("unknown", "unavailable") if is_worded else _NOT_CHOSEN)


def _same(one: str, other: Any) -> bool:
    try:
        return float(one) == float(other)
    except (TypeError, ValueError):
        return one == other
