"""Shared by the rules that ask what can hold: each routine is reasoned about once."""

from collections.abc import Iterable
from functools import lru_cache

from hassay.logic.reasoning import Known, Reasoning
from hassay.project.project import Project
from hassay.rules.model import Call, Routine
from hassay.source.nodes import Node

_ROLES = {"trigger": "the trigger", "held": "this has held", "passed over": "this comes first"}


@lru_cache(maxsize=1)
def reasonings(project: Project) -> list[Reasoning]:
    graph, by_id = project.graph, project.inventory.by_registry_id
    calls = (call for routine in project.routines for call in routine.find(Call))
    started = [call for call in calls if call.name == "automation.trigger"]
    by_hand = {name for call in started for name in graph.targets(call)}
    return [
        Reasoning(
            routine,
            lambda name: by_id.get(name, name),
            defaults_of(project, routine),
            is_run_by_hand=graph.entity_of(routine) in by_hand,
        )
        for routine in project.routines
    ]


def defaults_of(project: Project, routine: Routine) -> list[Node]:
    """What its blueprint's inputs come to where the routine gives none."""
    given = routine.source["use_blueprint"]["input"]
    inputs = project.configuration.inputs(routine.domain, routine.source)
    return [node for name, value in inputs.items() if name not in given for node in value.walk()]


def related(known: Iterable[Known]) -> tuple[tuple[Node, str], ...]:
    return tuple((part.node, _ROLES[one.why]) for one in known for part in one.parts[:3])
