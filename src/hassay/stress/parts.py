"""Runs trials on the part of a home that a few automations or entities involve."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Self

from hassay.client.engines import Engines
from hassay.client.wiring import Wiring
from hassay.ha.domains import ENTITY_DOMAINS, HELPERS, domain_of
from hassay.logic.routines import Routine
from hassay.protocol import StateUpdate, TimelineEntry
from hassay.source.nodes import Node
from hassay.stress.cures.rewriting import Cure, apply_cure
from hassay.trials.excerpt import excerpt, leave_out_the_sun
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import TrialRunner
from hassay.trials.trial import Result, Trial

# A whole domain, or the start of an id that a template goes on to build.
_BEGUN = re.compile(
    r"\bstates\.(\w+)\b(?!\.)|\b([a-z_]+\.[a-z0-9_]*)(?=['\"] *[~+]|\{[{%]|%s|\{\})"
)
_LOCATED = ("device_tracker", "person", "sun", "zone")  # what ties these together is not in YAML
_MOST_WATCHED = 40


class PartRunner(TrialRunner):
    """In a cured part, a changed or added routine stands for the one that the home has."""

    def __init__(
        self, engines: Engines, guesses: StateGuesser, originals: dict[Node, Routine]
    ) -> None:
        super().__init__(engines, guesses)
        self._own = {d.heading: name for name, d in engines.project.inventory.defined.items()}
        self.routines = [originals.get(r.source, r) for r in self.routines]
        # The routines that some trial has set off, and those that got past their conditions.
        self.triggered: set[Routine] = set()
        self.acted: set[Routine] = set()
        self._watched: list[str] = []
        self._off: dict[str, StateUpdate] = {}

    def has(self, entity_id: str) -> bool:
        """Whether a trial can watch it."""
        world = self.engines.world
        is_here = entity_id in world["stand_ins"] or entity_id in world["computed"]
        return is_here and entity_id in self.guesses.states

    def watching(self, entity_ids: Iterable[str]) -> Self:
        """The same, but these are watched in each trial, so that none is run twice."""
        runner = copy(self)
        runner._watched = [name for name in entity_ids if self.has(name)][:_MOST_WATCHED]
        return runner

    def only(self, automations: Collection[Routine]) -> Self:
        """The same, but with every other automation off."""
        runner, pairs = copy(self), zip(self.engines.project.routines, self.routines, strict=True)
        others = (
            own
            for own, routine in pairs
            if routine.domain == "automation" and routine not in automations
            if self.guesses.states.get(self.wiring.entity_of(routine) or "", {}).get("state")
            == "on"
        )
        names = (self._own.get(routine.heading) for routine in others)
        runner._off = {name: StateUpdate(state="off") for name in names if name}
        return runner

    def given_to(self, trial: Trial) -> dict[str, StateUpdate]:
        return {
            name: s
            for name, s in (self._off | trial.given).items()
            if name in self._off or self.has(name)
        }

    def attempt(self, trial: Trial, watched: Iterable[str] = ()) -> Result:
        names = dict.fromkeys((*self._watched, *filter(self.has, watched)))
        result = super().attempt(replace(trial, given=self._off | trial.given), names)
        self.triggered.update(self.routines[run["routine"]] for run in result.runs)
        self.acted.update(self.routines[run["routine"]] for run in result.runs if run["acted"])
        return result

    def owner(self, error: TimelineEntry) -> Routine | None:
        return self.routines[error["routine"]] if "routine" in error else super().owner(error)


@contextmanager
def part_of(
    whole: Engines,
    guesses: StateGuesser,
    routines: Collection[Routine],
    entities: Collection[str] = (),
    cure: Cure | None = None,
) -> Iterator[PartRunner]:
    """Nothing is loaded until the first trial. Its cost does not grow with the rest of the home."""
    wiring = guesses.wiring
    routines = wiring.with_their_scripts(routines)
    named = wiring.upstream([*entities, *(n for r in routines for n in wiring.named_in(r.body))])
    tops = [
        *(r.body for r in routines),
        *(wiring.defined[n].node for n in named if n in wiring.defined),
    ]
    begun = tuple(_beginnings(wiring, tops))
    helpers = (
        [n for n in wiring.computed if n.startswith(begun) and domain_of(n) in HELPERS]
        if begun
        else []
    )
    project = excerpt(wiring, routines, [*entities, *helpers], always=("homeassistant", "zone"))
    originals = apply_cure(project, routines, cure) if cure else {}
    with whole.beside(project) as engines:
        needed = {*named, *(member for name in named for member in wiring.members(name))}
        world, starts = engines.world, (*begun, *_LOCATED)
        world["stand_ins"] = {
            name: stand_in
            for name, stand_in in (world["stand_ins"] | wiring.stand_ins).items()
            if name not in world["computed"] and (name in needed or name.startswith(starts))
        }
        leave_out_the_sun([engines])
        engines.remembers = False  # or each part would replace what is kept of the whole
        yield PartRunner(engines, guesses, originals)


def _beginnings(wiring: Wiring, tops: list[Node]) -> set[str]:
    """How the ids start that templates read without naming them."""
    found = set()
    for node in (node for top in tops for node in top.walk() if node.is_template):
        found |= {start or f"{domain}." for domain, start in _BEGUN.findall(node.text)}
        for kind, name in wiring.analyse(node)["reads"]:
            found |= {"everything": {""}, "domain": {f"{name}."}}.get(kind, set())
    return {start for start in found if not start or domain_of(start) in ENTITY_DOMAINS}
