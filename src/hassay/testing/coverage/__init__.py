"""Which triggers, branches and steps the tests ran, and which results of each condition."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from hassay.logic.conditions import Condition, TriggerCondition
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import WaitForTrigger
from hassay.project.project import Project
from hassay.protocol import Reached
from hassay.report.of_tests import Counted, Coverage, Covered, Item
from hassay.source.nodes import Node
from hassay.testing.coverage.third_party import third_party_blueprint


def measure(project: Project, reached: Collection[Reached]) -> Coverage:
    """A part of another's blueprint is covered by any automation that is made from it."""
    own: list[Covered] = []
    borrowed: dict[Node, dict[tuple[object, ...], Item]] = {}
    for position, routine in enumerate(project.routines):
        if routine.domain not in ("automation", "script"):
            continue
        blueprint = third_party_blueprint(project, routine)
        files = {node.location.file for node in blueprint.walk()} if blueprint else ()
        items = []
        for part, item in _items(routine, position, reached):
            if blueprint and item.file in files:
                key, found = (part.node.location, item.result), borrowed.setdefault(blueprint, {})
                if item.is_taken or key not in found:
                    found[key] = item
            else:
                items.append(item)
        if blueprint:  # its inputs are the home's own work, and only a run tries them
            has_run = any((position, step.path, None) in reached for step in routine.main.steps)
            file, line, _ = routine.source.key("use_blueprint").location
            items.insert(0, Item("steps", file, line, has_run))
        own.append(Covered(routine.name, *routine.heading.location[:2], items))
    others = [_of_blueprint(node, list(items.values())) for node, items in borrowed.items()]
    return Coverage(own, others)


def _of_blueprint(blueprint: Node, items: list[Item]) -> Covered:
    file, line, _ = blueprint.location
    name = blueprint["blueprint"]["name"].text or file
    return Covered(name, file, line, sorted(items, key=lambda item: (item.file, item.line)))


def _items(
    routine: Routine, position: int, reached: Collection[Reached]
) -> Iterator[tuple[Part, Item]]:
    for part in routine.walk():
        if isinstance(part.parent, WaitForTrigger):  # a trace does not say which of those fired
            continue
        file, line, _ = part.node.location
        item = Item(_kind(part), file, line, (position, part.path, None) in reached)
        if item.kind != "conditions":
            yield part, item
        for result in _results(part):
            is_taken = (position, part.path, result) in reached
            yield part, replace(item, kind="conditions", is_taken=is_taken, result=result)


def _results(part: Part) -> list[bool]:
    """Those that it can give. The results of an `and`, `or` or `not` follow from its members'."""
    if not isinstance(part, Condition) or part.children:
        return []
    left = part.scope.trigger_ids  # earlier branches may have taken the other triggers
    if isinstance(part, TriggerCondition) and left and left <= {name.text for name in part.ids}:
        return [True]
    return [True, False] if part.truth is None else [part.truth]


def _kind(part: Part) -> Counted:
    """A branch is counted by its first step."""
    branch = part.branch
    if branch and branch.is_a_choice and part is next((s for s in branch.steps if s.is_live), None):
        return "branches"
    return (
        "steps" if part.role == "action" else "triggers" if part.role == "trigger" else "conditions"
    )
