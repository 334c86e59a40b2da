"""A restart or reload during a `for:`, delay or wait: does the closing action still come?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hassay.base.wording import some
from hassay.ha.domains import ANY_ENTITYS_STATES
from hassay.logic.literals import duration
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, Delay, Pause, WaitForTemplate, WaitForTrigger
from hassay.logic.triggers import StartOrStopTrigger, SunTrigger, TimeTrigger
from hassay.protocol import Call, StateUpdate
from hassay.stress.commands import closed_and_open, direction, is_guarded
from hassay.stress.probes import Probe, Reproduction, place, title
from hassay.trials.guesses import StateGuesser, seconds
from hassay.trials.recipes import Recipe
from hassay.trials.runner import TrialRunner
from hassay.trials.situation import Situation
from hassay.trials.stimuli import LONGEST, stimulate
from hassay.trials.template_goals import meet_template
from hassay.trials.trial import Trial, Written, change, seconds_of, wait

_GRACE = 1800  # a watchdog that closes within this long is a cure
# A restart seldom lands in a pause shorter than this: for most devices, and for guarded ones.
_SHORTEST, _SHORTEST_GUARDED = 60, 10
_SHUTDOWN_WAIT = 90  # as it stops, Home Assistant gives a run a minute to finish
_LINGER = 60  # before the thing that a wait is for happens
_READ_WELL = ("on", "open", "unlocked", "playing")


def pauses(guesses: StateGuesser, routine: Routine) -> list[Pause]:
    """Its delays and waits, and those of the scripts that it calls."""
    owners = (routine, *guesses.wiring.scripts_called_by(routine))
    return [pause for owner in owners for pause in owner.find(Pause)]


def timers(guesses: StateGuesser, routine: Routine) -> dict[str, Part]:
    """The timers that it starts and a restart would clear, with the step that starts each."""
    return {
        name: command
        for command in routine.find(Command)
        if command.name == "timer.start"
        for name in guesses.wiring.targets(command)
        if name in guesses.wiring.defined and not guesses.attribute(name, "restore")
    }


def to_the_end(guesses: StateGuesser, recipe: Recipe) -> Trial:
    """Fires the trigger, sits out each delay, and brings about what each wait is for."""
    trial, left = recipe.firing, float(LONGEST)
    for pause in pauses(guesses, recipe.routine)[:8]:
        steps = _ending(guesses, recipe, pause)
        length = min(_LINGER if steps else seconds(pause.length), left)
        left -= length
        trial = trial.then(*[wait(length)] * (length > 0), *steps)
    lengths = [
        seconds(duration(part.data["duration"] or guesses.wiring.defined[name].node["duration"]))
        for name, part in timers(guesses, recipe.routine).items()
    ]
    return trial.then(wait(min(max(lengths), left))) if lengths else trial


def _ending(guesses: StateGuesser, recipe: Recipe, pause: Pause) -> list[Written]:
    """The steps that end a wait. None is needed where time alone does."""
    situation = Situation(guesses)
    if isinstance(pause, WaitForTemplate):
        meet_template(situation, pause.scope, pause.template_node)
        return [change(name, state) for name, state in situation.states.items()]
    awaited = pause.triggers[0] if isinstance(pause, WaitForTrigger) and pause.triggers else None
    if awaited is None or isinstance(awaited, StartOrStopTrigger | TimeTrigger | SunTrigger):
        return []
    stimulus = stimulate(situation, awaited)
    is_there = all(recipe.stimulus.after.get(n) == s for n, s in stimulus.before.items())
    steps = [*([] if is_there else stimulus.undoing), *stimulus.steps]
    return [s for s in steps if "trigger" not in s] + [wait(stimulus.hold)] * bool(stimulus.hold)


def probes(guesses: StateGuesser, recipe: Recipe) -> Iterator[Probe]:
    is_restart = any("restart" in step for step in recipe.stimulus.steps)
    routine = recipe.routine
    if not is_restart and (
        recipe.stimulus.hold or pauses(guesses, routine) or timers(guesses, routine)
    ):
        yield Probe("lost-on-restart", partial(_left_open, recipe), recipe.background)


def _left_open(recipe: Recipe, runner: TrialRunner) -> Reproduction | None:
    trial = to_the_end(runner.guesses, recipe)
    result = runner.run(trial)
    started = timers(runner.guesses, recipe.routine).keys()
    calls = [
        call
        for call in result.calls
        if (maker := runner.maker(call))
        and (maker is recipe.routine or not started.isdisjoint(runner.wiring.named_in(maker.body)))
    ]
    began = sum(map(seconds_of, recipe.start.steps))
    if recipe.stimulus.is_clock and (runs := runner.runs(result, recipe.routine)):
        began = result.offset(runs[0]["time"])
    closings: dict[str, tuple[float, Call]] = {}
    opened: dict[str, float] = {}
    for call in calls:
        moment, way = result.offset(call["time"]), direction(call["action"], call["data"])
        for name in filter(runner.guesses.states.__contains__, call["entity_id"]):
            since = opened.get(name, began)
            shortest = _SHORTEST_GUARDED if is_guarded(runner.guesses, name) else _SHORTEST
            if way > 0:
                opened[name] = moment
                closings.pop(name, None)
            elif way < 0 and moment - since >= shortest:
                early = min((since + moment) // 2, max(since + 1, moment - _SHUTDOWN_WAIT))
                closings.setdefault(name, (early, call))
    if not closings:
        return None
    # What the run itself opened comes first, so that the test needs no help to go wrong.
    names = [name for name in closings if name in opened] or list(closings)
    names.sort(key=lambda name: not is_guarded(runner.guesses, name))
    moment = closings[names[0]][0]
    states = {name: closed_and_open(name, closings[name][1]["action"]) for name in names}
    still_open = {n: StateUpdate(state=states[n][1]) for n in names if n not in opened}
    trial = trial.also_given(
        {n: s for n, s in still_open.items() if n not in recipe.stimulus.after}
    )
    return _interrupt(runner, recipe, trial.then(wait(_GRACE)), moment, states)


def _interrupt(
    runner: TrialRunner,
    recipe: Recipe,
    trial: Trial,
    moment: float,
    states: dict[str, tuple[str, str]],
) -> Reproduction | None:
    routine = recipe.routine
    own = {"entity_id": runner.wiring.entity_of(routine)}
    # A reload stops an automation that was edited, and leaves the others running.
    reload: list[Written] = [
        {"call": {"action": "automation.turn_off", "target": own}},
        {"call": {"action": "automation.turn_on", "target": own}},
        {"fire": {"event_type": "automation_reloaded"}},
    ]
    ways: dict[str, list[Written]] = {"a restart": [{"restart": {}}]}
    if any(is_guarded(runner.guesses, name) for name in states):
        ways["a reload after an edit"] = reload
    for cause, steps in ways.items():
        broken = _with_steps_at(trial, moment, steps)
        last = runner.run(broken, states).states[-1]
        stuck = [name for name in last if last[name] not in (states[name][0], *ANY_ENTITYS_STATES)]
        stuck = [n for n in stuck if runner.run(trial, states).states[-1][n] == states[n][0]]
        if not stuck:
            continue
        pause, word = _pause_at(runner, recipe, moment)
        state = last[stuck[0]]
        left = f"{some(stuck, 3)} {'on ' * (state not in _READ_WELL)}{state}"
        return Reproduction(
            "lost-on-restart",
            place(routine, pause),
            f"{cause} during the {word} in {title(routine)} leaves {left}",
            _CURES[cause],
            f"{routine.name} survives {cause}",
            broken.then({"expect": {name: states[name][0] for name in stuck}}),
            stuck,
            [routine],
        )
    return None


_CURES = {
    "a restart": "use a timer with `restore: true`, or check again when Home Assistant starts",
    "a reload after an edit": "use a timer, or check again on the `automation_reloaded` event",
}


def _pause_at(runner: TrialRunner, recipe: Recipe, moment: float) -> tuple[Part, str]:
    waiting = pauses(runner.guesses, recipe.routine)
    started = list(timers(runner.guesses, recipe.routine).values())
    is_held = recipe.stimulus.hold and moment < sum(map(seconds_of, recipe.firing.steps))
    if is_held or not (waiting or started):
        return recipe.trigger, "`for:`"
    if not waiting:
        return started[0], "timer"
    own = [part for part in waiting if place(recipe.routine, part) is part.node] or waiting
    part = max(own, key=lambda part: (isinstance(part, Delay) and seconds(part.length)) or _LINGER)
    is_inside = part in recipe.routine.walk()
    return part if is_inside else recipe.trigger, "delay" if isinstance(part, Delay) else "wait"


def _with_steps_at(trial: Trial, moment: float, inserted: list[Written]) -> Trial:
    steps, waited = [], 0.0
    for step in trial.steps:
        length = seconds_of(step)
        if waited <= moment < waited + length:
            steps += [wait(moment - waited), *inserted, wait(waited + length - moment)]
        else:
            steps.append(step)
        waited += length
    return replace(trial, steps=tuple(steps))
