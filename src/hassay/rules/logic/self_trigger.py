"""An automation that always sets off its own trigger, or a script that cannot call itself.

With nothing to end it, each run starts the next, or undoes the change that started it. One that
tests a condition on the way is taken to be a loop that ends.

A script in `single` mode is already running when it calls itself, so the call is dropped. In
`restart` and `queued` modes Home Assistant refuses the call, though not `script.turn_on`.

Faulty:

```yaml
triggers:
  - {trigger: state, entity_id: switch.kettle}
actions:
  - {action: switch.toggle, target: {entity_id: switch.kettle}}
```

Cured:

```yaml
triggers:
  - {trigger: state, entity_id: input_button.goodnight}
actions:
  - {action: switch.toggle, target: {entity_id: switch.kettle}}
```
"""

from collections.abc import Iterator
from itertools import islice

from hassay.ha.domains import domain_of, names
from hassay.rules import Problem, Project, rule
from hassay.rules.model import (
    Call,
    Choose,
    Command,
    EventTrigger,
    FireEvent,
    MqttTrigger,
    Part,
    Pause,
    Reading,
    Routine,
    StateTrigger,
    Stop,
    Trigger,
)
from hassay.rules.values.possible import possible_in

_ALWAYS_CHANGE = names("toggle press select_next select_previous")
_SETS = {"turn_on": "on", "turn_off": "off"}


@rule("self-trigger", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        if routine.domain == "script":
            yield from _calls_of_itself(project, routine)
        elif routine.domain == "automation":
            yield from islice(_own_triggers(project, routine), 1)


def _own_triggers(project: Project, routine: Routine) -> Iterator[Problem]:
    steps = _certain_steps(routine)
    for index, step in enumerate(steps):
        has_waited = any(isinstance(part, Pause) for one in steps[:index] for part in one.walk())
        # A single run drops what it sets off, which matters only if it undoes the user's change.
        if routine.mode == "single" and (has_waited or _verb(step) in _SETS):
            continue
        for trigger in routine.triggers:
            # To wait and then come round to one state, or one event, is a way to write a cycle.
            is_a_cycle = has_waited and not (isinstance(trigger, StateTrigger) and not trigger.to)
            if not is_a_cycle and _fires(project, trigger, step, steps[:index]):
                yield Problem(
                    step.action or step.node,
                    "this step sets off the automation's own trigger, on every run",
                    "narrow the trigger, or add a condition that ends it",
                    related=((trigger.node, "the trigger"),),
                )


def _certain_steps(routine: Routine) -> list[Part]:
    """Those that every run takes."""
    if any(condition.is_live for condition in routine.main.conditions):
        return []
    steps = []
    for step in (step for step in routine.main.steps if step.is_live):
        inner = list(step.walk())
        if step.role == "condition" or any(isinstance(part, Stop) for part in inner):
            break
        if any(part.action.text.startswith("automation.") for part in inner):
            break
        steps += [] if step.may_be_disabled or isinstance(step, Choose) else [step]
    return steps


def _verb(step: Part) -> str:
    return step.name.partition(".")[2] if isinstance(step, Command) else ""


def _fires(project: Project, trigger: Trigger, step: Part, earlier: list[Part]) -> bool:
    if trigger.may_be_disabled:
        return False
    if isinstance(trigger, EventTrigger) and isinstance(step, FireEvent):
        is_any = not (trigger.event_data or trigger.option("context"))
        return is_any and step.event_type.text in (name.text for name in trigger.event_types)
    if isinstance(trigger, MqttTrigger) and step.action.text == "mqtt.publish":
        topic, payload = step.data["topic"], step.data["payload"]
        is_heard = trigger.payload is None or trigger.payload.text == payload.text
        return is_heard and topic.text == trigger.topic != "" and not topic.is_template
    if not isinstance(trigger, StateTrigger) or trigger.hold or trigger.attribute:
        return False
    if not isinstance(step, Command):
        return False
    shared = set(project.graph.targets(trigger)).intersection(project.graph.targets(step))
    shared = {name for name in shared if domain_of(step.name) in (domain_of(name), "homeassistant")}
    to, from_ = ({one.value for one in listed} for listed in (trigger.to, trigger.from_))
    if not shared or {"on", "off"} & {one.value for one in (*trigger.not_to, *trigger.not_from)}:
        return False
    ends = (possible_in(project).limits(Reading(name))[1] for name in shared)
    if _verb(step) in _ALWAYS_CHANGE or (step.name == "counter.increment" and not any(ends)):
        return all(not states or states >= {"on", "off"} for states in (to, from_))
    state = _SETS.get(_verb(step))
    undone = (one for one in earlier if _SETS.get(_verb(one)) not in (None, state))
    is_a_change = state and any(shared.intersection(project.graph.targets(one)) for one in undone)
    return bool(is_a_change) and (not to or state in to) and (not from_ or bool(from_ - {state}))


def _calls_of_itself(project: Project, script: Routine) -> Iterator[Problem]:
    own, entity = f"script.{script.key}", project.graph.entity_of(script)
    for call in script.find(Call):
        is_started = call.name.endswith(".turn_on") and entity in call.scripts
        if script.mode == "single" and (call.name == own or is_started):
            message = "the script is already running, so this call of itself is dropped"
            yield Problem(call.action, message, "use `repeat`, or `mode: parallel`")
        elif script.mode in ("restart", "queued") and call.name == own:
            message = f"a script in {script.mode} mode is not allowed to call itself"
            yield Problem(call.action, message, "use `repeat`, or script.turn_on")
