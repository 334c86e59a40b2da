"""One of the two versions that are compared."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import Literal

from hassay.client.engines import Engines
from hassay.client.wiring import Wiring
from hassay.diff.changes.forms import Forms, Scoped, variables_behind
from hassay.ha.domains import PLATFORMS, domain_of, names
from hassay.logic.routines import Routine
from hassay.logic.scopes import Scope
from hassay.source.nodes import Location, Node

RUN = ("automation", "script")
LOOKS = names("name friendly_name icon icon_template picture entity_picture_template unique_id id")


class Version:
    def __init__(self, name: Literal["base", "head"], engines: Engines) -> None:
        self.name = name
        self.engines = engines
        self.project = engines.project
        self.wiring = Wiring(engines)
        self.knows_actions = bool(self.project.snapshot and self.project.snapshot.services)
        self.routines = [routine for routine in self.project.routines if routine.domain in RUN]
        # The entities that the engine works out, and where each is defined.
        self.entities = {
            name: definition.node
            for name, definition in self.wiring.defined.items()
            if name in self.wiring.computed and domain_of(name) not in RUN
        }

    def forms(self, routine: Routine | None = None) -> Forms:
        return Forms(self.project.macros, routine)

    def holder(self, entity_id: str) -> Routine | None:
        """The template block, or other entry with actions, that an entity is defined in."""
        node = self.entities.get(entity_id)
        found = self._holders.get(node.location, []) if node else []
        # The users of one blueprint share its locations.
        named = (r for r in found if node and r.body["name"] is node["name"])
        return next(named, found[0] if found else None)

    def entity_form(self, entity_id: str) -> Hashable:
        node, holder = self.entities[entity_id], self.holder(entity_id)
        forms = self.forms(holder)
        own = forms.whole(node, LOOKS) if node.is_mapping else forms.value(node)
        is_block = holder and holder.domain == "template"
        entities = {*PLATFORMS, *LOOKS, "sensors", "binary_sensors", "default_entity_id"}
        return own, forms.whole(holder.body, entities) if holder and is_block else frozenset()

    def entity_templates(self, entity_id: str) -> list[Scoped]:
        node, holder = self.entities[entity_id], self.holder(entity_id)
        scope = holder.scope_of(node) if holder else Scope()
        values = [value for key, value in node.items() if key not in LOOKS]
        own = [(scope, one) for value in values for one in value.walk() if one.is_template]
        behind = variables_behind(own)
        return [*own, *((s, n) for s, value in behind for n in value.walk() if n.is_template)]

    @cached_property
    def _holders(self) -> dict[Location, list[Routine]]:
        found = defaultdict(list)
        for routine in self.project.routines:
            for node in _entries(routine.body, 3) if routine.domain not in RUN else ():
                found[node.location].append(routine)
        return found


def _entries(node: Node, depth: int) -> list[Node]:
    below = (one for child in node.children() for one in _entries(child, depth - 1))
    return [node] * node.is_mapping + (list(below) if depth else [])
