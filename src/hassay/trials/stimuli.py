"""What makes each kind of trigger fire."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import Any

from hassay.logic import literals
from hassay.logic.parts import Ranged, Watching
from hassay.logic.templates import Reading
from hassay.logic.triggers import (
    EventTrigger,
    MqttTrigger,
    NamedTrigger,
    StartOrStopTrigger,
    StateTrigger,
    SunTrigger,
    TemplateTrigger,
    TimePatternTrigger,
    TimeTrigger,
    Trigger,
    ZoneTrigger,
)
from hassay.protocol import StateUpdate
from hassay.trials.guesses import seconds
from hassay.trials.situation import Situation
from hassay.trials.template_goals import meet_template
from hassay.trials.trial import Written, change, wait

LONGEST = 24 * 3600  # no trial waits out more than this
_OF_A_CALENDAR = ("calendar", "calendar.event_started", "calendar.event_ended")
# Home Assistant acts on these itself, and a made-up one would mislead it.
_OWN_EVENTS = re.compile(
    r"state_(changed|reported)|homeassistant_\w+|\w+_registry_updated|core_config_updated"
    r"|component_loaded|service_(registered|removed)|\*"
)


@dataclass
class Stimulus:
    """What makes one trigger fire: a move between states, or some other steps."""

    before: dict[str, StateUpdate] = field(default_factory=dict)
    after: dict[str, StateUpdate] = field(default_factory=dict)
    others: list[Written] = field(default_factory=list)
    hold: float = 0  # its `for:`
    is_clock: bool = False

    @property
    def steps(self) -> list[Written]:
        return [*(change(*entry) for entry in self.after.items()), *self.others]

    @property
    def undoing(self) -> list[Written]:
        return [change(*entry) for entry in self.before.items()]


def stimulate(situation: Situation, trigger: Trigger, which: int = 0) -> Stimulus:
    """`which` picks among the trigger's entities."""
    if isinstance(trigger, TimeTrigger | TimePatternTrigger | SunTrigger):
        return _clock(situation, trigger)
    if trigger.type in _OF_A_CALENDAR:
        return _calendar(situation, trigger)
    if isinstance(trigger, Watching):
        hold = min(seconds(trigger.hold, 1800), LONGEST)
        if isinstance(trigger, TemplateTrigger):
            return _template(situation, trigger, hold)
        for entity_id in situation.guesses.wiring.targets(trigger)[which:]:
            before, after = _move(situation, trigger, entity_id)
            situation.fix(entity_id, after)
            return Stimulus({entity_id: before}, {entity_id: after}, hold=hold)
    if isinstance(trigger, EventTrigger) and trigger.option("event_type").text == "state_changed":
        for name in situation.guesses.wiring.existing([str(trigger.event_data.get("entity_id"))]):
            before, after = (
                StateUpdate(state=s) for s in (situation.guesses.choices(name) * 2)[:2]
            )
            return Stimulus({name: before}, {name: after})
    return Stimulus(others=list(_message(trigger)))


def leaves_a_choice(trigger: Trigger | None) -> bool:
    """Such a trigger is set off last, so that the conditions choose its value."""
    has_a_choice = isinstance(trigger, StateTrigger) and len(trigger.to) != 1
    return has_a_choice or isinstance(trigger, TimePatternTrigger)


def _template(situation: Situation, trigger: TemplateTrigger, hold: float) -> Stimulus:
    true, false = Situation(situation.guesses), Situation(situation.guesses)
    meet_template(true, trigger.scope, trigger.template_node)
    meet_template(false, trigger.scope, trigger.template_node, False)
    for name, state in true.states.items():
        situation.fix(name, state)
    situation.ranged = situation.ranged | true.ranged
    before = {**true.states, **false.states}
    after = {name: state for name, state in true.states.items() if before[name] != state}
    return Stimulus(before, after, [] if after else [wait(60)], hold)


def _move(
    situation: Situation, trigger: Watching, entity_id: str
) -> tuple[StateUpdate, StateUpdate]:
    guesses, reading = situation.guesses, Reading(entity_id, trigger.attribute)
    if isinstance(trigger, ZoneTrigger):
        before, after = (
            StateUpdate(state=("not_home", "home")[i], attributes=guesses.place(trigger.zone, i))
            for i in (not trigger.is_entry, trigger.is_entry)
        )
        return before, after
    if isinstance(trigger, Ranged) and (trigger.above or trigger.below):
        above, below = guesses.bounds(trigger)
        for holder in guesses.wiring.existing(
            one.entity for one in (trigger.above, trigger.below) if one
        ):
            situation.put(Reading(holder), guesses.usual(holder))
        situation.ranged = situation.ranged | {entity_id}
        outside = (None, above) if above is not None else (below, None)
        first, last = guesses.between(entity_id, *outside), guesses.between(entity_id, above, below)
    else:
        first, last = _states(situation, trigger, reading)
    held = situation.states.get(entity_id, StateUpdate())
    return guesses.update(reading, first, held), guesses.update(reading, last, held)


def _states(situation: Situation, trigger: Watching, reading: Reading) -> tuple[Any, Any]:
    guesses = situation.guesses
    lists = (
        (trigger.to, trigger.from_, trigger.not_to, trigger.not_from)
        if isinstance(trigger, StateTrigger)
        else ([],) * 4
    )
    to, origin, not_to, not_from = ([one.value for one in listed] for listed in lists)
    if isinstance(trigger, NamedTrigger) and "changed" not in trigger.meaning:
        to = [guesses.named_state(reading.entity, trigger.meaning)]
    chosen = situation.current(reading)
    if (not to or chosen in to) and chosen not in (None, *origin):
        to = [chosen]
    first = origin[0] if origin else guesses.other(reading, [*to[:1], *not_from])
    return first, next((s for s in to if s != first), guesses.other(reading, [first, *not_to]))


def _clock(
    situation: Situation, trigger: TimeTrigger | TimePatternTrigger | SunTrigger
) -> Stimulus:
    """The trial starts a minute early."""
    guesses, stimulus = situation.guesses, Stimulus(others=[wait(61)], is_clock=True)
    if isinstance(trigger, TimePatternTrigger):
        situation.moment = _next_match(trigger, situation.moment)
    elif isinstance(trigger, SunTrigger):
        event = guesses.sun["sunrise" if trigger.event == "sunrise" else "sunset"]
        moment = event.replace(tzinfo=None) + timedelta(seconds=_offset(trigger.offset))
        situation.moment = moment.replace(second=0, microsecond=0) + timedelta(minutes=1)
    else:
        for first in trigger.at[:1]:
            situation.at(first.clock or time(12))
            for entity_id in guesses.wiring.existing([first.entity]):
                held = guesses.holding(entity_id, situation.moment)
                stimulus.before[entity_id] = StateUpdate(state=held)
            situation.moment += timedelta(seconds=_offset(first.offset))
        situation.on(trigger.weekdays)
    situation.is_timed = True
    return stimulus


def _calendar(situation: Situation, trigger: Trigger) -> Stimulus:
    """An hour's event, so placed that the trigger is due at the situation's moment."""
    offset = _offset(literals.duration(trigger.option("offset")))
    offset *= -1 if trigger.option("offset_type").text == "before" else 1
    is_end = trigger.option("event").text == "end" or trigger.type.endswith("ended")
    start = situation.moment - timedelta(seconds=offset + 3600 * is_end)
    times = {"start_time": str(start), "end_time": str(start + timedelta(hours=1))}
    event = StateUpdate(attributes={"message": "An event", **times})
    situation.is_timed = True
    calendars = situation.guesses.wiring.targets(trigger)[:1]
    return Stimulus(dict.fromkeys(calendars, event), others=[wait(61)], is_clock=True)


def _offset(offset: literals.Duration | None) -> float:
    return max(-LONGEST, min(seconds(offset), LONGEST))


def _next_match(pattern: TimePatternTrigger, start: datetime) -> datetime:
    hours, minutes = pattern.matching("hours"), pattern.matching("minutes")
    moments = (start.replace(second=0) + timedelta(minutes=n) for n in range(1440))
    matches = (moment for moment in moments if moment.hour in hours and moment.minute in minutes)
    return next(matches, start) + timedelta(seconds=min(pattern.matching("seconds"), default=0))


def _message(trigger: Trigger) -> Iterator[Written]:
    def first(*keys: str) -> dict[str, str]:
        return {key: word.text for key in keys for word in literals.words(trigger.option(key))[:1]}

    if isinstance(trigger, StartOrStopTrigger):
        yield {"restart": {}}
    elif isinstance(trigger, EventTrigger):
        for event_type in trigger.event_types[:1]:
            if not _OWN_EVENTS.fullmatch(event_type.text):
                yield {"fire": {"event_type": event_type.text[:64], "data": trigger.event_data}}
    elif isinstance(trigger, MqttTrigger) and trigger.topic:
        topic = trigger.topic.replace("+", "x").replace("#", "x")
        yield {
            "mqtt": {"topic": topic, "payload": trigger.payload.text if trigger.payload else "{}"}
        }
    elif trigger.type == "tag":
        yield {"fire": {"event_type": "tag_scanned", "data": first("tag_id", "device_id")}}
    elif trigger.type == "webhook" and (named := first("webhook_id")):
        method = first("allowed_methods").get("allowed_methods", "POST")
        yield {"webhook": {**named, "method": method, "json": {}}}
    else:
        yield {"trigger": {"trigger": trigger.type, **first("device_id", "type", "subtype", "id")}}
