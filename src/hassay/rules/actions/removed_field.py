"""A field that this release has taken out of an action.

The call raises whatever the value is. It often goes unseen beside a template, since the editor
does not validate such a call.

Faulty:

```yaml
actions:
  - action: light.turn_on
    target: {entity_id: light.hall}
    data:
      kelvin: "{{ 2200 if is_state('sun.sun', 'below_horizon') else 4000 }}"
```

Cured:

```yaml
actions:
  - action: light.turn_on
    target: {entity_id: light.hall}
    data:
      color_temp_kelvin: "{{ 2200 if is_state('sun.sun', 'below_horizon') else 4000 }}"
```
"""

from collections.abc import Iterator
from functools import cache

from hassay.base.wording import nearest
from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.ha.facts import facts_for
from hassay.rules import Problem, Project, rule

# These were in the schema but in no description, and went with the field that is named.
_WENT_WITH = {"kelvin": "color_temp"}


@rule("removed-field", tier=2)
def check(project: Project) -> Iterator[Problem]:
    facts = facts_for(project.ha_version)
    removed_from = cache(facts.removed_fields)
    for call in project.calls:
        # Other integrations often keep a field in the schema when they stop describing it.
        removed = removed_from(call.name) if domain_of(call.name) in ENTITY_DOMAINS else {}
        for key, _ in call.data.items() if removed else ():
            described, old = facts.action(call.name), _WENT_WITH.get(key, key)
            if described and old in removed:
                meant = nearest(old, described.fields)
                yield Problem(
                    call.data.key(key),
                    f"Home Assistant {removed[old]} removed the field {key} from {call.name}",
                    f"use {meant}, in its own unit" if meant else "remove it",
                    subject=key,
                )
