"""Cures for runs that are lost, dropped, doubled or endless, the simplest first."""

from collections.abc import Iterator
from typing import Any

from hassay.base.wording import some
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Delay, Repeat
from hassay.logic.triggers import StateTrigger, Trigger
from hassay.source.nodes import Node
from hassay.stress.cures.for_outages import condition
from hassay.stress.cures.rewriting import Cure, with_item, with_keys
from hassay.trials.guesses import seconds

_TIMER = "timer.remaining"
_START = {"trigger": "homeassistant", "event": "start"}
_RELOADED = {"trigger": "event", "event_type": "automation_reloaded"}


def of_a_timer(name: str, definition: Node) -> Iterator[Cure]:
    yield Cure(f"give {name} `restore: true`", with_keys(definition, restore=True))


def of_a_delay(routine: Routine, delay: Part) -> Iterator[Cure]:
    if not (isinstance(delay, Delay) and delay.branch and delay.branch.node.is_list):
        return
    steps = delay.branch.node.as_list()
    if delay.node not in steps or _is_followed(delay.parent):
        return
    at = steps.index(delay.node)
    start = {"action": "timer.start", "target": {"entity_id": _TIMER}}
    start["data"] = {"duration": delay.node["delay"]}
    finished = {"trigger": "event", "event_type": "timer.finished"}
    added = {
        "timer": {_TIMER.partition(".")[2]: {"restore": True}},
        "automation": [
            _automation([finished | {"event_data": {"entity_id": _TIMER}}], steps[at + 1 :])
        ],
    }
    yield Cure(
        "start a timer with `restore: true` in place of the delay, and move the steps after it "
        "to an automation on `timer.finished`",
        {delay.branch.node: [*steps[:at], start]},
        added,
        routine,
    )


def of_a_hold(routine: Routine, trigger: Trigger, closing: Part, entity_id: str) -> Iterator[Cure]:
    """Home Assistant forgets a `for:`, but a condition can count it again from the start."""
    if isinstance(trigger, StateTrigger) and trigger.to and not trigger.attribute:
        states = [one.node for one in trigger.to]
        test: dict[str, Any] = {"condition": "state", "entity_id": entity_id, "state": states}
    elif isinstance(trigger, StateTrigger) and trigger.from_ and not trigger.attribute:
        left = [*(one.node for one in trigger.from_), "unavailable", "unknown"]
        test = {"not": [{"condition": "state", "entity_id": entity_id, "state": left}]}
    elif limits := {end: trigger.node[end] for end in ("above", "below") if end in trigger.node}:
        test = {"condition": "numeric_state", "entity_id": entity_id, **limits}
    else:
        return
    own = [part.node for part in routine.main.conditions]
    steps = [{"delay": trigger.option("for")}, test, *own, closing.node]
    yield Cure(
        "add an automation for when Home Assistant starts and for the `automation_reloaded` event, "
        "which waits as long, and then acts if the state and the conditions still call for it",
        added={"automation": [_automation([_START, _RELOADED], steps)]},
        patient=routine,
    )


def at_start(routine: Routine, closing: Part, stuck: list[str]) -> Iterator[Cure]:
    yield Cure(
        f"add an automation that repeats the closing step for {some(stuck, 3)} "
        "when Home Assistant starts",
        added={"automation": [_automation([_START], [closing.node])]},
        patient=routine,
    )


def of_a_reload(routine: Routine) -> Iterator[Cure]:
    yield Cure(
        "also trigger on the `automation_reloaded` event", with_item(routine, "triggers", _RELOADED)
    )


def of_a_drop(routine: Routine, *modes: str) -> Iterator[Cure]:
    for mode in modes:
        advice = f"set `mode: {mode}`; if the drop is meant, set `max_exceeded: silent`"
        yield Cure(advice, with_keys(routine.body, mode=mode))


def of_a_loop(looping: list[Routine]) -> Iterator[Cure]:
    for routine in looping[:2]:
        triggers = routine.triggers
        if triggers and all(isinstance(t, StateTrigger) and not seconds(t.hold) for t in triggers):
            cure = condition(routine, "trigger.to_state.context.parent_id is none")
            advice = f'{cure.advice} to "{routine.name}", so that it ignores what automations do'
            yield Cure(advice, cure.changes, keeps_calls=False)


def of_a_night(trigger: Trigger, hour: int) -> Iterator[Cure]:
    moved = {"trigger": "time", "at": f"{hour:02}:30:00", "id": trigger.id}
    advice = f"run it at {hour:02}:30, outside the hour of the change"
    yield Cure(advice, {trigger.node: moved}, keeps_calls=False)


def _is_followed(holder: Part | None) -> bool:
    """Whether the run goes on after this step, or round again, and so would not wait."""
    if holder is None:
        return False
    is_last = not holder.branch or holder.branch.steps[-1] is holder
    return isinstance(holder, Repeat) or not is_last or _is_followed(holder.parent)


def _automation(triggers: list[Any], steps: list[Any]) -> dict[str, Any]:
    return {"alias": "The cure", "mode": "restart", "triggers": triggers, "actions": steps}
