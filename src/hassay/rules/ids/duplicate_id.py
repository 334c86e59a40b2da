"""Two automations, scenes, scripts or entities with one id.

Home Assistant keeps the first and drops the second, with only a line in its log. This covers
an automation's or a scene's `id`, the key of a script or helper across packages, and
`unique_id` within one integration and domain.
"""

from collections.abc import Iterator

from hassay.project.definitions import Definition
from hassay.rules import Problem, Project, rule
from hassay.rules.ids.repeats import own, repeats
from hassay.source.nodes import Node


@rule("duplicate-id", tier=2)
def check(project: Project) -> Iterator[Problem]:
    identified = [
        ((definition.domain, definition.platform, definition.unique_id), _id_of(definition))
        for definition in project.inventory.definitions
        if definition.unique_id is not None
    ]
    for node, first in repeats(identified):
        yield Problem(
            node,
            f"the id {node.value} is used twice, so Home Assistant drops one of them",
            f"give this one its own id; the other is at {first.location}",
            related=((first, "its first use"),),
        )


def _id_of(definition: Definition) -> Node:
    entry = definition.node
    key = next((key for key in ("unique_id", "id") if key in entry), None)
    return own(entry, key) if key else definition.heading.holding(definition.unique_id)
