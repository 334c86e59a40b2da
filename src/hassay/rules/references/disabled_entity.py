"""A use of an entity that is disabled.

A disabled entity is in the registry but has no state, so its triggers never fire and templates
read it as unknown. Enable it in Home Assistant and refresh the snapshot.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, rule


@rule("disabled-entity", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    inventory = project.inventory
    for reference in project.references.of("entity"):
        name = inventory.by_registry_id.get(reference.name, reference.name)
        entry = inventory.registry.get(name)
        if entry and name not in inventory.removed and (cause := entry.get("disabled_by")):
            yield Problem(
                reference.node,
                f"{name} is disabled (by the {cause.replace('_', ' ')}), so it has no state",
                "enable it in Home Assistant, or use another entity",
                subject=reference.name,
                cause=name,
            )
