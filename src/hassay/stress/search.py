"""Triggers each automation, tries each fault on it, and keeps what the whole home reproduces."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from hassay.behaviour.trial import Result
from hassay.project.logic import Routine
from hassay.runtime.engine import Engines
from hassay.stress import clock_changes, computed, outages, restarts, succession
from hassay.stress.excerpt import excerpt
from hassay.stress.lab import Found, Lab, Suspicion
from hassay.stress.recipes import Recipe, recipes, triggers_of
from hassay.stress.values import Values

MOST_TRIGGERS = 6
_PER_EXCERPT = 12
_SMALL_HOME = 30  # routines; an excerpt of one so small saves nothing


@dataclass
class Search:
    engines: Engines
    values: Values
    seed: int
    found: dict[object, Found] = field(default_factory=dict)
    triggered: set[Routine] = field(default_factory=set)
    acted: set[Routine] = field(default_factory=set)
    lost: list[str] = field(default_factory=list)
    obstacles: dict[Routine, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._whole = Lab(self.engines, self.values, self.lost)
        every = [r for r in self.engines.project.routines if r.domain == "automation"]
        self._neighbours = succession.Neighbours(self.values, every)
        self.nights = clock_changes.changes(self.values.zone)

    def automations(self, chosen: list[Routine], tell: Callable[[int], None]) -> None:
        project = self.engines.project
        if len(project.routines) <= _SMALL_HOME:
            for routine in chosen:
                self._try(self._whole, self._suspicions(self._whole, routine), routine)
            return
        with Engines(project) as engines:
            for first in range(0, len(chosen), _PER_EXCERPT):
                batch = chosen[first : first + _PER_EXCERPT]
                company = [other for routine in batch for other in self._company(routine)]
                engines.switch_to(excerpt(self.values.wiring, [*batch, *company]))
                lab = Lab(engines, self.values, self.lost)
                for routine in batch:
                    own = lab.among([routine, *self._company(routine)])
                    self._try(own, self._suspicions(own, routine), routine)
                tell(first + len(batch))

    def templates(self) -> None:
        self._try(self._whole, computed.suspicions(self._whole))

    def _company(self, routine: Routine) -> list[Routine]:
        rivals = [other for _, other, _ in self._neighbours.rivals(routine)]
        waiting = (
            self._neighbours.woken_by(routine) if restarts.timers(self.values, routine) else []
        )
        return [*rivals, *waiting, *self._neighbours.in_a_ring_with(routine)]

    def _suspicions(self, lab: Lab, routine: Routine) -> Iterator[Suspicion]:
        values = self.values
        state = values.states.get(values.wiring.entity_of(routine) or "", {}).get("state")
        if state in ("off", "unavailable"):
            self.obstacles[routine] = "it is turned off" if state == "off" else "it did not load"
            return
        for trigger in triggers_of(routine)[:MOST_TRIGGERS]:
            drafts = list(recipes(values, routine, trigger, self.seed))
            if not drafts:
                continue
            if recipe := self._working(lab, drafts):
                yield from succession.suspicions(values, self._neighbours, recipe)
                yield from outages.suspicions(values, recipe)
                yield from restarts.suspicions(values, recipe)
            yield from clock_changes.suspicions(values, recipe or drafts[0], self.nights)

    def _working(self, lab: Lab, drafts: list[Recipe]) -> Recipe | None:
        """The first recipe that makes a call, or else the first that got to an action."""
        routine, fallback = drafts[0].routine, None
        for recipe in drafts:
            result = lab.run(recipe.firing)
            if succession.runaway(lab, result):
                self.triggered.add(routine)
                self._try(lab, [Suspicion(partial(succession.loops, recipe), recipe.background)])
                return None
            why = result.refusal or f"no way was found to fire its {recipe.trigger.type} trigger"
            self.obstacles.setdefault(routine, why.partition("\n")[0])
            if runs := lab.runs(result, routine):
                self.triggered.add(routine)
            if any(run["acted"] for run in runs):
                self.acted.add(routine)
                fallback = fallback or recipe
                if lab.calls(result, routine):
                    return recipe
        return fallback

    def _try(
        self, lab: Lab, suspicions: Iterable[Suspicion], routine: Routine | None = None
    ) -> None:
        for suspicion in suspicions:
            if (suspicion.rule, frozenset([routine])) in self.found:
                continue
            found = suspicion.judge(lab)
            if not found or _key(found) in self.found:
                continue
            # As few starting states as will do, and on the whole home.
            needed = {name for step in found.test.steps for name in step.get("set", ())}
            spare = (set(suspicion.optional) & found.test.given.keys()) - needed - {*found.entities}
            spare = {n for n in spare if found.test.given[n].get("state") != "unavailable"}
            lean = lab.without(spare)
            is_lean = (
                spare
                and _is_same(suspicion.judge(lean), found)
                and len(_outcome(lean, found).errors) <= len(_outcome(lab, found).errors)
            )
            for whole in [*[self._whole.without(spare)] * bool(is_lean), self._whole]:
                if (confirmed := suspicion.judge(whole)) and _is_same(confirmed, found):
                    self.found[_key(confirmed)] = _finished(whole, confirmed)
                    break


def _key(found: Found) -> object:
    """An automation has one finding of a kind, though several triggers may show it."""
    return found.rule, frozenset(found.routines) or found.at.location


def _is_same(one: Found | None, other: Found) -> bool:
    return one is not None and _key(one) == _key(other)


def _outcome(lab: Lab, found: Found) -> Result:
    return lab.run(replace(found.test, steps=found.test.steps[:-1]))


def _finished(lab: Lab, found: Found) -> Found:
    test = lab.as_run(found.test)
    result = _outcome(lab, found)
    return replace(found, test=test.also_given(lab.bystanders(result, found.routines)).tidied())
