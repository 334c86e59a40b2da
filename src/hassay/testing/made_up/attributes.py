"""Where a home's logic reads an attribute of which a snapshot has only the name and the shape."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from hassay.logic.graph import DependencyGraph
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.templates import analyse
from hassay.source.nodes import Node


class Attribute(NamedTuple):
    entity_id: str
    name: str

    @property
    def doubt(self) -> tuple[str, str]:
        what = f"the attribute {self.name} of {self.entity_id}, whose value no snapshot keeps"
        return what, f"give {self.entity_id} the attribute {self.name}"


class AttributeReads:
    def __init__(
        self, graph: DependencyGraph, made_up: Mapping[str, list[str]], computed: Collection[str]
    ) -> None:
        self._graph = graph
        self._made_up = made_up
        self._computed = computed

    @cached_property
    def of_parts(self) -> list[tuple[Attribute, Routine, Part | None]]:
        """None stands for a routine's own variables."""
        routines = self._graph.routines if self._made_up else ()
        return [found for routine in routines for found in self._in_routine(routine)]

    @cached_property
    def of_entities(self) -> list[tuple[Attribute, str, Node]]:
        nodes = {name: self._graph.defined[name].node for name in self._computed}
        return [(one, name, node) for name, node in nodes.items() for one in self.within(node)]

    def within(self, top: Node) -> list[Attribute]:
        return self._read(self._graph.named_in(top), top.walk()) if self._made_up else []

    def _in_routine(self, routine: Routine) -> Iterator[tuple[Attribute, Routine, Part | None]]:
        anywhere = [name for name in self._graph.named_in(routine.body) if name in self._made_up]
        for part in (None, *routine.walk()) if anywhere else ():
            own = [*part.own_nodes()] if part else [*routine.body["variables"].walk()]
            # A variable, such as `trigger`, may hold any entity that the routine names.
            has_variables = any(analyse(n.text)["variables"] for n in own if n.is_template)
            leaves = (node for node in own if not node.children())
            named = anywhere if has_variables else {*self._named_in(leaves)}
            if part and part.role == "trigger":  # one that waits for a change does not read it
                own = [node for node in own if node.is_template]
            yield from ((attribute, routine, part) for attribute in self._read(named, own))

    def _named_in(self, nodes: Iterable[Node]) -> Iterator[str]:
        return (name for node in nodes for name in self._graph.named_in(node))

    def _read(self, entity_ids: Iterable[str], nodes: Iterable[Node]) -> list[Attribute]:
        possible = [Attribute(e, name) for e in entity_ids for name in self._made_up.get(e, ())]
        words: set[str] = set()
        for node in nodes if possible else ():
            words |= self._graph.words_in(node) if node.is_template else {node["attribute"].text}
        return sorted(attribute for attribute in possible if attribute.name in words)
