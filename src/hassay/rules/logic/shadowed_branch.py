"""A branch that never runs, because an earlier one takes every case of it.

`choose` runs only the first option whose conditions hold, so the narrower test has to come first.
An `else` is as dead where the trigger has already made sure of its `if`. A `default` is left
alone, since many are written only to be safe.

Faulty:

```yaml
actions:
  - choose:
      - conditions: {condition: numeric_state, entity_id: sensor.house_power, above: 1000}
        sequence: {action: light.turn_on, target: {entity_id: light.hall}}
      - conditions: {condition: numeric_state, entity_id: sensor.house_power, above: 5000}
        sequence: {action: switch.turn_off, target: {entity_id: switch.kettle}}
```

Cured:

```yaml
actions:
  - choose:
      - conditions: {condition: numeric_state, entity_id: sensor.house_power, above: 5000}
        sequence: {action: switch.turn_off, target: {entity_id: switch.kettle}}
      - conditions: {condition: numeric_state, entity_id: sensor.house_power, above: 1000}
        sequence: {action: light.turn_on, target: {entity_id: light.hall}}
```
"""

from collections.abc import Iterator

from hassay.logic.reasoning import Known, Reasoning
from hassay.logic.reasoning.moment import TRIGGER_ID
from hassay.rules import Problem, rule
from hassay.rules.logic.reasoned import each_routine, related
from hassay.rules.model import Branch, Part

_NARROWER_FIRST = "put the narrower option first, or correct its test"


@rule("shadowed-branch", tier=2, severity="warning")
@each_routine
def check(reasoning: Reasoning) -> Iterator[Problem]:
    seen_in = (reasoning.routine.heading,)
    for condition, _, why in reasoning.situations:
        if why and any(known.why == "passed over" for known in why):
            is_own = condition.branch and any(
                known.branch in condition.branch.passed_over for known in why
            )
            what = "this option never runs" if is_own else "this condition never holds here"
            is_narrowed = any(known.why == "trigger" for known in why)
            cases = "that the triggers give it" if is_narrowed else "of it"
            message = f"{what}: an earlier branch takes every case {cases}"
            yield Problem(
                condition.node, message, _NARROWER_FIRST, related=related(why), seen_in=seen_in
            )
    for branch, why in reasoning.left_nothing.items():
        if _is_a_fault(reasoning, branch, why):
            at = (*branch.conditions, *branch.steps)[0].node
            yield Problem(at, *_wording(branch, why), related=related(why), seen_in=seen_in)


def _is_a_fault(reasoning: Reasoning, branch: Branch, why: list[Known]) -> bool:
    if branch.kind == "default" or not any(step.is_live for step in branch.steps):
        return False
    last = why[-1]
    if len(why) == 1 and last.formula.tests:
        return False  # the earlier test is always true, which constant-test reports
    if not last.formula.tests:
        return not reasoning.start.defaults
    # A trigger that is disabled for now leaves its branch behind.
    is_parked = len(reasoning.routine.triggers) < len(reasoning.routine.all_triggers)
    asked = (one.formula.quantities for one in why if one.why != "trigger")
    by_id = all(quantities == {TRIGGER_ID} for quantities in asked)
    return not is_parked and not (by_id and _names_no_trigger(reasoning, branch.conditions))


def _names_no_trigger(reasoning: Reasoning, conditions: list[Part]) -> bool:
    """Then it is unknown-trigger-id's; and an `else` or an option of states serves runs by hand."""
    known = {trigger.id for trigger in reasoning.routine.triggers}
    parts = (part for condition in conditions for part in condition.walk())
    return not any(name.text in known for part in parts for name in getattr(part, "ids", ()))


def _wording(branch: Branch, why: list[Known]) -> tuple[str, str]:
    if not why[-1].formula.tests:
        return (
            "this never runs: an earlier branch has no condition, so it is always taken",
            "give that one a condition",
        )
    if branch.kind == "else":
        return (
            "this `else` never runs: its `if` always holds here",
            "widen the trigger or the earlier condition, or remove it",
        )
    return "this option never runs: an earlier one is always taken here", _NARROWER_FIRST
