"""Situations in which a run comes to one part, and that part decides what happens next."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from random import Random
from typing import NamedTuple

from hassay.diff.changes.forms import Scoped
from hassay.diff.changes.subjects import Site
from hassay.diff.changes.version import Version
from hassay.diff.situations.dials import is_a_goal, is_test
from hassay.diff.situations.plan import Later, Plan
from hassay.logic.conditions import GroupCondition
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.scopes import Scope
from hassay.logic.steps import Call, Delay, Wait, WaitForTemplate, WaitForTrigger
from hassay.logic.templates import Expression
from hassay.logic.triggers import StateTrigger, SunTrigger, TimePatternTrigger, Trigger
from hassay.trials.guesses import StateGuesser, seconds
from hassay.trials.messages import free_in
from hassay.trials.reaching import meet, meet_guards, reach
from hassay.trials.situation import Situation
from hassay.trials.stimuli import LONGEST, Stimulus, stimulate
from hassay.trials.template_goals import Goals, meet_goals, meet_template
from hassay.trials.trial import Written, change

_MOST_ONWARD = 12
_MOST_WAYS = 6
_LOGICAL = ("and", "or", "not")


class Aim(NamedTuple):
    """`want` is how a condition should come out, and `way` how its template's tests should."""

    site: Site | None = None
    want: bool | None = None
    way: tuple[Scope, Goals] | None = None
    which: int = 0  # of the trigger's entities
    seed: int | None = None


def draft(
    guesses: StateGuesser, routine: Routine | None, start: Trigger | Written | None, aim: Aim
) -> tuple[int, Plan]:
    """With the number of its demands that clash. It starts with a trigger, a call or nothing."""
    situation = Situation(guesses, None if aim.seed is None else Random(aim.seed))
    trigger = start if isinstance(start, Trigger) else None
    situation.trigger, situation.which = trigger, aim.which
    situation.free = free_in(routine, trigger) if routine and start else ()
    # Where the trigger takes any value, the conditions choose it.
    is_open = isinstance(trigger, TimePatternTrigger) or (
        isinstance(trigger, StateTrigger) and not trigger.to
    )
    stimulus = stimulate(situation, trigger, aim.which) if trigger and not is_open else None
    if aim.site:
        for part in (*aim.site.via, aim.site.part):
            reach(situation, part)
    if aim.way:
        meet_goals(situation, *aim.way)
    if aim.site:
        _make_decisive(situation, aim.site, aim.want)
    if trigger and not stimulus:
        stimulus = stimulate(situation, trigger, aim.which)
    stimulus = stimulus or Stimulus(others=[start] if isinstance(start, dict) else [])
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
        data=situation.data if situation.free else None,
        hold=stimulus.hold,
    )
    return situation.clashes, plan


def at_clock(guesses: StateGuesser, plan: Plan, clock: time) -> Plan:
    """As near to that time of day as its trigger allows."""
    moment = datetime.combine(plan.moment, clock)
    if isinstance(plan.trigger, TimePatternTrigger):
        situation = Situation(guesses)
        situation.moment = moment
        stimulate(situation, plan.trigger)
        return replace(plan, moment=situation.moment)
    return plan if plan.early else replace(plan, moment=moment - timedelta(seconds=plan.hold))


def ways(own: list[Scoped], other: list[Scoped]) -> list[tuple[Scope, Goals]]:
    """For each expression that the other version lacks, how it comes to count, either way."""

    def texts(templates: list[Scoped]) -> Iterator[tuple[Scope, Expression, str]]:
        for scope, node in templates:
            template = scope.template(node)
            for one in template.expressions:
                constant = one.value.only if one.kind == "variable" else ""
                yield scope, one, "".join(f"{template.source(one)}{constant}".split())

    known = {text for _, _, text in texts(other)}
    changed = {one: scope for scope, one, text in texts(own) if text not in known}
    chosen: dict[Expression, Scope] = {}
    for one, scope in changed.items():
        if one.is_reached and changed.keys().isdisjoint(one.operands):
            chosen[_test_around(one) or one] = scope
    found: list[tuple[Scope, Goals]] = []
    for one, scope in sorted(chosen.items(), key=lambda entry: not _is_logic(entry[0])):
        goals = [*one.guards, *_neutral(one)]
        outcomes = [[(one, True)], [(one, False)]] if _is_logic(one) else [[]]
        found += [(scope, way) for o in outcomes if (scope, way := [*o, *goals]) not in found]
    return [way for way in found if way[1]][: 2 * _MOST_WAYS]


def waits_ended(guesses: StateGuesser, site: Site, hold: float) -> tuple[Later, ...]:
    """What ends each wait on the way to a part, and the part itself if it is one."""
    later, passed = [], hold
    for pause in pauses_before(site):
        if isinstance(pause, Delay):
            passed += seconds(pause.length, 60)
        elif steps := _ending(guesses, pause, site.part):
            later.append(Later(passed + 1, steps))
            passed = 0
    return tuple(later)


def goals_from(site: Site) -> list[Part]:
    """The commands and events that are written from a part onwards."""
    every = list(site.routine.walk())
    return [part for part in every[every.index(site.part) :] if is_a_goal(part)]


def goals_within(version: Version, call: Part) -> list[Part]:
    """The first few of the scripts that a step runs."""
    called = call.scripts if isinstance(call, Call) else []
    scripts = (r for r in version.routines if called and f"{r.domain}.{r.key}" in called)
    return [part for script in scripts for part in script.walk() if is_a_goal(part)][:4]


def pauses_before(site: Site) -> list[Delay | Wait]:
    found: list[Part] = []
    for last in (*site.via, site.part):
        chain = [last, *_around(last)]
        for part in reversed(chain):
            steps = part.branch.steps if part.branch else []
            found += steps[: steps.index(part)] if part in steps else []
            found += [part] * isinstance(part, Wait)
    return [part for part in found if isinstance(part, Delay | Wait) and part.is_live]


def _ending(guesses: StateGuesser, pause: Wait, part: Part) -> tuple[Written, ...]:
    situation = Situation(guesses)
    if isinstance(pause, WaitForTrigger) and pause.triggers:
        stimulus = stimulate(
            situation, next((t for t in pause.triggers if t is part), pause.triggers[0])
        )
        return () if stimulus.is_clock else (*stimulus.undoing, *stimulus.steps)
    if isinstance(pause, WaitForTemplate):
        meet_template(situation, pause.scope, pause.template_node)
    return tuple(change(*entry) for entry in situation.states.items())


def _make_decisive(situation: Situation, site: Site, want: bool | None) -> None:
    part = site.part
    if part.role == "condition" and want is not None:
        meet(situation, part, want)
    while isinstance(group := part.parent, GroupCondition):
        for other in group.conditions:
            if other is not part:
                meet(situation, other, group.type == "and")
        part = group
    following = [part] if is_a_goal(part) else goals_from(site)

    def go_on(attempt: Situation, goal: Part) -> None:
        meet_guards(attempt, [guard for guard in goal.guards if part not in guard.conditions])
        if inner := goals_within(site.version, goal):
            attempt.any_of(inner, reach)

    behind = [g for g in following if any(part in guard.conditions for guard in g.guards)]
    if goals := (behind or following)[:_MOST_ONWARD]:
        situation.any_of(goals, go_on)


def _around(part: Part) -> list[Part]:
    return [part.parent, *_around(part.parent)] if part.parent else []


def _is_logic(expression: Expression) -> bool:
    return is_test(expression) or expression.kind in _LOGICAL


def _test_around(expression: Expression | None) -> Expression | None:
    while expression and not _is_logic(expression):
        expression = expression.parent
    return expression


def _neutral(expression: Expression) -> Goals:
    """The other sides of each `and` and `or` that it is in, such that it decides them."""
    goals: Goals = []
    while (parent := expression.parent) and parent.kind in _LOGICAL:
        goals += [(one, parent.kind == "and") for one in parent.operands if one is not expression]
        expression = parent
    return goals
