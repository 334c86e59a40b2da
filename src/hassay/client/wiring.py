"""The dependency graph of a home as the engine runs it, where some entities are stand-ins."""

from collections.abc import Iterable

from hassay.client.engines import Engines
from hassay.logic.graph import DependencyGraph
from hassay.logic.routines import Routine
from hassay.logic.steps import Call
from hassay.project.definitions import Definition


class Wiring(DependencyGraph):
    defined: dict[str, Definition]

    def __init__(self, engines: Engines) -> None:
        self.project = project = engines.project
        self.stand_ins = engines.world["stand_ins"]
        self.computed = engines.world["computed"]
        super().__init__(
            project.routines,
            project.inventory.defined,
            {*self.stand_ins, *self.computed},
            engines.world["snapshot"],
            project.macros,
            project.references.analyse,
        )

    def is_computed(self, entity_id: str) -> bool:
        return entity_id in self.computed

    def sources_of(self, entity_ids: Iterable[str]) -> list[str]:
        """The devices that these entities are, or are computed from."""
        return [name for name in self.upstream(entity_ids) if name in self.stand_ins]

    def with_their_scripts(self, routines: Iterable[Routine]) -> list[Routine]:
        """These, and every script that they may run, by name or by a template's choice."""
        found = dict.fromkeys(routines)
        pending = list(found)
        for routine in pending:
            scripts = self.scripts_called_by(routine)
            for chosen in (call.chosen_scripts for call in routine.find(Call)):
                scripts += [
                    one
                    for one in self._scripts.values()
                    if chosen is None or f"script.{one.key}" in chosen
                ]
            pending += [one for one in dict.fromkeys(scripts) if one not in found]
            found |= dict.fromkeys(scripts)
        return pending
