"""A value that the action, the helper or the device refuses.

It is out of the field's range, beyond the entity's own limits, or not among its modes or options.
Each branch of a template is judged. It is an error where every branch is refused, and otherwise
a warning.

Faulty:

```yaml
actions:
  - action: light.turn_on
    target: {entity_id: light.hall}
    data:
      brightness_pct: "{{ 255 if is_state('sun.sun', 'below_horizon') else 50 }}"
```

Cured:

```yaml
actions:
  - action: light.turn_on
    target: {entity_id: light.hall}
    data:
      brightness_pct: "{{ 100 if is_state('sun.sun', 'below_horizon') else 50 }}"
```
"""

from collections.abc import Iterator
from dataclasses import replace

from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.rules import Problem, rule
from hassay.rules.actions.accepted import Accepted, accepted_by_entity, accepted_by_field
from hassay.rules.actions.guarding import allows_for_refusal
from hassay.rules.analysis.sites import Owner
from hassay.rules.logic.reasoned import defaults_of
from hassay.rules.model import Call
from hassay.rules.values.branches import branches, tested_before
from hassay.rules.values.possible import Possible
from hassay.rules.values.running import against_the_home
from hassay.source.nodes import Node


@rule("invalid-value", tier=3)
@against_the_home
def check(possible: Possible, owner: Owner) -> Iterator[Problem]:
    routine = owner.routine
    if routine is None:
        return
    defaults = set(defaults_of(possible.project, routine))
    for call in routine.find(Call):
        domain = domain_of(call.name)
        is_judged = call.data and domain in ENTITY_DOMAINS
        described = possible.facts.action(call.name) if is_judged else None
        if not described or not described.target:
            continue
        named = (possible.resolve(name.text) for name in call.target.entities)
        entities = [entity for entity in named if domain_of(entity) == domain]
        for key, node in call.data.items():
            # A default behind a condition is often a mark for "not set".
            if key not in described.fields or (node in defaults and call.guards):
                continue
            judges = accepted_by_field(call.name, key, described.fields[key])
            for entity in entities:
                judges += accepted_by_entity(possible, call.name, key, entity)
            found = (_judge(call, node, accepted) for accepted in judges)
            if problem := next(filter(None, found), None):
                yield replace(problem, severity="warning") if owner.is_unused else problem


def _judge(call: Call, node: Node, accepted: Accepted) -> Problem | None:
    value = call.scope.value_of(node)
    if all(map(accepted.takes, value.constants)):
        return None
    written = branches(call.scope, node, tested_before(call))
    refused = [one for one in written if one not in (None, "") and not accepted.takes(one)]
    if not refused or (accepted.is_the_entitys and allows_for_refusal(call)):
        return None
    is_always = value.is_finite and not any(map(accepted.takes, value.constants))
    is_certain = is_always and accepted.is_enforced
    shown = f'"{refused[0]}"' if isinstance(refused[0], str) else refused[0]
    gives = "is" if len(value.options) == 1 else "can be"
    return Problem(
        node,
        f"this {gives} {shown}, but {accepted.rule}",
        accepted.advice(refused[0]),
        severity=None if is_certain else "warning",
        subject=str(refused[0]),
        explained_by=(node,) if is_certain else (call.node,),
    )
