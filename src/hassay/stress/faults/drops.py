"""A second trigger during a run, as soon after the first as one can really come."""

from collections.abc import Iterator
from functools import partial

from hassay.base.wording import lasting, some
from hassay.ha.domains import domain_of, names
from hassay.logic.steps import Command, Delay, Pause
from hassay.logic.triggers import StartOrStopTrigger
from hassay.protocol import Call
from hassay.stress import harm
from hassay.stress.cures import for_runs
from hassay.stress.firings import Firing, Firings
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, holds, recently, title
from hassay.trials.guesses import StateGuesser
from hassay.trials.trial import Trial, Written, seconds_of, wait

_SOON = 10  # seconds between two things that people do
_SENSED_AGAIN = 60  # a motion sensor must first clear
_SLOWLY = 600  # for a reading to come round again, or a person to leave and return
_SLOW = names("sensor person device_tracker weather sun climate zone calendar")
_MOST_SECONDS = 3  # other triggers that are tried after the first


def probes(firings: Firings) -> Iterator[Probe]:
    """A pause with nothing after it is a throttle; `max_exceeded` shows that drops are meant."""
    routine = firings.routine
    steps = [part for part in routine.walk() if isinstance(part, Pause | Command)]
    is_single = routine.mode == "single" and "max_exceeded" not in routine.body
    if not (is_single and firings.has_pauses and steps) or isinstance(steps[-1], Pause):
        return
    triggers = [t for t in firings.triggers if not isinstance(t, StartOrStopTrigger)]
    last_first = list(firings.commands)[::-1]
    ways = (one for trigger in triggers for one in firings.towards(trigger, last_first, 2))
    for first in [one for one in ways if one.rest][:2]:
        others = [(first.trigger, 1)] * (len(firings.wiring.targets(first.trigger)) > 1)
        others += [(trigger, 0) for trigger in triggers if trigger is not first.trigger]
        found = (
            one for t, which in others for one in firings.towards(t, firings.commands, 1, which)
        )
        seconds = [one for one in found if not one.stimulus.is_clock][:_MOST_SECONDS]
        for second in (*seconds, *[first] * _times_something(firings, first)):
            spacing = _spacing(firings.guesses, first, second)
            if spacing + second.stimulus.hold < sum(map(seconds_of, first.rest)):
                yield Probe("dropped-run", partial(_drops, first, second, spacing), first)


def _times_something(firings: Firings, firing: Firing) -> bool:
    """It keeps something on for a while after someone is sensed, so each time should count."""
    step = firing.goal and firing.goal.step
    is_closing = isinstance(step, Command) and harm.written_way(step) < 0
    is_sensed = any(harm.senses_someone(firings.guesses, n) for n in firing.stimulus.after)
    return is_closing and is_sensed and isinstance([*firing.route.at_pauses][-1], Delay)


def _spacing(guesses: StateGuesser, first: Firing, second: Firing) -> float:
    shared = first.stimulus.after.keys() & second.stimulus.after.keys()
    if any(domain_of(name) in _SLOW for name in shared):
        return _SLOWLY
    is_sensed = any(harm.senses_motion(guesses, name) for name in shared)
    return _SENSED_AGAIN if is_sensed else _SOON


def _drops(
    first: Firing, second: Firing, spacing: float, runner: PartRunner
) -> Reproduction | None:
    routine, moved = first.routine, first.stimulus.after
    asked = {n: s for n, s in second.route.given.items() if n not in moved}
    trial = first.also_given(asked).trial
    undoing = [step for step in second.stimulus.undoing if step["set"].keys() & moved.keys()]
    is_there = all(moved.get(name, s) == s for name, s in second.stimulus.before.items())
    again: list[Written] = [*([] if is_there else undoing), *second.cue]
    trial = trial.then(wait(spacing), *again)
    result = runner.run(trial)
    runs = runner.runs(result, routine)
    if len(runs) < 2 or not runs[0]["acted"] or not runs[-1]["dropped"]:
        return None
    if any(run["acted"] and run["time"] != runs[0]["time"] for run in runs):
        return None  # the first run was over, and the trial itself fired two more at once
    if not (lost := _lost(runner, first, second, trial)):
        return None
    what = (
        f"a change of {some(second.stimulus.after)}"
        if second.stimulus.after
        else f"its {second.trigger.type} trigger"
    )
    what = "the same trigger again" if second is first else what
    return Reproduction(
        "dropped-run",
        routine.heading,
        f"{title(routine)} ignores {what} after {lasting(spacing)}, because its mode is single: "
        + (
            f"{harm.worded(lost)} comes too soon"
            if second is first
            else f"it does not call {harm.worded(lost)}"
        ),
        f"{routine.name} answers a second trigger",
        trial.then(holds(f"{recently(runner, [routine], 1)} == 1")),
        harm.targets_of(lost),
        [routine],
        list(for_runs.of_a_drop(routine, "restart", "parallel")),
    )


def _lost(runner: PartRunner, first: Firing, second: Firing, trial: Trial) -> list[Call]:
    """What the second run would have done that matters, and that the first does not."""
    guesses, routine = runner.guesses, first.routine
    alone = runner.calls(runner.run(second.to_the_end), routine)
    calls = [call for call in alone if harm.is_outward(call) and not harm.is_idle(call["action"])]
    if second is first:
        opened = harm.targets_of([call for call in calls if harm.way_of(call) > 0])
        return [
            c for c in calls if harm.way_of(c) < 0 and not set(opened).isdisjoint(c["entity_id"])
        ]
    moved = second.stimulus.after.items()
    if any(domain_of(n) == "lock" or harm.is_alarm(guesses, n, s.get("state")) for n, s in moved):
        return calls  # each such event must be answered, even in the same way
    made = runner.calls(runner.run(trial.then(*first.rest, wait(1))), routine)
    told = [(call["action"], call["data"]) for call in made]
    # The way in which the first run leaves each device.
    left = {name: harm.way_of(c) for c in made if harm.way_of(c) for name in c["entity_id"]}
    meant = {name: c for c in calls if harm.way_of(c) for name in c["entity_id"]}
    wrong = [call for name, call in meant.items() if left.get(name) == -harm.way_of(call)]
    unheard = [c for c in calls if harm.alerts(c) and (c["action"], c["data"]) not in told]
    return [*(call for call in calls if harm.lets_in(call["action"])), *wrong, *unheard]
