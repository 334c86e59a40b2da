"""What each automation and script starts on, reads and commands, from the logic graph."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from hassay.logic.graph import DependencyGraph
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Command, FireEvent
from hassay.privacy.masking import mask
from hassay.project.project import Project

# What tells one trigger of a type from another, where no entity does. A webhook's id is a secret.
_TELLING = ("at", "event", "event_type", "topic", "subtype")


class Link(NamedTuple):
    anchor: str
    name: str


@dataclass
class Automation:
    """Masked, but for `routine`."""

    routine: Routine
    link: Link
    owner: str | None  # as its findings name it, if no other automation is named so too
    # By the type of trigger, and by the action: the entities, or else what stands for them.
    triggers: dict[str, list[str]] = field(default_factory=dict)
    commands: dict[str, list[str]] = field(default_factory=dict)
    reads: list[str] = field(default_factory=list)
    sets_off: list[Link] = field(default_factory=list)
    set_off_by: list[Link] = field(default_factory=list)


def automations_of(project: Project) -> list[Automation]:
    graph = project.graph
    ids = {routine.id for routine in project.routines}
    shown = {
        routine: Automation(
            routine,
            Link(f"automation-{number}", mask(routine.name)),
            None if f"{routine.id}#2" in ids else mask(routine.id),
        )
        for number, routine in enumerate(project.routines, 1)
        if routine.domain in ("automation", "script")
    }
    scripts = {graph.entity_of(routine): routine for routine in shown if routine.domain == "script"}
    for routine, automation in shown.items():
        _describe(automation, graph)
        followers = [
            follower
            for use in graph.uses(routine)
            for follower in (
                [scripts.get(use.entity)]
                if use.how == "calls"
                else [other.routine for other in graph.users(use.entity, "triggers")]
            )
            if use.how in ("calls", "writes")
        ]
        for other in (shown[one] for one in dict.fromkeys(followers) if one in shown):
            automation.sets_off.append(other.link)
            other.set_off_by.append(automation.link)
    return list(shown.values())


def _describe(automation: Automation, graph: DependencyGraph) -> None:
    routine = automation.routine
    aimed: dict[Part | None, list[str]] = defaultdict(list)
    reads: list[str] = []
    for use in graph.uses(routine):
        is_read = use.how == "reads" or (use.how == "triggers" and use.part not in routine.triggers)
        (reads if is_read else aimed[use.part]).append(use.entity)
    _add(automation.reads, reads)
    for trigger in routine.triggers:
        details = [node.bare or node.text for node in trigger.node.first(*_TELLING).as_list()]
        names = _names(trigger, aimed[trigger], graph) or details
        _add(automation.triggers.setdefault(mask(trigger.type or "unknown"), []), names)
    for command in routine.find(Command):
        names = [name for name in _names(command, aimed[command], graph) if name != command.name]
        _add(automation.commands.setdefault(mask(command.name or "a templated action"), []), names)
    for step in routine.find(FireEvent):
        _add(automation.commands.setdefault("event", []), [step.event_type.text])


def _names(part: Part, resolved: list[str], graph: DependencyGraph) -> list[str]:
    """Also what it names that does not exist, or that only a snapshot or a run could resolve."""
    target = part.target
    names = [*resolved, *(n.text for n in target.entities if not graph.existing([n.text]))]
    if not resolved:
        names += [f"{kind} {n.text}" for kind, places in target.places.items() for n in places]
    return names + ["a templated target"] * target.is_templated


def _add(listed: list[str], names: list[str]) -> None:
    listed[:] = dict.fromkeys([*listed, *map(mask, filter(None, names))])
