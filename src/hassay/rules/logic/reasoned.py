"""Shared by the rules that ask what can hold: each routine is reasoned about once."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, wraps

from hassay.base.cache import digest
from hassay.logic.reasoning import Known, Reasoning
from hassay.project.project import Project
from hassay.rules.analysis.running import in_owners
from hassay.rules.analysis.sites import Owner
from hassay.rules.model import Routine
from hassay.source.nodes import Node
from hassay.source.problems import Problem

_ROLES = {"trigger": "the trigger", "held": "this has held", "passed over": "this comes first"}


def each_routine(
    check: Callable[[Reasoning], Iterable[Problem]],
) -> Callable[[Project], Iterator[Problem]]:
    """Makes a check of the whole home from a check of one routine's reasoning."""

    @wraps(check)
    def of_project(project: Project) -> Iterator[Problem]:
        reasoner = reasoner_for(project)

        def of_owner(owner: Owner) -> Iterable[Problem]:
            return check(reasoner.about(owner.routine)) if owner.routine else ()

        return in_owners(project, check.__module__, of_owner, reasoner.digest)

    return of_project


class Reasoner:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_id = project.inventory.by_registry_id
        started = (call for call in project.calls if call.name == "automation.trigger")
        self._by_hand = {name for call in started for name in project.graph.targets(call)}
        self._done: dict[Routine, Reasoning] = {}
        uses = (routine.source["use_blueprint"]["input"] for routine in project.routines)
        given = [[name for name, _ in inputs.items()] for inputs in uses if inputs]
        self.digest = digest(repr((self._by_id, sorted(self._by_hand), given)))

    def about(self, routine: Routine) -> Reasoning:
        if routine not in self._done:
            self._done[routine] = Reasoning(
                routine,
                lambda name: self._by_id.get(name, name),
                defaults_of(self._project, routine),
                is_run_by_hand=self._project.graph.entity_of(routine) in self._by_hand,
            )
        return self._done[routine]


@lru_cache(maxsize=1)
def reasoner_for(project: Project) -> Reasoner:
    return Reasoner(project)


def defaults_of(project: Project, routine: Routine) -> list[Node]:
    """What its blueprint's inputs come to where the routine gives none."""
    given = routine.source["use_blueprint"]["input"]
    inputs = project.configuration.inputs(routine.domain, routine.source)
    return [node for name, value in inputs.items() if name not in given for node in value.walk()]


def related(known: Iterable[Known]) -> tuple[tuple[Node, str], ...]:
    return tuple((part.node, _ROLES[one.why]) for one in known for part in one.parts[:3])
