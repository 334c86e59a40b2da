"""Marks the parts of a blueprint that its user's inputs switch off."""

from collections.abc import Iterable

from hassay.logic.conditions import Condition, TemplateCondition, TriggerCondition, all_hold
from hassay.logic.parts import Branch, Part
from hassay.logic.scopes import Scope, Variable
from hassay.logic.triggers import Trigger
from hassay.source.nodes import Node


class Switches:
    """A condition that is constant whatever the inputs is left alone, since it is a fault."""

    def __init__(self, inputs: Iterable[Node], triggers: list[Trigger]) -> None:
        self._inputs = set(inputs)
        self._triggers = triggers
        self._truths: dict[tuple[Part, ...], bool | None] = {}
        self._known: dict[Variable, bool] = {}

    def enabled(self, part: Part) -> None:
        """An `enabled` that is a template."""
        written = part.node["enabled"]
        if part.may_be_disabled and self._has_input(written, part.scope):
            part.is_switched_off |= part.scope.value_of(written).truth is False

    def branch(self, branch: Branch) -> None:
        is_off = any(self._truth(other.conditions) for other in branch.passed_over)
        for condition in branch.conditions:
            condition.is_switched_off = is_off
            if not branch.tests_afterwards:
                is_off = is_off or self._truth([condition]) is False
        for step in branch.steps:
            step.is_switched_off = is_off
            self.enabled(step)
            if step.is_live:
                is_off = step.role == "condition" and self._truth([step]) is False
                for inner in step.branches:
                    self.branch(inner)
                for trigger in (child for child in step.children if child.role == "trigger"):
                    self.enabled(trigger)

    def _truth(self, conditions: list[Part]) -> bool | None:
        if (key := tuple(conditions)) not in self._truths:
            is_set = [self._mark(condition) for condition in conditions if condition.is_live]
            self._truths[key] = all_hold(conditions) if any(is_set) else None
        return self._truths[key]

    def _mark(self, condition: Part) -> bool:
        inner = [self._mark(child) for child in condition.children if child.is_live]
        depends = any(inner) or self._uses_inputs(condition)
        if isinstance(condition, Condition):
            condition.depends_on_inputs = depends
        return depends

    def _uses_inputs(self, condition: Part) -> bool:
        if isinstance(condition, TriggerCondition):
            ids = {name.text for name in condition.ids}
            return any(
                trigger.id in ids and self._has_input(trigger.node["enabled"], trigger.scope)
                for trigger in self._triggers
            )
        if isinstance(condition, TemplateCondition):
            return self._has_input(condition.template_node, condition.scope)
        return False

    def _has_input(self, top: Node, scope: Scope) -> bool:
        nodes = list(top.walk())
        used = (v.name for n in nodes if n.is_template for v in scope.template(n).variables)
        settings = (setting for name in used for setting in scope.variables.get(name, ()))
        return not self._inputs.isdisjoint(nodes) or any(map(self._is_from_input, settings))

    def _is_from_input(self, setting: Variable) -> bool:
        if setting not in self._known:
            node, scope = setting.node, setting.scope
            self._known[setting] = bool(node and scope and self._has_input(node, scope))
        return self._known[setting]
