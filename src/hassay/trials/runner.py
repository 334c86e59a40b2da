"""Runs trials on a home, and holds what they show."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Self

from hassay.client.engines import Engines
from hassay.logic.conditions import NamedCondition
from hassay.logic.routines import Routine
from hassay.protocol import Call, RunSeen, StateUpdate, TimelineEntry
from hassay.trials.guesses import StateGuesser
from hassay.trials.trial import Result, Trial, Written, attempt


class Unfinished(Exception):
    """A trial that was refused, ran away or ran out of time shows nothing either way."""


class TrialRunner:
    """The whole home or an excerpt of it. Routines are always those of the whole."""

    def __init__(self, engines: Engines, guesses: StateGuesser) -> None:
        self.engines = engines
        self.guesses = guesses
        self.wiring = guesses.wiring
        self._left_out: frozenset[str] = frozenset()
        self._results: dict[str, Result] = {}
        whole = {routine.source: routine for routine in self.wiring.project.routines}
        self.routines = [whole.get(r.source, r) for r in engines.project.routines]
        self._owners = {n: r for r in self.routines for n in (r.heading, *r.body.walk())}

    def run(self, trial: Trial, watched: Iterable[str] = ()) -> Result:
        """Raises Unfinished unless the trial is taken to its end."""
        result = self.attempt(trial, watched)
        if result.refusal:
            raise Unfinished(result.refusal.partition("\n")[0])
        return result

    def attempt(self, trial: Trial, watched: Iterable[str] = ()) -> Result:
        world, names = self.engines.world, list(watched)
        given = {
            name: state
            for name, state in self.as_run(trial).given.items()
            if name in world["stand_ins"] or name in world["computed"]
        }
        trial = replace(trial, given=given)
        known = self._results.get(key := repr(trial))
        if known is None or (known.states and not known.states[0].keys() >= set(names)):
            known = self._results[key] = attempt(self.engines, trial, names)
        states = [{name: held[name] for name in names} for held in known.states]
        return replace(known, states=states)

    def without(self, names: Iterable[str]) -> Self:
        """The same, but for leaving these entities out of each trial's `given`."""
        runner = copy(self)
        runner._left_out = frozenset(names)
        return runner

    def as_run(self, trial: Trial) -> Trial:
        return replace(
            trial, given={n: s for n, s in trial.given.items() if n not in self._left_out}
        )

    def runs(self, result: Result, routine: Routine) -> list[RunSeen]:
        return [run for run in result.runs if self.routines[run["routine"]] is routine]

    def maker(self, call: Call) -> Routine | None:
        return None if (position := call.get("routine")) is None else self.routines[position]

    def calls(self, result: Result, routine: Routine) -> list[Call]:
        return [call for call in result.calls if self.maker(call) is routine]

    def owner(self, error: TimelineEntry) -> Routine | None:
        node = None if error["node"] is None else self.engines.node(error["node"])
        return self._owners.get(node) if node else None

    @property
    def undefined_helpers(self) -> list[str]:
        """A test that reads one of these must give it a state."""
        return self.engines.world.get("made_up", {}).get("states", [])

    def settled(self, trial: Trial, result: Result, involved: list[Routine]) -> Trial:
        """The trial, saying outright what the engine made up, as a test must."""
        named = self.wiring.upstream(n for r in involved for n in self.wiring.named_in(r.body))
        given = {
            name: StateUpdate(state=self.guesses.states[name]["state"])
            for name in named
            if name in self.undefined_helpers and name in self.guesses.states
        }
        nodes = {self.engines.node(g["node"]) for g in result.guesses if g["node"] is not None}
        kinds = dict.fromkeys(
            ("type", part.meaning) if part.type == "device" else ("condition", part.type)
            for routine in self.routines
            for part in routine.find(NamedCondition)
            if part.node in nodes
        )
        steps = ({"condition": {key: kind, "result": True}} for key, kind in kinds)
        own = (self._without_secret(step, involved) for step in trial.steps)
        return replace(trial, steps=(*steps, *own), given=given | trial.given)

    def _without_secret(self, step: Written, involved: list[Routine]) -> Written:
        """A test may name a webhook by the automation whose first it is."""
        for routine in involved if "webhook" in step else ():
            hooks = [
                str(t.option("webhook_id").value) for t in routine.triggers if t.type == "webhook"
            ]
            if hooks[:1] == [step["webhook"]["webhook_id"]] and (
                name := self.wiring.entity_of(routine)
            ):
                return {"webhook": step["webhook"] | {"webhook_id": name}}
        return step

    def bystanders(self, result: Result, involved: list[Routine]) -> dict[str, StateUpdate]:
        """Turns off the other automations that raise, since any error fails a test."""
        owners = filter(None, map(self.owner, result.errors))
        others = (r for r in owners if r.domain == "automation" and r not in involved)
        names = filter(None, map(self.wiring.entity_of, others))
        return {name: StateUpdate(state="off") for name in names}
