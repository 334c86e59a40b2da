"""Ways to make an automation run, worked out from its own triggers and conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from random import Random

from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, Step
from hassay.logic.triggers import StateTrigger, TimePatternTrigger, Trigger
from hassay.protocol import StateUpdate
from hassay.trials.guesses import StateGuesser, merged
from hassay.trials.reaching import reach
from hassay.trials.situation import Situation
from hassay.trials.stimuli import LONGEST, Stimulus, stimulate
from hassay.trials.trial import Trial, wait

_GOALS = 2


@dataclass
class Recipe:
    routine: Routine
    trigger: Trigger
    stimulus: Stimulus
    start: Trial  # up to the moment of the stimulus
    background: dict[str, StateUpdate]  # the part of `given` that no condition asked for

    @property
    def firing(self) -> Trial:
        hold = [wait(self.stimulus.hold)] if self.stimulus.hold else []
        return self.start.then(*self.stimulus.steps, *hold)


def recipes(
    guesses: StateGuesser, routine: Routine, trigger: Trigger, seed: int
) -> Iterator[Recipe]:
    """The likeliest first: one for each of a few steps that it might reach, then a gamble."""
    goals: list[Part] = [*routine.find(Command)[:30]] or [*routine.find(Step)[:1]]
    drafts = [draft(guesses, routine, trigger, [(routine, goal)]) for goal in goals]
    drafts.sort(key=lambda found: found[0])
    chance = Random(f"{seed} {routine.name} {trigger.path}")
    gambles = [draft(guesses, routine, trigger, [(routine, goal)], chance) for goal in goals[:1]]
    tried: list[Trial] = []
    for _, recipe in (*drafts, *gambles):
        is_gamble = any(recipe is gamble for _, gamble in gambles)
        if recipe.firing not in tried and (is_gamble or len(tried) < _GOALS):
            tried.append(recipe.firing)
            yield recipe


def draft(
    guesses: StateGuesser,
    routine: Routine,
    trigger: Trigger,
    goals: list[tuple[Routine, Part]],
    chance: Random | None = None,
) -> tuple[int, Recipe]:
    """A recipe for reaching these steps, and how many of its demands clash."""
    situation = Situation(guesses, chance)
    situation.trigger = trigger
    is_open = isinstance(trigger, StateTrigger) and not trigger.to
    # Where the trigger takes any value, the conditions choose it.
    is_open = is_open or isinstance(trigger, TimePatternTrigger)
    stimulus = None if is_open else stimulate(situation, trigger)
    for _, goal in goals:
        reach(situation, goal)
    stimulus = stimulus or stimulate(situation, trigger)
    named = [name for owner, _ in goals for name in guesses.wiring.named_in(owner.body)]
    background = guesses.background(named)
    given = dict(background)
    for name, state in (*situation.states.items(), *stimulus.before.items()):
        given[name] = merged(given.get(name, StateUpdate()), state)
    lead = min(situation.lead + 1, LONGEST) if situation.lead else 0
    at = situation.moment - timedelta(seconds=lead + (60 if stimulus.is_clock else 0))
    start = Trial((wait(lead),) if lead else (), given, at.isoformat(" "))
    unasked = {n: s for n, s in background.items() if n not in situation.states | stimulus.before}
    return situation.clashes, Recipe(routine, trigger, stimulus, start, unasked)
