"""An entity id that is made from an entity's `unique_id`, where the real one comes from its name.

`default_entity_id` chooses the id. The UI can change it too, so with no snapshot this is a warning,
and it is left out in a home that goes by unique ids throughout. With a snapshot, `unknown-entity`
reports the id.

Faulty:

```yaml
# no snapshot
template:
  - sensor:
      - name: Kettle activity
        unique_id: brew_state
        state: "{{ 'boiling' if is_state('switch.kettle', 'on') else 'resting' }}"
      - name: Kettle banner
        unique_id: kettle_banner
        state: "Kettle is {{ states('sensor.brew_state') }}"
```

Cured:

```yaml
# no snapshot
template:
  - sensor:
      - name: Kettle activity
        unique_id: brew_state
        default_entity_id: sensor.brew_state
        state: "{{ 'boiling' if is_state('switch.kettle', 'on') else 'resting' }}"
      - name: Kettle banner
        unique_id: kettle_banner
        state: "Kettle is {{ states('sensor.brew_state') }}"
```
"""

from collections.abc import Iterator

from hassay.project.definitions import slug
from hassay.rules import Problem, Project, rule

_A_HABIT = 3  # so many such entities show that their owner renames them in the UI


@rule("unique-id-as-entity-id", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    inventory = project.inventory
    if inventory.knows_entities:
        return
    references = project.references.of("entity")
    real = {
        f"{definition.domain}.{slug(definition.unique_id)}": (entity_id, definition)
        for entity_id, definition in inventory.defined.items()
        if definition.unique_id
    }
    mistaken = [r for r in references if r.name in real and not inventory.exists(r.name)]
    # A wrapper often takes its unique id from the entity that it wraps.
    wrapped = {r.name for r in mistaken if r.node in real[r.name][1].node.walk()}
    mistaken = [reference for reference in mistaken if reference.name not in wrapped]
    if len({reference.name for reference in mistaken}) >= _A_HABIT:
        return
    for reference in mistaken:
        name, (entity_id, definition) = reference.name, real[reference.name]
        yield Problem(
            reference.node,
            f"{name} is made from a unique id; that entity's id is {entity_id}",
            f"use {entity_id}, or take a snapshot if the UI has renamed it",
            subject=name,
            related=((definition.heading, "it is defined here"),),
            cause=name,
        )
