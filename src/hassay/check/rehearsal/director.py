"""Chooses takes until each trigger has fired, and each step and branch of a template has run."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from hassay.check.rehearsal.entity_calls import call_for
from hassay.check.rehearsal.inputs import ROUTINES
from hassay.check.rehearsal.sightings import Sighting
from hassay.check.rehearsal.takes import in_words, take_of
from hassay.logic.parts import Branch, Part
from hassay.logic.routines import Routine
from hassay.logic.scopes import Scope
from hassay.logic.steps import Wait
from hassay.logic.triggers import Trigger
from hassay.protocol import StateUpdate
from hassay.protocol.rehearsal import Fault, Take, TakeResult
from hassay.source.nodes import Node
from hassay.trials.guesses import StateGuesser
from hassay.trials.routes import Aim, Route, route
from hassay.trials.template_goals import ways_through

_MOST_TAKES = 400  # of one routine
_MOST_WAYS = 12  # through one template
_MOST_ENTITIES = 8  # of one trigger
_MOST_CHANGES = 24  # of state, to see whether a fault stays
_GAMBLES = 3
_WHICH_FIRED = re.compile(r"trigger\.(\w+_state\.)?(entity_id|object_id|domain)")


@dataclass
class Record:
    """What the takes so far have shown."""

    reached: set[Part] = field(default_factory=set)
    assumed: set[Part] = field(default_factory=set)  # reached by assuming a condition
    fired: set[Part] = field(default_factory=set)
    entities: set[str] = field(default_factory=set)
    faults: list[Sighting] = field(default_factory=list)
    is_unloaded: bool = False  # a take had nothing to run

    def add(self, other: "Record") -> None:
        self.reached |= other.reached
        self.assumed |= other.assumed
        self.fired |= other.fired
        self.entities |= other.entities
        self.faults += other.faults


def steps_in(parts: Iterable[Part]) -> list[Part]:
    every = (part for top in parts for part in top.walk())
    return [part for part in every if part.branch and part in part.branch.steps]


class Director:
    def __init__(self, guesses: StateGuesser) -> None:
        self._guesses, self._wiring = guesses, guesses.wiring
        self._positions = {routine: at for at, routine in enumerate(self._wiring.routines)}
        self._parts = [list(routine.walk()) for routine in self._wiring.routines]
        self._entity: tuple[
            str | None, int | None
        ]  # the one that is watched, and which of its steps
        self._words = lru_cache(maxsize=1)(self._wiring.words_in)
        templates = (routine for routine in self._wiring.routines if routine.domain == "template")
        self._blocks = {node: block for block in templates for node in block.body.walk()}
        self._embedded: dict[Node, list[Branch]] = {}
        for entry, branch in (one for r in self._wiring.routines for one in r.embedded):
            self._embedded.setdefault(entry, []).append(branch)

    def subjects(self) -> Iterator[Routine | str]:
        wiring = self._wiring
        yield from (routine for routine in wiring.routines if routine.parts)
        for name, definition in wiring.defined.items():
            block = self._blocks.get(definition.node)
            is_own = wiring.is_computed(name) and definition.platform not in ROUTINES
            is_own = is_own and not (block and block.triggers)
            if is_own and any(node.is_template for node in definition.node.walk()):
                yield name

    def rehearse(
        self, subject: Routine | str, perform: Callable[[Take], TakeResult], record: Record
    ) -> None:
        """A routine, or an entity that is computed whenever what it reads changes."""
        self._perform, self._record = perform, record
        if isinstance(subject, str):
            self._computed(subject)
        else:
            self._routine(subject)

    def _routine(self, routine: Routine) -> None:
        self._begin(routine.body)
        if routine.domain == "script":
            call = {"call": {"action": f"script.{routine.key}"}}
            self._branch(Aim(routine, call=call), routine.main)
        elif routine.triggers:
            self._branch(Aim(routine), routine.main)
        for at, (entry, branch) in enumerate(routine.embedded):
            names = (n for n, d in self._wiring.defined.items() if d.node is entry)
            if (name := next(names, None)) and (made := call_for(self._guesses, name, branch.path)):
                self._entity = name, at
                self._branch(Aim(routine, call=made), branch)

    def _computed(self, entity_id: str) -> None:
        self._begin(self._wiring.defined[entity_id].node, entity_id)
        if self._aim(Aim(None)) is not None:
            self._record.entities.add(entity_id)
            block = self._blocks.get(self._top)
            scope = block.scope_of(self._top) if block else Scope()
            steps = {n for branch in self._embedded.get(self._top, ()) for n in branch.node.walk()}
            self._take_ways(Aim(None), scope, (n for n in self._top.walk() if n not in steps))

    def _begin(self, top: Node, entity_id: str | None = None) -> None:
        self._top = top
        self._entity = entity_id, None
        self._tried: dict[str, set[Part] | None] = {}
        self._ways: dict[Part, Aim] = {}  # what first reached each part
        self._met: set[tuple[Part, str]] = set()  # each part, with the types of trigger that did
        self._route = lru_cache(maxsize=256)(self._plain_route)

    def _branch(self, start: Aim, branch: Branch) -> None:
        routine, steps = start.routine, steps_in(branch.steps)
        assert routine
        self._start, first = start, next(iter(steps), None)
        triggers = [] if start.call else routine.triggers
        starts: list[Trigger | None] = [*triggers] or [None]
        for trigger in starts:
            if self._aim(start._replace(trigger=trigger, step=first)) is None:
                return  # it did not load
        # What `trigger` holds differs by the type of trigger, so each type takes each branch.
        is_told = any("trigger" in node.text for node in routine.body.walk() if node.is_template)
        kinds = dict.fromkeys(trigger.type for trigger in triggers) if is_told else {}
        for step in steps:
            possible = [t for t in triggers if t.id in (step.scope.trigger_ids or (t.id,))]
            if step not in self._ways:
                self._reach(step, possible)
            for kind in (kind for kind in kinds if (step, kind) not in self._met):
                routes = (self._route(step, t) for t in possible if t.type == kind)
                if found := next((one for one in routes if not one.clashes), None):
                    self._run(found)
        self._vary(steps)
        if is_told and any(_WHICH_FIRED.search(node.text) for node in routine.body.walk()):
            for trigger in triggers:
                for which in range(1, min(len(self._wiring.targets(trigger)), _MOST_ENTITIES)):
                    self._aim(start._replace(trigger=trigger, step=first, which=which))
        if branch is routine.main:
            self._vary_the_rest(routine, steps)

    def _reach(self, step: Part, triggers: list[Trigger]) -> None:
        for found, assumes in self._attempts(step, triggers):
            if step in (self._run(found, assumes) or ()):
                return

    def _attempts(self, step: Part, triggers: list[Trigger]) -> Iterator[tuple[Route, bool]]:
        """The likeliest first, each with whether to assume what cannot be known."""
        routes = []
        for trigger in [None] if self._start.call else triggers:
            routes.append(self._route(step, trigger))
            if not routes[-1].clashes:
                yield routes[-1], False
        routes.sort(key=lambda found: found.clashes)
        for found in routes[:2]:
            aim = found.aim
            watched = self._wiring.targets(aim.trigger) if aim.trigger else []
            others = [aim._replace(which=n) for n in range(1, min(len(watched), _MOST_ENTITIES))]
            others += [aim._replace(times_out=True)] * bool(found.at_pauses)
            others += [aim._replace(seed=seed) for seed in range(_GAMBLES)]
            yield found, False
            yield from ((route(self._guesses, other), False) for other in others)
        yield from ((found, True) for found in routes[:3] if not found.clashes)

    def _vary(self, steps: list[Part]) -> None:
        """Takes each branch of each template, and has each wait both end and run out."""
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            if (aim := self._ways.get(step)) is None:
                continue
            if isinstance(step, Wait) and step.length and following:
                self._aim(aim._replace(step=following, times_out=False))
                self._aim(aim._replace(step=following, times_out=True))
            self._take_ways(aim._replace(step=step), step.scope, step.templates)
            for branch in step.branches:
                self._vary_conditions(aim, branch)

    def _vary_the_rest(self, routine: Routine, steps: list[Part]) -> None:
        """Its own conditions and variables, and the entities of a template block."""
        first = self._start._replace(trigger=next(iter(routine.triggers), None))
        aim = self._ways.get(steps[0], first) if steps else first
        inner = {node for part in routine.parts for node in part.node.walk()}
        self._take_ways(aim, routine.scope, (n for n in routine.body.walk() if n not in inner))
        self._vary_conditions(aim, routine.main)

    def _vary_conditions(self, aim: Aim, branch: Branch) -> None:
        for top in branch.conditions:
            for condition in top.walk():
                self._take_ways(aim._replace(step=top), condition.scope, condition.templates)

    def _take_ways(self, aim: Aim, scope: Scope, nodes: Iterable[Node]) -> None:
        for node in (node for node in nodes if node.is_template):
            for way in ways_through(scope, node, aim.trigger)[:_MOST_WAYS]:
                if not (found := route(self._guesses, aim._replace(way=(scope, way)))).clashes:
                    self._run(found)

    def _stays(self, take: Take, fault: Fault) -> bool:
        """With each state in turn that the entities it read could as well have had."""
        choices = {name: others for name, others in fault["unless"].items() if others}
        changes = [{name: state} for name, others in choices.items() for state in others]
        changes += [{name: others[0] for name, others in choices.items()}] * (len(choices) > 1)
        if len(changes) > _MOST_CHANGES:
            return False
        for change in changes:
            other = take.copy()
            other["given"] = take["given"] | {n: StateUpdate(state=s) for n, s in change.items()}
            if all(seen["node"] != fault["node"] for seen in self._perform(other)["faults"]):
                return False
        return True

    def _plain_route(self, step: Part, trigger: Trigger | None) -> Route:
        return route(self._guesses, self._start._replace(step=step, trigger=trigger))

    def _aim(self, aim: Aim) -> set[Part] | None:
        return self._run(route(self._guesses, aim))

    def _run(self, found: Route, assumes: bool = False) -> set[Part] | None:
        """The parts that ran; None if there was nothing to run."""
        aim, record = found.aim, self._record
        position = self._positions[aim.routine] if aim.routine else None
        take = take_of(self._guesses, found, position, self._words(self._top), assumes)
        take["entity"], take["branch"] = self._entity
        if (key := repr(take)) in self._tried or len(self._tried) >= _MOST_TAKES:
            return self._tried.get(key, set())
        result = self._perform(take)
        reached = {self._parts[routine][at] for routine, at in result["reached"]}
        (record.assumed if result["has_assumed"] else record.reached).update(reached)
        record.fired.update([aim.trigger] if aim.trigger and result["fired"] else [])
        faults = [fault for fault in result["faults"] if self._stays(take, fault)]
        effort = aim.call is not None, len(found.given)
        record.faults += [
            Sighting(fault, in_words(found, take), aim.routine, effort, found) for fault in faults
        ]
        for part in () if result["has_assumed"] else reached:
            self._ways.setdefault(part, aim._replace(way=None))
            self._met.add((part, aim.trigger.type if aim.trigger else ""))
        record.is_unloaded |= not result["began"]
        self._tried[key] = reached if result["began"] else None
        return self._tried[key]
