"""Both clock-change nights, against an ordinary one: is a nightly run skipped or doubled?"""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from zoneinfo import ZoneInfo

from hassay.client.home import DEFAULT_START
from hassay.logic.routines import Part, Routine
from hassay.stress.commands import is_outward, worded
from hassay.stress.lab import Found, Probe, TrialRunner, place, title
from hassay.stress.recipes import Recipe
from hassay.stress.setting import clock_of
from hassay.stress.values import Values
from hassay.trials.trial import Result, Trial, Written, wait

# The night runs from before the change to well after it, so that a run which is moved still counts.
_BEFORE, _AFTER = timedelta(hours=4), timedelta(hours=6)
_SAMPLE = 600
_READS_THE_CLOCK = re.compile(r"now\(\)|today_at|sensor\.(date_)?time\b")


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


def suspicions(values: Values, recipe: Recipe, nights: dict[str, datetime]) -> Iterator[Probe]:
    if nights and _may_fall_in(values, recipe.trigger, nights):
        yield Probe(partial(_miscounts, recipe, nights), recipe.background)


def _may_fall_in(values: Values, trigger: Part, nights: dict[str, datetime]) -> bool:
    node = trigger.node
    if trigger.type == "time":
        near = {(night.hour + shift) % 24 for night in nights.values() for shift in (-1, 0, 1)}
        held = [values.usual(name) for name in values.wiring.named_in(node["at"])]
        clocks = map(clock_of, [*held, *(item.text for item in node["at"].as_list())])
        return any(clock.hour in near for clock in clocks if clock)
    if trigger.type == "time_pattern":
        return str(node["hours"].value).isdigit()
    return any(_READS_THE_CLOCK.search(part.text) for part in node.walk())


def _miscounts(recipe: Recipe, nights: dict[str, datetime], lab: TrialRunner) -> Found | None:
    routine = recipe.routine
    # The trigger's own entities keep the times that the home has given them.
    own = lab.wiring.named_in(recipe.trigger.node)
    given = {name: state for name, state in recipe.start.given.items() if name not in own}

    def night_of(moment: datetime) -> tuple[Trial, Result, int]:
        steps = ({"wait_until": (moment + _AFTER).isoformat(" ")},)
        trial = Trial(steps, given, (moment - _BEFORE).isoformat(" "))
        result = lab.run(trial)
        runs = [r for r in lab.runs(result, routine) if r["trigger"] == recipe.trigger.path]
        return trial, result, sum(run["acted"] for run in runs)

    # One that runs every few minutes is not nightly, and a night of it is slow.
    sample = lab.run(Trial((wait(_SAMPLE),), given))
    if sum(run["acted"] for run in lab.runs(sample, routine)) > 2:
        return None
    faults, tests = [], []
    for way, moment in sorted(nights.items(), reverse=True):
        _, ordinary, usual = night_of(moment - timedelta(days=7))
        if usual != 1 or not (calls := lab.calls(ordinary, routine)):
            continue
        trial, result, count = night_of(moment)
        if count != 1 and not result.refusal:
            faults.append(f"{'runs twice' if count else 'is skipped'} when the clocks go {way}")
            tests.append(trial.then(_as_usual(lab, routine, ordinary)))
    if not faults:
        return None
    return Found(
        "clock-change-run",
        place(routine, recipe.trigger),
        f"{title(routine)} {' and '.join(faults)}; it calls {worded(calls)}",
        "choose a time outside the hour of the change",
        f"{routine.name} runs once on the night that the clocks change",
        tests[0],
        [name for call in calls for name in call["entity_id"]],
        [routine],
    )


def _as_usual(lab: TrialRunner, routine: Routine, ordinary: Result) -> Written:
    own = [call for call in lab.calls(ordinary, routine) if is_outward(call)]
    if not own:
        names = sorted({n for call in lab.calls(ordinary, routine) for n in call["entity_id"]})
        return {"expect": lab.run(ordinary.trial, names).states[-1]}
    action = own[0]["action"]
    calls = [{"action": action} for call in ordinary.calls if call["action"] == action]
    return {"expect_calls": calls, "only": [action]}
