"""A template's loops, macros and namespaces."""

from jinja2 import nodes

from hassay.logic.templates.expressions import Expression
from hassay.logic.templates.rendering import printed
from hassay.logic.templates.statements import StatementReader
from hassay.logic.templates.syntax import Extent, parse
from hassay.logic.templates.template import Template
from hassay.logic.templates.values import ANY, Value, union


def macros_in(template: Template) -> set[str]:
    """The names that it gives to a macro and to nothing else."""
    macros = () if template.error else parse(template.text).tree.find_all(nodes.Macro)
    return {macro.name for macro in macros if template.assigned.count(macro.name) == 1}


def printed_by(template: Template, name: str) -> Value:
    """The text that one of its macros gives, whatever it is called with."""
    syntax = parse(template.text)
    macro = next(one for one in syntax.tree.find_all(nodes.Macro) if one.name == name)
    return union(map(printed, StatementReader(syntax, lambda _: ANY).block(macro.body)))


def fields_set(template: Template, namespace: str) -> set[str]:
    """The names in each `set namespace.name`."""
    targets = parse(template.text).tree.find_all(nodes.NSRef)
    return {target.attr for target in targets if target.name == namespace}


def loop_around(template: Template, expression: Expression) -> Extent | None:
    """The tokens in the body of the innermost loop that holds it."""
    bodies = []
    for loop in parse(template.text).tree.find_all(nodes.For):
        inner = [node for top in loop.body for node in (top, *top.find_all(nodes.Node))]
        if tokens := [node.lineno for node in inner if node.lineno is not None]:
            bodies.append((min(tokens), max(tokens)))
    first = expression.extent[0] if expression.extent else -1
    return max((body for body in bodies if body[0] <= first <= body[1]), default=None)
