"""Makes conditions come out as wanted, so that a run reaches a step."""

from datetime import datetime, time, timedelta

from hassay.logic.conditions import (
    GroupCondition,
    NamedCondition,
    NumericCondition,
    StateCondition,
    SunCondition,
    TemplateCondition,
    TimeCondition,
    TriggerCondition,
    ZoneCondition,
)
from hassay.logic.literals import WEEKDAYS
from hassay.logic.parts import Part, Precondition, Ranged, Watching
from hassay.logic.templates import Reading
from hassay.trials.guesses import seconds
from hassay.trials.situation import Situation
from hassay.trials.template_goals import meet_template


def reach(situation: Situation, goal: Part) -> None:
    """Meets each condition on the way to a step, and fails each earlier option of a choice."""
    meet_guards(situation, goal.guards)


def meet_guards(situation: Situation, guards: list[Precondition]) -> None:
    for guard in sorted(guards, key=lambda guard: not guard.holds):
        _combine(situation, guard.conditions, guard.holds, needs_all=guard.holds)


def meet(situation: Situation, condition: Part, want: bool = True) -> None:
    if isinstance(condition, GroupCondition):
        needs_all = (condition.type == "or") != want
        _combine(situation, condition.children, want != (condition.type == "not"), needs_all)
    elif isinstance(condition, TriggerCondition):
        own = situation.trigger.id if situation.trigger else None
        situation.clashes += any(name.text == own for name in condition.ids) != want
    elif isinstance(condition, TemplateCondition):
        meet_template(situation, condition.scope, condition.template_node, want)
    elif isinstance(condition, TimeCondition):
        _time(situation, condition, want)
    elif isinstance(condition, SunCondition):
        after, before = (condition.after, condition.before)[:: 1 if want else -1]
        if after == "sunset" or before == "sunrise":
            situation.at(time(23, 30) if after == "sunset" else time(1))
    elif isinstance(condition, Watching):
        situation.lead = max(situation.lead, seconds(condition.hold, 600) if want else 0)
        entities = situation.guesses.wiring.targets(condition)
        is_any = isinstance(condition, StateCondition) and not condition.needs_all
        if entities and is_any == want:
            situation.any_of(entities, lambda one, name: _entity(one, condition, name, want))
        else:
            for entity_id in entities:
                _entity(situation, condition, entity_id, want)


def _combine(situation: Situation, conditions: list[Part], want: bool, needs_all: bool) -> None:
    tested = [condition for condition in conditions if condition.is_live]
    if needs_all:
        for condition in tested:
            meet(situation, condition, want)
    else:
        situation.any_of(tested, lambda one, condition: meet(one, condition, want))


def _entity(situation: Situation, condition: Watching, entity_id: str, want: bool) -> None:
    guesses, reading = situation.guesses, Reading(entity_id, condition.attribute)
    if isinstance(condition, Ranged) and (condition.above or condition.below):
        if not (isinstance(condition, NumericCondition) and condition.template_node):
            situation.within(reading, guesses.bounds(condition), want)
    elif isinstance(condition, StateCondition):
        helpers = guesses.wiring.existing(name.text for name in condition.helpers)
        options = [*(one.value for one in condition.expected), *map(guesses.usual, helpers)]
        situation.one_of(reading, options, want)
    elif isinstance(condition, ZoneCondition):
        for zone in condition.zones[:1]:
            for key, value in guesses.place(zone.text, want).items():
                situation.put(Reading(entity_id, key), value)
        situation.put(reading, "home" if want else "not_home")
    elif isinstance(condition, NamedCondition):
        situation.one_of(reading, [guesses.named_state(entity_id, condition.meaning)], want)


def _time(situation: Situation, condition: TimeCondition, want: bool) -> None:
    after, before = (one.clock if one else None for one in (condition.after, condition.before))
    if want:
        situation.on(condition.weekdays)
    elif not (after or before):
        situation.on([day for day in WEEKDAYS if day not in condition.weekdays])
    if not (after or before) or _is_between(situation.moment.time(), after, before) == want:
        return
    start, end = (after, before) if want else (before, after)
    if situation.is_timed:
        situation.clashes += 1
    elif start:
        situation.at((datetime.combine(situation.moment, start) + timedelta(minutes=1)).time())
    elif end:
        situation.at(time(end.hour // 2, end.minute // 2))


def _is_between(now: time, after: time | None, before: time | None) -> bool:
    start, end = after or time.min, before or time.max
    return start <= now < end if start < end else not end <= now < start
