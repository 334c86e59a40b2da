"""The routes through an automation, as trials that run at the clock's own pace."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from itertools import islice

from hassay.ha.domains import HELPERS, domain_of
from hassay.logic.literals import duration
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call, Command, Delay, Pause, Step, WaitForTrigger
from hassay.logic.templates import Reading
from hassay.logic.triggers import StartOrStopTrigger, Trigger
from hassay.protocol import StateUpdate
from hassay.stress.harm import closed_and_open, is_needed, written_way
from hassay.trials.guesses import StateGuesser, merged, seconds
from hassay.trials.routes import Aim, Route, route, steps_before, turns
from hassay.trials.stimuli import LONGEST, Stimulus
from hassay.trials.trial import Trial, Written, wait

LINGER = 600  # seconds before the thing that a wait is for happens
_MOST_GOALS = 40  # for which a route is worked out, of one trigger
_MOST_PAUSES = 8
_MOST_CALLERS = 2


@dataclass(frozen=True)
class Goal:
    """A step of an automation, or of a script that one of its steps leads to."""

    step: Part
    owner: Routine
    call: Part | None = None  # the automation's step, if `owner` is a script


@dataclass(frozen=True)
class Firing:
    """One way to set an automation off, so that it gets to a step."""

    routine: Routine
    trigger: Trigger
    goal: Goal | None
    route: Route
    start: Trial  # up to the moment of the stimulus
    background: dict[str, StateUpdate]  # the part of `given` that no condition asked for

    @property
    def stimulus(self) -> Stimulus:
        return self.route.stimulus

    @property
    def cue(self) -> list[Written]:
        hold = [wait(self.stimulus.hold)] if self.stimulus.hold else []
        return [*self.stimulus.steps, *hold]

    @property
    def trial(self) -> Trial:
        return self.start.then(*self.cue)

    @property
    def rest(self) -> list[Written]:
        """Sits out each delay on the way to the goal, and brings about what each wait is for."""
        steps, left = [], float(LONGEST)
        for pause, cues in islice(self.route.at_pauses.items(), _MOST_PAUSES):
            length = seconds(pause.length)
            if isinstance(pause, Delay) or not cues:
                own = [*cues, wait(length := max(0, min(length, left)))]
            else:
                length = max(0, min(length - 1, LINGER)) if length else LINGER
                triggers = pause.triggers[:1] if isinstance(pause, WaitForTrigger) else []
                hold = sum(min(seconds(t.durations[0]), left) for t in triggers if t.durations)
                real = (cue for cue in cues if cue.keys().isdisjoint(("trigger", "restart")))
                own = [wait(length), *real, wait(hold)]
            steps += [step for step in own if step != wait(0)]
            left -= length
        return steps

    @property
    def to_the_end(self) -> Trial:
        return self.trial.then(*self.rest)

    @property
    def delayed(self) -> float:
        """The fixed delays on the way to the goal, in all."""
        return sum(seconds(p.length, 0) for p in self.route.at_pauses if isinstance(p, Delay))

    def also_given(self, states: dict[str, StateUpdate]) -> "Firing":
        """Where its own route has asked for nothing else."""
        added = {n: s for n, s in states.items() if n not in self.route.given}
        background = {n: s for n, s in self.background.items() if n not in added}
        return replace(self, start=self.start.also_given(added), background=background)


class Firings:
    """Those of one automation, or of a template block with triggers."""

    def __init__(self, guesses: StateGuesser, routine: Routine, seed: int) -> None:
        self.guesses, self.wiring = guesses, guesses.wiring
        self.routine = routine
        self.owners = [routine, *self.wiring.scripts_called_by(routine)]
        self._seed = seed
        self._known: dict[tuple[Trigger, Goal | None, int, bool], Firing] = {}

    @cached_property
    def triggers(self) -> list[Trigger]:
        """A restart is slow to try, so those of a start come last."""
        return sorted(self.routine.triggers, key=lambda t: isinstance(t, StartOrStopTrigger))

    @cached_property
    def named(self) -> list[str]:
        return list(dict.fromkeys(n for one in self.owners for n in self.wiring.named_in(one.body)))

    @cached_property
    def goals(self) -> list[Goal]:
        """Its own steps, and then those of its scripts."""
        found = [Goal(step, self.routine) for step in self.routine.find(Step)]
        by_entity = {self.wiring.entity_of(script): script for script in self.owners[1:]}
        reached: set[Routine] = set()
        for use in self.wiring.uses(self.routine):
            if use.how == "calls" and (script := by_entity.get(use.entity)):
                for owner in (script, *self.wiring.scripts_called_by(script)):
                    steps = [] if owner in reached else owner.find(Step)
                    found += [Goal(step, owner, use.part) for step in steps]
                    reached.add(owner)
        return found

    @cached_property
    def in_charge_of(self) -> list[Routine]:
        """It, and the scripts whose own faults are tried through it. Many share a script."""

        def is_its(script: Routine) -> bool:
            uses = self.wiring.users(self.wiring.entity_of(script) or "", "calls")
            callers = [*dict.fromkeys(u.routine for u in uses if u.routine.domain == "automation")]
            if not callers:
                return any(use.routine in found for use in uses)
            own = (use.part for use in uses if use.routine is self.routine)
            is_handed_entities = any(
                isinstance(call, Call) and self.wiring.named_in(call.passed) for call in own
            )
            return self.routine in callers[:_MOST_CALLERS] or (
                is_handed_entities and len(callers) <= 4 * _MOST_CALLERS
            )

        found = [self.routine]
        for script in self.owners[1:]:
            found += [script] * is_its(script)
        return found

    @cached_property
    def commands(self) -> dict[Goal, Command]:
        """But for those that only start a script."""
        return {
            goal: goal.step
            for goal in self.goals
            if isinstance(goal.step, Command) and domain_of(goal.step.name) != "script"
        }

    @cached_property
    def closings(self) -> dict[Goal, Command]:
        """The commands that turn off, close or lock."""
        return {g: one for g, one in self.commands.items() if written_way(one) < 0}

    @cached_property
    def needed(self) -> dict[str, StateUpdate]:
        """What it may turn off that must not stay off, running."""
        return {
            name: StateUpdate(state=closed_and_open(name, command.name)[1])
            for command in self.closings.values()
            for name in self.wiring.affected(command)
            if name in self.guesses.states and is_needed(self.guesses, name)
        }

    @cached_property
    def commanded(self) -> list[str]:
        found = (n for command in self.commands.values() for n in self.wiring.affected(command))
        return [name for name in dict.fromkeys(found) if name in self.guesses.states]

    @cached_property
    def has_pauses(self) -> bool:
        return any(isinstance(goal.step, Pause) for goal in self.goals)

    @cached_property
    def timers(self) -> dict[str, Goal]:
        """The timers that it starts and a restart would clear, with the step that starts each."""
        return {
            name: goal
            for goal, command in self.commands.items()
            if command.name == "timer.start"
            for name in self.wiring.targets(command)
            if name in self.wiring.defined and not self.guesses.attribute(name, "restore")
        }

    def length_of(self, timer: str) -> float:
        written = self.timers[timer].step.data["duration"]
        return min(
            seconds(duration(written or self.wiring.defined[timer].node["duration"])), LONGEST
        )

    def plain(self, trigger: Trigger) -> Iterator[Firing]:
        """The likeliest to get past its conditions first, and then a gamble."""
        own = [goal for goal in self.commands if not goal.call] or self.goals[:1]
        found = list(self.towards(trigger, own, most=2))
        first = own[0] if own else None
        yield from found or [self.to(trigger, first)]
        yield self.to(trigger, first, gambles=True)

    def towards(
        self, trigger: Trigger, goals: Iterable[Goal], most: int, which: int = 0
    ) -> Iterator[Firing]:
        """To the first few goals that nothing rules out, each by a different way."""
        taken: list[Trial] = []
        possible = (
            goal
            for goal in goals
            if trigger.id in ((goal.call or goal.step).scope.trigger_ids or (trigger.id,))
        )
        for goal in islice(possible, _MOST_GOALS):
            firing = self.to(trigger, goal, which)
            if not firing.route.clashes and firing.to_the_end not in taken:
                taken.append(firing.to_the_end)
                yield firing
                if len(taken) == most:
                    return

    def by_detours(self, firing: Firing) -> Iterator["Firing"]:
        """To the same goal, through each pause in an earlier branch, loop or script."""
        goal, direct = firing.goal, firing.route
        assert goal
        earlier = {part for step in steps_before(goal.step) for part in step.walk()}
        awaited = {one for one in earlier if isinstance(one, Call) and one.name != "script.turn_on"}
        for other in self.goals:
            pause, is_before = other.step, other.step in earlier or other.call in awaited
            if isinstance(pause, Pause) and is_before and pause not in direct.at_pauses:
                way = self.to(firing.trigger, other).route
                again = [wait(min(seconds(pause.length) * (turns(pause) - 1), LONGEST))]
                pauses = {**way.at_pauses, pause: again * (turns(pause) > 1), **direct.at_pauses}
                whole = replace(way, states=direct.states | way.states, at_pauses=pauses)
                yield from [self._firing(firing.trigger, goal, whole)] * (not way.clashes)

    def to(
        self, trigger: Trigger, goal: Goal | None, which: int = 0, gambles: bool = False
    ) -> Firing:
        if (key := (trigger, goal, which, gambles)) not in self._known:
            step = (goal.call or goal.step) if goal else None
            seed = self._seed if gambles else None
            found = route(self.guesses, Aim(self.routine, step, trigger, which=which, seed=seed))
            if goal and goal.call:
                self._go_on_in_the_script(found, goal)
            self._known[key] = self._firing(trigger, goal, found)
        return self._known[key]

    def _go_on_in_the_script(self, outer: Route, goal: Goal) -> None:
        inner = route(self.guesses, Aim(None, goal.step))
        outer.states = inner.states | outer.states
        outer.at_pauses |= inner.at_pauses
        outer.ranged = outer.ranged | inner.ranged
        if inner.is_timed and not outer.is_timed:
            outer.moment = inner.moment

    @cached_property
    def _background(self) -> dict[str, StateUpdate]:
        return self.guesses.background(self.named)

    def _firing(self, trigger: Trigger, goal: Goal | None, found: Route) -> Firing:
        given = dict(self._background)
        asked = {
            name: state
            for name, state in found.given.items()
            if "state" not in state or self.guesses.can_be(Reading(name), state["state"])
        }
        for name, state in asked.items():
            given[name] = merged(given.get(name, StateUpdate()), state)
        lead = min(found.lead + 1, LONGEST) if found.lead else 0
        at = found.moment - timedelta(seconds=lead + 60 * found.stimulus.is_clock)
        start = Trial((wait(lead),) if lead else (), given, at.isoformat(" "))
        unasked = {name: s for name, s in self._background.items() if name not in asked}
        return Firing(self.routine, trigger, goal, found, start, unasked)


def with_source(guesses: StateGuesser, trial: Trial, source: str, state: StateUpdate) -> Trial:
    """What is computed from the source then follows it, in place of a given state."""
    wiring = guesses.wiring

    def follows(name: str) -> bool:
        is_computed = name not in wiring.stand_ins and domain_of(name) not in HELPERS
        return is_computed and source in wiring.upstream([name])

    given = {name: held for name, held in trial.given.items() if not follows(name)}
    held = given.get(source, StateUpdate(state=guesses.usual(source)))
    return replace(trial, given=given | {source: merged(held, state)})
