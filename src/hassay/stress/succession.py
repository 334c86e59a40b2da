"""Triggers in quick succession: dropped runs, loops, and automations that fight."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from hassay.base.wording import some
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, Pause, Repeat
from hassay.logic.triggers import StartOrStopTrigger, TimePatternTrigger
from hassay.protocol import Call
from hassay.stress.commands import direction
from hassay.stress.neighbours import Neighbours
from hassay.stress.probes import Probe, Reproduction, recently, title
from hassay.stress.restarts import pauses, to_the_end
from hassay.trials.guesses import StateGuesser
from hassay.trials.recipes import Recipe, draft
from hassay.trials.runner import TrialRunner
from hassay.trials.situation import Situation
from hassay.trials.stimuli import Stimulus, stimulate
from hassay.trials.trial import Result, wait

_WATCHED = 60  # seconds in which a loop shows itself
_LOOP_RUNS = 20
_SOON = 10  # the same trigger again after this long is no bounce of a contact
_AT_ONCE = 2
_RUNS_IN_AN_INSTANT = 200
_RAN_AWAY = re.compile(r"(runaway loop|endless template) in (automation|script) ")


def probes(guesses: StateGuesser, neighbours: Neighbours, recipe: Recipe) -> Iterator[Probe]:
    routine = recipe.routine
    ring = neighbours.in_a_ring_with(routine)
    if ring or routine.find(Repeat):
        yield loop_probe(recipe)
    for other in (other for other in ring if other is not routine):
        goals = [(r, [*r.find(Command), r.parts[-1]][0]) for r in (routine, other)]
        clashes, both = draft(guesses, routine, recipe.trigger, goals)
        if not clashes:
            yield loop_probe(both)
    for own, other, theirs in neighbours.rivals(routine):
        clashes, both = draft(guesses, routine, recipe.trigger, [(routine, own), (other, theirs)])
        if not clashes and not isinstance(recipe.trigger, StartOrStopTrigger):
            yield Probe("automation-fight", partial(_fights, both), both.background)
    if _may_drop(guesses, recipe):
        for what, stimulus in _second_triggers(guesses, recipe):
            yield Probe("dropped-run", partial(_drops, recipe, what, stimulus), recipe.background)


def runaway(runner: TrialRunner, result: Result) -> list[Routine]:
    """The routines that the engine, or Home Assistant itself, had to stop."""
    texts = (result.refusal or "", *(error["text"] for error in result.errors))
    said = " ".join(filter(_RAN_AWAY.match, texts))
    instants = Counter((run["routine"], run["time"]) for run in result.runs if run["acted"])
    busy = {position for (position, _), runs in instants.items() if runs >= _RUNS_IN_AN_INSTANT}
    return [
        routine
        for position, routine in enumerate(runner.routines)
        if title(routine) in said or (position in busy and routine.domain == "automation")
    ]


def loop_probe(recipe: Recipe) -> Probe:
    return Probe("automation-loop", partial(_loops, recipe), recipe.background)


def _loops(recipe: Recipe, runner: TrialRunner) -> Reproduction | None:
    result = runner.attempt(recipe.firing)
    trial = recipe.firing.then(wait(_WATCHED))
    result = result if runaway(runner, result) else runner.attempt(trial)
    if looping := runaway(runner, result):
        verb = "run" if len(looping) > 1 else "runs"
        message = f"{some(map(title, looping))} {verb} without end after one trigger"
    else:
        result = runner.run(trial)
        looping = [routine for routine in runner.routines if _is_looping(runner, result, routine)]
        verb = "keep triggering each other" if len(looping) > 1 else "keeps triggering itself"
        message = f"{some(map(title, looping))} {verb}, with no further change from outside"
    if not looping:
        return None
    return Reproduction(
        "automation-loop",
        looping[0].heading,
        message,
        "narrow the trigger with `to:`, or add a condition that is false once the work is done",
        f"{looping[0].name} comes to rest",
        trial.then({"expect_template": f"{{{{ {recently(runner, looping, _SOON)} == 0 }}}}"}),
        [name for call in result.calls[:_LOOP_RUNS] for name in call["entity_id"]],
        looping,
    )


def _is_looping(runner: TrialRunner, result: Result, routine: Routine) -> bool:
    timed = {t.path for t in routine.triggers if isinstance(t, TimePatternTrigger)}
    runs = [
        run for run in runner.runs(result, routine) if run["acted"] and run["trigger"] not in timed
    ]
    if routine.domain != "automation" or len(runs) < _LOOP_RUNS:
        return False
    is_paced = any(
        isinstance(t, TimePatternTrigger) and len(runner.runs(result, other)) >= _LOOP_RUNS
        for other in runner.routines
        for t in other.triggers
    )
    end = result.offset(result.times[-1].isoformat())
    return not is_paced and end - result.offset(runs[-1]["time"]) < _SOON


def _fights(recipe: Recipe, runner: TrialRunner) -> Reproduction | None:
    trial = recipe.firing.then(wait(_AT_ONCE))
    result = runner.run(trial)
    for first, second in combinations(result.calls[:50], 2):
        pair = [runner.maker(first), runner.maker(second)]
        both = [
            routine
            for routine in runner.routines
            if routine in pair and routine.domain == "automation"
        ]
        named = set(first["entity_id"]) & set(second["entity_id"])
        shared = sorted(named or _reached_by(runner, first) & _reached_by(runner, second))
        ways = [direction(call["action"], call["data"]) for call in (first, second)]
        gap = result.offset(second["time"]) - result.offset(first["time"])
        if not (len(both) == 2 and recipe.routine in both and shared and min(ways) < 0 < max(ways)):
            continue
        if gap > _AT_ONCE or any(len(runner.runs(result, r)) > 3 for r in both):
            continue  # one after the other, or a loop
        calm = runner.run(recipe.start.then(wait(_AT_ONCE)))
        if not recipe.stimulus.is_clock and any(runner.calls(calm, routine) for routine in both):
            continue  # one of them was due at this moment anyway
        actions = sorted([first["action"], second["action"]])
        since = _AT_ONCE + (61 if recipe.stimulus.is_clock else 1)
        return Reproduction(
            "automation-fight",
            both[0].heading,
            f"{title(both[0])} and {title(both[1])} fight over {some(shared, 3)}: "
            f"one change brings both {actions[0]} and {actions[1]}",
            "give them conditions that cannot both hold, or merge them with `choose`",
            f"{both[0].name} and {both[1].name} do not both act",
            trial.then({"expect_template": f"{{{{ {recently(runner, both, since)} < 2 }}}}"}),
            shared,
            both,
        )
    return None


def _reached_by(runner: TrialRunner, call: Call) -> set[str]:
    return {
        name for target in call["entity_id"] for name in runner.wiring.members(target) or [target]
    }


def _may_drop(guesses: StateGuesser, recipe: Recipe) -> bool:
    """A pause with nothing after it is a throttle; `max_exceeded` shows that drops are meant."""
    routine, waiting = recipe.routine, pauses(guesses, recipe.routine)
    steps = [part for part in routine.walk() if isinstance(part, Pause | Command)]
    is_throttle = bool(steps) and isinstance(steps[-1], Pause)
    is_single = routine.mode == "single" and "max_exceeded" not in routine.body
    return is_single and bool(waiting) and not is_throttle


def _second_triggers(guesses: StateGuesser, recipe: Recipe) -> Iterator[tuple[str, Stimulus]]:
    first = recipe.stimulus
    if first.is_clock or isinstance(recipe.trigger, StartOrStopTrigger):
        return
    choices = [(recipe.trigger, 1)] * (len(guesses.wiring.targets(recipe.trigger)) > 1)
    choices += [(t, 0) for t in recipe.routine.triggers if t is not recipe.trigger][:2]
    for trigger, which in choices:
        stimulus = stimulate(Situation(guesses), trigger, which)
        if stimulus.after:
            yield f"a change of {some(stimulus.after)}", stimulus
    yield "the same trigger again", first


def _drops(recipe: Recipe, what: str, second: Stimulus, runner: TrialRunner) -> Reproduction | None:
    routine, first = recipe.routine, recipe.stimulus
    trial = recipe.firing.also_given(
        {n: s for n, s in second.before.items() if n not in first.after}
    )
    undoing = second.undoing if second.after == first.after else []
    hold = [wait(second.hold)] * bool(second.hold)
    trial = trial.then(wait(_SOON), *undoing, *second.steps, *hold)
    result = runner.run(trial)
    runs = runner.runs(result, routine)
    if len(runs) < 2 or not runs[0]["acted"] or not runs[-1]["dropped"]:
        return None
    if any(run["acted"] and run["time"] != runs[0]["time"] for run in runs):
        return None  # the first run was over, and the trial itself fired two more at once
    # A second alert or chime straight after the first is not missed; a second press or door is.
    calls = runner.calls(runner.run(to_the_end(runner.guesses, recipe)), routine)
    if not any(direction(call["action"], call["data"]) for call in calls) and undoing:
        return None
    return Reproduction(
        "dropped-run",
        routine.heading,
        f"{title(routine)} ignores {what} during a run, because its mode is single",
        "set `mode: restart` or `queued`; if this is meant, set `max_exceeded: silent`",
        f"{routine.name} answers a second trigger",
        trial.then({"expect_template": f"{{{{ {recently(runner, [routine], 1)} == 1 }}}}"}),
        [name for call in calls for name in call["entity_id"]],
        [routine],
    )
