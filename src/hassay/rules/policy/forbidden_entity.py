"""A use of an entity that hassay.toml forbids.

List ids or globs under `[entities] forbidden`, for entities that still exist but that nothing
should depend on again.
"""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from hassay.rules import Problem, Project, rule


@rule("forbidden-entity", tier=2)
def check(project: Project) -> Iterator[Problem]:
    for pattern in project.settings.entities.forbidden:
        for reference in project.references.of("entity", "action"):
            name = project.inventory.by_registry_id.get(reference.name, reference.name)
            is_entity = reference.kind == "entity" or name in project.inventory.defined
            if is_entity and fnmatchcase(name, pattern):
                hint = "use another entity, or take it off `forbidden` in hassay.toml"
                yield Problem(reference.node, f"{name} is forbidden", hint, subject=reference.name)
