"""Ways to make an automation run, worked out from its own triggers and conditions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from random import Random
from typing import Any

from hassay.ha.domains import domain_of
from hassay.logic.routines import Part, Routine
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node
from hassay.stress.setting import Setting, clock_of, named_state
from hassay.stress.values import Values, as_number, as_states, duration, merged, wanted
from hassay.trials.trial import Trial, Written, change, wait

LONGEST = 24 * 3600  # no trial waits out more than this
_GOALS = 2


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


@dataclass
class Recipe:
    routine: Routine
    trigger: Part
    stimulus: Stimulus
    start: Trial  # up to the moment of the stimulus
    background: dict[str, StateUpdate]  # the part of `given` that no condition asked for

    @property
    def firing(self) -> Trial:
        hold = [wait(self.stimulus.hold)] if self.stimulus.hold else []
        return self.start.then(*self.stimulus.steps, *hold)


def triggers_of(routine: Routine) -> list[Part]:
    return [part for part in routine.parts if part.role == "trigger" and part.enabled]


def is_command(part: Part) -> bool:
    is_scene = part.role == "action" and "scene" in part.node
    return bool(part.action) or is_scene or (part.role == "action" and part.type == "device")


def recipes(values: Values, routine: Routine, trigger: Part, seed: int) -> Iterator[Recipe]:
    """The likeliest first: one for each of a few steps that it might reach, then a gamble."""
    steps = [part for part in routine.walk() if part.role == "action"]
    goals = [part for part in steps if is_command(part)][:30] or steps[:1]
    drafts = [draft(values, routine, trigger, [(routine, goal)]) for goal in goals]
    drafts.sort(key=lambda found: found[0])
    chance = Random(f"{seed} {routine.name} {trigger.path}")
    gambles = [draft(values, routine, trigger, [(routine, goal)], chance) for goal in goals[:1]]
    tried: list[Trial] = []
    for _, recipe in (*drafts, *gambles):
        is_gamble = any(recipe is gamble for _, gamble in gambles)
        if recipe.firing not in tried and (is_gamble or len(tried) < _GOALS):
            tried.append(recipe.firing)
            yield recipe


def draft(
    values: Values,
    routine: Routine,
    trigger: Part,
    goals: list[tuple[Routine, Part]],
    chance: Random | None = None,
) -> tuple[int, Recipe]:
    """A recipe for reaching these steps, and how many of its demands clash."""
    setting = Setting(values, chance)
    setting.trigger_ids = [*as_states(trigger.node["id"]), trigger.path.rpartition("/")[2]]
    setting.source = next(iter(values.wiring.targets(trigger)), "")
    is_open = trigger.type == "state" and trigger.node["to"].value is None
    is_open = is_open or trigger.type == "time_pattern"
    # Where the trigger takes any value, the conditions choose it.
    stimulus = None if is_open else stimulate(setting, trigger)
    for owner, goal in goals:
        setting.reach(owner, goal)
    stimulus = stimulus or stimulate(setting, trigger)
    named = [name for owner, _ in goals for name in values.wiring.named_in(owner.body)]
    background = values.background(named)
    given = dict(background)
    for name, state in (*setting.states.items(), *stimulus.before.items()):
        given[name] = merged(given.get(name, StateUpdate()), state)
    lead = min(setting.lead + 1, LONGEST) if setting.lead else 0
    at = setting.moment - timedelta(seconds=lead + (60 if stimulus.is_clock else 0))
    start = Trial((wait(lead),) if lead else (), given, at.isoformat(" "))
    unasked = {n: s for n, s in background.items() if n not in setting.states | stimulus.before}
    return setting.clashes, Recipe(routine, trigger, stimulus, start, unasked)


def stimulate(setting: Setting, trigger: Part, which: int = 0) -> Stimulus:
    """`which` picks among the trigger's entities."""
    node, kind = trigger.node, trigger.type
    hold = min(duration(node["for"] or node["options"]["for"], 1800), LONGEST)
    entities = setting.values.wiring.targets(trigger)[which:]
    if kind == "template":
        return _template(setting, node["value_template"].text, hold)
    if kind in ("time", "time_pattern", "sun"):
        return _clock(setting, node, kind)
    if entities and (kind in ("state", "numeric_state", "zone", "device") or "." in kind):
        before, after = _move(setting, trigger, entities[0])
        setting.states[entities[0]] = merged(setting.states.get(entities[0], StateUpdate()), after)
        return Stimulus({entities[0]: before}, {entities[0]: after}, hold=hold)
    return Stimulus(others=list(_message(node, kind)))


def _template(setting: Setting, text: str, hold: float) -> Stimulus:
    true, false = Setting(setting.values), Setting(setting.values)
    true.template(text)
    false.template(text, False)
    setting.states |= true.states
    before = {**true.states, **false.states}
    after = {name: state for name, state in true.states.items() if before[name] != state}
    return Stimulus(before, after, [] if after else [wait(60)], hold)


def _move(setting: Setting, trigger: Part, entity_id: str) -> tuple[StateUpdate, StateUpdate]:
    node, values = trigger.node, setting.values
    attribute = node["attribute"].text
    if trigger.type == "zone":
        is_entry = node["event"].text != "leave"
        before, after = (
            StateUpdate(
                state=("not_home", "home")[i], attributes=setting.place(node["zone"].text, i)
            )
            for i in (not is_entry, is_entry)
        )
        return before, after
    if "above" in node or "below" in node:
        above, below = values.number(node["above"]), values.number(node["below"])
        for limit in (*values.wiring.listed(node["above"]), *values.wiring.listed(node["below"])):
            setting.put(limit, values.usual(limit))
        outside = (None, above) if above is not None else (below, None)
        return (
            wanted(values.between(entity_id, *outside), attribute),
            wanted(values.between(entity_id, above, below), attribute),
        )
    read = (lambda n: [i.value for i in n.as_list()]) if attribute else as_states
    to, origin, not_to, not_from = (read(node[k]) for k in ("to", "from", "not_to", "not_from"))
    kind = node["type"].text or trigger.type.partition(".")[2]
    if kind and "changed" not in kind:
        to = [named_state(values, entity_id, kind)]
    if not to and (chosen := setting.current(entity_id, attribute)) not in (None, *origin):
        to = [chosen]
    if attribute:
        return wanted(next(iter(origin), 1), attribute), wanted(next(iter(to), 2), attribute)
    first = origin[0] if origin else values.other(entity_id, [*to[:1], *not_from])
    last = next((s for s in to if s != first), None) or values.other(entity_id, [first, *not_to])
    return wanted(first), wanted(last)


def _clock(setting: Setting, node: Node, kind: str) -> Stimulus:
    """The trial starts a minute early."""
    values, stimulus = setting.values, Stimulus(others=[wait(61)], is_clock=True)
    if kind == "time_pattern":
        setting.moment = _next_match(node, setting.moment)
    elif kind == "sun":
        event = "sunrise" if node["event"].text == "sunrise" else "sunset"
        moment = values.sun[event].replace(tzinfo=None) + timedelta(
            seconds=duration(node["offset"])
        )
        setting.moment = moment.replace(second=0, microsecond=0) + timedelta(minutes=1)
    else:
        first = next(iter(node["at"].as_list()), node)
        clock = clock_of(first.text) or time(12)
        setting.at(clock)
        for entity_id in values.wiring.listed(first["entity_id"] or first):
            stimulus.before[entity_id] = wanted(_holding(values, entity_id, setting.moment))
        setting.moment += timedelta(seconds=duration(first["offset"]))
        setting.on(as_states(node["weekday"]))
    setting.is_timed = True
    return stimulus


def _holding(values: Values, entity_id: str, moment: datetime) -> str:
    if domain_of(entity_id) != "input_datetime":
        return moment.replace(tzinfo=values.zone).isoformat()
    has_date = values.attribute(entity_id, "has_date")
    return moment.isoformat(" ") if has_date else moment.time().isoformat()


def _next_match(pattern: Node, start: datetime) -> datetime:
    def fits(unit: str, number: int) -> bool:
        text = str(pattern[unit].value or "*") if pattern[unit].value != 0 else "0"
        every = as_number(text[1:]) if text.startswith("/") else None
        return number % every == 0 if every else text == "*" or as_number(text) == number

    moments = (start.replace(second=0) + timedelta(minutes=n) for n in range(1440))
    is_hourly = "hours" in pattern and "minutes" not in pattern
    matches = (
        moment
        for moment in moments
        if fits("hours", moment.hour)
        and (moment.minute == 0 if is_hourly else fits("minutes", moment.minute))
    )
    second = int(as_number(pattern["seconds"].value) or 0)
    return next(matches, start) + timedelta(seconds=second)


def _message(node: Node, kind: str) -> Iterator[Written]:
    if kind == "homeassistant":
        yield {"restart": {}}
    elif kind == "event":
        data = node["event_data"].plain()
        for event_type in as_states(node["event_type"])[:1]:
            yield {"fire": {"event_type": event_type[:64], "data": _mapping(data)}}
    elif kind == "tag":
        data = {key: as_states(node[key])[0] for key in ("tag_id", "device_id") if node[key].value}
        yield {"fire": {"event_type": "tag_scanned", "data": data}}
    elif kind == "mqtt" and node["topic"].text:
        topic = re.sub("[+#]", "x", node["topic"].text)
        yield {"mqtt": {"topic": topic, "payload": next(iter(as_states(node["payload"])), "{}")}}
    elif kind == "webhook" and node["webhook_id"].value:
        method = next(iter(as_states(node["allowed_methods"])), "POST")
        yield {"webhook": {"webhook_id": node["webhook_id"].value, "method": method, "json": {}}}
    else:
        fields = {k: node[k].value for k in ("device_id", "type", "subtype", "id") if node[k].text}
        yield {"trigger": {"trigger": kind, **fields}}


def _mapping(data: Any) -> dict[str, Any]:
    return {str(key): value for key, value in data.items()} if isinstance(data, dict) else {}
