"""A restart or reload during a `for:`, delay or wait: does the closing action still come?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from hassay.base.wording import some
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Delay
from hassay.logic.triggers import StartOrStopTrigger, StateTrigger, Trigger
from hassay.protocol import Call, StateUpdate
from hassay.stress import harm
from hassay.stress.cures import for_runs
from hassay.stress.cures.rewriting import Cure
from hassay.stress.firings import Firing, Firings
from hassay.stress.neighbours import Neighbours
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, place, title
from hassay.trials.guesses import StateGuesser, seconds
from hassay.trials.trial import Trial, Written, seconds_of, wait

GRACE = 1800  # a watchdog that closes within this long is a cure
# A restart seldom lands in a shorter pause: for most devices, and for locks, valves and gates.
SHORTEST, _SHORTEST_SECURING = 600, 60
_SHUTDOWN_WAIT = 90  # as it stops, Home Assistant gives a run a minute to finish
_MOST_WAYS = 2
_RESTART, _RELOAD = "a restart", "a reload after an edit"


def probes(firings: Firings, neighbours: Neighbours) -> Iterator[Probe]:
    closings = sorted(firings.closings, key=lambda goal: not _is_guarded(firings, goal.step))
    tried = 0
    for trigger in firings.triggers:
        if isinstance(trigger, StartOrStopTrigger):
            continue
        for name, goal in firings.timers.items():
            for firing in firings.towards(trigger, [goal], 1):
                judge = partial(_left_open, firings, firing, name)
                yield Probe(
                    "lost-on-restart", judge, firing, company=neighbours.woken_by(firings.routine)
                )
        if firings.has_pauses or trigger.durations:
            ways = list(firings.towards(trigger, closings, 4 * _MOST_WAYS))
            detours = (other for one in ways for other in firings.by_detours(one))
            ways = [*ways, *islice(detours, 4 * _MOST_WAYS)]
            for firing in [one for one in ways if _is_exposed(firings, one)][:_MOST_WAYS]:
                if (tried := tried + 1) <= 2 * _MOST_WAYS:
                    yield Probe(
                        "lost-on-restart", partial(_left_open, firings, firing, None), firing
                    )


def _is_guarded(firings: Firings, step: Part) -> bool:
    return any(harm.is_guarded(firings.guesses, name) for name in firings.wiring.affected(step))


def _is_exposed(firings: Firings, firing: Firing) -> bool:
    assert firing.goal
    paused = firing.stimulus.hold + sum(map(seconds_of, firing.rest))
    affected = firings.wiring.affected(firing.goal.step)
    if not affected:  # a template chooses them
        return firing.delayed >= _SHORTEST_SECURING
    return any(_matters(firings, firing, name, paused, firing.delayed) for name in affected)


def _matters(firings: Firings, firing: Firing, name: str, paused: float, delayed: float) -> bool:
    """`delayed` is the part of the pause that is fixed, and comes after the run has begun."""
    guesses = firings.guesses
    if harm.secures(guesses, name):
        return paused >= _SHORTEST_SECURING
    if harm.heats(guesses, name):
        # A thermostat looks after itself, unless a window is open or the room is empty.
        moved = firing.stimulus.after
        is_needless = name in moved or any(harm.senses_someone(guesses, one) for one in moved)
        is_safe = domain_of(name) == "climate" and not is_needless
        return paused - firing.stimulus.hold * is_safe >= SHORTEST
    is_passing = any(_follows_people(guesses, trigger) for trigger in firings.triggers)
    return delayed >= SHORTEST and not (is_passing and domain_of(name) == "light")


def _follows_people(guesses: StateGuesser, trigger: Trigger) -> bool:
    """The next person who passes ends a light that goes by motion, or by a door both ways."""
    both_ways = isinstance(trigger, StateTrigger) and len(trigger.to) != 1 and not trigger.from_
    senses = harm.senses_someone if both_ways else harm.senses_motion
    return any(senses(guesses, name) for name in guesses.wiring.targets(trigger))


def _left_open(
    firings: Firings, firing: Firing, timer: str | None, runner: PartRunner
) -> Reproduction | None:
    routine, guesses = firing.routine, runner.guesses
    timed = firings.length_of(timer) if timer else 0
    trial = firing.to_the_end.then(wait(timed + 1))
    result = runner.run(trial)
    calls = [
        call
        for call in result.calls
        if (maker := runner.maker(call))
        and (maker is routine or timer in runner.wiring.named_in(maker.body))
    ]
    began = firing.start.seconds
    if firing.stimulus.is_clock and (runs := runner.runs(result, routine)):
        began = result.offset(runs[0]["time"])
    closings: dict[str, tuple[float, Call]] = {}
    opened: dict[str, float] = {}
    for call in calls:
        moment, way = result.offset(call["time"]), harm.way_of(call)
        for name in filter(runner.has, call["entity_id"]):
            since = opened.get(name, began)
            # Of other devices, only what the run itself turned on.
            delayed = min(moment - since, firing.delayed + timed) if name in opened else 0
            if way > 0:
                opened[name] = moment
                closings.pop(name, None)
            elif way < 0 and _matters(firings, firing, name, moment - since, delayed):
                early = min((since + moment) // 2, max(since + 1, moment - _SHUTDOWN_WAIT))
                closings.setdefault(name, (early, call))
    if not closings:
        return None
    # What the run itself opened comes first, so that the test needs no help to go wrong.
    names = [name for name in closings if name in opened] or list(closings)
    names.sort(key=lambda name: not harm.is_guarded(guesses, name))
    moment = closings[names[0]][0]
    states = {name: harm.closed_and_open(name, closings[name][1]["action"]) for name in names}
    still_open = {n: StateUpdate(state=states[n][1]) for n in names if n not in opened}
    trial = trial.also_given(
        {n: s for n, s in still_open.items() if n not in firing.stimulus.after}
    )
    trial = trial.then(wait(GRACE + firing.stimulus.hold))
    for cause, steps in _interruptions(runner, routine, names).items():
        broken = with_steps_at(trial, moment, steps)
        last = runner.run(broken, states).states[-1]
        stuck = [
            name for name in states if last[name] not in (states[name][0], *ANY_ENTITYS_STATES)
        ]
        if stuck := [n for n in stuck if runner.run(trial, states).states[-1][n] == states[n][0]]:
            pause, word = pause_at(firings, firing, timer, moment)
            return Reproduction(
                "lost-on-restart",
                place(routine, pause if pause in routine.walk() else firing.trigger),
                f"{cause} during the {word} in {title(routine)} "
                f"leaves {some(stuck, 3)} {harm.left(last[stuck[0]])}",
                f"{routine.name} survives {cause}",
                broken.then({"expect": {name: states[name][0] for name in stuck}}),
                stuck,
                [routine],
                list(_cures(firings, firing, timer, pause, cause, stuck)),
            )
    return None


def _interruptions(
    runner: PartRunner, routine: Routine, names: list[str]
) -> dict[str, list[Written]]:
    ways: dict[str, list[Written]] = {_RESTART: [{"restart": {}}]}
    if any(harm.secures(runner.guesses, name) for name in names):
        # A reload stops an automation that was edited, and leaves the others running.
        own = {"entity_id": runner.wiring.entity_of(routine)}
        ways[_RELOAD] = [
            {"call": {"action": "automation.turn_off", "target": own}},
            {"call": {"action": "automation.turn_on", "target": own}},
            {"fire": {"event_type": "automation_reloaded"}},
        ]
    return ways


def pause_at(
    firings: Firings, firing: Firing, timer: str | None, moment: float
) -> tuple[Part, str]:
    if timer:
        return firings.timers[timer].step, "timer"
    pauses = list(firing.route.at_pauses)
    if not pauses or (firing.stimulus.hold and moment < firing.trial.seconds):
        return firing.trigger, "`for:`"
    part = max(pauses, key=lambda one: seconds(one.length) if isinstance(one, Delay) else SHORTEST)
    return part, "delay" if isinstance(part, Delay) else "wait"


def _cures(
    firings: Firings, firing: Firing, timer: str | None, pause: Part, cause: str, stuck: list[str]
) -> Iterator[Cure]:
    routine = firing.routine
    assert firing.goal
    if timer:
        yield from for_runs.of_a_timer(timer, firings.wiring.defined[timer].node)
        return
    yield from for_runs.of_a_delay(routine, pause)
    if cause == _RELOAD:
        yield from for_runs.of_a_reload(routine)
    elif pause is not firing.trigger:
        yield from for_runs.at_start(routine, firing.goal.step, stuck)
    for name in list(firing.stimulus.after)[:1] if pause is firing.trigger else ():
        yield from for_runs.of_a_hold(routine, firing.trigger, firing.goal.step, name)


def with_steps_at(trial: Trial, moment: float, inserted: list[Written]) -> Trial:
    steps, waited = [], 0.0
    for step in trial.steps:
        length = seconds_of(step)
        if waited <= moment < waited + length:
            steps += [wait(moment - waited), *inserted, wait(waited + length - moment)]
        else:
            steps.append(step)
        waited += length
    return replace(trial, steps=tuple(steps))
