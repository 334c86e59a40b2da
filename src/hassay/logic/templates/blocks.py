"""A template's loops and macros."""

from jinja2 import nodes

from hassay.logic.templates.expressions import Expression
from hassay.logic.templates.syntax import Extent, parse
from hassay.logic.templates.template import Template


def macros_in(template: Template) -> set[str]:
    """The names that it gives to a macro and to nothing else."""
    macros = () if template.error else parse(template.text).tree.find_all(nodes.Macro)
    return {macro.name for macro in macros if template.assigned.count(macro.name) == 1}


def loop_around(template: Template, expression: Expression) -> Extent | None:
    """The tokens in the body of the innermost loop that holds it."""
    bodies = []
    for loop in parse(template.text).tree.find_all(nodes.For):
        inner = [node for top in loop.body for node in (top, *top.find_all(nodes.Node))]
        if tokens := [node.lineno for node in inner if node.lineno is not None]:
            bodies.append((min(tokens), max(tokens)))
    first = expression.extent[0] if expression.extent else -1
    return max((body for body in bodies if body[0] <= first <= body[1]), default=None)
