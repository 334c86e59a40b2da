"""Both clock-change nights, against an ordinary one: is a nightly run skipped or doubled?"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from zoneinfo import ZoneInfo

from hassay.client.home import DEFAULT_START
from hassay.logic.literals import clock_of
from hassay.logic.routines import Routine
from hassay.logic.triggers import TimePatternTrigger, TimeTrigger, Trigger
from hassay.stress.cures import for_runs
from hassay.stress.firings import Firing, Firings
from hassay.stress.harm import is_outward, targets_of, worded
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, place, title
from hassay.trials.guesses import StateGuesser
from hassay.trials.trial import Result, Trial, Written, wait

# The night runs from before the change to well after it, so that a run which is moved still counts.
_BEFORE, _AFTER = timedelta(hours=4), timedelta(hours=6)
_SAMPLE = 600
_A_TIME = re.compile(r"\b\d\d?:\d\d\b")
_CLOCKS = {"sensor.time", "sensor.date_time"}


def changes(zone: ZoneInfo) -> dict[str, datetime]:
    """The next hour, by the wall clock, in which the clocks go each way."""
    first = datetime.fromisoformat(DEFAULT_START).replace(tzinfo=UTC)
    hours = ((first + timedelta(hours=n)).astimezone(zone) for n in range(366 * 24))
    found: dict[str, datetime] = {}
    for before, after in pairwise(hours):
        shift = (after.utcoffset() or timedelta()) - (before.utcoffset() or timedelta())
        if shift:
            way = "forward" if shift > timedelta() else "back"
            found.setdefault(way, after.replace(tzinfo=None, minute=0))
    return found


def probes(firings: Firings, nights: dict[str, datetime]) -> Iterator[Probe]:
    for trigger in firings.triggers if nights else ():
        if _may_fall_in(firings.guesses, trigger, nights):
            firing = next(firings.plain(trigger))
            yield Probe("clock-change-run", partial(_miscounts, firing, nights), firing)


def _may_fall_in(guesses: StateGuesser, trigger: Trigger, nights: dict[str, datetime]) -> bool:
    wiring = guesses.wiring
    near = {(night.hour + shift) % 24 for night in nights.values() for shift in (-1, 0, 1)}
    if isinstance(trigger, TimePatternTrigger):
        return len(hours := trigger.matching("hours")) == 1 and hours[0] in near
    named = wiring.named_in(trigger.node)
    held = [clock_of(guesses.usual(name)) for name in named if name not in _CLOCKS]
    if isinstance(trigger, TimeTrigger):
        clocks = (*held, *(moment.clock for moment in trigger.at))
        return any(clock.hour in near for clock in clocks if clock)
    if _CLOCKS.isdisjoint(named) and not wiring.reads(trigger.node, "time"):
        return False
    # A template is tried unless it names times of day, and all are far from the change.
    written = (found for node in trigger.node.walk() for found in _A_TIME.findall(node.text))
    told = [clock for clock in (*held, *map(clock_of, written)) if clock]
    return not told or any(clock.hour in near for clock in told)


def _miscounts(
    firing: Firing, nights: dict[str, datetime], runner: PartRunner
) -> Reproduction | None:
    routine = firing.routine
    # The trigger's own entities keep the times that the home has given them.
    own = runner.wiring.named_in(firing.trigger.node)
    given = {name: state for name, state in firing.start.given.items() if name not in own}

    def night_of(moment: datetime) -> tuple[Trial, Result, int]:
        steps = ({"wait_until": (moment + _AFTER).isoformat(" ")},)
        trial = Trial(steps, given, (moment - _BEFORE).isoformat(" "))
        result = runner.run(trial)
        runs = [r for r in runner.runs(result, routine) if r["trigger"] == firing.trigger.path]
        return trial, result, sum(run["acted"] for run in runs)

    # One that runs every few minutes is not nightly, and a night of it is slow.
    sample = runner.run(Trial((wait(_SAMPLE),), given))
    if sum(run["acted"] for run in runner.runs(sample, routine)) > 2:
        return None
    faults, tests = [], []
    for way, moment in sorted(nights.items(), reverse=True):
        _, ordinary, usual = night_of(moment - timedelta(days=7))
        if usual != 1 or not (calls := runner.calls(ordinary, routine)):
            continue
        trial, _, count = night_of(moment)
        if count != 1:
            faults.append(f"{'runs twice' if count else 'is skipped'} when the clocks go {way}")
            tests.append(trial.then(_as_usual(runner, routine, ordinary)))
    if not faults:
        return None
    return Reproduction(
        "clock-change-run",
        place(routine, firing.trigger),
        f"{title(routine)} {' and '.join(faults)}; it calls {worded(calls)}",
        f"{routine.name} runs once on the night that the clocks change",
        tests[0],
        targets_of(calls),
        [routine],
        list(for_runs.of_a_night(firing.trigger, max(night.hour for night in nights.values()) + 1)),
    )


def _as_usual(runner: PartRunner, routine: Routine, ordinary: Result) -> Written:
    own = [call for call in runner.calls(ordinary, routine) if is_outward(call)]
    if not own:
        names = sorted({n for call in runner.calls(ordinary, routine) for n in call["entity_id"]})
        last = runner.run(ordinary.trial, names).states[-1]
        return {"expect": {name: last[name] for name in names if name in last}}
    action = own[0]["action"]
    calls = [{"action": action} for call in ordinary.calls if call["action"] == action]
    return {"expect_calls": calls, "only": [action]}
