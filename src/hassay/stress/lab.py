"""Runs trials on a home, and holds what they show."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field, replace

from hassay.client.engines import Engines
from hassay.logic.routines import Part, Routine
from hassay.protocol import Call, RunSeen, StateUpdate, TimelineEntry
from hassay.source.nodes import Node
from hassay.stress.values import Values
from hassay.trials.trial import Result, Trial, attempt


@dataclass
class Found:
    rule: str
    at: Node
    message: str
    cure: str
    name: str  # of the test: what should hold
    test: Trial  # ends with the expectation that fails
    entities: list[str] = field(default_factory=list)  # those that come to harm
    routines: list[Routine] = field(default_factory=list)  # those to blame
    is_minor: bool = False


class TrialRunner:
    """The whole home or an excerpt of it. Routines are always those of the whole."""

    def __init__(self, engines: Engines, values: Values, lost: list[str]) -> None:
        self.engines = engines
        self.values = values
        self.wiring = values.wiring
        self._left_out: frozenset[str] = frozenset()
        self._hushed: dict[str, float] = {}  # automations, off in trials of over so many seconds
        self.lost = lost  # why each trial that gave no answer gave none
        self._results: dict[str, Result] = {}
        whole = {routine.source: routine for routine in self.wiring.project.routines}
        self.routines = [whole.get(r.source, r) for r in engines.project.routines]
        self._owners = {n: r for r in self.routines for n in (r.heading, *r.body.walk())}

    def run(self, trial: Trial, watched: Iterable[str] = ()) -> Result:
        world, names = self.engines.world, list(watched)
        given = {
            name: state
            for name, state in self.as_run(trial).given.items()
            if name in world["stand_ins"] or name in world["computed"]
        }
        trial = replace(trial, given=given)
        known = self._results.get(key := repr(trial))
        if known is None or (known.states and not known.states[0].keys() >= set(names)):
            known = self._results[key] = attempt(self.engines, trial, names)
            if known.is_lost:
                self.lost.append(known.refusal or "")
        states = [{name: held[name] for name in names} for held in known.states]
        return replace(known, states=states)

    def without(self, names: Iterable[str]) -> "TrialRunner":
        """The same, but for leaving these entities out of each trial's `given`."""
        lab = copy(self)
        lab._left_out = frozenset(names)
        return lab

    def hushing(self, automations: dict[Routine, float]) -> "TrialRunner":
        """The same, but with each of these off in any trial of more seconds than its number."""
        lab = copy(self)
        named = ((self.wiring.entity_of(r), seconds) for r, seconds in automations.items())
        lab._hushed = {name: seconds for name, seconds in named if name}
        return lab

    def as_run(self, trial: Trial) -> Trial:
        length = trial.seconds if self._hushed else 0
        off = {
            n: StateUpdate(state="off") for n, seconds in self._hushed.items() if length > seconds
        }
        given = {name: s for name, s in trial.given.items() if name not in self._left_out}
        return replace(trial, given=off | given)

    def runs(self, result: Result, routine: Routine) -> list[RunSeen]:
        return [run for run in result.runs if self.routines[run["routine"]] is routine]

    def maker(self, call: Call) -> Routine | None:
        return None if (position := call.get("routine")) is None else self.routines[position]

    def calls(self, result: Result, routine: Routine) -> list[Call]:
        return [call for call in result.calls if self.maker(call) is routine]

    def owner(self, error: TimelineEntry) -> Routine | None:
        node = None if error["node"] is None else self.engines.node(error["node"])
        return self._owners.get(node) if node else None

    def bystanders(self, result: Result, involved: list[Routine]) -> dict[str, StateUpdate]:
        """Turns off the other automations that raise, since any error fails a test."""
        owners = filter(None, map(self.owner, result.errors))
        others = (r for r in owners if r.domain == "automation" and r not in involved)
        names = filter(None, map(self.wiring.entity_of, others))
        return {name: StateUpdate(state="off") for name in names}


@dataclass
class Probe:
    """Something to try. `optional` names the starting states that it may not need."""

    judge: Callable[[TrialRunner], Found | None]
    optional: Iterable[str] = ()
    rule: str = ""  # once the automation has a finding of this rule, it need not be tried


def title(routine: Routine) -> str:
    return f'"{routine.name}"'


def place(routine: Routine, part: Part | None) -> Node:
    """A line of the routine's own file, though the part may be in a blueprint or a script."""
    is_own = part and part.node.location.file == routine.heading.location.file
    return part.node if part and is_own else routine.heading


def recently(lab: TrialRunner, routines: list[Routine], seconds: float) -> str:
    """A template expression: how many of these automations have acted in the last `seconds`."""
    names = [lab.wiring.entity_of(routine) for routine in routines]
    return (
        f"{names} | map('state_attr', 'last_triggered') | select"
        f" | select('ge', now() - timedelta(seconds={seconds:g})) | list | count"
    )
