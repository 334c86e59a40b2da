"""Shares a home's automations and templates out among excerpts of it, and those among engines."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call
from time import monotonic

from hassay.base.errors import Crash
from hassay.base.progress import Advance, emit
from hassay.client.engines import Engines
from hassay.client.parallel import in_parallel, workers_for
from hassay.logic.routines import Routine
from hassay.stress.confirming import Confirmation
from hassay.stress.faults import clock_changes, computed
from hassay.stress.neighbours import Neighbours
from hassay.stress.parts import part_of
from hassay.stress.probing import Lead, SearchPlan, SearchResult, leads, screen
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import Unfinished

_AUTOMATIONS_AT_ONCE, _ENTITIES_AT_ONCE = 8, 40
_MOST_ALIKE = 3
_LOGGED_EVERY = 10  # seconds between lines of progress, off a terminal


class Search:
    """Batches are tried apart, so the number of engines changes no result."""

    def __init__(self, engines: Engines, guesses: StateGuesser, seed: int) -> None:
        self.guesses = guesses
        self.entities = computed.subjects(guesses)
        self._engines = engines
        self._results: list[SearchResult] = []
        wiring = guesses.wiring
        readers: dict[str, list[str]] = defaultdict(list)
        for name in self.entities:
            for named in wiring.named_in(wiring.defined[name].node):
                readers[named] += [name] * (named != name)
        neighbours = Neighbours(wiring, [r for r in wiring.routines if r.domain == "automation"])
        self._plan = SearchPlan(
            guesses, seed, neighbours, clock_changes.changes(guesses.zone), readers
        )

    @property
    def result(self) -> SearchResult:
        """What has been found, also when the search could not go on."""
        whole = SearchResult()
        for part in self._results:
            whole.add(part)
        return whole

    def run(self, automations: list[Routine], entities: list[str], jobs: int | None) -> None:
        work: list[tuple[Advance, Callable[[SearchResult], None]]] = []
        for at in range(0, len(automations), _AUTOMATIONS_AT_ONCE):
            batch = automations[at : at + _AUTOMATIONS_AT_ONCE]
            done = Advance("stressed", at + len(batch), len(automations), "automation")
            work.append((done, partial(self._automations, batch)))
        for at in range(0, len(entities), _ENTITIES_AT_ONCE):
            names = entities[at : at + _ENTITIES_AT_ONCE]
            done = Advance("stressed", at + len(names), len(entities), "template")
            work.append((done, partial(self._entities, names)))
        self._results = [SearchResult() for _ in work]
        tasks = [partial(job, part) for (_, job), part in zip(work, self._results, strict=True)]
        ended = in_parallel(call, tasks, workers_for(len(work), jobs))
        logged = monotonic()
        for (done, _), _ in zip(work, ended, strict=True):
            is_due = done.done == done.total or monotonic() - logged >= _LOGGED_EVERY
            logged = monotonic() if is_due else logged
            emit(replace(done, is_for_logs=is_due))

    def _entities(self, names: list[str], outcome: SearchResult) -> None:
        with part_of(self._engines, self.guesses, [], names) as runner:
            found = _by_habit(list(leads(runner, computed.probes(runner, names), outcome)))
        self._confirm(found, outcome)

    def _automations(self, batch: list[Routine], outcome: SearchResult) -> None:
        plan = self._plan
        probes = {firings: list(plan.probes(firings)) for firings in map(plan.firings, batch)}
        company = (other for own in probes.values() for probe in own for other in probe.company)
        found: list[Lead] = []
        try:
            with part_of(self._engines, self.guesses, [*batch, *company]) as runner:
                for firings, own in probes.items():
                    found += screen(plan, runner, firings, own, outcome)
        except Crash:
            self._confirm(found, outcome)  # what showed before is still worth telling
            raise
        self._confirm(found, outcome)

    def _confirm(self, found: list[Lead], outcome: SearchResult) -> None:
        for probe, lead in found:
            if lead.key in outcome.found:
                continue
            try:
                if finding := Confirmation(self._engines, self._plan, probe, lead).finding():
                    outcome.found[finding.key] = replace(finding, alike=lead.alike)
            except Unfinished as why:
                outcome.note_unfinished(probe, why)


def _by_habit(found: list[Lead]) -> list[Lead]:
    """Many templates of one file that raise in an outage are one thing to mend."""
    files = defaultdict(list)
    for _, lead in found:
        if lead.rule == "outage-raises":
            files[lead.at.location.file].append(lead)
    covered = set()
    for first, *others in (alike for alike in files.values() if len(alike) > _MOST_ALIKE):
        first.alike = [(other.at, other.entities[0]) for other in others]
        covered |= {other.key for other in others}
    return [(probe, lead) for probe, lead in found if lead.key not in covered]
