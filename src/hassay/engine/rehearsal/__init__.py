"""Runs the takes of a rehearsal, one after another in one home.

The clock is set for each take and waits are cut short, so a take costs only its own steps.
"""

import asyncio
import gc
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from typing import Any

from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.script import _set_result_unless_done
from homeassistant.helpers.trace import trace_clear, trace_path

from hassay.engine import logs, patches, seeding
from hassay.engine.errors import RequestError, note_if_own
from hassay.engine.home.home import Home
from hassay.engine.home.moments import timestamp_of
from hassay.engine.home.recording.runs import Run, current_part, current_run
from hassay.engine.home.states import entity_object
from hassay.engine.rehearsal.commands import Commands
from hassay.engine.rehearsal.evidence import Evidence
from hassay.engine.rehearsal.observer import Observer
from hassay.engine.rehearsal.stage import Stage, Start
from hassay.ha.domains import ENTITY_ID
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.triggers import StartOrStopTrigger
from hassay.protocol import Request, StateUpdate
from hassay.protocol.rehearsal import WHOLE_HOME, Take, TakeResult
from hassay.protocol.verbs import RehearsalVerbs

_RENDER = ".helpers.template:render_with_context"
_MOST_TIMERS = 30  # that are fired in wait for a trigger
_MOST_PAUSES = 300


class Rehearsal(RehearsalVerbs):
    def __init__(self, home: Home) -> None:
        """Before the home starts."""
        self._home, self._loaded = home, home.loaded
        self._loop = home.hass.loop
        self._stage = Stage(home)
        self._observer: Observer | None = None
        # Each step's calls of scripts, with their data, that have been seen to do no harm.
        self._sound_calls: set[tuple[Part | None, str]] = set()
        self._met: set[str] = set()

    def set_stage(self, background: dict[str, StateUpdate], guessed: list[str]) -> None:
        runs = self._home.runs
        logs.listen(lambda record: self._observer.hear(record) if self._observer else None)
        self._stage.give_at_once(background)
        self._in_loop(self._stage.settle)
        self._evidence = Evidence(self._loaded, guessed, set(self._stage.remembering))
        self._commands = Commands(self._home.hass, self._loaded, self._evidence)
        runs.on_began.append(lambda run: self._observer.began(run) if self._observer else None)
        runs.on_part = lambda run, part: self._observer.reach(run, part) if self._observer else None
        patches.wrap(".core:StateMachine.get", self._reading)
        patches.wrap(".core:ServiceRegistry.async_call", self._calling)
        patches.wrap(".helpers.template:Template.async_render", self._rendering)
        patches.wrap(".helpers.script:_ScriptRun._handle_exception", self._carrying_on)
        self._home.journal.reply(None)
        gc.freeze()  # or the collector would copy every page into each fork

    def fork(self) -> None:
        seeding.seed("takes")
        self._met.clear()

    def names_met(self) -> list[str]:
        return sorted(self._met | self._stage.ever_changed)

    def rehearse(self, take: Take) -> TakeResult:
        """Following private values is slow, and needed only where a fault's words are told."""
        with patches.wrapped(_RENDER, lambda following: patches.original(_RENDER)):
            result = self._perform(take)
        if result["faults"]:
            return self._perform(take)
        self._sound_calls |= self._script_calls
        return result

    def _perform(self, take: Take) -> TakeResult:
        self._script_calls: set[tuple[Part | None, str]] = set()
        self._take = self._evidence.take = take
        self._observer = observer = Observer(self._loaded, self._evidence, self._commands, take)
        self._has_begun = self._has_fired = False
        self._tasks: list[Any] = []
        self._first_timer = self._loop.timers_made
        observer.templates.is_listening = take["routine"] is None
        self._stage.give(take["given"])
        observer.templates.is_listening = True
        self._loop.set_wall_time(timestamp_of(take["at"]))
        if take["routine"] is None:
            self._refresh(take["entity"] or "")
        else:
            self._run(take["routine"], self._loaded.routines[take["routine"]])
        self._observer = None
        for task in self._tasks:
            task.cancel()
        self._stage.put_back()
        self._home.journal.reply(None)  # its calls and errors are of no interest
        return TakeResult(
            reached=list(observer.reached),
            began=self._has_begun,
            fired=self._has_fired,
            has_assumed=observer.notes.has_assumed,
            faults=observer.notes.faults,
        )

    def _refresh(self, entity_id: str) -> None:
        entity = entity_object(self._home.hass, entity_id)
        if entity is None or self._observer is None:
            return
        self._has_begun = True
        try:
            self._loop.complete(entity.async_update_ha_state(force_refresh=True))
        except (ValueError, HomeAssistantError) as error:
            self._observer.templates.refused_value(str(error))

    def _run(self, position: int, routine: Routine) -> None:
        take, observer = self._take, self._observer
        assert observer
        if take["trigger"] is not None:
            self._trigger(position, routine, take["trigger"])
        else:
            observer.variables.has_unknown_caller = True
            for cue in take["cues"]:
                observer.variables.made_up.update(cue["arguments"].get("data", ()))
            if take["branch"] is None:
                self._play(take["cues"])
            else:
                copy_context().run(self._play_embedded, position, routine, take["branch"])
            self._has_begun = any(at == position for at, _ in observer.reached)
        self._see_out()

    def _trigger(self, position: int, routine: Routine, which: int) -> None:
        async def gate(start: Start, variables: dict[str, Any], context: Any) -> None:
            if not self._has_begun and str(variables.get("trigger", {}).get("idx")) == str(which):
                self._has_begun = True
                work = self._begin(position, routine, start, variables, context)
                self._tasks.append(self._loop.create_task(work))

        first_timer = self._loop.timers_made
        if routine.domain == "automation":
            arming = self._stage.arm_automation(position, gate)
        else:
            arming = self._stage.arm_block(self._entities_of(routine), gate)
        if (start := self._loop.complete(arming)) is None:
            return
        self._play(self._take["cues"])
        self._await_trigger(first_timer)
        self._has_fired = self._has_begun
        if not self._has_begun and self._observer:
            trigger = next(one for one in routine.triggers if one.position == which)
            data = {"id": trigger.id, "idx": str(which), "platform": trigger.type}
            data |= {"alias": trigger.node["alias"].value, "description": trigger.type}
            if isinstance(trigger, StartOrStopTrigger):
                data["event"], self._has_fired = trigger.option("event").text, True
            self._observer.variables.is_trigger_made_up = not self._has_fired
            self._observer.variables.made_up.update(str(k) for k, _ in trigger.variables.items())
            self._loop.complete(gate(start, {"trigger": data}, None))

    async def _begin(
        self, position: int, routine: Routine, start: Start, variables: Any, context: Any
    ) -> None:
        if routine.domain == "automation":
            await start(variables, context)
            return
        self._follow(position, routine, list(routine.main.parts))
        # Its conditions and steps are traced from one root, so they share this prefix.
        try:
            with trace_path("action"):
                await start(variables, context)
        except (ValueError, HomeAssistantError) as error:
            if self._observer:
                self._observer.templates.refused_value(str(error))

    def _play_embedded(self, position: int, routine: Routine, which: int) -> None:
        branch = routine.embedded[which][1]
        self._follow(position, routine, branch.steps)
        with trace_path(branch.path):
            self._play(self._take["cues"])

    def _follow(self, position: int, routine: Routine, parts: list[Part]) -> None:
        """Home Assistant begins no trace for a template's steps, though it numbers them."""
        trace_clear()
        by_path = {inner.path: inner for part in parts for inner in part.walk()}
        by_path |= {f"action/{p}": part for p, part in by_path.items() if p.startswith("condition")}
        run = Run(position, routine, by_path, None, None)
        current_run.set(run)
        current_part.set(None)
        if self._observer:
            self._observer.began(run)

    def _await_trigger(self, first_timer: int) -> None:
        """Moves the clock on to each timer that was set since, without running the rest."""
        start = self._loop.wall_time - self._loop.time()
        for _ in range(_MOST_TIMERS):
            timer = next(iter(self._loop.timers_since(first_timer)), None)
            if self._has_begun or timer is None:
                return
            self._loop.set_wall_time(max(self._loop.wall_time, start + timer.when()))
            self._loop.fire_early(timer)

    def _see_out(self) -> None:
        """At each pause, what the take has for it happens, or else its time runs out."""
        assert self._observer
        cues = dict(self._take["at_pauses"])
        for _ in range(_MOST_PAUSES):
            own = (
                run for run in self._observer.notes.runs if run.position == self._take["routine"]
            )
            paths = [part.path for run in own for part in self._observer.pauses_of(run)]
            if path := next((path for path in paths if path in cues), None):
                first_timer = self._loop.timers_made
                self._play(cues.pop(path))
                for timer in self._loop.timers_since(first_timer)[:_MOST_TIMERS]:
                    if not timer.cancelled() and timer not in self._pauses():
                        self._pass(timer)
            elif timers := self._pauses():
                self._pass(timers[0])
            else:
                return

    def _pauses(self) -> list[Any]:
        waiting = self._loop.timers_of(_set_result_unless_done)
        return [timer for timer in waiting if timer.order[1] >= self._first_timer]

    def _pass(self, timer: Any) -> None:
        left = min(timer.when() - self._loop.time(), 366 * 86400)
        self._loop.set_wall_time(self._loop.wall_time + left)
        self._loop.fire_early(timer)

    def _play(self, cues: list[Request]) -> None:
        for cue in cues:
            with suppress(RequestError):  # the trigger then does not fire, which is seen
                getattr(self._home, cue["verb"])(**cue["arguments"])

    def _entities_of(self, routine: Routine) -> list[str]:
        nodes = {node.number for node in routine.body.walk()}
        return [name for name, at in self._loaded.world["definitions"].items() if at in nodes]

    def _in_loop(self, work: Callable[[], None]) -> None:
        async def run() -> None:
            work()

        self._loop.complete(run())

    def _reading(self, get: Any) -> Any:
        def read(states: Any, entity_id: str) -> Any:
            state = get(states, entity_id)
            self._met.add(str(entity_id).lower())
            is_seen = self._observer and isinstance(entity_id, str)
            return (
                self._observer.templates.read(entity_id, state)
                if is_seen and self._observer
                else state
            )

        return read

    def _calling(self, call: Any) -> Any:
        def noted(
            services: Any,
            domain: str,
            service: str,
            service_data: Any = None,
            *rest: Any,
            **named: Any,
        ) -> Any:
            data = {**(service_data or {}), **(named.get("target") or {})}
            targets = str(data.get("entity_id", "")).lower()
            self._met.update([f"{domain}.{service}".lower()], ENTITY_ID.findall(targets))
            self._met.update([WHOLE_HOME] * (targets.strip("[' ]") == "all"))
            if self._observer:
                self._observer.called(domain, data)
            if (
                domain == "script"
                and (part := current_part.get())
                and not named.get("return_response")
            ):
                made = part, repr((service, service_data, named.get("target")))
                if made in self._sound_calls:
                    return asyncio.sleep(0)
                self._script_calls.add(made)
            return call(services, domain, service, service_data, *rest, **named)

        return noted

    def _rendering(self, render: Any) -> Any:
        def watched(template: Any, variables: Any = None, *rest: Any, **named: Any) -> Any:
            if template.is_static or not self._observer:
                return render(template, variables, *rest, **named)
            return self._observer.templates.render(
                lambda given: render(template, given, *rest, **named), template.template, variables
            )

        return watched

    def _carrying_on(self, handle: Any) -> Any:
        """A step that fails does not end the run, so that the steps after it are tried too."""

        def carry_on(script_run: Any, *arguments: Any) -> None:
            error = next(item for item in arguments if isinstance(item, BaseException))
            note_if_own(error)
            is_halt = type(error).__module__ == "homeassistant.helpers.script"
            is_halt = is_halt and "'for_each' must be" not in str(error)
            if is_halt and isinstance(error.__cause__, TimeoutError | None):
                raise error  # a `stop`, a condition or a timeout
            if self._observer:
                self._observer.step_failed(error)

        return carry_on
