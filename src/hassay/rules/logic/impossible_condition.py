"""A condition that can never hold.

It contradicts itself, a condition that has just held, or the trigger. Conditions in a list must
all hold at once, so a night cannot be written as one condition for the evening and another for
the morning. A state that has only now changed has not been so `for` any time.

After a delay, a wait or a command any state may have changed, and a condition that is simply
`{{ false }}` is taken to be meant.

Faulty:

```yaml
conditions:
  - condition: sun
    after: sunset
  - condition: sun
    before: sunrise
```

Cured:

```yaml
conditions:
  - condition: sun
    after: sunset
    before: sunrise
```
"""

from collections.abc import Iterator

from hassay.logic.reasoning import Reasoning, Situation
from hassay.rules import Problem, rule
from hassay.rules.logic.reasoned import each_routine, related
from hassay.rules.model import (
    NumericCondition,
    StateCondition,
    SunCondition,
    TemplateCondition,
    TimeCondition,
    TriggerCondition,
)


@rule("impossible-condition", tier=2, severity="warning")
@each_routine
def check(reasoning: Reasoning) -> Iterator[Problem]:
    for situation in reasoning.situations:
        condition, why = situation.condition, situation.ruled_out_by
        if why is None or any(known.why == "passed over" for known in why):
            continue
        if isinstance(condition, TemplateCondition) and not why:
            continue  # constant-test points at the very expression
        yield Problem(
            condition.node,
            *_wording(situation),
            explained_by=(condition.node,),
            related=related(why),
            seen_in=(reasoning.routine.heading,),
        )


def _wording(situation: Situation) -> tuple[str, str]:
    condition, why = situation.condition, situation.ruled_out_by or []
    if not why and isinstance(condition, NumericCondition):
        return (
            "this condition never holds: no number is both above and below these",
            "swap the limits; for what lies outside them, put two conditions in an `or`",
        )
    if not why:
        return "this condition contradicts itself, so it never holds", "did you mean `or`?"
    if any(known.why == "trigger" for known in why):
        is_timed = isinstance(condition, StateCondition) and condition.hold
        return (
            "this condition never holds when the trigger has just fired",
            "move `for` to the trigger" if is_timed else "correct the one or the other",
        )
    message = "this condition never holds together with the one before it"
    if isinstance(condition, TimeCondition | SunCondition) and any(
        type(part) is type(condition) for known in why for part in known.parts
    ):
        return message, "to span midnight, put `after` and `before` in one condition"
    if isinstance(condition, TriggerCondition):
        return message, "a run has one trigger: list the ids in one condition"
    return message, "if either will do, put them in an `or`"
