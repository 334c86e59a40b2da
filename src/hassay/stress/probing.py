"""Triggers an automation, and tries each fault on it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from hassay.logic.routines import Routine
from hassay.logic.triggers import Trigger
from hassay.stress.faults import (
    clock_changes,
    drops,
    jumps,
    loops,
    outages,
    put_back,
    readings,
    restarts,
)
from hassay.stress.firings import Firings
from hassay.stress.neighbours import Neighbours
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, described
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import Unfinished

MOST_TRIALS = 60  # of one automation
_MOST_FIRINGS = 6  # spent on getting it past its conditions

Lead = tuple[Probe, Reproduction]  # a fault that showed with the rest of the home left out


@dataclass
class SearchPlan:
    """What every automation's trials are drawn from."""

    guesses: StateGuesser
    seed: int
    neighbours: Neighbours
    nights: dict[str, datetime]
    readers: dict[str, list[str]]  # the templates and meters that name each entity

    def firings(self, routine: Routine) -> Firings:
        return Firings(self.guesses, routine, self.seed)

    def probes(self, firings: Firings) -> Iterator[Probe]:
        yield from loops.probes(firings, self.neighbours)
        yield from restarts.probes(firings, self.neighbours)
        yield from put_back.probes(firings)
        yield from drops.probes(firings)
        yield from clock_changes.probes(firings, self.nights)
        yield from readings.probes(firings)
        yield from jumps.probes(firings)
        yield from outages.probes(firings)


@dataclass
class SearchResult:
    found: dict[object, Reproduction] = field(default_factory=dict)
    triggered: set[Routine] = field(default_factory=set)
    acted: set[Routine] = field(default_factory=set)
    cut_short: set[Routine] = field(default_factory=set)  # it had more faults to try
    obstacles: dict[Routine, str] = field(default_factory=dict)
    refused: dict[tuple[Routine, Trigger], str] = field(default_factory=dict)
    unfinished: dict[tuple[str, str], str] = field(default_factory=dict)  # by rule and subject: why

    def add(self, later: "SearchResult") -> None:
        self.found = {**self.found, **later.found, **self.found}
        self.triggered |= later.triggered
        self.acted |= later.acted
        self.cut_short |= later.cut_short
        self.obstacles |= later.obstacles
        self.refused |= later.refused
        self.unfinished |= later.unfinished

    def note_unfinished(self, probe: Probe, why: Unfinished) -> None:
        subject = described(probe.firing.routine) if probe.firing else probe.entity
        self.unfinished.setdefault((probe.rule, subject), str(why))


def screen(
    plan: SearchPlan,
    runner: PartRunner,
    firings: Firings,
    probes: list[Probe],
    outcome: SearchResult,
) -> Iterator[Lead]:
    routine, guesses = firings.routine, plan.guesses
    state = guesses.states.get(guesses.wiring.entity_of(routine) or "", {}).get("state")
    if state in ("off", "unavailable"):
        outcome.obstacles[routine] = "it is turned off" if state == "off" else "it did not load"
        return
    runner = runner.watching(firings.commanded)
    if len(probes) > MOST_TRIALS:
        outcome.cut_short.add(routine)
    yield from leads(runner, probes[:MOST_TRIALS], outcome)
    yield from leads(runner, _trigger(runner.only([routine]), firings, outcome), outcome)


def leads(runner: PartRunner, probes: Iterable[Probe], outcome: SearchResult) -> Iterator[Lead]:
    seen = set()
    looping: set[Routine] = set()  # whatever else these do wrong may come of that
    for probe in probes:
        own = [probe.firing.routine] if probe.firing else []
        if own and ((probe.rule, frozenset(own)) in seen or own[0] in looping):
            continue
        try:
            found = probe.judge(runner.only([*own, *probe.company]))
        except Unfinished as why:
            outcome.note_unfinished(probe, why)
            continue
        if found and found.key not in seen:
            seen.add(found.key)
            looping.update(found.routines if found.rule == "automation-loop" else ())
            yield probe, found


def _trigger(runner: PartRunner, firings: Firings, outcome: SearchResult) -> Iterator[Probe]:
    """Notes whether it can be made to act, unless a trial has shown that. A runaway is a loop."""
    routine = firings.routine
    ways = (firing for trigger in firings.triggers for firing in firings.plain(trigger))
    for _, firing in zip(range(_MOST_FIRINGS), ways, strict=False):
        if routine in runner.acted:
            break
        result = runner.attempt(firing.trial)
        if loops.runaway(runner, result):
            runner.triggered.add(routine)
            yield loops.loop_probe(firing, [])
            break
        why = result.refusal or f"no way was found to fire its {firing.trigger.type} trigger"
        outcome.obstacles.setdefault(routine, why.partition("\n")[0])
        if result.refusal:
            outcome.refused.setdefault((routine, firing.trigger), why.partition("\n")[0])
    outcome.triggered |= runner.triggered & {routine}
    outcome.acted |= runner.acted & {routine}
