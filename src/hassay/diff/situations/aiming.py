"""Situations in which a run comes to one part, and that part decides what happens next."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from random import Random
from typing import NamedTuple

from hassay.diff.changes.subjects import Site
from hassay.diff.situations.dials import is_a_goal
from hassay.diff.situations.guards import guards_of
from hassay.diff.situations.plan import APPOINTMENT, BEFORE, Plan
from hassay.diff.situations.ways import Way
from hassay.ha.domains import domain_of
from hassay.logic.conditions import GroupCondition
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call
from hassay.logic.templates import Reading
from hassay.logic.templates.paths import Path
from hassay.logic.triggers import (
    NumericTrigger,
    StateTrigger,
    SunTrigger,
    TemplateTrigger,
    TimePatternTrigger,
    Trigger,
)
from hassay.protocol import StateUpdate
from hassay.trials.guesses import StateGuesser, merged
from hassay.trials.messages import free_in
from hassay.trials.reaching import meet, meet_guards, reach
from hassay.trials.situation import Situation
from hassay.trials.stimuli import LONGEST, Stimulus, leaves_a_choice, stimulate
from hassay.trials.template_goals import meet_goals
from hassay.trials.trial import Written

_MOST_ONWARD = 12


class Aim(NamedTuple):
    """`want` is how a condition should come out, and `way` how its template's tests should."""

    site: Site | None = None
    want: bool | None = None
    way: Way | None = None
    which: int = 0  # of the trigger's entities
    seed: int | None = None


def draft(
    guesses: StateGuesser, routine: Routine | None, start: Trigger | Written | None, aim: Aim
) -> tuple[int, Plan]:
    """With the number of its demands that clash. It starts with a trigger, a call or nothing."""
    found = _draft(guesses, routine, start, aim, is_way_first=False)
    if found[0] and aim.way:
        return min(_draft(guesses, routine, start, aim, True), found, key=lambda one: one[0])
    return found


def _draft(
    guesses: StateGuesser,
    routine: Routine | None,
    start: Trigger | Written | None,
    aim: Aim,
    is_way_first: bool,
) -> tuple[int, Plan]:
    situation = Situation(guesses, None if aim.seed is None else Random(aim.seed))
    trigger = start if isinstance(start, Trigger) else None
    situation.trigger, situation.which = trigger, aim.which
    situation.free = choosable(routine, trigger) if routine and start else ()
    is_open = leaves_a_choice(trigger)
    stimulus = stimulate(situation, trigger, aim.which) if trigger and not is_open else None
    way = aim.way or []
    for scope, goals in way if is_way_first else ():
        meet_goals(situation, scope, goals)
    for part in (*aim.site.via, aim.site.part) if aim.site else ():
        meet_guards(situation, guards_of(part))
    for scope, goals in () if is_way_first else way:
        meet_goals(situation, scope, goals)
    if aim.site:
        _make_decisive(situation, aim.site, aim.want)
    if trigger and not stimulus:
        stimulus = stimulate(situation, trigger, aim.which)
    stimulus = stimulus or Stimulus(others=[start] if isinstance(start, dict) else [])
    if isinstance(trigger, TemplateTrigger) and not stimulus.after:
        _make_due(situation, trigger, stimulus)
    for name in stimulus.after.keys() & situation.states.keys():  # conditions may ask more of it
        stimulus.after[name] = merged(situation.states[name], stimulus.after[name])
    # Sunset moves from day to day.
    early = 0 if not stimulus.is_clock else 600 if isinstance(trigger, SunTrigger) else 1
    plan = Plan(
        routine,
        trigger,
        given={n: s for n, s in situation.states.items() if n not in stimulus.after},
        moment=situation.moment - timedelta(seconds=stimulus.hold * situation.is_timed),
        lead=min(situation.lead + 1, LONGEST) if situation.lead else 0,
        early=early,
        before=stimulus.before,
        after=stimulus.after,
        others=() if stimulus.is_clock else tuple(stimulus.others),
        data={} if situation.free else None,
        hold=stimulus.hold,
    )
    for path, value in situation.data.items():
        plan = plan.setting(guesses, path, value)
    return situation.clashes, plan


def _make_due(situation: Situation, trigger: TemplateTrigger, stimulus: Stimulus) -> None:
    """A template that no state sets off may wait for the clock to reach a helper's time."""
    guesses, due = situation.guesses, situation.moment + timedelta(minutes=1)
    for name in guesses.wiring.named_in(trigger.node):
        if domain_of(name) == "input_datetime":
            situation.fix(name, StateUpdate(state=guesses.holding(name, due)))
        elif name == "sensor.time" and name in guesses.wiring.stand_ins:  # made in the UI
            stimulus.before[name] = StateUpdate(state=f"{situation.moment:%H:%M}")
            stimulus.after[name], stimulus.others = StateUpdate(state=f"{due:%H:%M}"), []


def triggers_of(routine: Routine | None) -> list[Trigger | None]:
    return [*routine.triggers] if routine and routine.triggers else [None]


def choosable(routine: Routine, trigger: Trigger | None) -> list[Path]:
    """The variables that a situation can fill as it likes."""
    if trigger and trigger.type.startswith("calendar"):
        return [APPOINTMENT]
    return (
        [BEFORE]
        if isinstance(trigger, StateTrigger | NumericTrigger)
        else free_in(routine, trigger)
    )


def at_clock(guesses: StateGuesser, plan: Plan, clock: time) -> Plan:
    """As near to that time of day as its trigger allows."""
    moment = datetime.combine(plan.moment, clock)
    if isinstance(plan.trigger, TimePatternTrigger):
        situation = Situation(guesses)
        situation.moment = moment
        stimulate(situation, plan.trigger)
        return replace(plan, moment=situation.moment)
    return plan if plan.early else replace(plan, moment=moment - timedelta(seconds=plan.hold))


def goals_from(site: Site) -> list[Part]:
    """The commands and events that are written from a part onwards."""
    every = list(site.routine.walk())
    return [part for part in every[every.index(site.part) :] if is_a_goal(part)]


def goals_within(site: Site) -> list[Site]:
    """The first few of the scripts that a step runs."""
    version, _, call, via = site
    called = call.scripts if isinstance(call, Call) else []
    scripts = (r for r in version.routines if called and f"{r.domain}.{r.key}" in called)
    goals = ((script, part) for script in scripts for part in script.walk() if is_a_goal(part))
    return [Site(version, *goal, (*via, call)) for goal in goals][:4]


def commands_from(site: Site) -> list[Site]:
    """The commands from a part onwards, with those of a script in place of its call."""
    found = []
    for goal in goals_from(site)[:_MOST_ONWARD]:
        found += goals_within(site._replace(part=goal)) or [site._replace(part=goal)]
    return found


def _make_decisive(situation: Situation, site: Site, want: bool | None) -> None:
    part = site.part
    if part.role == "condition" and want is not None:
        meet(situation, part, want)
    while isinstance(group := part.parent, GroupCondition):
        for other in group.conditions:
            if other is not part:
                meet(situation, other, group.type == "and")
        part = group
    if isinstance(part, Call) and part.name == "automation.turn_on":  # it shows only as a state
        for name in situation.guesses.wiring.targets(part):
            situation.put(Reading(name), "off")
    following = [part] if is_a_goal(part) else goals_from(site)

    def go_on(attempt: Situation, goal: Part) -> None:
        meet_guards(attempt, [guard for guard in guards_of(goal) if part not in guard.conditions])
        if inner := goals_within(site._replace(part=goal)):
            attempt.any_of([one.part for one in inner], reach)

    behind = [g for g in following if any(part in guard.conditions for guard in g.guards)]
    if goals := (behind or following)[:_MOST_ONWARD]:
        situation.any_of(goals, go_on)
