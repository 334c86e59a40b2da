"""Follows a run from step to step, to give each part the variables that are set there.

A script has one scope: what a branch sets is still set after it. Only `repeat` belongs to its
loop, and `wait` to its parallel branch.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from hassay.logic.conditions import GroupCondition, NumericCondition, TriggerCondition
from hassay.logic.parts import Branch, Part
from hassay.logic.scopes import ANYTHING, UNSET, Scope, Variable
from hassay.logic.steps import (
    Call,
    Parallel,
    Repeat,
    SetVariables,
    Step,
    Stop,
    Wait,
    WaitForTrigger,
)
from hassay.logic.templates import values
from hassay.logic.templates.values import ANY, BOOLEAN, NONE, NUMBER, Value
from hassay.logic.triggers import BY_HAND, Trigger
from hassay.source.nodes import Kind

THIS = Variable(None)


def given_by(triggers: Iterable[Trigger], *others: Value) -> Variable:
    """The variable `trigger`, for a run that one of these starts."""
    return Variable(None, supplied=lambda: values.union([*(t.gives for t in triggers), *others]))


class VariableFlow:
    def __init__(self, triggers: list[Trigger]) -> None:
        self._triggers = triggers

    def branch(self, branch: Branch, scope: Scope) -> list[Scope]:
        """The scopes in which a run may come out of it."""
        if not branch.tests_afterwards:
            scope = self.conditions(branch.conditions, scope)
        ends, goes_on = [], True
        for step in branch.steps:
            after = self._step(step, scope)
            if not step.enabled:
                continue
            if step.role == "condition" and goes_on:
                ends.append(scope)
            is_sure = not step.may_be_disabled
            goes_on = goes_on and not (is_sure and isinstance(step, Stop))
            is_sure = is_sure and not (isinstance(step, Step) and step.continues_on_error)
            scope = after if is_sure else scope.joined([scope, after])
        ends += [scope] * goes_on
        if branch.tests_afterwards:
            self.conditions(branch.conditions, scope.joined(ends))
        return ends

    def conditions(self, conditions: list[Part], scope: Scope) -> Scope:
        """The scope once they have all held."""
        for condition in conditions:
            condition.scope = inner = scope
            if isinstance(condition, NumericCondition):
                condition.scope = scope.setting("state", ANYTHING)
            for child in condition.children:
                after = self.conditions([child], inner)
                inner = after if condition.type == "and" else inner
            if condition.enabled and (ids := _trigger_ids(condition)) is not None:
                scope = self._only_from(ids, scope)
        return scope

    def _passed_over(self, branch: Branch, scope: Scope) -> Scope:
        """A branch that asks only which trigger fired takes those from the later ones."""
        tested = [condition for condition in branch.conditions if condition.enabled]
        if len(tested) != 1 or not isinstance(tested[0], TriggerCondition):
            return scope
        taken = _trigger_ids(tested[0]) or set()
        return self._only_from(set(scope.trigger_ids or ()) - taken, scope, BY_HAND)

    def _only_from(self, ids: set[str], scope: Scope, *others: Value) -> Scope:
        if scope.trigger_ids is None:
            return scope
        scope = replace(scope, trigger_ids=scope.trigger_ids & ids)
        left = [trigger for trigger in self._triggers if trigger.id in (scope.trigger_ids or ())]
        return scope.setting("trigger", given_by(left, *others)) if left else scope

    def _step(self, step: Part, scope: Scope) -> Scope:
        if step.role == "condition":
            return self.conditions([step], scope)
        step.scope = scope
        for trigger in step.children if isinstance(step, WaitForTrigger) else ():
            trigger.scope = replace(scope, is_open=True)
        if isinstance(step, SetVariables):
            return scope.assigning(step.variables)
        if isinstance(step, Call) and step.response_variable:
            return scope.setting(step.response_variable, ANYTHING)
        if isinstance(step, Wait):
            return scope.setting("wait", Variable(None, supplied=lambda: _wait(step)))
        if isinstance(step, Repeat):
            return self._repeat(step, scope)
        if isinstance(step, Parallel):
            return self._parallel(step, scope)
        ends, left = [], scope
        for branch in step.branches:
            ends += self.branch(branch, left)
            left = self._passed_over(branch, left)
        may_take_none = not step.branches or step.branches[-1].kind in ("option", "then")
        return scope.joined(ends + [scope] * may_take_none) if step.branches else scope

    def _repeat(self, step: Repeat, scope: Scope) -> Scope:
        body, loop = step.branches[0], Variable(None, supplied=lambda: _loop(step))
        ends = self.branch(body, scope.perhaps_setting(_set_in(body)).setting("repeat", loop))
        may_not_run = not body.tests_afterwards
        return _with_own(scope.joined(ends + [scope] * may_not_run), "repeat", scope)

    def _parallel(self, step: Parallel, scope: Scope) -> Scope:
        set_by = {branch: set(_set_in(branch)) - {"wait"} for branch in step.branches}
        after = scope
        for branch, own in set_by.items():
            others = {name for b, names in set_by.items() if b is not branch for name in names}
            end = scope.joined(self.branch(branch, scope.perhaps_setting(sorted(others))))
            for name in sorted(own & end.variables.keys()):
                after = after.setting(name, *end.variables[name], *[ANYTHING] * (name in others))
        return after


def _with_own(scope: Scope, name: str, outer: Scope) -> Scope:
    """With this variable as it was outside."""
    variables = {key: settings for key, settings in scope.variables.items() if key != name}
    scope = replace(scope, variables=variables)
    return scope.setting(name, *outer.variables[name]) if name in outer else scope


def _set_in(branch: Branch) -> Iterator[str]:
    for part in (part for step in branch.steps for part in step.walk()):
        if isinstance(part, SetVariables):
            yield from (str(name) for name, _ in part.variables.items())
        elif isinstance(part, Call) and part.response_variable:
            yield part.response_variable
        elif isinstance(part, Wait):
            yield "wait"


def _trigger_ids(condition: Part) -> set[str] | None:
    """The only triggers with which it can hold."""
    if condition.may_be_disabled:
        return None
    if isinstance(condition, TriggerCondition):
        is_known = all(node.kind is Kind.WRITTEN for node in condition.option("id").walk())
        return {name.text for name in condition.ids} if is_known else None
    if not isinstance(condition, GroupCondition) or condition.type == "not":
        return None
    each = list(map(_trigger_ids, condition.conditions))
    known = [ids for ids in each if ids is not None]
    if not known or (condition.type == "or" and len(known) < len(each)):
        return None
    return set.union(*known) if condition.type == "or" else set.intersection(*known)


def _wait(step: Wait) -> Value:
    fields = {"completed": BOOLEAN, "remaining": NUMBER | NONE}
    if isinstance(step, WaitForTrigger):
        may_time_out = step.length and step.continues_on_timeout
        fields["trigger"] = given_by(step.triggers, *[NONE] * bool(may_time_out)).value
    return values.record(fields)


def _loop(step: Repeat) -> Value:
    fields = {"first": BOOLEAN, "index": NUMBER}
    if step.count or step.for_each:
        fields["last"] = BOOLEAN
    if step.for_each:
        items = step.scope.value_of(step.for_each).items
        # Home Assistant leaves out an item that is none.
        lacking = UNSET.value if values.Type.NONE in items.types else values.NEVER
        fields["item"] = items.without(values.Type.NONE) | lacking if items.options else ANY
    return values.record(fields)
