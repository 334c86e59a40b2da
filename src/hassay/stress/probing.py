"""Triggers an automation, tries each fault on it, and keeps what the whole home reproduces."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from hassay.logic.routines import Routine
from hassay.logic.triggers import Trigger
from hassay.stress import clock_changes, outages, restarts, succession
from hassay.stress.neighbours import Neighbours
from hassay.stress.probes import Probe, Reproduction, described
from hassay.trials.recipes import Recipe, recipes
from hassay.trials.runner import TrialRunner, Unfinished
from hassay.trials.shrinking import shrink
from hassay.trials.trial import Result

MOST_TRIGGERS = 6
_MOST_TRIES = 15  # trials spent on making one test smaller


@dataclass(frozen=True)
class SearchPlan:
    """What every automation's trials are drawn from."""

    seed: int
    neighbours: Neighbours
    nights: dict[str, datetime]


@dataclass
class SearchResult:
    found: dict[object, Reproduction] = field(default_factory=dict)
    triggered: set[Routine] = field(default_factory=set)
    acted: set[Routine] = field(default_factory=set)
    obstacles: dict[Routine, str] = field(default_factory=dict)
    refused: dict[tuple[Routine, Trigger], str] = field(default_factory=dict)
    unfinished: dict[tuple[str, str], str] = field(default_factory=dict)  # by rule and subject: why

    def add(self, later: "SearchResult") -> None:
        self.found = {**self.found, **later.found, **self.found}
        self.triggered |= later.triggered
        self.acted |= later.acted
        self.obstacles |= later.obstacles
        self.refused |= later.refused
        self.unfinished |= later.unfinished


@dataclass
class ProbeRunner:
    """Tries faults in `runner`, which may be an excerpt, and confirms them in `whole`."""

    plan: SearchPlan
    runner: TrialRunner
    whole: TrialRunner
    outcome: SearchResult

    def automation(self, routine: Routine) -> None:
        self.try_all(self._probes(routine), routine)

    def _probes(self, routine: Routine) -> Iterator[Probe]:
        plan, guesses = self.plan, self.runner.guesses
        state = guesses.states.get(guesses.wiring.entity_of(routine) or "", {}).get("state")
        if state in ("off", "unavailable"):
            why = "it is turned off" if state == "off" else "it did not load"
            self.outcome.obstacles[routine] = why
            return
        for trigger in routine.triggers[:MOST_TRIGGERS]:
            drafts = list(recipes(guesses, routine, trigger, plan.seed))
            if not drafts:
                continue
            if recipe := self._working(drafts):
                self.outcome.refused.pop((routine, trigger), None)
                yield from succession.probes(guesses, plan.neighbours, recipe)
                yield from outages.probes(guesses, recipe)
                yield from restarts.probes(guesses, recipe)
            yield from clock_changes.probes(guesses, recipe or drafts[0], plan.nights)

    def _working(self, drafts: list[Recipe]) -> Recipe | None:
        """The first recipe that makes a call, or else the first that got to an action."""
        runner, outcome, routine, fallback = self.runner, self.outcome, drafts[0].routine, None
        for recipe in drafts:
            result = runner.attempt(recipe.firing)
            if succession.runaway(runner, result):
                outcome.triggered.add(routine)
                self.try_all([succession.loop_probe(recipe)], routine)
                return None
            why = result.refusal or f"no way was found to fire its {recipe.trigger.type} trigger"
            outcome.obstacles.setdefault(routine, why.partition("\n")[0])
            if result.refusal:
                outcome.refused.setdefault((routine, recipe.trigger), why.partition("\n")[0])
            if runs := runner.runs(result, routine):
                outcome.triggered.add(routine)
            if any(run["acted"] for run in runs):
                outcome.acted.add(routine)
                fallback = fallback or recipe
                if runner.calls(result, routine):
                    return recipe
        return fallback

    def try_all(self, probes: Iterable[Probe], routine: Routine | None = None) -> None:
        for probe in probes:
            if (probe.rule, frozenset([routine])) in self.outcome.found:
                continue
            try:
                self._try(probe)
            except Unfinished as why:
                subject = described(routine) if routine else probe.subject
                self.outcome.unfinished.setdefault((probe.rule, subject), str(why))

    def _try(self, probe: Probe) -> None:
        runner, known = self.runner, self.outcome.found
        found = probe.judge(runner)
        if not found or _key(found) in known:
            return
        # As few starting states as will do, and on the whole home.
        with suppress(Unfinished):
            spare = _spare(runner, found, probe.optional)
            is_lean = spare and _is_same(probe.judge(runner.without(spare)), found)
            if is_lean and self._confirm(probe, found, self.whole.without(spare)):
                return
        self._confirm(probe, found, self.whole)

    def _confirm(self, probe: Probe, found: Reproduction, whole: TrialRunner) -> bool:
        confirmed = probe.judge(whole)
        if confirmed and _is_same(confirmed, found):
            self.outcome.found[_key(confirmed)] = _finished(whole, confirmed)
        return _key(found) in self.outcome.found


def _spare(runner: TrialRunner, found: Reproduction, optional: Iterable[str]) -> set[str]:
    """The starting states without which the test goes as it did."""
    given = found.test.given
    needed = {*found.entities, *(name for step in found.test.steps for name in step.get("set", ()))}
    candidates = {
        n for n in optional if n in given and given[n].get("state") != "unavailable"
    } - needed
    candidates.difference_update(runner.undefined_helpers)
    usual = _outcome(runner, found)

    def actions(result: Result) -> set[str]:
        return {call["action"] for r in found.routines for call in runner.calls(result, r)}

    def goes_as_usual(kept: list[str]) -> bool:
        result = _outcome(runner.without(candidates.difference(kept)), found)
        return len(result.errors) <= len(usual.errors) and actions(result) == actions(usual)

    return candidates.difference(shrink(sorted(candidates), goes_as_usual, _MOST_TRIES))


def _key(found: Reproduction) -> object:
    """An automation has one finding of a kind, though several triggers may show it."""
    return found.rule, frozenset(found.routines) or found.at.location


def _is_same(one: Reproduction | None, other: Reproduction) -> bool:
    return one is not None and _key(one) == _key(other)


def _outcome(runner: TrialRunner, found: Reproduction) -> Result:
    return runner.attempt(replace(found.test, steps=found.test.steps[:-1]))


def _finished(runner: TrialRunner, found: Reproduction) -> Reproduction:
    result = _outcome(runner, found)
    test = runner.settled(runner.as_run(found.test), result, found.routines)
    return replace(found, test=test.also_given(runner.bystanders(result, found.routines)).tidied())
