"""From records to inputs: what happened to the home, less what its own logic did."""

import re
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

from hassay.ha.domains import IN_BETWEEN, REPORTING, domain_of
from hassay.protocol.history import (
    LOCATION,
    PRESENCE_DOMAINS,
    CallInput,
    Delta,
    EventInput,
    Input,
    RestartInput,
    StateInput,
)
from hassay.replay.history import Change, Event, History

# Home Assistant's own bookkeeping, and what the engine's helpers fire for themselves.
_INTERNAL = re.compile(
    r"homeassistant_(start|started|stop|final_write|close)|service_(registered|removed)"
    r"|component_loaded|core_config_updated|logbook_entry|panels_updated|logging_changed"
    r"|\w+_registry_updated|\w+_reloaded|timer\.\w+|recorder_\w+_statistics_generated"
)
_REMEMBERED = 20_000  # contexts; a run's is kept fresh by each call that it makes


@dataclass(slots=True)
class _Context:
    routine: str = ""  # the automation or script whose context it is
    is_logic: bool = False
    calls: int = 0


@dataclass(slots=True)
class _Latest:
    state: str | None
    attributes: dict[str, Any]
    settled: str | None = None  # the state before an outage
    cause: tuple[bytes | None, int] | None = None  # the call that brought this state


class Causes:
    """`on_call` is told of each recorded call that an automation or script made."""

    def __init__(
        self,
        history: History,
        opening: list[Change],
        on_call: Callable[[Event, str], None],
        adapted: Callable[[Change], Change] = lambda change: change,
    ) -> None:
        self._history = history
        self._on_call = on_call
        self._adapted = adapted
        self._contexts: OrderedDict[bytes | None, _Context] = OrderedDict()
        self._latest = {c.entity_id: _Latest(c.state, c.attributes, c.state) for c in opening}

    def inputs(self, wanted: Collection[str]) -> Iterator[Input]:
        downtimes = sorted(self._history.downtimes, reverse=True)
        meanwhile: dict[str, list[Delta]] = {}
        for record in self._history.records(wanted):
            while downtimes and record.time > downtimes[-1][1]:
                yield _restart(*downtimes.pop(), meanwhile)
                meanwhile = {}
            found = self._event(record) if isinstance(record, Event) else self._change(record)
            if not found or record.time <= self._history.start:
                continue
            if not downtimes or record.time < downtimes[-1][0]:
                yield found
            elif found["kind"] == "state":
                meanwhile.setdefault(found["entity_id"], []).append(found["delta"])
        for downtime in reversed(downtimes):
            yield _restart(*downtime, meanwhile)

    def _context(self, key: bytes | None) -> _Context:
        if key is None:
            return _Context()
        context = self._contexts.setdefault(key, _Context())
        self._contexts.move_to_end(key)
        if len(self._contexts) > _REMEMBERED:
            self._contexts.popitem(last=False)
        return context

    def _event(self, event: Event) -> Input | None:
        if event.event_type in ("automation_triggered", "script_started"):
            context = self._context(event.context)
            context.routine = context.routine or str(event.data.get("entity_id", "a script"))
            context.is_logic = True
        elif event.event_type == "call_service":
            context = self._context(event.context)
            context.calls += 1
            context.is_logic |= event.parent is not None
            if context.routine:
                self._on_call(event, context.routine)
            elif not context.is_logic and context.calls == 1:  # later ones follow from the first
                action, data = action_and_data(event)
                return CallInput(kind="call", time=event.time, action=action, data=data)
        elif not (_INTERNAL.fullmatch(event.event_type) or event.parent):
            context = self._contexts.get(event.context) or _Context()
            if not context.is_logic:
                return EventInput(
                    kind="event", time=event.time, event_type=event.event_type, data=event.data
                )
        return None

    def _change(self, change: Change) -> Input | None:
        """Only what the record changes is replayed, so that an old effect is not carried along."""
        change, domain = self._adapted(change), domain_of(change.entity_id)
        latest = self._latest.setdefault(change.entity_id, _Latest(None, {}))
        delta = Delta()
        if (old := latest.attributes) is not (new := change.attributes) and old != new:
            delta["attributes"] = {k: v for k, v in new.items() if k not in old or old[k] != v}
            delta["removed"] = [key for key in old if key not in new]
        if is_new := change.state != latest.state:
            delta["state"] = change.state
            if latest.state == "unavailable" and change.state == latest.settled:
                delta["is_back"] = True
        is_commanded = domain not in REPORTING
        is_effect = is_commanded and self._is_effect(change, latest, is_new)
        latest.state, latest.attributes = change.state, change.attributes
        if change.state != "unavailable":
            latest.settled = change.state
        if is_effect or not delta:
            return None
        if domain in PRESENCE_DOMAINS:  # the parts of a position only make sense together
            position = {key: new[key] for key in LOCATION if key in new}
            delta["attributes"] = delta.get("attributes", {}) | position
        is_unsure = is_commanded and is_new and not change.user and "is_back" not in delta
        found = StateInput(
            kind="state",
            time=change.time,
            entity_id=change.entity_id,
            delta=delta,
            may_be_echo=is_unsure,
        )
        if change.user:
            found["user"] = change.user.hex()
        return found

    def _is_effect(self, change: Change, latest: _Latest, is_new: bool) -> bool:
        context = self._contexts.get(change.context)
        if not (context and context.is_logic):
            return not is_new and change.state in IN_BETWEEN  # a cover's position, on its way
        if not is_new:
            return True
        # An entity keeps a context for five seconds, so a quick hand on the switch has it too.
        cause, latest.cause = latest.cause, (change.context, context.calls)
        return cause != latest.cause or latest.state in IN_BETWEEN


def action_and_data(call: Event) -> tuple[str, dict[str, Any]]:
    data = call.data.get("service_data")
    action = f"{call.data.get('domain')}.{call.data.get('service')}"
    return action, data if isinstance(data, dict) else {}


def _as_one(deltas: list[Delta]) -> Delta:
    """Going away and coming back, as devices do at a restart, is no change."""
    attributes: dict[str, Any] = {}
    last = before_outage = Delta()  # each the last to give a state
    for delta in deltas:
        attributes |= delta.get("attributes", {})
        if delta.get("state") == "unavailable":
            last, before_outage = delta, last
        elif "state" in delta:
            last = before_outage if delta.get("is_back") and "state" in before_outage else delta
    whole = last.copy()
    whole["attributes"] = attributes
    return whole


def _restart(down: float, up: float, deltas: dict[str, list[Delta]]) -> Input:
    meanwhile = {entity_id: _as_one(own) for entity_id, own in deltas.items()}
    return RestartInput(kind="restart", time=down, down=up - down, meanwhile=meanwhile)
