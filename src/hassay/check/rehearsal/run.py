"""Rehearses a whole home on one engine."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial

from hassay.base.progress import Advance, emit
from hassay.check.rehearsal.director import Director, Record
from hassay.check.rehearsal.extent import title_of
from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.client.process import RequestRefused, TimedOut
from hassay.client.wiring import Wiring
from hassay.ha.domains import HELPERS, domain_of
from hassay.logic.scopes import Scope
from hassay.logic.steps import Call
from hassay.protocol import StateUpdate
from hassay.protocol.rehearsal import Take, TakeResult
from hassay.source.problems import Skip
from hassay.trials.guesses import StateGuesser

# A week before the takes, so that each state has held for as long as a condition may ask.
_AT_REST = "2026-06-08 12:00:00"
_MOST_UNFINISHED = 5  # each may cost the whole time limit, and a new start of the home
_LARGE = 100  # automations, scripts and entities: with fewer, it is over too soon to need news
_SECONDS_BETWEEN_NEWS = 5
_ROUTINES = ("automation", "script")


class Rehearsal:
    guesses: StateGuesser

    def __init__(self, engines: Engines) -> None:
        self.engines, self.record = engines, Record()
        self.skipped: list[Skip] = []
        self._wiring = Wiring(engines)
        self._home: Home | None = None
        self._stack = ExitStack()

    def run(self) -> None:
        with self._stack:
            try:
                self._open()
                self._direct(Director(self.guesses, self._perform, self.record))
            except (RequestRefused, TimedOut) as error:
                self.skipped.append(Skip("the rehearsal", f"the home did not start: {_why(error)}"))

    @cached_property
    def background(self) -> dict[str, StateUpdate]:
        """Ordinary states for the devices that the logic names and no snapshot has."""
        wiring = self._wiring
        tops = [*(r.body for r in wiring.routines), *(d.node for d in wiring.defined.values())]
        return self.guesses.background([name for top in tops for name in wiring.named_in(top)])

    def _direct(self, director: Director) -> None:
        work, due = list(self._work(director)), 0.0
        for done, (title, rehearse) in enumerate(work):
            if len(work) >= _LARGE and time.monotonic() >= due:
                emit(Advance("rehearsed", done, len(work), "definition", is_for_logs=True))
                due = time.monotonic() + _SECONDS_BETWEEN_NEWS
            if len(self.skipped) == _MOST_UNFINISHED:
                self.skipped.append(Skip("the rest of the rehearsal", "too many runs did not end"))
                return
            self._open().seconds_left = self.engines.project.settings.test_timeout
            try:
                rehearse()
            except (RequestRefused, TimedOut) as error:
                self.skipped.append(Skip(f"the rehearsal of {title}", _why(error)))
                self._stack.close()
                self._home = None

    def _work(self, director: Director) -> Iterator[tuple[str, Callable[[], None]]]:
        wiring = self._wiring
        blocks = {n: r for r in wiring.routines if r.domain == "template" for n in r.body.walk()}
        for routine in wiring.routines:
            if routine.parts:
                yield title_of(routine), partial(director.routine, routine)
        for name, definition in wiring.defined.items():
            block = blocks.get(definition.node)
            is_own = wiring.is_computed(name) and definition.platform not in _ROUTINES
            is_own = is_own and not (block and block.triggers)
            if is_own and any(node.is_template for node in definition.node.walk()):
                scope = block.scope_of(definition.node) if block else Scope()
                yield name, partial(director.entity, name, scope)

    def _perform(self, take: Take) -> TakeResult:
        return self._open().rehearse(take)

    def _open(self) -> Home:
        if self._home is None:
            engine = self._stack.enter_context(self.engines.take())
            home = self._stack.enter_context(engine.open(_AT_REST, rehearsal=True))
            if "guesses" not in vars(self):
                self.guesses = StateGuesser(self._wiring, home)
            home.set_stage(self.background, self._guessed())
            self._home = home
        return self._home

    def _guessed(self) -> list[str]:
        """The entities whose state or abilities hassay made up, and those computed from them."""
        wiring, made_up = self._wiring, self.engines.world.get("made_up", {})
        roots = {name for name, stand_in in wiring.stand_ins.items() if stand_in["invented"]}
        roots |= {name for name, settings in made_up.get("settings", {}).items() if settings}
        calls = (call for routine in wiring.routines for call in routine.find(Call))
        roots |= {n for c in calls if c.name.endswith(".set_options") for n in wiring.targets(c)}
        derived = (
            name
            for name in wiring.computed
            if domain_of(name) not in {*HELPERS, *_ROUTINES}
            and not roots.isdisjoint(wiring.upstream([name]))
        )
        return sorted({*roots, *derived})


def _why(error: Exception) -> str:
    return str(error).partition("\n")[0]
