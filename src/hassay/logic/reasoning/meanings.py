"""What a condition asks, and what a trigger's firing shows, as formulas."""

from collections.abc import Iterable

from hassay.ha.domains import domain_of, names
from hassay.logic.conditions import (
    GroupCondition,
    NumericCondition,
    StateCondition,
    SunCondition,
    TemplateCondition,
    TimeCondition,
    TriggerCondition,
    ZoneCondition,
)
from hassay.logic.literals import WEEKDAYS, ExpectedState, TimeOfDay
from hassay.logic.parts import Named, Part, Ranged, Templated, Watching
from hassay.logic.reasoning.expressions import ExpressionFormulas
from hassay.logic.reasoning.formulas import (
    ALWAYS,
    All,
    Either,
    Formula,
    Not,
    Quantity,
    between,
    one_of,
    unknown,
)
from hassay.logic.reasoning.moment import (
    FROM_STATE,
    TO_STATE,
    TRIGGER_ID,
    Moment,
    seconds_of,
    sun_place,
)
from hassay.logic.triggers import (
    NumericTrigger,
    StateTrigger,
    SunTrigger,
    TemplateTrigger,
    TimePatternTrigger,
    TimeTrigger,
    Trigger,
    ZoneTrigger,
)
from hassay.source.nodes import Kind

_LATENCY = 2  # seconds between a trigger and its conditions, at most
_ON_OR_OFF = names("binary_sensor fan humidifier input_boolean light remote siren switch")
_SWITCHED = {"is_on": "on", "turned_on": "on", "is_off": "off", "turned_off": "off"}


def condition_formula(condition: Part, moment: Moment) -> Formula:
    """It holds exactly when the condition does."""
    if condition.may_be_disabled:
        return unknown()
    if isinstance(condition, GroupCondition):
        each = [condition_formula(part, moment) for part in condition.conditions]
        if not each or not all(node.kind is Kind.WRITTEN for node in condition.own_nodes()):
            return unknown()
        if condition.type == "and":
            return All(each)
        return Either(each) if condition.type == "or" else Not(Either(each))
    if isinstance(condition, TemplateCondition):
        return _template(condition, moment)
    if not _is_definite(condition, moment):
        return unknown()
    written = {key: value.plain() for key, value in condition.node.items() if key != "alias"}
    same = None if condition.scopes else (moment.instant, repr(written))
    return _condition(condition, moment) or unknown(same)


def trigger_formula(trigger: Trigger, moment: Moment) -> Formula:
    """It holds when the trigger has just fired, and may hold at other times."""
    is_named = trigger.node["id"].kind is not Kind.INPUT
    own = one_of(TRIGGER_ID, [trigger.id]) if is_named else ALWAYS
    shown = _trigger(trigger, moment) if _is_definite(trigger, moment) else None
    return All([own, shown or ALWAYS])


def _is_definite(part: Part, moment: Moment) -> bool:
    free = {
        node for key in ("variables", "alias", "for", "enabled") for node in part.node[key].walk()
    }
    own = part.template_node if isinstance(part, TemplateTrigger) else None
    return all(
        node.kind is Kind.WRITTEN
        and not (node.secret or node in moment.defaults)
        and (node is own or not node.is_template)
        for node in part.own_nodes()
        if node not in free
    )


def _template(part: Templated, moment: Moment) -> Formula:
    node = part.template_node
    if not node.is_template or node in moment.defaults:
        return unknown()
    return ExpressionFormulas(part.template, part.scope, moment).whole()


def _entities(part: Part) -> list[str]:
    """None, unless they are all known."""
    target = part.target
    named = [name.text for name in target.entities]
    is_whole = not (target.is_templated or target.excluded or any(target.places.values()))
    return named if is_whole else []


def _condition(part: Part, moment: Moment) -> Formula | None:
    entities = _entities(part)
    if isinstance(part, StateCondition) and entities and not part.helpers:
        if (wanted := _values(part.expected, part)) is None:
            return None
        each = (
            All([one_of(moment.state(entity, part.attribute), wanted), _held(part, entity, moment)])
            for entity in entities
        )
        return All(each) if part.needs_all else Either(each)
    if isinstance(part, NumericCondition) and entities and not part.template_node:
        return All(_ranged(part, entity, moment) for entity in entities)
    if isinstance(part, TimeCondition):
        return All([_hours(part, moment), _on_days(part.weekdays, moment)])
    if isinstance(part, SunCondition):
        return _sun(part, moment)
    if isinstance(part, TriggerCondition):
        ids = [name.text for name in part.ids]
        return None if moment.trigger_ids.isdisjoint(ids) else one_of(TRIGGER_ID, ids)
    if isinstance(part, ZoneCondition) and len(entities) == 1 and part.zones:
        return Either(moment.is_in(entities[0], zone.text) for zone in part.zones)
    if isinstance(part, Named) and len(entities) == 1 and not part.hold:
        return _named(part, entities[0], moment)
    return None


def _trigger(part: Trigger, moment: Moment) -> Formula | None:
    entities = _entities(part)
    if isinstance(part, StateTrigger) and entities:
        return Either(_changed(part, entity, moment) for entity in entities)
    if isinstance(part, NumericTrigger) and entities and not part.template_node:
        now = Either(_ranged(part, entity, moment) for entity in entities)
        return now if part.attribute else All([now, _within(part, TO_STATE)])
    if isinstance(part, ZoneTrigger) and entities and part.zone:
        each = [moment.is_in(entity, part.zone) for entity in entities]
        return Either(each if part.is_entry else map(Not, each))
    if isinstance(part, TemplateTrigger):
        return _template(part, moment)
    if isinstance(part, TimeTrigger) and part.at:
        return All([Either(_at(at, moment) for at in part.at), _on_days(part.weekdays, moment)])
    if isinstance(part, TimePatternTrigger) and 0 < len(hours := part.matching("hours")) < 24:
        return Either(between(moment.clock, h * 3600 - 1, h * 3600 + 3600) for h in hours)
    if isinstance(part, SunTrigger) and (place := sun_place(part.event, part.offset)) is not None:
        return between(moment.sun, place - _LATENCY, place + _LATENCY)
    if isinstance(part, Named) and len(entities) == 1:
        return _named(part, entities[0], moment)
    return None


def _values(expected: Iterable[ExpectedState], part: Watching) -> list[object] | None:
    """None for none at all, and where Home Assistant refuses one or takes it for any."""
    listed = list(expected)
    kinds = (str, int, float) if part.attribute else str
    is_plain = all(isinstance(one.node.value, kinds) and one.value != "*" for one in listed)
    return [one.value for one in listed] if listed and is_plain else None


def _held(part: Watching, entity: str, moment: Moment) -> Formula:
    if not part.hold:
        return ALWAYS
    seconds = part.hold.seconds
    if seconds is None or not moment.defaults.isdisjoint(part.hold.node.walk()):
        return unknown()
    return between(moment.age(entity), seconds, None) if seconds else ALWAYS


def _changed(part: StateTrigger, entity: str, moment: Moment) -> Formula:
    state = moment.state(entity, part.attribute)
    to, from_, not_to, not_from = (
        _values(listed, part) for listed in (part.to, part.from_, part.not_to, part.not_from)
    )
    # It cannot stay where it was; with one state to come from, that tells where it is not.
    left = from_ if from_ and len(from_) == 1 else None
    # With `from` and `for` alone, it may have moved on again since.
    may_move_on = bool(part.hold and "from" in part.node and "to" not in part.node)
    shown: list[Formula] = []
    for quantity in (state,) if part.attribute else (state, TO_STATE):
        shown += [one_of(quantity, to)] if to else []
        shown += [Not(one_of(quantity, left))] if left else []
        shown += [Not(one_of(quantity, not_to))] if not_to and not may_move_on else []
    if not part.attribute:
        shown += [one_of(FROM_STATE, from_)] if from_ else []
        shown += [Not(one_of(FROM_STATE, not_from))] if not_from else []
        seconds = part.hold.seconds if part.hold else 0
        if part.expected and seconds is not None:
            shown.append(between(moment.age(entity), None, seconds + _LATENCY))
    return All(shown)


def _ranged(part: Ranged, entity: str, moment: Moment) -> Formula:
    return _within(part, moment.state(entity, part.attribute))


def _within(part: Ranged, quantity: Quantity) -> Formula:
    above, below = (limit.number if limit else None for limit in (part.above, part.below))
    is_open = any(limit and limit.number is None for limit in (part.above, part.below))
    return All([between(quantity, above, below), *[unknown()] * is_open])


def _named(part: Named, entity: str, moment: Moment) -> Formula | None:
    """Those of devices, and the likes of `light.is_on`."""
    domain = part.node["domain"].text or domain_of(part.type)
    state = moment.state(entity)
    if domain in _ON_OR_OFF and part.meaning in _SWITCHED:
        return one_of(state, [_SWITCHED[part.meaning]])
    if part.type == "device" and domain == "binary_sensor":
        word = part.meaning.removeprefix("is_")
        is_on = word.startswith(("no_", "not_")) == word.endswith("locked")
        return one_of(state, ["on" if is_on else "off"])
    if part.type == "device" and domain == "sensor" and (part.above or part.below):
        return _within(part, state)
    return None


def _hours(part: TimeCondition, moment: Moment) -> Formula:
    ends = [end for end in (part.after, part.before) if end]
    if any(end.clock is None for end in ends):
        return unknown()
    after, before = (
        seconds_of(end.clock) if end and end.clock else None for end in (part.after, part.before)
    )
    after = after or 0
    if before is None or after < before:
        return between(moment.clock, after - 1, before)
    return Not(between(moment.clock, before - 1, after))


def _on_days(days: list[str], moment: Moment) -> Formula:
    if not set(days) <= set(WEEKDAYS):
        return unknown()
    return one_of(moment.weekday, map(WEEKDAYS.index, days)) if days else ALWAYS


def _at(at: TimeOfDay, moment: Moment) -> Formula:
    if at.clock is None:
        return ALWAYS
    return between(moment.clock, seconds_of(at.clock) - 1, seconds_of(at.clock) + _LATENCY)


def _sun(part: SunCondition, moment: Moment) -> Formula | None:
    after, before = (
        sun_place(part.after, part.after_offset),
        sun_place(part.before, part.before_offset),
    )
    if (part.after and after is None) or (part.before and before is None):
        return None
    sides = [between(moment.sun, after, None), between(moment.sun, None, before)]
    is_night = (part.after, part.before) == ("sunset", "sunrise")
    return (Either if is_night else All)(sides) if part.after or part.before else None
