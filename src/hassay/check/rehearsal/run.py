"""Rehearses a whole home on one engine, but for what an earlier run has settled."""

import time
from contextlib import ExitStack
from functools import cached_property

from hassay.base.progress import Advance, emit
from hassay.check.rehearsal.director import Director, Record
from hassay.check.rehearsal.extent import title_of
from hassay.check.rehearsal.inputs import ROUTINES, Inputs, WatchedWiring
from hassay.check.rehearsal.reuse import Batch, Earlier, in_batches
from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.client.process import RequestRefused, TimedOut
from hassay.ha.domains import HELPERS, domain_of
from hassay.logic.steps import Call
from hassay.protocol import StateUpdate
from hassay.source.problems import Skip
from hassay.trials.guesses import StateGuesser

# A week before the takes, so that each state has held for as long as a condition may ask.
_AT_REST = "2026-06-08 12:00:00"
_MOST_UNFINISHED = 5  # each may cost the whole time limit, and a new engine
_LARGE = 100  # automations, scripts and entities: with fewer, it is over too soon to need news
_SECONDS_BETWEEN_NEWS = 5


class Rehearsal:
    guesses: StateGuesser

    def __init__(self, engines: Engines, needs_routes: bool) -> None:
        """`needs_routes` to each fault, which only a rehearsal in this run can give."""
        self.engines, self.record, self._needs_routes = engines, Record(), needs_routes
        self.skipped: list[Skip] = []
        self._home: Home | None = None
        self._stack = ExitStack()

    def run(self) -> None:
        with self._stack:
            try:
                earlier = Earlier(Inputs(self.engines, self._wiring), self._at_rest())
                self._direct(Director(self.guesses), earlier)
                earlier.save()
            except (RequestRefused, TimedOut) as error:
                self.skipped.append(Skip("the rehearsal", f"the home did not start: {_why(error)}"))

    @cached_property
    def _wiring(self) -> WatchedWiring:
        return WatchedWiring(self.engines)

    @cached_property
    def background(self) -> dict[str, StateUpdate]:
        """Ordinary states for the devices that the logic names and no snapshot has."""
        wiring = self._wiring
        tops = [*(r.body for r in wiring.routines), *(d.node for d in wiring.defined.values())]
        return self.guesses.background([name for top in tops for name in wiring.named_in(top)])

    def _direct(self, director: Director, earlier: Earlier) -> None:
        batches = in_batches(list(director.subjects()))
        work = [(batch, self._recalled(batch, earlier)) for batch in batches]
        done, total, due = 0, sum(len(batch) for batch, kept in work if not kept), 0.0
        for batch, kept in work:
            if kept:
                self.record.add(kept)
                continue
            if total >= _LARGE and time.monotonic() >= due:
                emit(Advance("rehearsed", done, total, "definition", is_for_logs=True))
                due = time.monotonic() + _SECONDS_BETWEEN_NEWS
            done, left = done + len(batch), batch
            while left:
                if len(self.skipped) == _MOST_UNFINISHED:
                    why = "too many runs did not end"
                    self.skipped.append(Skip("the rest of the rehearsal", why))
                    return
                left = self._rehearse(left, director, earlier)

    def _recalled(self, batch: Batch, earlier: Earlier) -> Record | None:
        kept = earlier.recall(batch)
        return None if kept and kept.faults and self._needs_routes else kept

    def _rehearse(self, batch: Batch, director: Director, earlier: Earlier) -> Batch:
        """In a copy of the home at rest. Gives those behind one that did not end."""
        seconds, record, at = self.engines.project.settings.test_timeout, Record(), 0
        at_rest = self._open()
        self._wiring.asked.clear()
        try:
            with at_rest.copy(seconds) as home:
                for at, subject in enumerate(batch):  # noqa: B007 - it tells which did not end
                    home.seconds_left = seconds
                    director.rehearse(subject, home.rehearse, record)
                earlier.keep(batch, record, {*home.names_met(), *self._wiring.asked})
        except (RequestRefused, TimedOut) as error:
            title = name if isinstance(name := batch[at], str) else title_of(name)
            self.skipped.append(Skip(f"the rehearsal of {title}", _why(error)))
            if isinstance(error, TimedOut):  # the engine has been ended
                self._stack.close()
                self._home = None
            return batch[at + 1 :]
        finally:
            self.record.add(record)
        return []

    def _at_rest(self) -> dict[str, object]:
        """All that a take, or the choice of one, can learn of each entity and action."""
        states, wiring, guesses = self._open().states(), self._wiring, self.guesses
        actions, guessed = set(self.engines.world["actions"]), set(self._guessed)
        sources = {
            name: wiring.named_in(definition.node)
            for name, definition in wiring.defined.items()
            if domain_of(name) not in ROUTINES
        }
        return {
            name: (
                [{**seen.get(name, {}), "context": None} for seen in (guesses.states, states)],
                *(wiring.stand_ins.get(name), self.background.get(name), sources.get(name)),
                *(guesses.choices(name), name in wiring.computed, name in guessed, name in actions),
            )
            for name in {*states, *wiring.stand_ins, *wiring.computed, *actions}
        }

    def _open(self) -> Home:
        if self._home is None:
            engine = self._stack.enter_context(self.engines.take())
            home = self._stack.enter_context(engine.open(_AT_REST, rehearsal=True))
            if "guesses" not in vars(self):
                self.guesses = StateGuesser(self._wiring, home)
            home.set_stage(self.background, self._guessed)
            self._home = home
        return self._home

    @cached_property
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
            if domain_of(name) not in {*HELPERS, *ROUTINES}
            and not roots.isdisjoint(wiring.upstream([name]))
        )
        return sorted({*roots, *derived})


def _why(error: Exception) -> str:
    return str(error).partition("\n")[0]
