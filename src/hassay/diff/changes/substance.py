"""The names, amounts and operators of some logic, which a rewording keeps and a change does not."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from hassay.diff.changes.forms import variables_of
from hassay.ha.domains import names
from hassay.logic import literals
from hassay.logic.parts import PROSE, Part
from hassay.logic.steps import Call
from hassay.logic.templates import Expression, read_template
from hassay.logic.templates.operators import MIRRORED
from hassay.source.nodes import Node

_KINDS = names("condition trigger platform")  # their values name a kind of part
# Under any other key, a value is the same wherever it stands.
_TELLING_KEYS = {
    "above": ">",
    "below": "<",
    **{key: key for key in names("from to not_from not_to after before mode")},
}
_ONLY_STRUCTURE = names("output variable list dict item if and == in ~ macro")
_ONLY_READS = names("states is_state state_attr is_state_attr state attributes bool float")


class Term(NamedTuple):
    """How often it stands there counts, unless it is only sent: one call may be split in two."""

    what: Hashable
    is_counted: bool = True


def beyond(own: Iterable[Term], other: Iterable[Term]) -> set[Hashable]:
    """What the first has and the second lacks, or has less often."""
    mine, theirs = Counter(own), Counter(other)
    lacking = {term.what for term in mine} - {term.what for term in theirs}
    return lacking | {term.what for term in mine - theirs if term.is_counted}


def of_part(part: Part, macros: Mapping[str, Node]) -> Iterator[Term]:
    """Less the parts within it, and with the variables that it reads."""
    left_out = {child.node for child in part.children}
    lengths = [length for length in part.durations if length.seconds is not None]
    left_out |= {length.node for length in lengths}
    left_out |= {part.action} if isinstance(part, Call) and part.scripts else set()
    yield from (Term(("for", length.seconds)) for length in lengths)
    yield from [Term(part.type)] * (part.type in ("not", "or"))
    for node in (part.node, *(value for _, value in variables_of(part))):
        yield from of_node(node, macros, left_out, is_sent=part.role == "action")


def of_node(
    top: Node, macros: Mapping[str, Node], left_out: set[Node], is_sent: bool = False
) -> Iterator[Term]:
    pending: list[tuple[object, Node]] = [("", top)]
    for key, node in pending:
        if node in left_out or key in PROSE:
            continue
        if node.is_mapping or node.is_list:
            pending += node.items() if node.is_mapping else [(key, n) for n in node.as_list()]
        elif node.is_template:
            yield from _of_template(node.text, macros, set())
        elif key not in _KINDS and node.value is not None:
            place = _TELLING_KEYS.get(str(key))
            for word in literals.entity_ids(node) or [_value(node.secret or node.value)]:
                yield Term((place, word) if place else word, not is_sent)


def _of_template(text: str, macros: Mapping[str, Node], seen: set[str]) -> Iterator[Term]:
    template = read_template(text)
    for one in template.expressions:
        is_printed = one.kind in ("constant", "text") and one.parent in template.outputs
        yield from (Term(what, not is_printed) for what in _of_expression(one))
    for file, _ in template.imports:
        if file in macros and file not in seen:
            seen.add(file)
            yield from _of_template(macros[file].text, macros, seen)


def _of_expression(one: Expression) -> Iterator[Hashable]:
    parent = one.parent
    if one.kind in ("constant", "text"):
        value = one.value.only
        if parent and parent.kind in MIRRORED:
            is_limit = parent.operands[1] is one
            yield parent.kind if is_limit else MIRRORED[parent.kind], _value(value)
        elif not isinstance(value, bool) and (one.kind == "constant" or str(value).strip()):
            yield _value(value)
    elif one.kind in ("!=", "not in"):
        yield "not"
    elif one.kind in MIRRORED or one.kind in ("-", "/"):
        if one.kind not in MIRRORED or all(side.kind != "constant" for side in one.operands):
            yield one.kind, tuple(frozenset(_leaves(side)) for side in one.operands)
    elif one.kind not in _ONLY_STRUCTURE and one.name not in _ONLY_READS:
        yield one.name or one.kind


def _leaves(one: Expression) -> Iterator[Hashable]:
    yield _value(one.value.only) if one.kind == "constant" else one.name
    for operand in one.operands:
        yield from _leaves(operand)


def _value(value: Any) -> Hashable:
    if isinstance(value, bool):
        return ("off", "on")[value]
    number, text = literals.as_number(value), " ".join(str(value).split())
    return number if number is not None else literals.clock_of(text) or text
