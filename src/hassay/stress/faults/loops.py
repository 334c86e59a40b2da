"""One trigger, and automations that answer one another: loops and fights."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice

from hassay.base.wording import some
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, FireEvent, Repeat
from hassay.logic.triggers import StartOrStopTrigger, TimePatternTrigger
from hassay.protocol import Call
from hassay.stress import harm
from hassay.stress.cures import for_runs
from hassay.stress.firings import Firing, Firings, Goal
from hassay.stress.neighbours import Neighbours
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, holds, recently, title
from hassay.trials.routes import Aim, route
from hassay.trials.trial import Result, wait

_WATCHED = 60  # seconds in which a loop shows itself
_LATELY = 10
_LOOP_RUNS = 20
_AT_ONCE = 2
_RUNS_IN_AN_INSTANT = 200
_MOST_WAYS = 3
_MOST_OTHERS = 4
_RAN_AWAY = re.compile(r"(runaway loop|endless template) in (automation|script) ")


def probes(firings: Firings, neighbours: Neighbours) -> Iterator[Probe]:
    routine = firings.routine
    ring = neighbours.in_a_ring_with(routine)
    feeding = _feeding(firings, neighbours, ring)
    heard = (t for t in firings.triggers if neighbours.is_set_off_by(t, ring))
    ways = (firing for trigger in heard for firing in firings.towards(trigger, feeding, 2))
    for firing in islice(ways, _MOST_WAYS):
        for other in [other for other in ring if other is not routine][:_MOST_OTHERS]:
            step = next(iter(other.find(Command)), None)
            firing = _together(firings, firing, other, step) or firing
        yield loop_probe(firing, ring)
    repeats = [
        g for g in firings.goals if isinstance(g.step, Repeat) and g.step.branches[0].conditions
    ]
    for trigger in firings.triggers[:1]:
        yield from (loop_probe(one, ring) for one in firings.towards(trigger, repeats, 2))
    for trigger, own, other, theirs in list(neighbours.rivals(routine))[: 2 * _MOST_OTHERS]:
        for firing in firings.towards(trigger, [Goal(own, routine)], 1):
            both = _together(firings, firing, other, theirs)
            if (
                both
                and not isinstance(trigger, StartOrStopTrigger)
                and _may_fire(firings, both, other)
            ):
                yield Probe("automation-fight", partial(_fights, both), both, company=[other])


def _feeding(firings: Firings, neighbours: Neighbours, ring: list[Routine]) -> list[Goal]:
    """Its steps that the ring may hear."""
    wiring, heard = firings.wiring, {name for other in ring for name in neighbours.heard_by(other)}

    def is_heard(step: Part) -> bool:
        if isinstance(step, FireEvent) or not (affected := wiring.affected(step)):
            return (
                isinstance(step, FireEvent)
                or step.target.is_templated
                or "mqtt" in step.action.text
            )
        return not heard.isdisjoint(wiring.upstream(affected))

    steps = (goal for goal in firings.goals if ring and isinstance(goal.step, Command | FireEvent))
    return [goal for goal in steps if is_heard(goal.step)]


def _together(firings: Firings, firing: Firing, other: Routine, step: Part | None) -> Firing | None:
    """With what the other automation needs to get to its step, unless the two are at odds."""
    guesses, own = firings.guesses, firing.route.states
    theirs = route(guesses, Aim(other, step)).states
    ranged = firing.route.ranged
    if any(name not in ranged and own.get(name, state) != state for name, state in theirs.items()):
        return None
    blank = guesses.background(firings.wiring.named_in(other.body))
    return firing.also_given(
        {n: s for n, s in blank.items() if n not in firing.start.given} | theirs
    )


def _may_fire(firings: Firings, firing: Firing, other: Routine) -> bool:
    """False where each of its triggers on the same entities waits for another state."""
    moved = firing.stimulus.after

    def may(trigger: Part) -> bool:
        wanted = [str(one.value) for one in getattr(trigger, "to", ())]
        shared = [name for name in firings.wiring.targets(trigger) if name in moved]
        if not shared:
            return not moved or not moved.keys().isdisjoint(
                firings.wiring.upstream(firings.wiring.named_in(trigger.node))
            )
        return not wanted or any(moved[name].get("state") in (None, *wanted) for name in shared)

    return any(map(may, other.triggers))


def runaway(runner: PartRunner, result: Result) -> list[Routine]:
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


def loop_probe(firing: Firing, ring: list[Routine]) -> Probe:
    return Probe("automation-loop", partial(_loops, firing), firing, company=ring)


def _loops(firing: Firing, runner: PartRunner) -> Reproduction | None:
    trial = firing.trial.then(wait(_WATCHED))
    result = runner.attempt(trial)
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
        f"{looping[0].name} comes to rest",
        trial.then(holds(f"{recently(runner, looping, _LATELY)} == 0")),
        harm.targets_of(result.calls[:_LOOP_RUNS]),
        looping,
        list(for_runs.of_a_loop(looping)),
    )


def _is_looping(runner: PartRunner, result: Result, routine: Routine) -> bool:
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
    return not is_paced and end - result.offset(runs[-1]["time"]) < _LATELY


def _fights(firing: Firing, runner: PartRunner) -> Reproduction | None:
    trial = firing.trial.then(wait(_AT_ONCE))
    result = runner.run(trial)
    for first, second in combinations(result.calls[:50], 2):
        pair = [runner.maker(first), runner.maker(second)]
        both = [r for r in dict.fromkeys(runner.routines) if r in pair and r.domain == "automation"]
        named = set(first["entity_id"]) & set(second["entity_id"])
        shared = sorted(named or _reached_by(runner, first) & _reached_by(runner, second))
        is_opposed = harm.way_of(first) * harm.way_of(second) < 0
        gap = result.offset(second["time"]) - result.offset(first["time"])
        if not (len(both) == 2 and firing.routine in both and shared and is_opposed):
            continue
        if gap > _AT_ONCE or any(len(runner.runs(result, r)) > 3 for r in both):
            continue  # one after the other, or a loop
        calm = runner.run(firing.start.then(wait(_AT_ONCE)))
        if not firing.stimulus.is_clock and any(runner.calls(calm, routine) for routine in both):
            continue  # one of them was due at this moment anyway
        actions = sorted([first["action"], second["action"]])
        since = _AT_ONCE + (61 if firing.stimulus.is_clock else 1)
        return Reproduction(
            "automation-fight",
            both[0].heading,
            f"{title(both[0])} and {title(both[1])} fight over {some(shared, 3)}: "
            f"one change brings both {actions[0]} and {actions[1]}",
            f"{both[0].name} and {both[1].name} do not both act",
            trial.then(holds(f"{recently(runner, both, since)} < 2")),
            shared,
            both,
        )
    return None


def _reached_by(runner: PartRunner, call: Call) -> set[str]:
    return {
        name for target in call["entity_id"] for name in runner.wiring.members(target) or [target]
    }
