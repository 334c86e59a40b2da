"""An excerpt of one version, running: what it does in a trial, and which parts it comes to."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from hassay.base.errors import CannotRun
from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.client.process import RequestRefused, TimedOut
from hassay.diff.calls import SideCall
from hassay.diff.changes.version import Version
from hassay.diff.search.errors import Raised, raised_in
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.triggers import TimePatternTrigger
from hassay.protocol import RecordedCall, StateUpdate
from hassay.source.nodes import Node
from hassay.testing.acts import act
from hassay.testing.model import Step
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import Unfinished
from hassay.trials.trial import Trial, Written


@dataclass
class Seen:
    calls: list[SideCall] = field(default_factory=list)
    errors: list[Raised] = field(default_factory=list)
    reached: dict[Part, set[bool | None]] = field(default_factory=dict)  # with conditions' results
    doubtful: set[Part] = field(default_factory=set)  # its answer or its error was made up
    runs: int = 0
    requests: list[RecordedCall] = field(default_factory=list)  # to scripts and groups too
    # At the start and after each step: the time, and the entities that are watched.
    samples: list[tuple[datetime, dict[str, dict[str, Any]]]] = field(default_factory=list)


class Stage:
    def __init__(self, version: Version, engines: Engines) -> None:
        self.version, self.engines = version, engines
        whole = {routine.source: routine for routine in version.project.routines}
        self.routines = [whole.get(r.source, r) for r in engines.project.routines]
        self._parts = [{part.path: part for part in routine.walk()} for routine in self.routines]
        try:
            with engines.take() as engine, engine.open() as home:
                self.guesses = StateGuesser(version.wiring, home)
        except RequestRefused as refusal:
            why = f"the {version.name} does not start: {refusal}; see `hassay check`"
            raise CannotRun(why) from None

    def has(self, entity_id: str) -> bool:
        state = self.guesses.states.get(entity_id)
        return state is not None and not state["attributes"].get("restored")

    def run(self, trial: Trial, watched: Collection[str], involved: Collection[Routine]) -> Seen:
        """Raises Unfinished unless the trial is taken to its end."""
        restless = (r for r in self.routines if r not in involved and _is_restless(r))
        off = filter(None, map(self.version.wiring.entity_of, restless))
        trial = replace(trial, given=dict.fromkeys(off, StateUpdate(state="off")) | trial.given)
        seen, names = Seen(), list(filter(self.has, watched))
        trial = replace(trial, given={n: s for n, s in trial.given.items() if self.has(n)})
        try:
            with self.engines.take() as engine, engine.open(trial.at, trial.given) as home:
                home.watch()
                for step in (None, *trial.steps):
                    if step and all(map(self.has, step.get("set", ()))):
                        self._act(home, step)
                    seen.samples.append((home.now, home.states(names) if names else {}))
                activity, coverage = home.activity(), home.coverage()
        except (RequestRefused, TimedOut) as error:
            raise Unfinished(str(error).partition("\n")[0]) from None
        seen.runs, logged = len(activity["runs"]), activity["logged"]
        seen.requests = activity["requests"]
        for call in home.calls:
            routine = None if (n := call.get("routine")) is None else self.routines[n]
            moment = datetime.fromisoformat(call["time"]).timestamp()
            seen.calls.append(SideCall(self.version.name, moment, call, routine))
        seen.errors = list(
            raised_in(self.version, self.engines, self.routines, trial, home, logged)
        )
        numbers = (guess["node"] for guess in home.guesses if not guess.get("entities"))
        doubtful = {self.engines.node(n).location for n in numbers if n is not None}
        doubtful |= {error.node.location for error in seen.errors if error.cause == "made up"}
        for position, path, result in coverage:
            if part := self._parts[position].get(path):
                seen.reached.setdefault(part, set()).add(result)
        seen.doubtful = {part for part in seen.reached if part.node.location in doubtful}
        return seen

    def _act(self, home: Home, step: Written) -> None:
        if "fire" in step:
            data = {k: self._as_sent(home, v) for k, v in step["fire"].get("data", {}).items()}
            step = {"fire": step["fire"] | {"data": data}}
        try:
            act(home, Step.model_validate(step))
        except RequestRefused as refusal:
            # A script, webhook or button that only the other version has does nothing here.
            if refusal.ended or step.keys().isdisjoint(("call", "trigger", "webhook")):
                raise

    def _as_sent(self, home: Home, written: Any) -> Any:
        """A run may wait for a word that it made and sent, as for a notification's button."""
        is_template = isinstance(written, str) and "{{" in written
        for call in reversed(home.calls) if is_template else ():
            step = self.engines.node(call["node"]) if call["node"] is not None else None
            for value in _rendered(step["data"], call["data"], written) if step else ():
                return value
        return written


Stages = tuple[Stage, Stage]  # the base's and the head's


def _rendered(node: Node, sent: Any, template: str) -> Iterator[Any]:
    """What was sent wherever this template stands in a step's data."""
    if "".join(node.text.split()) == "".join(template.split()):
        yield sent
    elif node.is_list and isinstance(sent, list):
        for item, value in zip(node.as_list(), sent, strict=False):
            yield from _rendered(item, value, template)
    elif isinstance(sent, dict):
        for key, value in sent.items():
            yield from _rendered(node[key], value, template)


def _is_restless(routine: Routine) -> bool:
    """It would run all through a trial that is not about it."""
    return routine.domain == "automation" and any(
        isinstance(trigger, TimePatternTrigger) for trigger in routine.triggers
    )
