"""Plays recorded history into a home, a batch at a time."""

from __future__ import annotations

import random
import time
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

from homeassistant.core import Context, StateMachine

from hassay.engine.errors import RequestError
from hassay.engine.home.activity import Watcher
from hassay.engine.home.presence import PRESENCE_DOMAINS, location_for
from hassay.ha.domains import IN_BETWEEN, SET_BY_PEOPLE, domain_of, written_targets
from hassay.protocol import FeedResult, Input, StateUpdate

if TYPE_CHECKING:
    from hassay.engine.home.home import Home

_ECHO_SECONDS = 120  # a cover takes this long to do as it is told
_NOT_CHOSEN = IN_BETWEEN | {"unknown", "unavailable", "pending", "triggered"}
_ROUNDING = 0.002  # an export cuts times to the millisecond


class Feeder:
    """Also notes which entities the home reads, so that the host can leave out the others."""

    def __init__(self, home: Home, watcher: Watcher) -> None:
        self._home = home
        self._watcher = watcher
        self._before_outage: dict[str, str] = {}
        self._read: set[str] = set()
        self._told: set[str] = set()
        get, listed = StateMachine.get, StateMachine.async_all

        def noting_get(states: Any, entity_id: str) -> Any:
            self._read.add(entity_id)
            return get(states, entity_id)

        def noting_all(states: Any, domain_filter: Any = None) -> Any:
            found = listed(states, domain_filter)
            if domain_filter:
                self._read.update(state.entity_id for state in found)
            return found

        StateMachine.get, StateMachine.async_all = noting_get, noting_all
        self._seeded = ""
        runs = home._runs
        began, reached = runs.began, runs.reached
        vars(runs).update(
            began=lambda *arguments: self._seed(began(*arguments)),
            reached=lambda run, *rest: reached(self._seed(run), *rest),
        )

    def _seed(self, run: Any) -> Any:
        """A routine's random choices must not depend on what the others have drawn."""
        if run:
            name = run.routine.key or run.routine.body["alias"].text
            if (seed := f"{name} {time.time():.3f}") != self._seeded:
                random.seed(seed)
                self._seeded = seed
        return run

    def feed(self, inputs: list[Input], until: float) -> FeedResult:
        echoes = []
        for index, (moment, kind, name, detail) in enumerate(inputs):
            self._reach(moment + _ROUNDING * (kind == "state?"))
            self._home.guard.reset()
            if kind == "state?" and self._is_echo(name, detail):
                echoes.append(index)
                continue
            # The other version of the home may have no such helper, option or script.
            with suppress(RequestError):
                getattr(self, f"_{kind.rstrip('?')}")(name, detail)
        self._reach(until)
        tracked = self._home._hass.data.get("track_state_change_data")
        read = {str(name).lower() for name in self._read}.union(
            tracked.callbacks if tracked else ()
        )
        new = sorted(read - self._told)
        self._told.update(new)
        self._read.clear()
        return FeedResult(echoes=echoes, read=new)

    def _reach(self, moment: float) -> None:
        self._home.wait(max(0, moment - time.time()))

    def _is_echo(self, entity_id: str, detail: dict[str, Any]) -> bool:
        """Whether the home's own logic has just brought the entity to this state."""
        when, state = self._watcher.commanded.get(entity_id), detail.get("state")
        if when is None or time.time() - datetime.fromisoformat(when).timestamp() > _ECHO_SECONDS:
            return False
        current = self._home._hass.states._states.get(entity_id)
        is_press = domain_of(entity_id) in ("button", "input_button", "scene")
        if is_press:  # whose state is a time
            del self._watcher.commanded[entity_id]
            return True
        if state in IN_BETWEEN or (current and _same(current.state, state)):
            return True
        del self._watcher.commanded[entity_id]
        return False

    def _state(self, entity_id: str, detail: dict[str, Any]) -> None:
        home, state = self._home, detail.get("state")
        if not (device := home._devices.get(entity_id)):
            self._set_by_hand(entity_id, state, detail.get("attributes", {}))
            return
        if state == "unavailable" and device.state != state:
            self._before_outage[entity_id] = device.state
        elif detail.get("is_back"):  # as this version of the home left it
            state = self._before_outage.get(entity_id, state)
        for key in detail.get("removed", ()):
            device.attributes.pop(key, None)
        context = Context(user_id=detail["user"]) if "user" in detail else None
        attributes = detail.get("attributes", {})
        if state and entity_id.startswith(PRESENCE_DOMAINS):
            attributes = location_for(home._hass, state) | attributes
        # It runs, with all that follows from it, before the clock next moves.
        home._loop.call_soon(lambda: device.change(state, context, **attributes))

    def _set_by_hand(self, entity_id: str, state: str | None, attributes: dict[str, Any]) -> None:
        domain = domain_of(entity_id)
        if domain == "person":
            self._home.set(
                {
                    entity_id: StateUpdate(attributes=attributes)
                    | ({"state": state} if state else {})
                }
            )
        elif domain not in SET_BY_PEOPLE or state is None or state in _NOT_CHOSEN:
            return
        elif domain == "input_button":
            self._home.call("input_button.press", {"entity_id": entity_id}, {})
        else:
            self._home.set({entity_id: StateUpdate(state=state)})

    def _event(self, event_type: str, data: dict[str, Any]) -> None:
        self._home.fire(event_type, data)

    def _call(self, action: str, data: dict[str, Any]) -> None:
        """What a person asks of a device or a helper is replayed as the state that it brought."""
        computed = self._home._loaded.world["computed"]
        is_for_logic = any(
            name in computed and domain_of(name) not in SET_BY_PEOPLE
            for name in written_targets(data)
        )
        if is_for_logic or action.startswith(("script.", "automation.trigger")):
            self._home.call(action, {}, data)

    def _restart(self, _: str, detail: dict[str, Any]) -> None:
        for entity_id, wanted in detail["states"].items():
            if device := self._home._devices.get(entity_id):
                if not wanted.get("is_back"):
                    device.state = wanted.get("state", device.state)
                elif device.state == "unavailable":
                    device.state = self._before_outage.get(entity_id, wanted["state"])
                device.attributes.update(wanted.get("attributes", {}))
        self._home.restart(detail["down"])


def _same(one: str, other: Any) -> bool:
    try:
        return float(one) == float(other)
    except (TypeError, ValueError):
        return one == other
