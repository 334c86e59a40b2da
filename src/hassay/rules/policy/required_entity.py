"""An entity that hassay.toml requires is gone.

List ids under `[entities] required` when something outside the repository depends on them,
such as a Grafana panel or a voice assistant. The allowlist does not satisfy this rule. With no
snapshot, an entity that the configuration does not define is a warning.
"""

from collections.abc import Iterator
from fnmatch import filter as matching

from hassay.project.settings import SETTINGS_FILE
from hassay.rules import Problem, Project, rule
from hassay.rules.unread import may_be_unloaded
from hassay.source.nodes import Location, Node


@rule("required-entity", tier=2)
def check(project: Project) -> Iterator[Problem]:
    inventory = project.inventory
    whole = Node(
        None, Location(SETTINGS_FILE), project.sources.texts.get(SETTINGS_FILE, "").count("\n") + 1
    )
    for name in project.settings.entities.required:
        if matching(inventory.entities, name) or may_be_unloaded(project, name):
            continue
        is_certain = inventory.knows_entities or name.startswith("script.")
        if name in inventory.removed:
            state = "the configuration no longer defines it"
        else:
            state = "does not exist" if is_certain else "is not defined, and there is no snapshot"
        yield Problem(
            project.sources.find(whole, name),
            f"{name} is required, but {state}",
            "define it again, or take it off `required`",
            severity=None if is_certain else "warning",
        )
