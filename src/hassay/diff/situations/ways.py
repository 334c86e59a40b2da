"""How an edited expression of a template comes to decide what the template gives."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hassay.diff.changes.forms import Scoped
from hassay.diff.situations.dials import is_test
from hassay.logic.scopes import Scope
from hassay.logic.templates import Expression
from hassay.source.nodes import Node
from hassay.trials.template_goals import Goals

_MOST_WAYS = 12
_MOST_USES = 3  # of one expression's result, that are each made to count
_DEEPEST = 6  # variables that it is followed through
_LOGICAL = ("and", "or", "not")

Way = list[tuple[Scope, Goals]]


class _Placed(NamedTuple):
    scope: Scope
    node: Node
    expression: Expression


def ways(own: list[Scoped], other: list[Scoped]) -> list[Way]:
    """For each expression that the other version lacks, how it comes to count, either way."""
    known = {text for _, text in _texts(other)}
    changed = {placed.expression: placed for placed, text in _texts(own) if text not in known}
    chosen: dict[Expression, _Placed] = {}
    for one, placed in changed.items():
        if one.is_reached and changed.keys().isdisjoint(one.operands):
            test = _test_around(one) or one
            chosen[test] = placed._replace(expression=test)
    found: list[Way] = []
    for one, placed in sorted(chosen.items(), key=lambda entry: not _is_logic(entry[0])):
        for onward in islice(_onward(placed, own, _DEEPEST), _MOST_USES):
            for outcome in _outcomes(one):
                way = [entry for entry in ((placed.scope, outcome), *onward) if entry[1]]
                found += [way] * bool(way and way not in found)
    return found[:_MOST_WAYS]


def _texts(templates: list[Scoped]) -> Iterator[tuple[_Placed, str]]:
    for scope, node in templates:
        template = scope.template(node)
        for one in template.expressions:
            constant = one.value.only if one.kind == "variable" else ""
            yield _Placed(scope, node, one), "".join(f"{template.source(one)}{constant}".split())


def _outcomes(test: Expression) -> list[Goals]:
    """An `and` differs from an `or` where just one side holds."""
    if test.kind in ("and", "or"):
        left, right = test.operands
        return [[(left, first), (right, not first)] for first in (True, False)]
    return [[(test, True)], [(test, False)]] if _is_logic(test) else [[]]


def _onward(placed: _Placed, templates: list[Scoped], depth: int) -> Iterator[Way]:
    """Through each use of the variable that it goes into, if it goes into one."""
    top, goals = placed.expression, [*placed.expression.guards]
    while parent := top.parent:
        if parent.kind in ("and", "or"):  # the other side must leave it to decide
            goals += [(one, parent.kind == "and") for one in parent.operands if one is not top]
        top = parent
    uses = _uses(placed._replace(expression=top), templates) if depth else []
    for use in uses:
        yield from ([(placed.scope, goals), *way] for way in _onward(use, templates, depth - 1))
    if not uses:
        yield [(placed.scope, goals)]


def _uses(placed: _Placed, templates: list[Scoped]) -> list[_Placed]:
    scope, node, top = placed

    def is_behind(definition: Expression) -> bool:
        return definition is top or any(test is top for test, _ in definition.guards)

    expressions = scope.template(node).expressions
    within = [one for one in expressions if any(map(is_behind, one.definitions))]
    return [_Placed(scope, node, one) for one in within] or [
        _Placed(there, reader, use)
        for there, reader in templates
        for use in there.template(reader).variables
        for setting in there.variables.get(use.name, ())
        if setting.node and node in setting.node.walk()
    ]


def _is_logic(expression: Expression) -> bool:
    return is_test(expression) or expression.kind in _LOGICAL


def _test_around(expression: Expression | None) -> Expression | None:
    while expression and not _is_logic(expression):
        expression = expression.parent
    return expression
