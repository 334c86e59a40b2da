"""A trigger that can never start a run.

It asks for a change from a state to that same state, or for a number in an empty range. Or it is
one of several, and the conditions never hold when it is the one that fired.

Faulty:

```yaml
triggers:
  - {trigger: sun, event: sunset, offset: "-00:30:00"}
  - {trigger: state, entity_id: binary_sensor.hall_motion, to: "on"}
conditions:
  - {condition: sun, after: sunset}
```

Cured:

```yaml
triggers:
  - {trigger: sun, event: sunset, offset: "-00:30:00"}
  - {trigger: state, entity_id: binary_sensor.hall_motion, to: "on"}
conditions:
  - {condition: sun, after: sunset, after_offset: "-00:30:00"}
```
"""

from collections.abc import Iterator

from hassay.logic.reasoning import Reasoning, ruling_out, satisfiable
from hassay.logic.reasoning.meanings import trigger_formula
from hassay.logic.reasoning.moment import TRIGGER_ID
from hassay.rules import Problem, rule
from hassay.rules.logic.reasoned import each_routine, related
from hassay.rules.model import StateTrigger, TemplateTrigger, Trigger


@rule("futile-trigger", tier=2, severity="warning")
@each_routine
def check(reasoning: Reasoning) -> Iterator[Problem]:
    for trigger in reasoning.routine.find(Trigger):
        formula = reasoning.fired.get(trigger) or trigger_formula(trigger, reasoning.start)
        if satisfiable(formula):
            yield from _kept_out(reasoning, trigger) if trigger in reasoning.fired else ()
        elif isinstance(trigger, StateTrigger):
            message = "this trigger never fires: a state cannot change to what it was"
            yield Problem(trigger.node, message, "correct `from` or `to`")
        elif not isinstance(trigger, TemplateTrigger):  # that is constant-test's
            yield Problem(
                trigger.node,
                "this trigger never fires: no number is both above and below these",
                "swap the limits; for what lies outside them, use two triggers",
                explained_by=(trigger.node,),
            )


def _kept_out(reasoning: Reasoning, trigger: Trigger) -> Iterator[Problem]:
    known = [one for one in reasoning.admitted or () if one.why != "trigger"]
    why = ruling_out(reasoning.fired[trigger], known) if len(reasoning.fired) > 1 else None
    # To name the triggers that may pass is to leave the others out on purpose.
    if why and not all(one.formula.quantities == {TRIGGER_ID} for one in why):
        yield Problem(
            trigger.node,
            "the conditions never hold when this trigger has just fired",
            "correct the condition, or remove the trigger",
            related=tuple((node, "this fails") for node, _ in related(why)),
            seen_in=(reasoning.routine.heading,),
        )
