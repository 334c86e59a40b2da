"""One running home. Its public methods are the verbs that the host sends."""

import re
import time
from collections.abc import Callable
from fnmatch import filter as matching
from typing import Any, NoReturn

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import SupportsResponse, callback
from homeassistant.exceptions import TemplateError
from homeassistant.helpers.sun import get_astral_event_next
from homeassistant.helpers.template import Template
from homeassistant.util import dt as dt_util

from hassay.base.wording import did_you_mean
from hassay.engine import logs, seeding, storage
from hassay.engine.clock import VirtualLoop
from hassay.engine.errors import RequestError, note_if_own
from hassay.engine.home.booting import time_triggers
from hassay.engine.home.booting.boot import Instance
from hassay.engine.home.booting.futile_loops import FutileLoops
from hassay.engine.home.booting.start_up import blank_entities, cut_waits_short, remembered_states
from hassay.engine.home.calls import Calls, register_stand_in_actions
from hassay.engine.home.feed import Feeder
from hassay.engine.home.moments import next_moment, timestamp_of
from hassay.engine.home.recording.activity import Watcher
from hassay.engine.home.recording.guard import Guard
from hassay.engine.home.recording.guesses import Guesses
from hassay.engine.home.recording.journal import Journal, timeline_entry
from hassay.engine.home.recording.runs import Runs, current_node, in_current_run
from hassay.engine.home.recording.why_not_called import why_not_called
from hassay.engine.home.states import Overridden, States
from hassay.engine.home.trackers import Trackers
from hassay.engine.home.zones import Zones
from hassay.engine.inspection import Inspector
from hassay.engine.loaded_config import LoadedConfig
from hassay.engine.process import profiling
from hassay.engine.registries import stores_for
from hassay.engine.stand_ins import mqtt, triggers, webhooks
from hassay.engine.stand_ins.conditions import Conditions, is_written
from hassay.engine.stand_ins.device import Device
from hassay.engine.stand_ins.history import History
from hassay.engine.stand_ins.presses import Presses
from hassay.ha.domains import PLATFORMS
from hassay.logic.steps import DeviceCommand
from hassay.protocol import (
    Activity,
    FeedResult,
    Input,
    Observed,
    Preset,
    Reached,
    StateUpdate,
    TimelineEntry,
)
from hassay.protocol.verbs import HomeVerbs
from hassay.source.nodes import Node

_TRIGGER_RAISED = re.compile(r"Error evaluating 'template' trigger for '(.*?)': ")


class Home(HomeVerbs):
    loop_type: Any = VirtualLoop
    counts_start_up = False  # whether its calls are the home's result, and not its past

    def __init__(self, loaded: LoadedConfig, timestamp: float) -> None:
        """Runs the first stage of the boot, which does not depend on `timestamp`."""
        seeding.seed("load")
        storage.reset(stores_for(loaded))
        self.devices = {n: Device(n, seen) for n, seen in loaded.world["stand_ins"].items()}
        self.journal = Journal()
        self._adopt(loaded)
        self._inspector: Inspector | None = None
        self._past_lives: list[Instance] = []  # kept, or collecting them would log lost tasks
        with logs.captured() as self._early_records:
            self._load(timestamp)
        self._history = History(self._instance.history_sources)

    def start(
        self,
        at: str,
        given: dict[str, StateUpdate],
        inspect: bool,
        end: Callable[[str, Node | None], NoReturn],
    ) -> None:
        self._loop.set_wall_time(timestamp_of(at))
        seeding.seed("start")
        self.runs.follow()
        self.guard = Guard(self.loaded, self.runs, self.journal, end)
        logs.listen(self._hear)
        if inspect:
            self._inspector = Inspector(self.loaded, self.hass, self.devices, self.runs)
            self.guard.on_loop = self._inspector.looped
            for record in self._early_records:
                self._inspector.hear(record)
        for record in self._early_records:
            self.journal.note_log(record)
        self._guesses.watch_reads()
        self._guesses.unsettled -= given.keys()
        self._finishes_start_up = not (inspect or self.counts_start_up)
        self._start(given)
        if not self.counts_start_up:
            self.journal.forget_start_up()
        self.runs.covered.clear()
        self.runs.results.clear()

    def set(self, states: dict[str, StateUpdate]) -> None:
        for entity_id, wanted in states.items():
            self._guesses.unsettled.discard(entity_id)
            self._trackers.put_first(self.hass, entity_id)
            before = self.hass.states.get(entity_id)
            if (
                self.hass.is_running
                and before
                and wanted == {"state": before.state, "attributes": {}}
            ):
                self.journal.note(f"{entity_id} was set to the state that it had", kind="step")
            self._loop.complete(self._states.set(entity_id, wanted))

    def wait(self, seconds: float) -> None:
        self._loop.advance(seconds)

    def wait_until(self, when: str) -> None:
        self.wait(max(0, next_moment(self.hass, when) - time.time()))

    def fire(self, event_type: str, data: dict[str, Any]) -> None:
        self.journal.note(f"the test fired {event_type}", kind="step")
        for press in self._in_loop(lambda: self._presses.fire(self.hass, event_type, data)):
            self._guesses.press(press)

    def call(self, action: str, target: dict[str, Any], data: dict[str, Any]) -> Any:
        """Does not wait for the action to end, since a script may hold a delay."""
        domain, _, service = action.partition(".")
        self._require_action(action)
        self.journal.note(f"the test called {action}", kind="step")
        wants = self.hass.services.supports_response(domain, service) is not SupportsResponse.NONE

        async def make() -> Any:
            self._calls.skip_next = True
            try:
                return await self.hass.services.async_call(
                    domain, service, data, blocking=True, target=target, return_response=wants
                )
            except Exception as error:
                note_if_own(error)
                self._calls.skip_next = False
                failure = timeline_entry(f"calling {action} raised: {error}")
                self.journal.add_error(error, failure)

        task = self._loop.create_task(make())
        self._loop.settle()
        return task.result() if task.done() else None

    def restart(self, down: float) -> None:
        back = time.time() + down
        overridden = self._states.overridden()
        self.journal.note("Home Assistant stops")
        self._loop.complete(self.hass.async_stop())
        self._past_lives.append(self._instance)
        self._load(max(back, time.time()))
        self.journal.note("Home Assistant starts")
        self._start({}, overridden)

    def preset(self, preset: Preset) -> None:
        if preset["kind"] == "mock":
            self._require_action(preset["action"])
            self._calls.mocks[preset["action"]] = (preset["response"], preset["error"])
        elif preset["kind"] == "condition":
            if not is_written(self.loaded.routines, preset["fields"]):
                raise RequestError("no condition in the configuration has these fields")
            self._conditions.answer(preset["fields"], preset["result"])
        elif preset["kind"] == "remotes":
            self._presses.remotes[preset["integration"]] = preset["remotes"]
        elif device := self.devices.get(preset["entity_id"]):
            device.behave(preset["travel"], preset["jam"])
        else:
            self._states.require(preset["entity_id"])
            raise RequestError(f"{preset['entity_id']} is no stand-in: its own logic moves it")

    def publish(self, topic: str, payload: str) -> bool:
        broker = self._instance.broker
        if broker and self._loop.complete(broker.publish(topic, payload)):
            return True
        self.journal.note(f"nothing listens to {topic}")
        return mqtt.is_awaited(self.loaded.routines, topic)

    def webhook(
        self, webhook_id: str, method: str, body: Any, form: Any, query: dict[str, Any]
    ) -> None:
        webhook_id = webhooks.id_meant(self.loaded, webhook_id)
        self._loop.complete(webhooks.send_webhook(self.hass, webhook_id, method, body, form, query))

    def trigger(self, fields: dict[str, Any]) -> None:
        if not self._in_loop(lambda: triggers.fire_matching(self.hass, fields)):
            raise RequestError("no automation that is on has a stand-in trigger with these fields")

    def states(self, entity_ids: list[str] | None = None) -> dict[str, dict[str, Any]]:
        everything = self.hass.states.async_all
        found = everything() if entity_ids is None else map(self._states.require, entity_ids)
        return {state.entity_id: state.as_dict() for state in found}

    def render(self, text: str) -> Any:
        try:
            return self._in_loop(Template(text, self.hass).async_render)
        except TemplateError as error:
            raise RequestError(f"the template failed: {error}") from None

    def require(self, names: list[str], recorded: bool = False) -> None:
        for name in names:
            if not recorded and self._exists(name):
                continue
            known = [*self.hass.states.async_entity_ids(), *self._actions()]
            if not matching(known, name) and matching(self._device_actions(), name):
                continue
            if not (found := matching(known, name)):
                meant = did_you_mean(name, known)
                raise RequestError(
                    f"{name} matches no entity or action" + (f"; {meant}" if meant else "")
                )
            if recorded and not any(self._calls.can_record(self.hass, one) for one in found):
                raise RequestError(
                    f"calls to {name} are never listed; they show as state, in `expect`"
                )

    def timeline(self) -> list[TimelineEntry]:
        return self.journal.timeline()

    def why_not_called(self, routines: list[int]) -> list[TimelineEntry]:
        return [why_not_called(self.hass, self.loaded, self.runs, at) for at in routines]

    def covered_parts(self) -> list[tuple[int, str]]:
        return sorted(self.runs.covered)

    def coverage(self) -> list[Reached]:
        return [*((*part, None) for part in self.covered_parts()), *sorted(self.runs.results)]

    def unsettled(self) -> list[str]:
        return sorted(self._guesses.unsettled)

    def next_sun_time(self, event: str) -> str:
        return dt_util.as_local(get_astral_event_next(self.hass, event)).isoformat()

    def logged(self) -> list[str]:
        return [*self.journal.logged, *self.journal.warnings]

    def watch(self, for_history: bool = False) -> None:
        self._watcher = Watcher(self.runs, self._calls, self.journal)
        if for_history:
            self._feeder = Feeder(self, self._watcher)

    def activity(self) -> Activity:
        return self._watcher.take()

    def feed(self, inputs: list[Input], until: float) -> FeedResult:
        return self._feeder.feed(inputs, until)

    def inspection(self) -> Observed:
        assert self._inspector
        return self._loop.complete(self._inspector.observed())

    def start_profile(self) -> None:
        profiling.start(self._loop)

    def profile(self) -> str:
        return profiling.end()

    def _adopt(self, loaded: LoadedConfig) -> None:
        """Makes what follows the configuration. `sim` does so again when a file is saved."""
        self.loaded = loaded
        self.runs = Runs(loaded, self.journal)
        self._guesses = Guesses(loaded, self.journal)
        self._conditions = Conditions(self._guesses.condition)
        self._calls = Calls(loaded, self.devices, self.journal, self._guesses)
        self._presses = Presses(loaded.snapshot)
        self._zones = Zones(loaded, self.devices)
        self._trackers = Trackers(loaded)

    def _load(self, timestamp: float) -> None:
        self._loop: VirtualLoop = self.loop_type(timestamp)
        self._instance = Instance(self.loaded, self.devices)
        self._loop.complete(self._instance.load())
        self.hass = self._instance.hass
        self._states = States(self.hass, self.devices, self.loaded.world["computed"])
        self._in_loop(lambda: register_stand_in_actions(self.hass, self.loaded))

    def _start(
        self, given: dict[str, StateUpdate], before: dict[str, Overridden] | None = None
    ) -> None:
        """`before` is what a restart carries over."""
        hass, loop, is_restart = self.hass, self._loop, before is not None
        loop.on_turn, self.guard.hass = self.guard.count, hass
        self._calls.attach(hass, self._instance.broker)
        self._conditions.attach(hass)
        self._instance.restamp()
        # Ahead of every trigger, so that the timeline shows a change before what it sets off.
        hass.bus.async_listen(EVENT_STATE_CHANGED, self._changed)
        listeners = hass.bus._listeners[EVENT_STATE_CHANGED]
        listeners.insert(0, listeners.pop())
        hass.data[triggers.DEVICE_ACTION] = self._device_action
        given = loop.complete(self._zones.lay_out(hass, given))
        # Stand-ins first, so that what is computed from them never sees another value.
        self.set({name: wanted for name, wanted in given.items() if name in self.devices})
        if self._instance.history_sources:
            self._history.attach(hass)
        with time_triggers.kept_out_of_start_up(is_restart):
            loop.complete(self._instance.load_timed())
            if not is_restart:
                self.set(remembered_states(hass, self.loaded))
            loop.complete(self._states.trust_options(given))
            self.set({name: wanted for name, wanted in given.items() if name not in self.devices})
            self.guard.reset()
            with self._states.held(list(given)):
                if is_restart or not self._finishes_start_up:
                    loop.complete(self._started(before or {}))
                    return
                blank, futile = blank_entities(hass, self.loaded, given), FutileLoops(given)
                with self._guesses.errors_excused(blank), futile.ended(self._calls):
                    loop.complete(self._started({}))
                    cut_waits_short(loop, futile)

    async def _started(self, before: dict[str, Overridden]) -> None:
        with self._states.carried_over(before):
            await self.hass.async_start()

    @callback
    def _changed(self, event: Any) -> None:
        self.journal.note_change(event, **in_current_run())
        self.guard.count_change(event.data["entity_id"])

    def _device_action(self, written: dict[str, Any]) -> None:
        config = dict(written)
        self._calls.record(f"{config.pop('domain')}.{config.pop('type', 'device')}", [], config)

    def _hear(self, record: Any) -> None:
        text = " ".join(record.getMessage().split())
        self.journal.note(f"log: {text}", current_node(), "error", **in_current_run())
        if trigger := _TRIGGER_RAISED.match(text):
            routine = next((r for r in self.loaded.routines if r.name == trigger[1]), None)
            entry = timeline_entry(text, routine.heading if routine else None)
            self.journal.add_error(RuntimeError(text), entry)
        self.journal.note_log(record)
        if self._inspector:
            self._inspector.hear(record)

    def _in_loop(self, work: Callable[[], Any]) -> Any:
        async def run() -> Any:
            return work()

        return self._loop.complete(run())

    def _exists(self, name: str) -> bool:
        domain, _, action = name.partition(".")
        actions = self.hass.services.async_services_for_domain(domain)
        return name in self.hass.states._states or action in actions

    def _actions(self) -> list[str]:
        services = self.hass.services.async_services()
        return [f"{domain}.{name}" for domain, named in services.items() for name in named]

    def _device_actions(self) -> list[str]:
        """An integration's own, which are recorded by domain and type."""
        steps = (step for routine in self.loaded.routines for step in routine.find(DeviceCommand))
        return [step.name for step in steps if step.node["domain"].text not in PLATFORMS]

    def _require_action(self, action: str) -> None:
        if action not in (actions := self._actions()):
            meant = did_you_mean(action, actions)
            raise RequestError(f"unknown action {action}" + (f"; {meant}" if meant else ""))
