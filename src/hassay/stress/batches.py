"""Shares a home's automations out among excerpts of it, and those among engines."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from operator import call

from hassay.base.progress import Advance, emit
from hassay.client.engines import Engines
from hassay.client.parallel import in_parallel, workers_for
from hassay.logic.routines import Routine
from hassay.logic.triggers import TimePatternTrigger
from hassay.stress import clock_changes, computed, restarts
from hassay.stress.neighbours import Neighbours
from hassay.stress.probing import ProbeRunner, SearchPlan, SearchResult
from hassay.trials.excerpt import excerpt
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import TrialRunner
from hassay.trials.trial import Trial, wait

_PER_EXCERPT = 12
_SMALL_HOME = 30  # routines; an excerpt of one so small saves nothing
_AT_REST = 600  # seconds in which the home shows what runs of its own accord
_MOST_BYSTANDING = 1000  # runs and calls of one unrelated automation that a trial sits through


class Search:
    """Batches of automations are tried apart, so the number of engines changes no result."""

    def __init__(self, engines: Engines, guesses: StateGuesser, seed: int) -> None:
        self.guesses = guesses
        self._results: list[SearchResult] = []
        self._whole = TrialRunner(engines, guesses)
        self._engines, self._project = engines, engines.project
        every = [r for r in self._project.routines if r.domain == "automation"]
        self._neighbours = Neighbours(guesses.wiring, every)
        self._plan = SearchPlan(seed, self._neighbours, clock_changes.changes(guesses.zone))
        self._restless = self._at_rest()

    @property
    def result(self) -> SearchResult:
        """What has been found, also when the search could not go on."""
        whole = SearchResult()
        for part in self._results:
            whole.add(part)
        return whole

    def run(self, chosen: list[Routine], templates: bool, jobs: int | None) -> None:
        batches = [chosen[n : n + _PER_EXCERPT] for n in range(0, len(chosen), _PER_EXCERPT)]
        work: list[Callable[[SearchResult], None]] = [self._templates] * templates
        work += [partial(self._automations, batch) for batch in batches]
        self._results = [SearchResult() for _ in work]
        tasks = [partial(job, part) for job, part in zip(work, self._results, strict=True)]
        done = in_parallel(call, tasks, workers_for(len(work), jobs))
        for number, _ in enumerate(done, not templates):
            emit(
                Advance(
                    "stressed", min(number * _PER_EXCERPT, len(chosen)), len(chosen), "automation"
                )
            )

    def _templates(self, outcome: SearchResult) -> None:
        ProbeRunner(self._plan, self._whole, self._whole, outcome).try_all(
            computed.probes(self._whole)
        )

    def _automations(self, batch: list[Routine], outcome: SearchResult) -> None:
        runner = self._whole
        groups = {routine: self._related(routine) for routine in batch}
        with ExitStack() as stack:
            if len(self._project.routines) > _SMALL_HOME:
                involved = [other for related in groups.values() for other in related]
                part = self._engines.beside(excerpt(self.guesses.wiring, involved))
                runner = TrialRunner(stack.enter_context(part), self.guesses)
            for routine, related in groups.items():
                whole = self._whole.with_disabled(self._unrelated(related))
                others = {r: -1.0 for r in self._restless if r not in related}  # always off
                own = whole if runner is self._whole else runner.with_disabled(others)
                ProbeRunner(self._plan, own, whole, outcome).automation(routine)

    def _related(self, routine: Routine) -> list[Routine]:
        """It, and the automations that may have a part in what it does."""
        rivals = [other for _, other, _ in self._neighbours.rivals(routine)]
        waiting = (
            self._neighbours.woken_by(routine) if restarts.timers(self.guesses, routine) else []
        )
        return [routine, *rivals, *waiting, *self._neighbours.in_a_ring_with(routine)]

    def _at_rest(self) -> dict[Routine, int]:
        """Automations that keep running of their own accord, with their runs and calls."""
        runner = self._whole
        result = runner.attempt(Trial((wait(_AT_REST),)))
        runs = Counter(runner.routines[run["routine"]] for run in result.runs)
        calls = Counter(map(runner.maker, result.calls))
        return {
            routine: runs[routine] + calls[routine]
            for routine in runner.routines
            if routine.domain == "automation"
            and (
                runs[routine] > 1
                or any(isinstance(t, TimePatternTrigger) for t in routine.triggers)
            )
        }

    def _unrelated(self, related: list[Routine]) -> dict[Routine, float]:
        """For restless automations that share no entity with these, how long each is borne."""
        wiring = self.guesses.wiring

        def named(routine: Routine) -> list[str]:
            return wiring.upstream(wiring.named_in(routine.body))

        shared = {name for routine in related for name in named(routine)}
        return {
            routine: _AT_REST * _MOST_BYSTANDING / amount
            for routine, amount in self._restless.items()
            if amount and routine not in related and shared.isdisjoint(named(routine))
        }
