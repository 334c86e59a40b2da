"""What in the files a rehearsal can depend on."""

from collections.abc import Collection
from functools import cache

from hassay.base.cache import digest
from hassay.client.engines import Engines
from hassay.client.wiring import Wiring
from hassay.ha.domains import domain_of
from hassay.logic.routines import Routine
from hassay.protocol.rehearsal import WHOLE_HOME
from hassay.source.digests import digest_of
from hassay.source.nodes import Node

ROUTINES = ("automation", "script")
# Of what an engine is told, these are numbers of nodes, or are compared name by name.
_COUNTED_ELSEWHERE = (
    *("nodes", "root", "blueprints", "macros", "helper_entries", "definitions"),
    *("mqtt_entities", "computed", "stand_ins", "actions"),
)


class WatchedWiring(Wiring):
    """Notes each entity that a route is planned by, whether or not it exists."""

    def __init__(self, engines: Engines) -> None:
        super().__init__(engines)
        self.asked: set[str] = set()

    def exists(self, entity_id: str) -> bool:
        self.asked.add(entity_id)
        return super().exists(entity_id)


class Inputs:
    def __init__(self, engines: Engines, wiring: Wiring) -> None:
        self.engines, self.wiring = engines, wiring
        self.shared = _shared(engines)  # an edit to any of this has all rehearsed again
        self.digests = {routine: self._digest(routine) for routine in wiring.routines}
        self.scripts = {
            name: routine
            for routine in wiring.routines
            if routine.domain == "script"
            for name in filter(None, (f"script.{routine.key}", wiring.entity_of(routine)))
        }
        self._is_wide = cache(self._reads_widely)

    def behind(self, subjects: list[Routine | str], met: Collection[str]) -> set[str]:
        """All that they may have gone by, given the names that were met in rehearsing them."""
        wiring = self.wiring
        tops = [subject.body for subject in subjects if isinstance(subject, Routine)]
        called = (wiring.entity_of(self.scripts[name]) for name in met if name in self.scripts)
        own = (subject for subject in subjects if isinstance(subject, str))
        named = (name for top in tops for name in wiring.named_in(top))
        names = wiring.upstream([*met, *filter(None, called), *own, *named])
        computed = (n for n in names if n in wiring.defined and domain_of(n) != "automation")
        # What a run reads is seen. An entity also goes by what it read before the run began.
        is_wide = any(self._is_wide(top, True) for top in tops) or any(
            self._is_wide(wiring.defined[name].node, domain_of(name) == "script")
            for name in computed
        )
        return {*names, *[WHOLE_HOME] * is_wide}

    def nodes_of(self, subject: Routine | str) -> list[Node]:
        """As they are written, in an order that holds for as long as its digest does."""
        if isinstance(subject, str):
            return list(self.wiring.defined[subject].node.walk())
        return [node for top in self._tops(subject) for node in top.walk()]

    def _reads_widely(self, top: Node, is_seen: bool) -> bool:
        kinds = ("domain", "everything", "registry")
        return self.wiring.reads(top, *kinds) or (not is_seen and self.wiring.reads_unnamed(top))

    def _tops(self, routine: Routine) -> list[Node]:
        blueprint = self.wiring.project.configuration.blueprint_for(routine.domain, routine.source)
        return [routine.source, *filter(None, [blueprint])]

    def _digest(self, routine: Routine) -> str:
        written = digest_of(self._tops(routine))
        start = next((part.scope for part in routine.main.parts), routine.scope)
        passed = [(name, len(settings)) for name, settings in start.variables.items()]
        named = self.wiring.named_in(routine.body)
        return digest(self.shared, routine.id, written, repr((passed, named)))[:16]


def _shared(engines: Engines) -> str:
    project, world = engines.project, engines.world
    configuration = project.configuration
    own = {routine.source for routine in project.routines if routine.domain in ROUTINES}
    blueprints = (n for name, n in configuration.blueprints.items() if name.startswith("template/"))
    tops = [configuration.root, *configuration.helper_entries, *blueprints]
    told = {key: value for key, value in world.items() if key not in _COUNTED_ELSEWHERE}
    started = sorted({domain_of(name) for name in (*world["stand_ins"], *world["actions"])})
    besides = list(project.macros), "mqtt_entities" in world, project.settings.test_timeout
    written = digest_of([*tops, *project.macros.values()], without=own)
    return digest(engines.method, written, repr((told, started, besides)))
