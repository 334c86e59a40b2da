"""A use of an entity that its integration no longer provides.

Home Assistant keeps such an entity in its registry, and shows it as unavailable for good. The
usual causes are a device that was replaced and an integration that changed its unique ids; the
successor often has the same id with `_2` after it.

Faulty:

```yaml
# tests/fixtures/snapshot.json
{"entities": [
  {"entity_id": "switch.toaster", "platform": "shelly", "orphaned": true},
  {"entity_id": "switch.toaster_2", "platform": "shelly"}]}
```

```yaml
actions:
  - action: switch.turn_on
    target: {entity_id: switch.toaster}
```

Cured:

```yaml
actions:
  - action: switch.turn_on
    target: {entity_id: switch.toaster_2}
```
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, rule


@rule("orphaned-entity", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    inventory = project.inventory
    for reference in project.references.of("entity"):
        name = inventory.by_registry_id.get(reference.name, reference.name)
        entry = inventory.registry.get(name)
        # One that the configuration defines is back once the change is live.
        if (
            entry
            and entry.get("orphaned")
            and name in inventory.entities
            and name not in inventory.defined
        ):
            successor = inventory.registry.get(f"{name}_2")
            is_live = successor and not successor.get("orphaned")
            yield Problem(
                reference.node,
                f"{name} is no longer provided by {entry['platform']}, so it stays unavailable",
                f"did you mean {name}_2?" if is_live else "use another entity, or restore this one",
                subject=reference.name,
                cause=name,
            )
