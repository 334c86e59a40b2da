"""Shares a home's automations out among excerpts of it, and those among engines."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from operator import call

from hassay.client.engines import Engines
from hassay.client.parallel import in_parallel, workers_for
from hassay.logic.routines import Routine
from hassay.stress import clock_changes, computed, restarts, succession
from hassay.stress.excerpt import excerpt
from hassay.stress.lab import TrialRunner
from hassay.stress.trying import Outcome, Plan, ProbeRunner
from hassay.stress.values import Values
from hassay.trials.trial import Trial, wait

_PER_EXCERPT = 12
_SMALL_HOME = 30  # routines; an excerpt of one so small saves nothing
_AT_REST = 600  # seconds in which the home shows what runs of its own accord
_MOST_BYSTANDING = 1000  # runs and calls of one unrelated automation that a trial sits through


class Search:
    """Batches of automations are tried apart, so the number of engines changes no result."""

    def __init__(self, engines: Engines, values: Values, seed: int) -> None:
        self.values = values
        self.lost: list[str] = []
        self._whole = TrialRunner(engines, values, self.lost)
        self._engines, self._project = engines, engines.project
        every = [r for r in self._project.routines if r.domain == "automation"]
        self._neighbours = succession.Neighbours(values, every)
        self._plan = Plan(seed, self._neighbours, clock_changes.changes(values.zone))
        self._restless = self._at_rest()

    def run(
        self, chosen: list[Routine], templates: bool, jobs: int | None, tell: Callable[[int], None]
    ) -> Outcome:
        batches = [chosen[n : n + _PER_EXCERPT] for n in range(0, len(chosen), _PER_EXCERPT)]
        work: list[Callable[[], Outcome]] = [self._templates] * templates
        work += [partial(self._automations, batch) for batch in batches]
        workers, outcome = workers_for(len(work), jobs), Outcome()
        for number, part in enumerate(in_parallel(call, work, workers), not templates):
            outcome.add(part)
            tell(min(number * _PER_EXCERPT, len(chosen)))
        return outcome

    def _templates(self) -> Outcome:
        trying = ProbeRunner(self._plan, self._whole, self._whole, Outcome())
        trying.suspicions(computed.suspicions(self._whole))
        return trying.outcome

    def _automations(self, batch: list[Routine]) -> Outcome:
        lab, outcome = self._whole, Outcome()
        companies = {routine: self._company(routine) for routine in batch}
        with ExitStack() as stack:
            if len(self._project.routines) > _SMALL_HOME:
                involved = [other for company in companies.values() for other in company]
                part = self._engines.beside(excerpt(self.values.wiring, involved))
                lab = TrialRunner(stack.enter_context(part), self.values, self.lost)
            for routine, company in companies.items():
                whole = self._whole.hushing(self._unrelated(company))
                others = {r: -1.0 for r in self._restless if r not in company}  # always off
                own = whole if lab is self._whole else lab.hushing(others)
                ProbeRunner(self._plan, own, whole, outcome).automation(routine)
        return outcome

    def _company(self, routine: Routine) -> list[Routine]:
        """It, and the automations that may have a part in what it does."""
        rivals = [other for _, other, _ in self._neighbours.rivals(routine)]
        waiting = (
            self._neighbours.woken_by(routine) if restarts.timers(self.values, routine) else []
        )
        return [routine, *rivals, *waiting, *self._neighbours.in_a_ring_with(routine)]

    def _at_rest(self) -> dict[Routine, int]:
        """Automations that keep running of their own accord, with their runs and calls."""
        lab = self._whole
        result = lab.run(Trial((wait(_AT_REST),)))
        runs = Counter(lab.routines[run["routine"]] for run in result.runs)
        calls = Counter(map(lab.maker, result.calls))
        return {
            routine: runs[routine] + calls[routine]
            for routine in lab.routines
            if routine.domain == "automation"
            and (runs[routine] > 1 or any(part.type == "time_pattern" for part in routine.parts))
        }

    def _unrelated(self, company: list[Routine]) -> dict[Routine, float]:
        """For restless automations that share no entity with these, how long each is borne."""
        wiring = self.values.wiring

        def named(routine: Routine) -> list[str]:
            return wiring.behind(wiring.named_in(routine.body))

        shared = {name for routine in company for name in named(routine)}
        return {
            routine: _AT_REST * _MOST_BYSTANDING / amount
            for routine, amount in self._restless.items()
            if amount and routine not in company and shared.isdisjoint(named(routine))
        }
