"""Triggers an automation, tries each fault on it, and keeps what the whole home reproduces."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice

from hassay.logic.routines import Routine
from hassay.stress import clock_changes, outages, restarts, succession
from hassay.stress.lab import Found, Probe, TrialRunner
from hassay.stress.recipes import Recipe, recipes, triggers_of
from hassay.trials.trial import Result

MOST_TRIGGERS = 6
_MOST_PROBES = 15  # trials spent on making one test smaller


@dataclass(frozen=True)
class Plan:
    """What every automation's trials are drawn from."""

    seed: int
    neighbours: succession.Neighbours
    nights: dict[str, datetime]


@dataclass
class Outcome:
    found: dict[object, Found] = field(default_factory=dict)
    triggered: set[Routine] = field(default_factory=set)
    acted: set[Routine] = field(default_factory=set)
    obstacles: dict[Routine, str] = field(default_factory=dict)

    def add(self, later: "Outcome") -> None:
        self.found = {**self.found, **later.found, **self.found}
        self.triggered |= later.triggered
        self.acted |= later.acted
        self.obstacles |= later.obstacles


@dataclass
class ProbeRunner:
    """Tries faults in `lab`, which may be an excerpt, and confirms them in `whole`."""

    plan: Plan
    lab: TrialRunner
    whole: TrialRunner
    outcome: Outcome

    def automation(self, routine: Routine) -> None:
        self.suspicions(self._suspicions(routine), routine)

    def _suspicions(self, routine: Routine) -> Iterator[Probe]:
        plan, values = self.plan, self.lab.values
        state = values.states.get(values.wiring.entity_of(routine) or "", {}).get("state")
        if state in ("off", "unavailable"):
            why = "it is turned off" if state == "off" else "it did not load"
            self.outcome.obstacles[routine] = why
            return
        for trigger in triggers_of(routine)[:MOST_TRIGGERS]:
            drafts = list(recipes(values, routine, trigger, plan.seed))
            if not drafts:
                continue
            if recipe := self._working(drafts):
                yield from succession.suspicions(values, plan.neighbours, recipe)
                yield from outages.suspicions(values, recipe)
                yield from restarts.suspicions(values, recipe)
            yield from clock_changes.suspicions(values, recipe or drafts[0], plan.nights)

    def _working(self, drafts: list[Recipe]) -> Recipe | None:
        """The first recipe that makes a call, or else the first that got to an action."""
        lab, outcome, routine, fallback = self.lab, self.outcome, drafts[0].routine, None
        for recipe in drafts:
            result = lab.run(recipe.firing)
            if succession.runaway(lab, result):
                outcome.triggered.add(routine)
                self.suspicions([Probe(partial(succession.loops, recipe), recipe.background)])
                return None
            why = result.refusal or f"no way was found to fire its {recipe.trigger.type} trigger"
            outcome.obstacles.setdefault(routine, why.partition("\n")[0])
            if runs := lab.runs(result, routine):
                outcome.triggered.add(routine)
            if any(run["acted"] for run in runs):
                outcome.acted.add(routine)
                fallback = fallback or recipe
                if lab.calls(result, routine):
                    return recipe
        return fallback

    def suspicions(self, suspicions: Iterable[Probe], routine: Routine | None = None) -> None:
        lab, known = self.lab, self.outcome.found
        for suspicion in suspicions:
            if (suspicion.rule, frozenset([routine])) in known:
                continue
            found = suspicion.judge(lab)
            if not found or _key(found) in known:
                continue
            # As few starting states as will do, and on the whole home.
            spare = _spare(lab, found, suspicion.optional)
            is_lean = spare and _is_same(suspicion.judge(lab.without(spare)), found)
            for whole in [*[self.whole.without(spare)] * bool(is_lean), self.whole]:
                if (confirmed := suspicion.judge(whole)) and _is_same(confirmed, found):
                    known[_key(confirmed)] = _finished(whole, confirmed)
                    break


def _spare(lab: TrialRunner, found: Found, optional: Iterable[str]) -> list[str]:
    """The starting states without which the test goes as it did, found by halving."""
    given = found.test.given
    needed = {*found.entities, *(name for step in found.test.steps for name in step.get("set", ()))}
    candidates = sorted((set(optional) & given.keys()) - needed)
    pending = [[name for name in candidates if given[name].get("state") != "unavailable"]]

    def actions(result: Result) -> set[str]:
        return {call["action"] for r in found.routines for call in lab.calls(result, r)}

    usual, spare = _outcome(lab, found), list[str]()
    for part in islice(filter(None, pending), _MOST_PROBES):
        result = _outcome(lab.without([*spare, *part]), found)
        if len(result.errors) <= len(usual.errors) and actions(result) == actions(usual):
            spare += part
        elif len(part) > 1:
            pending += [part[: len(part) // 2], part[len(part) // 2 :]]
    return spare


def _key(found: Found) -> object:
    """An automation has one finding of a kind, though several triggers may show it."""
    return found.rule, frozenset(found.routines) or found.at.location


def _is_same(one: Found | None, other: Found) -> bool:
    return one is not None and _key(one) == _key(other)


def _outcome(lab: TrialRunner, found: Found) -> Result:
    return lab.run(replace(found.test, steps=found.test.steps[:-1]))


def _finished(lab: TrialRunner, found: Found) -> Found:
    test = lab.as_run(found.test)
    result = _outcome(lab, found)
    return replace(found, test=test.also_given(lab.bystanders(result, found.routines)).tidied())
