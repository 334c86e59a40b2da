"""Where a template compares something with words that are written out."""

from collections.abc import Iterator

from hassay.rules.model import Expression, Reading, Template, Type


def comparisons(template: Template) -> Iterator[tuple[Expression, list[str]]]:
    """What is compared, and with which words. For `is_state`, that is the call itself."""
    for expression in template.expressions:
        kind, operands = expression.kind, expression.operands
        pairs: list[tuple[Expression, Expression]] = []
        if kind in ("==", "!="):
            sides = [(operands[0], operands[1]), (operands[1], operands[0])]
            pairs = [(subject, other) for subject, other in sides if other.kind == "constant"]
        elif kind in ("in", "not in") and operands[1].kind == "list":
            pairs = [(operands[0], operands[1])]
        elif len(operands) == {"is_state": 2, "is_state_attr": 3}.get(expression.callee):
            pairs = [(expression, operands[-1])]
        for subject, other in pairs if pairs and expression.is_reached else ():
            written = other.operands if other.kind == "list" else [other]
            words = [one.value.only for one in written if one.kind == "constant"]
            if (
                words
                and len(words) == len(written)
                and all(isinstance(w, str) and w for w in words)
            ):
                yield subject, words


def readings_of(expression: Expression) -> tuple[list[Reading], bool]:
    """The states or attributes that it is one of, and whether it is surely just as they are."""
    if expression.callee in ("is_state", "is_state_attr"):
        named = [operand.value for operand in expression.operands[:-1]]
        attribute = named[1].only if len(named) > 1 else ""
        is_known = named and named[0].is_finite and isinstance(attribute, str)
        entities = named[0].constants if is_known else []
        return [Reading(str(entity).lower(), attribute) for entity in entities], True
    options = expression.value.without(Type.NONE, Type.UNDEFINED).options
    if not all(one.source and one.type in (Type.TEXT, Type.ANY) for one in options):
        return [], False
    return expression.value.sources, _is_unchanged(expression)


def _is_unchanged(expression: Expression) -> bool:
    if expression.kind == "variable":
        return expression.origin == "template" and all(map(_is_unchanged, expression.definitions))
    return expression.kind in ("attribute", "item") or expression.callee in ("states", "state_attr")
