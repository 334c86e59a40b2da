"""A target whose areas, floors, labels and devices hold nothing that the action works on.

The call succeeds and does nothing. Hidden entities, and a device's settings, are never reached
through a place.

Faulty:

```yaml
actions:
  - {action: light.turn_off, target: {area_id: kitchen}}
```

Cured:

```yaml
actions:
  - {action: switch.turn_off, target: {area_id: kitchen}}
```
"""

from collections.abc import Iterator
from functools import cache

from hassay.base.wording import some
from hassay.ha.domains import ENTITY_DOMAINS, domain_of
from hassay.ha.facts import Facts, facts_for
from hassay.rules import Problem, Project, rule
from hassay.rules.model import Call, NamedCondition, NamedTrigger, Part


@rule("empty-target", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    inventory, facts = project.inventory, facts_for(project.ha_version)
    if not inventory.registry or inventory.places("device") is None:
        return
    known = cache(inventory.places)
    for routine in project.routines:
        # A blueprint may try each kind of device on whatever place it is given.
        for part in routine.walk() if "use_blueprint" not in routine.source else ():
            target = part.target
            places = [(kind, name) for kind, each in target.places.items() for name in each]
            if not places or target.entities or target.is_templated or target.is_all:
                continue
            domains = _domains(facts, part)
            if not domains or any(name.text not in (known(kind) or ()) for kind, name in places):
                continue
            held = {
                domain_of(entity)
                for kind, name in places
                for entity in project.graph.places.targeted(kind, name.text)
            }
            if held.isdisjoint({*domains, "group"}):
                named = [f"the {kind} {(known(kind) or {})[name.text]}" for kind, name in places]
                yield Problem(
                    places[0][1].node,
                    f"there is no {' or '.join(sorted(domains))} entity in {some(named, 3)}",
                    f"it has only: {some(sorted(held))}" if held else "take a new snapshot",
                )


def _domains(facts: Facts, part: Part) -> set[str]:
    if isinstance(part, Call):
        described = facts.action(part.name) if domain_of(part.name) in ENTITY_DOMAINS else None
    elif isinstance(part, NamedTrigger):
        described = facts.trigger(part.type)
    else:
        described = facts.condition(part.type) if isinstance(part, NamedCondition) else None
    filters = (described and described.target) or ()
    is_narrow = all(one.domains for one in filters)
    return {domain for one in filters for domain in one.domains} if is_narrow else set()
