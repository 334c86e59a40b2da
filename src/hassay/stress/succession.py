"""Triggers in quick succession: dropped runs, loops, and automations that fight."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from hassay.base.wording import some
from hassay.logic.routines import Part, Routine
from hassay.stress.commands import direction
from hassay.stress.lab import Found, Probe, TrialRunner, recently, title
from hassay.stress.recipes import Recipe, Stimulus, draft, is_command, stimulate, triggers_of
from hassay.stress.restarts import pauses, to_the_end
from hassay.stress.setting import Setting
from hassay.stress.values import Values
from hassay.trials.trial import Result, wait

_WATCHED = 60  # seconds in which a loop shows itself
_LOOP_RUNS = 20
_SOON = 10  # the same trigger again after this long is no bounce of a contact
_AT_ONCE = 2
_RUNS_IN_AN_INSTANT = 200
_RAN_AWAY = re.compile(r"(runaway loop|endless template) in (automation|script) ")


class Neighbours:
    """Which automations may answer the same change as another, or answer what it does."""

    def __init__(self, values: Values, automations: list[Routine]) -> None:
        self._wiring = wiring = values.wiring
        self._hears: dict[Routine, set[str]] = {}
        self._does: dict[Routine, set[str]] = {}
        for routine in automations:
            heard = [name for t in triggers_of(routine) for name in wiring.named_in(t.node)]
            self._hears[routine] = {*wiring.behind(heard), *map(_signal, triggers_of(routine))} - {
                ""
            }
            steps = [part for part in routine.walk() if part.role == "action"]
            named = [n for part in steps if is_command(part) for n in wiring.named_in(part.node)]
            events = [f"event {part.node['event'].text}" for part in steps if "event" in part.node]
            self._does[routine] = {*wiring.behind(named), *events}

    def woken_by(self, routine: Routine) -> list[Routine]:
        return [other for other, heard in self._hears.items() if heard & self._does[routine]]

    def in_a_ring_with(self, routine: Routine) -> list[Routine]:
        """Those on a path of up to four that leads back to it."""
        paths = [[routine]]
        ring: dict[Routine, None] = {}
        for _ in range(4):
            reached = {o: [*path, o] for path in paths for o in self.woken_by(path[-1])}
            ring |= dict.fromkeys(reached.pop(routine, ()))
            paths = list(reached.values())
        return list(ring)

    def rivals(self, routine: Routine) -> Iterator[tuple[Part, Routine, Part]]:
        """A step of its own, and another automation's step that undoes it."""
        for other, heard in self._hears.items():
            if other is not routine and heard & self._hears[routine]:
                pairs = (
                    (own, other, theirs)
                    for own in filter(is_command, routine.walk())
                    for theirs in filter(is_command, other.walk())
                    if _way(own) * _way(theirs) < 0
                    and set(self._wiring.targets(own)) & set(self._wiring.targets(theirs))
                )
                yield from list(pairs)[:1]


def _signal(trigger: Part) -> str:
    """What a trigger with no entity listens to."""
    keys = ("event_type", "at", "event", "topic", "device_id")
    detail = trigger.node.first(*keys).text
    return f"{trigger.type} {detail}" if detail else ""


def _way(part: Part) -> int:
    return direction(part.action.text or f".{part.node['type'].text}", {})


def suspicions(values: Values, neighbours: Neighbours, recipe: Recipe) -> Iterator[Probe]:
    routine = recipe.routine
    ring = neighbours.in_a_ring_with(routine)
    if ring or any("repeat" in part.node for part in routine.walk()):
        yield Probe(partial(loops, recipe), recipe.background)
    for other in (other for other in ring if other is not routine):
        goals = [(r, next(filter(is_command, r.walk()), r.parts[-1])) for r in (routine, other)]
        clashes, both = draft(values, routine, recipe.trigger, goals)
        if not clashes:
            yield Probe(partial(loops, both), both.background)
    for own, other, theirs in neighbours.rivals(routine):
        clashes, both = draft(values, routine, recipe.trigger, [(routine, own), (other, theirs)])
        if not clashes and recipe.trigger.type != "homeassistant":
            yield Probe(partial(_fights, both), both.background)
    if _may_drop(values, recipe):
        for what, stimulus in _second_triggers(values, recipe):
            yield Probe(partial(_drops, recipe, what, stimulus), recipe.background, "dropped-run")


def runaway(lab: TrialRunner, result: Result) -> list[Routine]:
    """The routines that the engine, or Home Assistant itself, had to stop."""
    texts = (result.refusal or "", *(error["text"] for error in result.errors))
    said = " ".join(filter(_RAN_AWAY.match, texts))
    instants = Counter((run["routine"], run["time"]) for run in result.runs if run["acted"])
    busy = {position for (position, _), runs in instants.items() if runs >= _RUNS_IN_AN_INSTANT}
    return [
        routine
        for position, routine in enumerate(lab.routines)
        if title(routine) in said or (position in busy and routine.domain == "automation")
    ]


def loops(recipe: Recipe, lab: TrialRunner) -> Found | None:
    result = lab.run(recipe.firing)
    trial = recipe.firing.then(wait(_WATCHED))
    result = result if runaway(lab, result) else lab.run(trial)
    if looping := runaway(lab, result):
        verb = "run" if len(looping) > 1 else "runs"
        message = f"{some(map(title, looping))} {verb} without end after one trigger"
    else:
        looping = [routine for routine in lab.routines if _is_looping(lab, result, routine)]
        verb = "keep triggering each other" if len(looping) > 1 else "keeps triggering itself"
        message = f"{some(map(title, looping))} {verb}, with no further change from outside"
    if not looping:
        return None
    return Found(
        "automation-loop",
        looping[0].heading,
        message,
        "narrow the trigger with `to:`, or add a condition that is false once the work is done",
        f"{looping[0].name} comes to rest",
        trial.then({"expect_template": f"{{{{ {recently(lab, looping, _SOON)} == 0 }}}}"}),
        [name for call in result.calls[:_LOOP_RUNS] for name in call["entity_id"]],
        looping,
    )


def _is_looping(lab: TrialRunner, result: Result, routine: Routine) -> bool:
    timed = {t.path for t in triggers_of(routine) if t.type == "time_pattern"}
    runs = [
        run for run in lab.runs(result, routine) if run["acted"] and run["trigger"] not in timed
    ]
    if routine.domain != "automation" or len(runs) < _LOOP_RUNS:
        return False
    is_paced = any(
        t.type == "time_pattern" and len(lab.runs(result, other)) >= _LOOP_RUNS
        for other in lab.routines
        for t in triggers_of(other)
    )
    end = result.offset(result.times[-1].isoformat())
    return not is_paced and end - result.offset(runs[-1]["time"]) < _SOON


def _fights(recipe: Recipe, lab: TrialRunner) -> Found | None:
    trial = recipe.firing.then(wait(_AT_ONCE))
    result = lab.run(trial)
    for first, second in combinations(result.calls[:50], 2):
        pair = [lab.maker(first), lab.maker(second)]
        both = [
            routine
            for routine in lab.routines
            if routine in pair and routine.domain == "automation"
        ]
        shared = sorted(set(first["entity_id"]) & set(second["entity_id"]))
        ways = [direction(call["action"], call["data"]) for call in (first, second)]
        gap = result.offset(second["time"]) - result.offset(first["time"])
        if not (len(both) == 2 and recipe.routine in both and shared and min(ways) < 0 < max(ways)):
            continue
        if gap > _AT_ONCE or any(len(lab.runs(result, r)) > 3 for r in both):
            continue  # one after the other, or a loop
        calm = lab.run(recipe.start.then(wait(_AT_ONCE)))
        if not recipe.stimulus.is_clock and any(lab.calls(calm, routine) for routine in both):
            continue  # one of them was due at this moment anyway
        actions = sorted([first["action"], second["action"]])
        since = _AT_ONCE + (61 if recipe.stimulus.is_clock else 1)
        return Found(
            "automation-fight",
            both[0].heading,
            f"{title(both[0])} and {title(both[1])} fight over {some(shared, 3)}: "
            f"one change brings both {actions[0]} and {actions[1]}",
            "give them conditions that cannot both hold, or merge them with `choose`",
            f"{both[0].name} and {both[1].name} do not both act",
            trial.then({"expect_template": f"{{{{ {recently(lab, both, since)} < 2 }}}}"}),
            shared,
            both,
        )
    return None


def _may_drop(values: Values, recipe: Recipe) -> bool:
    """A pause with nothing after it is a throttle; `max_exceeded` shows that drops are meant."""
    body, waiting = recipe.routine.body, pauses(values, recipe.routine)
    steps = [part for part in recipe.routine.walk() if part in waiting or is_command(part)]
    is_throttle = bool(steps) and steps[-1] in waiting
    is_single = body["mode"].text.lower() in ("", "single") and "max_exceeded" not in body
    return is_single and bool(waiting) and not is_throttle


def _second_triggers(values: Values, recipe: Recipe) -> Iterator[tuple[str, Stimulus]]:
    first = recipe.stimulus
    if first.is_clock or recipe.trigger.type == "homeassistant":
        return
    choices = [(recipe.trigger, 1)] * (len(values.wiring.targets(recipe.trigger)) > 1)
    choices += [(t, 0) for t in triggers_of(recipe.routine) if t is not recipe.trigger][:2]
    for trigger, which in choices:
        stimulus = stimulate(Setting(values), trigger, which)
        if stimulus.after:
            yield f"a change of {some(stimulus.after)}", stimulus
    yield "the same trigger again", first


def _drops(recipe: Recipe, what: str, second: Stimulus, lab: TrialRunner) -> Found | None:
    routine, first = recipe.routine, recipe.stimulus
    trial = recipe.firing.also_given(
        {n: s for n, s in second.before.items() if n not in first.after}
    )
    undoing = second.undoing if second.after == first.after else []
    hold = [wait(second.hold)] * bool(second.hold)
    trial = trial.then(wait(_SOON), *undoing, *second.steps, *hold)
    result = lab.run(trial)
    runs = lab.runs(result, routine)
    if len(runs) < 2 or not runs[0]["acted"] or not runs[-1]["dropped"]:
        return None
    # A second alert or chime straight after the first is not missed; a second press or door is.
    calls = lab.calls(lab.run(to_the_end(lab.values, recipe)), routine)
    if not any(direction(call["action"], call["data"]) for call in calls) and undoing:
        return None
    return Found(
        "dropped-run",
        routine.heading,
        f"{title(routine)} ignores {what} during a run, because its mode is single",
        "set `mode: restart` or `queued`; if this is meant, set `max_exceeded: silent`",
        f"{routine.name} answers a second trigger",
        trial.then({"expect_template": f"{{{{ {recently(lab, [routine], 1)} == 1 }}}}"}),
        [name for call in calls for name in call["entity_id"]],
        [routine],
    )
