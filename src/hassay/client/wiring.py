"""Which entities each part of a configuration depends on, as far as its text shows."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from hassay.client.engines import Engines
from hassay.ha.domains import ENTITY_ID
from hassay.logic.references import entity_ids
from hassay.logic.routines import Part, Routine
from hassay.source.nodes import Node


class Wiring:
    def __init__(self, engines: Engines) -> None:
        self.project = project = engines.project
        self.stand_ins = engines.world["stand_ins"]
        self.computed = engines.world["computed"]
        self.defined = project.inventory.defined
        self._by_registry_id = {
            entry["id"]: entry["entity_id"]
            for entry in engines.world["snapshot"]["entities"]
            if "id" in entry
        }
        self._entity_by_heading = {d.heading: name for name, d in self.defined.items()}
        self._named: dict[Node, list[str]] = {}

    def exists(self, entity_id: str) -> bool:
        return entity_id in self.stand_ins or entity_id in self.computed

    def entity_of(self, routine: Routine) -> str | None:
        return self._entity_by_heading.get(routine.heading)

    def listed(self, holder: Node) -> list[str]:
        """The entities in an `entity_id` value that exist."""
        names = (name for node in holder.as_list() for name in entity_ids(node))
        return list(filter(self.exists, (self._by_registry_id.get(n, n) for n in names)))

    def targets(self, part: Part) -> list[str]:
        return [name for node in part.targets() for name in self.listed(node)]

    def named_in(self, top: Node) -> list[str]:
        """Every entity whose id stands anywhere below a node, scripts that it calls included."""
        if top not in self._named:
            found: dict[str, None] = {}
            for node in top.walk():
                keys = [key for key, _ in node.items() if isinstance(key, str)]
                for text in (node.text.lower().replace("states.", " "), *keys):
                    found |= dict.fromkeys(ENTITY_ID.findall(text))
                if node.text in self._by_registry_id:
                    found[self._by_registry_id[node.text]] = None
            self._named[top] = list(filter(self.exists, found))
        return self._named[top]

    def behind(self, entity_ids: Iterable[str]) -> list[str]:
        """These entities, then all that they are computed from or, as scripts, make use of."""
        found = dict.fromkeys(entity_ids)
        pending = list(found)
        for name in pending:
            if name in self.computed and name in self.defined:
                is_automation = name.startswith("automation.")
                node = self.defined[name].node
                shared = self._shared_by.get(node, [])
                named = [] if is_automation else [*self.named_in(node), *shared]
                pending += [other for other in named if other not in found]
                found |= dict.fromkeys(named)
        return list(found)

    def sources_of(self, entity_ids: Iterable[str]) -> list[str]:
        """The devices that these entities are, or are computed from."""
        return [name for name in self.behind(entity_ids) if name in self.stand_ins]

    @cached_property
    def _shared_by(self) -> dict[Node, list[str]]:
        """A template block's triggers, variables and actions feed each of its entities."""
        shared: dict[Node, list[str]] = defaultdict(list)
        for routine in self.project.routines:
            if routine.domain == "template":
                own = [part.node for part in routine.parts if part.path.startswith(_BLOCK_PARTS)]
                nodes = [*own, routine.body["variables"]]
                named = [name for node in nodes for name in self.named_in(node)]
                for entries in routine.body.children():
                    for entry in entries.as_list():
                        shared[entry] += named
        return shared


_BLOCK_PARTS = ("trigger/", "condition/", "action/")
