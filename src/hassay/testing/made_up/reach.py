"""What else may differ, if some steps or states do."""

from collections.abc import Collection, Iterable
from fnmatch import filter as matching
from typing import Self

from hassay.ha.domains import HELPERS, domain_of
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, FireEvent
from hassay.logic.triggers import EventTrigger
from hassay.testing.made_up.unknowns import Unknowns

_NEVER_LISTED = HELPERS | {"automation", "script"}


def decided_by(routine: Routine, part: Part | None) -> list[Part]:
    """The steps that go otherwise if this part does: a choice's branches, or all that follow."""
    parts = list(routine.walk())
    while part and part.role == "condition" and part.parent and not part.branch:
        part = part.parent  # the `and`, `or` or `not` that holds it
    if part and part.parent and part.branch and part in part.branch.conditions:
        return list(part.parent.walk())
    return parts[parts.index(part) :] if part in parts else parts


class Reach:
    def __init__(
        self, unknowns: Unknowns, ran: Collection[tuple[Routine, str]], supplied: Collection[str]
    ) -> None:
        self._unknowns = unknowns
        self._graph = unknowns.graph
        self._ran = ran
        self._supplied = supplied
        self._parts: set[Part] = set()
        self.entities: set[str] = set()  # whose states may differ
        self.commanded: set[str] = set()  # the calls to which may
        self.actions: set[str] = set()  # which may or may not have been called
        self.data: set[str] = set()  # actions that were called, with data that may differ
        self.is_remote = False  # too unlikely to doubt a list of calls that names none of these

    def matching(self, glob: str) -> list[str]:
        named = matching(self._unknowns.every_entity, glob)
        return [name for name in named if name not in self._unknowns.invented]

    def of_entities(self, entity_ids: Iterable[str], triggers: bool = True) -> Self:
        """Without `triggers`, they may be wrong and yet have not changed."""
        for name in sorted(set(entity_ids) - self.entities):
            self.entities.add(name)
            computed = self._unknowns.computed_from.get(name, ())
            self.of_entities((one for one in computed if one not in self._supplied), triggers)
            for use in self._graph.users(name, "reads", "triggers"):
                if triggers if use.how == "triggers" else self._has_run(use.routine, use.part):
                    self.of_parts(use.routine, decided_by(use.routine, use.part))
        return self

    def of_parts(self, routine: Routine, parts: list[Part], is_made: bool = False) -> Self:
        """With `is_made`, only the data of these calls is in doubt."""
        fresh = {part for part in parts if part not in self._parts}
        self._parts |= fresh
        for part in fresh:
            if isinstance(part, FireEvent):
                self._of_event(part.event_type.text)
            elif isinstance(part, Command) and not is_made:
                self._of_command(part)
        for use in self._graph.uses(routine) if fresh else ():
            if use.part in fresh and use.how == "writes":
                self.commanded.update(() if is_made else [use.entity])
                self.of_entities([use.entity])
            elif use.part in fresh and use.how == "calls":
                for script in self._graph.scripts_called_by(routine):
                    if self._graph.entity_of(script) == use.entity:
                        self.of_parts(script, list(script.walk()))
        if fresh and routine.domain == "template":
            own = set(routine.body.walk())
            self.of_entities(n for n, one in self._graph.defined.items() if one.node in own)
        return self

    def _of_command(self, command: Command) -> None:
        domain = domain_of(command.name)
        if domain not in _NEVER_LISTED:
            self.actions.add(command.name or "any action")
        target = command.target
        if not self._graph.targets(command) and (
            target.is_templated or any(target.places.values())
        ):
            aimed = self.matching("*" if domain in ("", "homeassistant") else f"{domain}.*")
            self.commanded.update(aimed)
            self.of_entities(aimed)

    def _of_event(self, event_type: str) -> None:
        for routine in self._graph.routines:
            for trigger in routine.find(EventTrigger):
                if event_type in (name.text for name in trigger.event_types):
                    self.of_parts(routine, decided_by(routine, trigger))

    def _has_run(self, routine: Routine, part: Part | None) -> bool:
        return (
            (routine, part.path) in self._ran if part else any(r is routine for r, _ in self._ran)
        )
