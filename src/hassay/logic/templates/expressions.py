"""A template's expressions, each with its place, its operands and what it can be."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jinja2 import nodes

from hassay.logic.templates import functions, operators
from hassay.logic.templates.syntax import Extent, Syntax
from hassay.logic.templates.values import (
    ANY,
    BOOLEAN,
    NEVER,
    UNDEFINED,
    Type,
    Value,
    constant,
    record,
    sequence,
    union,
)

Variables = Callable[[str], Value | None]  # what Home Assistant gives a template, by name
Tests = tuple[tuple["Expression", bool], ...]

_SYMBOLS = {"eq": "==", "ne": "!=", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">="}
_SYMBOLS |= {"in": "in", "notin": "not in"}


@dataclass(eq=False, slots=True, repr=False)
class Expression:
    """`kind` is an operator as it is written (`+`, `<`, `not in`, `and`), or one of these.

    constant, text (outside the braces), output (a run of text and `{{ }}`), list, dict, variable,
    attribute, item, slice, negative, positive, `if` (the test, then each side), function, filter,
    test, method (its owner comes first), macro (anything called that the template itself made)
    """

    kind: str
    name: str  # of a variable, attribute, function, filter, test or method
    operands: list[Expression]
    value: Value
    keywords: dict[str, Expression] = field(default_factory=dict)
    span: tuple[int, int] = (0, 0)  # within the template's text
    parent: Expression | None = None
    guards: Tests = ()  # the tests that lead here, and how each came out
    # The types of operands with which it raises. If its value is empty too, it always does.
    clashes: operators.Clashes = field(default_factory=list)
    # For a variable: whether the template sets it, and from which expressions.
    origin: Literal["template", "outside", "either"] = "template"
    definitions: tuple[Expression, ...] = ()
    extent: Extent | None = None

    def __repr__(self) -> str:
        return f"Expression({self.kind} {self.name} at {self.span}: {self.value})"

    @property
    def is_reached(self) -> bool:
        return not any(test.value.truth is (not outcome) for test, outcome in self.guards)

    @property
    def callee(self) -> str:
        """The name of the function, filter or test: many can be written as any of the three."""
        return self.name if self.kind in ("function", "filter", "test") else ""


def within(top: Expression) -> list[Expression]:
    """It, and every expression that it is made of."""
    found, pending = [], [top]
    while pending:
        found.append(expression := pending.pop())
        pending += [*expression.operands, *expression.keywords.values()]
    return found


def resolved(expression: Expression) -> Expression:
    """For a variable that one `set` gives its value, what it is set to."""
    # A loop's variable is defined by the list, and has another value.
    while len(set_to := expression.definitions) == 1 and set_to[0].value is expression.value:
        expression = set_to[0]
    return expression


class Binding(NamedTuple):
    value: Value
    definitions: tuple[Expression, ...] = ()
    is_certain: bool = True  # False where only some branches have set it


class ExpressionReader:
    def __init__(self, syntax: Syntax, variables: Variables) -> None:
        self.syntax = syntax
        self.expressions: list[Expression] = []
        self.bindings: dict[str, Binding] = {}
        self.guards: Tests = ()
        self.is_nested = False  # within a loop, macro or other scope of its own
        self._variables = variables

    def add(
        self,
        node: nodes.Node,
        kind: str,
        operands: list[Expression],
        value: Value,
        name: str = "",
        keywords: dict[str, Expression] | None = None,
    ) -> Expression:
        made = Expression(kind, name, operands, value, keywords or {}, guards=self.guards)
        parts = (*operands, *made.keywords.values())
        for part in parts:
            part.parent = made
        made.extent = self.syntax.extent(node, (part.extent for part in parts if part.extent))
        if made.extent:
            made.span = self.syntax.span(made.extent)
        self.expressions.append(made)
        return made

    def read(self, node: nodes.Node) -> Expression:
        if isinstance(node, nodes.Const):
            return self.add(node, "constant", [], constant(node.value))
        if isinstance(node, nodes.TemplateData):
            return self.add(node, "text", [], constant(node.data), node.data)
        if isinstance(node, nodes.Name):
            return self._variable(node)
        if isinstance(node, nodes.Call | nodes.Filter | nodes.Test):
            return self._call(node)
        if isinstance(node, nodes.Getattr | nodes.Getitem):
            return self._look_up(node)
        if isinstance(node, nodes.And | nodes.Or):
            left = self.read(node.left)
            goes_on = isinstance(node, nodes.And)
            return self._either(node, node.operator, left, self.under(left, goes_on, node.right))
        if isinstance(node, nodes.Compare):
            return self._comparison(node)
        if isinstance(node, nodes.CondExpr):
            return self._choice(node)
        return self._plain(node, [self.read(child) for child in _operands_of(node)])

    def under(self, test: Expression, outcome: bool, node: nodes.Node) -> Expression:
        before, self.guards = self.guards, (*self.guards, (test, outcome))
        expression = self.read(node)
        self.guards = before
        return expression

    def _plain(self, node: nodes.Node, operands: list[Expression]) -> Expression:
        values = [operand.value for operand in operands]
        if isinstance(node, nodes.Not):
            truths = (option.truth for option in values[0].options)
            value = union(BOOLEAN if truth is None else constant(not truth) for truth in truths)
            return self.add(node, "not", operands, value)
        if isinstance(node, nodes.BinExpr):
            return self._operator(node, node.operator, operands)
        if isinstance(node, nodes.UnaryExpr):
            return self._operator(
                node, "negative" if node.operator == "-" else "positive", operands
            )
        if isinstance(node, nodes.Concat):
            value = values[0]
            for other in values[1:]:
                value = operators.operate("~", [value, other], [])
            return self.add(node, "~", operands, value)
        if isinstance(node, nodes.List | nodes.Tuple):
            make = list if isinstance(node, nodes.List) else tuple
            return self.add(node, "list", operands, sequence(values, make))
        if isinstance(node, nodes.Dict):
            pairs = [
                (key.only, value) for key, value in zip(values[::2], values[1::2], strict=True)
            ]
            fields = {key: value for key, value in pairs if isinstance(key, str | int)}
            is_known = all(isinstance(key, str | int) for key, _ in pairs)
            return self.add(
                node, "dict", operands, record(fields if is_known else {}, not is_known)
            )
        return self.add(node, "slice", operands, ANY)

    def _operator(self, node: nodes.Node, symbol: str, operands: list[Expression]) -> Expression:
        made = self.add(node, symbol, operands, ANY)
        made.value = operators.operate(symbol, [o.value for o in operands], made.clashes)
        return made

    def _either(
        self, node: nodes.Node, word: str, left: Expression, right: Expression
    ) -> Expression:
        goes_on = word == "and"
        later = right.value if left.value.when(goes_on).options else NEVER
        return self.add(node, word, [left, right], left.value.when(not goes_on) | later)

    def _comparison(self, node: nodes.Compare) -> Expression:
        """`a < b < c` is read as `a < b and b < c`."""
        left, whole = self.read(node.expr), None
        for step in node.ops:
            right = self.under(whole, True, step.expr) if whole else self.read(step.expr)
            pair = self._operator(node, _SYMBOLS[step.op], [left, right])
            left, whole = right, self._either(node, "and", whole, pair) if whole else pair
        assert whole
        return whole

    def _choice(self, node: nodes.CondExpr) -> Expression:
        test = self.read(node.test)
        sides = [self.under(test, True, node.expr1)]
        sides += [self.under(test, False, node.expr2)] if node.expr2 else []
        values = [*(side.value for side in sides), UNDEFINED]
        reached = (
            values[not outcome] for outcome in (True, False) if test.value.when(outcome).options
        )
        return self.add(node, "if", [test, *sides], union(reached))

    def _variable(self, node: nodes.Name) -> Expression:
        binding = self.bindings.get(node.name)
        made = self.add(node, "variable", [], binding.value if binding else NEVER, node.name)
        made.definitions = binding.definitions if binding else ()
        if not (binding and binding.is_certain):
            made.origin = "either" if binding else "outside"
            made.value |= self._variables(node.name) or functions.GLOBALS.get(node.name, ANY)
            # An inner scope cannot see past a name that a scope around it goes on to set.
            if self.is_nested and node.name in self.syntax.assigned:
                made.value |= UNDEFINED
        return made

    def _look_up(self, node: nodes.Getattr | nodes.Getitem) -> Expression:
        holder = self.read(node.node)
        if isinstance(node, nodes.Getattr):
            made, key = self.add(node, "attribute", [holder], ANY, node.attr), constant(node.attr)
        else:
            made = self.add(node, "item", [holder, self.read(node.arg)], ANY)
            key = made.operands[1].value
        if made.kind == "attribute" or made.operands[1].kind != "slice":
            made.value = operators.look_up(
                holder.value, key, made.kind == "attribute", made.clashes
            )
        return made

    def _call(self, node: nodes.Call | nodes.Filter | nodes.Test) -> Expression:
        kind, name, first = self._callee(node)
        operands = [*first, *map(self.read, node.args)]
        keywords = {str(pair.key): self.read(pair.value) for pair in node.kwargs}
        for stars, spread in (("*", node.dyn_args), ("**", node.dyn_kwargs)):
            keywords |= {stars: self.read(spread)} if spread else {}
        values = [operand.value for operand in operands]
        named = {key: operand.value for key, operand in keywords.items()}
        if not all(value.options for value in (*values, *named.values())):
            value = NEVER
        elif kind == "macro" or node.dyn_args or node.dyn_kwargs:
            value = ANY
        elif kind == "method":
            value = operators.call_method(name, values, named)
        elif kind == "test":
            value = functions.test(name, values)
        else:
            value = functions.apply(name, values, named)
        made = self.add(node, kind, operands, value, name, keywords)
        if kind == "method" and Type.UNDEFINED in values[0].types:
            made.clashes.append((Type.UNDEFINED,))
        if kind == "function" and made.extent and isinstance(node.node, nodes.Name):
            made.extent = (node.node.lineno, made.extent[1])
            made.span = self.syntax.span(made.extent)
        return made

    def _callee(
        self, node: nodes.Call | nodes.Filter | nodes.Test
    ) -> tuple[str, str, list[Expression]]:
        inner = node.node
        if not isinstance(node, nodes.Call):
            kind = "filter" if isinstance(node, nodes.Filter) else "test"
            # In a block's filter, the block's text is what is piped in.
            piped = self.read(inner) if inner else Expression("text", "", [], ANY)
            return kind, node.name, [piped]
        if isinstance(inner, nodes.Getattr):
            return "method", inner.attr, [self.read(inner.node)]
        if isinstance(inner, nodes.Name) and inner.name not in self.bindings:
            return "function", inner.name, []
        assert inner
        return "macro", getattr(inner, "name", ""), [self.read(inner)]


def _operands_of(node: nodes.Node) -> list[nodes.Node]:
    if isinstance(node, nodes.Dict):
        return [part for pair in node.items for part in (pair.key, pair.value)]
    return list(node.iter_child_nodes())
