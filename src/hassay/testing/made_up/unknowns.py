"""The places in a home's logic that need something which no snapshot supplies."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from hassay.client.engines import Engines
from hassay.ha.domains import HELPERS, domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.project.project import Project
from hassay.protocol import EngineInput
from hassay.source.nodes import Node
from hassay.testing.made_up.attributes import AttributeReads

_FOLLOW_THE_CLOCK = ("history_stats", "time_date", "tod", "worldclock")
_HAVE_NO_SOURCES = ("automation", "scene", "script")


@lru_cache(maxsize=2)
def unknowns_of(engines: Engines, project: Project) -> "Unknowns":
    """Worked out once for all of a run's tests. Engines take in a new project on each save."""
    return Unknowns(project, engines.world)


class Unknowns:
    def __init__(self, project: Project, world: EngineInput) -> None:
        made_up = world["made_up"]
        self.graph = project.graph
        self.every_entity = [*world["computed"], *world["stand_ins"]]
        # Only the engine can tell that its release is too old for a helper.
        self.has_helpers = bool(made_up.get("states") or world["running_entries"])
        self.invented = set(made_up.get("entities", ()))
        self._places = made_up.get("places", [])
        self._registry = project.inventory.registry
        self._computed = [
            name
            for name in world["computed"]
            if name in self.graph.defined and domain_of(name) not in _HAVE_NO_SOURCES
        ]
        self.attributes = AttributeReads(self.graph, made_up.get("attributes", {}), self._computed)

    def reads_places(self, *nodes: Node) -> bool:
        kinds = [*self._places, *(["registry"] if "area" in self._places else [])]
        return bool(kinds) and any(self.graph.reads(node, *kinds) for node in nodes)

    @cached_property
    def parts(self) -> list[tuple[Routine, Part | None]]:
        """None stands for a routine's own variables. A call's target is the engine's to see."""
        routines = self.graph.routines if self._places else ()
        return [(routine, part) for routine in routines for part in self._parts_of(routine)]

    @cached_property
    def entities(self) -> dict[str, Node]:
        """Those that are computed from places."""
        definitions = {name: self.graph.defined[name].node for name in self._computed}
        return {name: node for name, node in definitions.items() if self.reads_places(node)}

    @cached_property
    def computed_from(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self._computed:
            for source in self.graph.upstream([name])[1:]:
                found[source].append(name)
        return dict(found)

    def is_read(self, entity_id: str) -> bool:
        return entity_id in self.computed_from or bool(self.graph.users(entity_id))

    def has_triggers(self, entity_id: str) -> bool:
        return self.graph.defined[entity_id].node in self._under_triggers

    @cached_property
    def _under_triggers(self) -> set[Node]:
        blocks = (r for r in self.graph.routines if r.domain == "template" and r.all_triggers)
        return {node for block in blocks for node in block.body.walk()}

    def is_timed(self, helper: str) -> bool:
        entry = self._registry.get(helper)
        return domain_of(helper) == "schedule" or bool(
            entry and entry["platform"] in _FOLLOW_THE_CLOCK
        )

    def follows_others(self, helper: str) -> bool:
        return domain_of(helper) not in HELPERS

    def _parts_of(self, routine: Routine) -> Iterator[Part | None]:
        if self.reads_places(routine.body["variables"]):
            yield None
        for part in routine.walk():
            if self.reads_places(*(node for node in part.own_nodes() if node.is_template)) or (
                part.role != "action" and self._has_unknown_target(part)
            ):
                yield part

    def _has_unknown_target(self, part: Part) -> bool:
        return any(name.text in self.invented for name in part.target.entities) or any(
            part.target.places.get(kind) for kind in self._places
        )
