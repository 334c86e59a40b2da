"""The values that the author wrote as the results of a template's branches.

The model's own value may hold more than can happen, such as the 0 of `| float(0)`, or what a test
on a variable has ruled out. These are only those that a run is meant to get.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from hassay.logic.literals import as_number
from hassay.logic.scopes import ANYTHING
from hassay.rules.model import Expression, Part, Scope
from hassay.source.nodes import Node


def branches(scope: Scope, node: Node, tested: Collection[str] = ()) -> list[Any]:
    """A value that is no template is its one branch. `tested` variables are not followed."""
    constants = scope.value_of(node).constants
    if not node.is_template or not constants:
        return constants
    template = scope.template(node)
    uses = Counter(e.name for e in template.expressions if e.kind == "variable")
    followed = {name for name, count in uses.items() if count == 1 and name not in tested}

    def results(expression: Expression) -> Iterator[Any]:
        if expression.kind in ("constant", "text", "negative"):
            yield from expression.value.constants
        elif expression.kind != "variable":
            yield from (one for inner in _passed_on(expression) for one in results(inner))
        elif expression.name in followed:
            yield from (one for inner in expression.definitions for one in results(inner))
            settings = scope.variables.get(expression.name, ())
            is_given = any(setting is ANYTHING for setting in settings)  # then it is a mere default
            for setting in settings if expression.origin == "outside" and not is_given else ():
                if setting.node and setting.scope:
                    yield from branches(setting.scope, setting.node, tested)

    printed = (piece for output in template.outputs for piece in output.operands)
    written = {_plain(one) for piece in printed for one in results(piece)}
    return [one for one in constants if _plain(one) in written]


def tested_before(part: Part) -> set[str]:
    """The variables that the conditions on the way to a part look at."""
    return {
        variable.name
        for guard in part.guards
        for condition in guard.conditions
        for inner in condition.walk()
        for template in inner.templates.values()
        for variable in template.variables
    }


def _passed_on(expression: Expression) -> list[Expression]:
    """The operands that it may give as they are, or as numbers."""
    first, *rest = expression.operands or [expression]
    if expression.kind == "if" or expression.callee == "iif":
        return [*rest, *expression.keywords.values()]
    if expression.kind == "dict":
        return expression.operands[1::2]
    if expression.kind == "method" and expression.name == "get":
        return [first, *rest[1:]]
    is_kept = expression.kind == "item" or expression.callee in ("int", "float")
    return [first] if is_kept and expression.operands else []


def _plain(value: Any) -> float | str:
    number = None if isinstance(value, bool) else as_number(value)
    return str(value).strip() if number is None else number
