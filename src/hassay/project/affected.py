"""The thresholds, templates and comparisons that a change in an entity's meaning bears on."""

from collections import defaultdict
from collections.abc import Iterator

from hassay.logic.parts import Ranged
from hassay.logic.steps import Command
from hassay.project.project import Project
from hassay.snapshot.changes import Change
from hassay.source.nodes import Node

_AMOUNTS = ("value", "temperature", "target_temp_high", "target_temp_low")


class Affected:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._named: dict[str, list[Node]] = defaultdict(list)
        for reference in project.references.of("entity"):
            name = project.inventory.by_registry_id.get(reference.name, reference.name)
            self._named[name].append(reference.node)

    def by(self, change: Change) -> list[str]:
        """A line for each place."""
        found: dict[Node, str] = {}
        for node, what in self._places(change):
            found.setdefault(node, what)
        places = sorted(found, key=lambda node: node.location)
        return list(dict.fromkeys(f"{node.location}: {found[node]}" for node in places))

    def _places(self, change: Change) -> Iterator[tuple[Node, str]]:
        project, name = self._project, change.entity_id
        if change.what in ("unit", "device class"):
            yield from self._amounts(name)
        elif not change.lost:
            return
        for use in project.references.states:
            if name in use.entities and use.state in change.lost:
                yield use.node, f"the state {use.state}"
        yield from ((node, "a template") for node in self._named[name] if node.is_template)

    def _amounts(self, name: str) -> Iterator[tuple[Node, str]]:
        graph = self._project.graph
        for use in graph.users(name):
            if isinstance(part := use.part, Ranged):
                limits = {"above": part.above, "below": part.below}
                for side, limit in limits.items():
                    if limit:
                        yield limit.node, f"the threshold {side} {limit.node.value}"
                if (part.type == "device" or "." in part.type) and not any(limits.values()):
                    yield part.node, f"a {part.role} for its kind"
            elif isinstance(part, Command):
                given = (part.data[key] for key in _AMOUNTS if key in part.data)
                yield from ((node, f"the value {node.value}") for node in given)
        naming = {node for node in self._named[name] if not node.is_template}
        for other, definition in graph.defined.items():
            is_routine = other.startswith(("automation.", "script."))
            if naming and not is_routine and not naming.isdisjoint(definition.node.walk()):
                limits_ = (
                    k
                    for k in ("above", "below", "lower", "upper")
                    if definition.node[k].value is not None
                )
                said = " and ".join(f"{key} {definition.node[key].value}" for key in limits_)
                yield (
                    definition.heading,
                    f"the threshold {said}" if said else f"{other}, which follows it",
                )
