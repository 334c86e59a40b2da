"""A restart or reload during a `for:`, delay or wait: does the closing action still come?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hassay.base.wording import some
from hassay.logic.routines import Part, Routine
from hassay.protocol import Call, StateUpdate
from hassay.stress.commands import closed_and_open, direction, is_guarded
from hassay.stress.lab import Found, Probe, TrialRunner, place, title
from hassay.stress.recipes import LONGEST, Recipe, stimulate
from hassay.stress.setting import Setting
from hassay.stress.values import BLANK, Values, duration
from hassay.trials.trial import Trial, Written, change, seconds_of, wait

_GRACE = 1800  # a watchdog that closes within this long is a cure
# A restart seldom lands in a pause shorter than this: for most devices, and for guarded ones.
_SHORTEST, _SHORTEST_GUARDED = 60, 10
_SHUTDOWN_WAIT = 90  # as it stops, Home Assistant gives a run a minute to finish
_LINGER = 60  # before the thing that a wait is for happens
_READ_WELL = ("on", "open", "unlocked", "playing")
_PAUSES = ("delay", "wait_for_trigger", "wait_template")


def pauses(values: Values, routine: Routine) -> list[Part]:
    """Its delays and waits, and those of the scripts that it calls."""
    wiring = values.wiring
    called = wiring.behind(wiring.named_in(routine.body))
    scripts = [
        r for r in wiring.project.routines if r.domain == "script" and wiring.entity_of(r) in called
    ]
    parts = (part for owner in (routine, *scripts) for part in owner.walk())
    return [p for p in parts if p.role == "action" and any(key in p.node for key in _PAUSES)]


def timers(values: Values, routine: Routine) -> dict[str, Part]:
    """The timers that it starts and a restart would clear, with the step that starts each."""
    return {
        name: part
        for part in routine.walk()
        if part.action.text == "timer.start"
        for name in values.wiring.targets(part)
        if name in values.wiring.defined and not values.attribute(name, "restore")
    }


def to_the_end(values: Values, recipe: Recipe) -> Trial:
    """Fires the trigger, sits out each delay, and brings about what each wait is for."""
    trial, left = recipe.firing, float(LONGEST)
    for part in pauses(values, recipe.routine)[:8]:
        node, setting, steps = part.node, Setting(values), []
        if "wait_template" in node:
            setting.template(node["wait_template"].text)
            steps = [change(name, state) for name, state in setting.states.items()]
        elif part.children and part.children[0].type not in ("homeassistant", "time", "sun"):
            stimulus = stimulate(setting, part.children[0])
            is_there = all(recipe.stimulus.after.get(n) == s for n, s in stimulus.before.items())
            steps = [*([] if is_there else stimulus.undoing), *stimulus.steps]
            steps = [step for step in steps if "trigger" not in step]
            steps += [wait(stimulus.hold)] * bool(stimulus.hold)
        seconds = min(_LINGER if steps else duration(node.first("delay", "timeout")), left)
        left -= seconds
        trial = trial.then(*[wait(seconds)] * (seconds > 0), *steps)
    lengths = [
        duration(part.data["duration"] or values.wiring.defined[name].node["duration"])
        for name, part in timers(values, recipe.routine).items()
    ]
    return trial.then(wait(min(max(lengths), left))) if lengths else trial


def suspicions(values: Values, recipe: Recipe) -> Iterator[Probe]:
    is_restart = any("restart" in step for step in recipe.stimulus.steps)
    routine = recipe.routine
    if not is_restart and (
        recipe.stimulus.hold or pauses(values, routine) or timers(values, routine)
    ):
        yield Probe(partial(_left_open, recipe), recipe.background, "lost-on-restart")


def _left_open(recipe: Recipe, lab: TrialRunner) -> Found | None:
    trial = to_the_end(lab.values, recipe)
    result = lab.run(trial)
    started = timers(lab.values, recipe.routine).keys()
    calls = [
        call
        for call in result.calls
        if (maker := lab.maker(call))
        and (maker is recipe.routine or not started.isdisjoint(lab.wiring.named_in(maker.body)))
    ]
    began = sum(map(seconds_of, recipe.start.steps))
    if recipe.stimulus.is_clock and (runs := lab.runs(result, recipe.routine)):
        began = result.offset(runs[0]["time"])
    closings: dict[str, tuple[float, Call]] = {}
    opened: dict[str, float] = {}
    for call in calls:
        moment, way = result.offset(call["time"]), direction(call["action"], call["data"])
        for name in filter(lab.values.states.__contains__, call["entity_id"]):
            since = opened.get(name, began)
            shortest = _SHORTEST_GUARDED if is_guarded(lab.values, name) else _SHORTEST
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
    names.sort(key=lambda name: not is_guarded(lab.values, name))
    moment = closings[names[0]][0]
    states = {name: closed_and_open(name, closings[name][1]["action"]) for name in names}
    still_open = {n: StateUpdate(state=states[n][1]) for n in names if n not in opened}
    trial = trial.also_given(
        {n: s for n, s in still_open.items() if n not in recipe.stimulus.after}
    )
    return _interrupt(lab, recipe, trial.then(wait(_GRACE)), moment, states)


def _interrupt(
    lab: TrialRunner,
    recipe: Recipe,
    trial: Trial,
    moment: float,
    states: dict[str, tuple[str, str]],
) -> Found | None:
    routine = recipe.routine
    own = {"entity_id": lab.wiring.entity_of(routine)}
    # A reload stops an automation that was edited, and leaves the others running.
    reload: list[Written] = [
        {"call": {"action": "automation.turn_off", "target": own}},
        {"call": {"action": "automation.turn_on", "target": own}},
        {"fire": {"event_type": "automation_reloaded"}},
    ]
    ways: dict[str, list[Written]] = {"a restart": [{"restart": {}}]}
    if any(is_guarded(lab.values, name) for name in states):
        ways["a reload after an edit"] = reload
    for cause, steps in ways.items():
        broken = _with_steps_at(trial, moment, steps)
        result = lab.run(broken, states)
        last = {} if result.refusal else result.states[-1]
        stuck = [name for name in last if last[name] not in (states[name][0], *BLANK)]
        calm = lab.run(trial, states) if stuck else result
        stuck = [n for n in stuck if not calm.refusal and calm.states[-1][n] == states[n][0]]
        if not stuck:
            continue
        pause, word = _pause_at(lab, recipe, moment)
        state = last[stuck[0]]
        left = f"{some(stuck, 3)} {'on ' * (state not in _READ_WELL)}{state}"
        return Found(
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


def _pause_at(lab: TrialRunner, recipe: Recipe, moment: float) -> tuple[Part, str]:
    waiting = pauses(lab.values, recipe.routine)
    started = list(timers(lab.values, recipe.routine).values())
    is_held = recipe.stimulus.hold and moment < sum(map(seconds_of, recipe.firing.steps))
    if is_held or not (waiting or started):
        return recipe.trigger, "`for:`"
    if not waiting:
        return started[0], "timer"
    own = [part for part in waiting if place(recipe.routine, part) is part.node] or waiting
    part = max(own, key=lambda part: duration(part.node["delay"]) or _LINGER)
    is_inside = part in recipe.routine.walk()
    return part if is_inside else recipe.trigger, "delay" if "delay" in part.node else "wait"


def _with_steps_at(trial: Trial, moment: float, inserted: list[Written]) -> Trial:
    steps, waited = [], 0.0
    for step in trial.steps:
        seconds = seconds_of(step)
        if waited <= moment < waited + seconds:
            steps += [wait(moment - waited), *inserted, wait(waited + seconds - moment)]
        else:
            steps.append(step)
        waited += seconds
    return replace(trial, steps=tuple(steps))
