"""A whole way to one step: the trigger, the states, and what happens at each pause before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from random import Random
from typing import NamedTuple

from hassay.logic.conditions import GroupCondition, TemplateCondition
from hassay.logic.parts import Part, Precondition
from hassay.logic.routines import Routine
from hassay.logic.scopes import Scope
from hassay.logic.steps import (
    Choose,
    Pause,
    Repeat,
    Sequence,
    Stop,
    WaitForTemplate,
    WaitForTrigger,
)
from hassay.logic.triggers import Trigger
from hassay.protocol import StateUpdate
from hassay.trials.guesses import StateGuesser, merged
from hassay.trials.messages import free_in, with_data
from hassay.trials.reaching import meet_guards
from hassay.trials.situation import Situation
from hassay.trials.stimuli import Stimulus, leaves_a_choice, stimulate
from hassay.trials.template_goals import Goals, meet_goals, meet_template
from hassay.trials.trial import Written, change


class Aim(NamedTuple):
    """What a route is for. With no routine, it only gives states."""

    routine: Routine | None
    step: Part | None = None
    trigger: Trigger | None = None
    call: Written | None = None  # that starts it, where no trigger does
    way: tuple[Scope, Goals] | None = None  # a branch of a template
    which: int = 0  # of the trigger's entities
    times_out: bool = False  # a wait that can is left to
    seed: int | None = None  # picks among alternatives


@dataclass
class Route:
    aim: Aim
    moment: datetime
    is_timed: bool
    states: dict[str, StateUpdate]  # as the run begins
    stimulus: Stimulus
    lead: float  # how long the states must have held
    clashes: int
    at_pauses: dict[Pause, list[Written]]
    ranged: set[str]  # the entities that were given a number because the logic names a range

    @property
    def given(self) -> dict[str, StateUpdate]:
        given = dict(self.states)
        for name, state in self.stimulus.before.items():
            given[name] = merged(given.get(name, StateUpdate()), state)
        return given


def route(guesses: StateGuesser, aim: Aim) -> Route:
    situation = _situation(guesses, aim)
    trigger = aim.trigger
    is_open = leaves_a_choice(trigger)
    stimulus = stimulate(situation, trigger, aim.which) if trigger and not is_open else None
    (_, guards), *later = _stretches(aim.step)
    meet_guards(situation, guards)
    at_pauses: dict[Pause, list[Written]] = {}
    last = situation
    for pause, guards in later:
        assert pause
        last = _situation(guesses, aim, after=last)
        ending = [] if aim.times_out and pause.length else _ending(last, pause)
        meet_guards(last, guards)
        at_pauses[pause] = _steps_of(last.states, ending)
    if aim.way:
        meet_goals(last, *aim.way)
        if later:
            at_pauses[pause] = _steps_of(last.states, ending)  # type: ignore[index]
    if trigger and not stimulus:
        stimulus = stimulate(situation, trigger, aim.which)
    stimulus = stimulus or Stimulus(others=[aim.call] if aim.call else [])
    if aim.routine and situation.free:
        stimulus.others = [with_data(one, aim.routine, last.data) for one in stimulus.others]
    is_timed = situation.is_timed or last.is_timed
    moment = situation.moment if situation.is_timed else last.moment
    return Route(
        *(aim, moment, is_timed, situation.states, stimulus, situation.lead),
        *(last.clashes, at_pauses, last.ranged),
    )


def outcomes_wanted(step: Part) -> dict[str, bool]:
    """How each template condition on the way to a step should come out, by its path."""

    def wanted(conditions: list[Part], holds: bool) -> Iterator[tuple[str, bool]]:
        for condition in conditions:
            if isinstance(condition, GroupCondition):
                yield from wanted(condition.children, holds != (condition.type == "not"))
            elif isinstance(condition, TemplateCondition):
                yield condition.path, holds

    guards = (guard for _, stretch in _stretches(step) for guard in stretch)
    return dict(pair for guard in guards for pair in wanted(guard.conditions, guard.holds))


def steps_before(part: Part) -> list[Part]:
    """In its own sequence and in each around it, from the first."""
    steps = part.branch.steps if part.branch else []
    earlier = steps[: steps.index(part)] if part in steps else []
    outer = steps_before(part.parent) if part.parent else []
    return [*outer, *(step for step in earlier if step.is_live)]


def turns(part: Part) -> int:
    """How often a step may be taken in one run, within reason."""
    if not (parent := part.parent):
        return 1
    count = parent.count.value if isinstance(parent, Repeat) else 1
    return (min(count, 50) if isinstance(count, int) else 5) * turns(parent)


def _situation(guesses: StateGuesser, aim: Aim, after: Situation | None = None) -> Situation:
    """After a pause the states may be chosen anew, but not the data or the time of day."""
    if after:
        return after.later()
    situation = Situation(guesses, None if aim.seed is None else Random(aim.seed))
    situation.trigger, situation.which = aim.trigger, aim.which
    situation.free = free_in(aim.routine, aim.trigger) if aim.routine else ()
    return situation


def _ending(situation: Situation, pause: Pause) -> list[Written]:
    """What ends a wait."""
    if isinstance(pause, WaitForTemplate):
        meet_template(situation, pause.scope, pause.template_node)
    elif isinstance(pause, WaitForTrigger) and pause.triggers:
        own = Situation(situation.guesses)
        stimulus = stimulate(own, situation.pick(pause.triggers))
        for name, state in own.states.items():
            situation.fix(name, state)
        return [*stimulus.undoing, *stimulus.steps]
    return []


def _steps_of(states: dict[str, StateUpdate], ending: list[Written]) -> list[Written]:
    moved = {name for step in ending for name in step.get("set", ())}
    return [*(change(*entry) for entry in states.items() if entry[0] not in moved), *ending]


def _stretches(step: Part | None) -> list[tuple[Pause | None, list[Precondition]]]:
    """The guards of a step, parted by the pauses between them."""
    stretches: list[tuple[Pause | None, list[Precondition]]] = [(None, [])]
    if step is None:
        return stretches
    guards = {guard.conditions[0]: guard for guard in step.guards if guard.conditions}
    for part in _on_the_way(step):
        if isinstance(part, Pause):
            stretches.append((part, []))
        elif part in guards:
            stretches[-1][1].append(guards.pop(part))
        elif isinstance(part, Choose) and part not in _around(step):
            stopping = (b for b in part.branches if b.conditions and _stops(b.steps))
            stretches[-1][1].extend(Precondition(b.conditions, False, True) for b in stopping)
    return stretches


def _on_the_way(step: Part) -> Iterator[Part]:
    """The conditions and steps that a run passes before it, in order."""
    for part in reversed([step, *_around(step)]):
        if branch := part.branch:
            yield from (c for earlier in branch.passed_over for c in earlier.conditions)
            before = branch.parts[: branch.parts.index(part)]
            yield from (inner for one in before if one.is_live for inner in _in_turn(one))


def _in_turn(part: Part) -> list[Part]:
    if not isinstance(part, Sequence):
        return [part]
    return [one for one in part.children if one.is_live and one.role == "action"]


def _around(part: Part) -> list[Part]:
    return [part.parent, *_around(part.parent)] if part.parent else []


def _stops(steps: list[Part]) -> bool:
    return any(isinstance(step, Stop) and step.is_live for step in steps)
