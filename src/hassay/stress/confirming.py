"""Makes a finding of a lead: it must show among its neighbours, and its cure must do no harm."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace

from hassay.client.engines import Engines
from hassay.client.process import RequestRefused, TimedOut
from hassay.protocol import StateUpdate
from hassay.stress.cures import trying
from hassay.stress.cures.rewriting import Cure
from hassay.stress.faults import computed
from hassay.stress.faults.readings import GONE
from hassay.stress.parts import PartRunner, part_of
from hassay.stress.probes import Probe, Reproduction
from hassay.stress.probing import MOST_TRIALS, SearchPlan
from hassay.testing.acts import act
from hassay.testing.expectations import Unmet, verify
from hassay.testing.model import Step
from hassay.trials.runner import Unfinished
from hassay.trials.shrinking import shrink
from hassay.trials.trial import Result, Trial

_MOST_CURES = 4
_MOST_TRIES = 8  # trials spent on making one test smaller
_MOST_USERS = 4  # of an entity that a cure changes, on which faults are tried again


class Confirmation:
    def __init__(self, whole: Engines, plan: SearchPlan, probe: Probe, lead: Reproduction) -> None:
        self._whole, self._plan, self._probe, self._lead = whole, plan, probe, lead
        self._firings = plan.firings(probe.firing.routine) if probe.firing else None
        self._entities = [probe.entity] if probe.entity else []
        if probe.firing:
            own = [probe.firing.routine, *lead.routines, *probe.company]
            changed = [name for step in lead.test.steps for name in step.get("set", ())]
            self._routines = plan.neighbours.around(own, lead.entities, changed)
            self._patients = [probe.firing.routine]
        else:
            # Giving an entity an `availability` sends outages on to what uses it.
            wiring = plan.guesses.wiring
            uses = (use for use in wiring.users(probe.entity, "triggers", "reads"))
            users = dict.fromkeys(use.routine for use in uses if use.routine.domain == "automation")
            self._patients = list(users)[:_MOST_USERS]
            block = computed.block_behind(wiring, probe.entity)
            self._routines = [*self._patients, *filter(None, [block])]
            self._entities += plan.readers.get(probe.entity, [])[:_MOST_USERS]

    def finding(self) -> Reproduction | None:
        """Raises Unfinished where it cannot be told."""
        with self._part() as runner:
            if not self._firings:
                runner = runner.only([])
            if (found := self._lean(runner)) is None:
                return None
            found.test, found.company = _finished(runner, found), self._routines
            self._ordeals = list(self._ordeals_of()) if found.cures else []
            self._usual = [self._outcome(runner, ordeal) for ordeal in self._ordeals]
        sound = (cure for cure in found.cures[:_MOST_CURES] if self._is_sound(cure, found))
        found.advice = next((cure.advice for cure in sound), None)
        return found

    def _part(self, cure: Cure | None = None) -> AbstractContextManager[PartRunner]:
        return part_of(self._whole, self._plan.guesses, self._routines, self._entities, cure)

    def _lean(self, runner: PartRunner) -> Reproduction | None:
        """With only the starting states that it needs, if there are any to spare."""
        lead, firing = self._lead, self._probe.firing
        runner = runner.watching(self._firings.commanded if self._firings else ())
        if firing and (spare := _spare(runner, lead, firing.background)):
            with suppress(Unfinished):
                found = self._probe.judge(lean := runner.without(spare))
                if found and found.key == lead.key:
                    return replace(found, test=lean.as_run(found.test))
        found = self._probe.judge(runner)
        return found if found and found.key == lead.key else None

    def _ordeals_of(self) -> Iterator[trying.Ordeal]:
        if self._firings and self._probe.firing:
            test = self._lead.test
            if self._lead.rule == "outage-raises" and GONE in test.given.values():
                # What it did before it raised must not be lost with the error.
                yield trying.Ordeal(replace(test, steps=test.steps[:-1]), "steps")
            yield from trying.ordeals(self._firings, self._probe.firing)
        else:
            yield trying.Ordeal(computed.at_rest(self._plan.guesses, self._probe.entity), "calls")

    def _outcome(self, runner: PartRunner, ordeal: trying.Ordeal) -> trying.Outcome | None:
        if self._firings:
            return trying.outcome(runner.watching(self._firings.commanded), self._firings, ordeal)
        return trying.value(runner.only([]), self._probe.entity, ordeal)

    def _is_sound(self, cure: Cure, found: Reproduction) -> bool:
        """The test passes, no ordeal goes worse, and no fault shows that did not before."""
        with self._part(cure) as cured:
            if not _passes(cured if self._firings else cured.only([]), found.test):
                return False
            for ordeal, usual in zip(self._ordeals, self._usual, strict=True):
                if cure.keeps_calls or not self._firings:
                    if trying.is_worse(ordeal, usual, self._outcome(cured, ordeal)):
                        return False
                elif found.rule == "automation-loop" and not trying.still_acts(
                    usual, self._outcome(cured, ordeal)
                ):
                    return False
            showing = [probe for probe in self._probes(cured) if _shows(cured, probe)]
        if not showing:
            return True
        with self._part() as runner:
            return all(_shows(runner, probe) for probe in showing)

    def _probes(self, runner: PartRunner) -> Iterator[Probe]:
        for routine in self._patients:
            firings = self._firings or self._plan.firings(routine)
            yield from list(self._plan.probes(firings))[:MOST_TRIALS]
        yield from computed.probes(runner.only([]), self._entities)


def _shows(runner: PartRunner, probe: Probe) -> bool:
    """One that does not finish counts, so that a cure is not let through by a runaway."""
    if probe.firing:
        uses = runner.wiring.uses(probe.firing.routine)
        runner = runner.watching(use.entity for use in uses if use.how == "writes")
    try:
        return probe.judge(runner if probe.firing else runner.only([])) is not None
    except Unfinished:
        return True


def _spare(runner: PartRunner, found: Reproduction, guessed: dict[str, StateUpdate]) -> set[str]:
    """The guessed starting states without which the test goes as it did."""
    moved = (name for step in found.test.steps for name in step.get("set", ()))
    candidates = {name for name, state in guessed.items() if found.test.given.get(name) == state}
    candidates -= {*found.entities, *moved, *runner.undefined_helpers}

    def course(left_out: set[str]) -> tuple[int, set[str]]:
        result = _ran(runner.without(left_out), found)
        calls = (call for routine in found.routines for call in runner.calls(result, routine))
        return len(result.errors), {call["action"] for call in calls}

    def goes_as_usual(kept: list[str]) -> bool:
        return course(candidates.difference(kept)) == course(set())

    return candidates.difference(shrink(sorted(candidates), goes_as_usual, _MOST_TRIES))


def _ran(runner: PartRunner, found: Reproduction) -> Result:
    return runner.attempt(replace(found.test, steps=found.test.steps[:-1]))


def _finished(runner: PartRunner, found: Reproduction) -> Trial:
    result, involved = _ran(runner, found), found.routines
    test = runner.settled(found.test, result, involved)
    return test.also_given(runner.bystanders(result, involved)).tidied()


def _passes(runner: PartRunner, test: Trial) -> bool:
    engines, given = runner.engines, runner.given_to(test)
    try:
        with engines.take() as engine, engine.open(test.at, given) as home:
            for written in test.steps[:-1]:
                act(home, Step.model_validate(written))
            verify(engines, home, Step.model_validate(test.steps[-1]))
            return not home.errors
    except (Unmet, RequestRefused, TimedOut):
        return False
