"""What a template's text shows by itself, as plain data that can be kept between runs."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TypedDict

import jinja2

from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, REGISTRY_ID, domain_of, names
from hassay.logic.templates.expressions import Expression
from hassay.logic.templates.reads import TAKE_MANY, TAKES, function_passed_to
from hassay.logic.templates.template import Template, read_template

_PATTERN_TAKERS = names(
    """match search regex_match regex_search regex_replace regex_findall regex_findall_index
    startswith endswith replace split contains format removeprefix removesuffix strip lstrip
    rstrip find trim join reject rejectattr"""
)
_FILE_ENDINGS = names(
    "css csv gif html jinja jpeg jpg js json log mp3 mp4 png py sh svg txt wav webp yaml"
)
_JOINS = ("~", "+", "%")
_TAKE_AN_ID = ("states", "is_state", "state_attr", "is_state_attr", "has_value")


class Analysis(TypedDict):
    error: tuple[int, str] | None  # line within the template, and message
    names: list[tuple[str, str, bool]]  # kind, name, and whether it is certainly a reference
    states: list[tuple[str, str]]  # an entity, and a state that it is compared with
    reads: list[tuple[str, str]]  # the kind and name of each Read
    mentions: list[str]  # whatever in its texts has the shape of an entity id or a registry id
    variables: list[str]  # those that may come from outside
    # A "filter", "test" or "function" that it needs, or a "variable" where an id belongs.
    needs: list[tuple[str, str]]
    imports: list[tuple[str, list[str]]]  # a macro file, and the names taken from it
    exports: list[str]


def analyse(text: str) -> Analysis:
    template = read_template(text)
    return Analysis(
        error=template.error,
        names=list(dict.fromkeys(_names(template))),
        states=[state for expression in template.expressions for state in _states(expression)],
        reads=list(dict.fromkeys((read.kind, read.name) for read in template.reads)),
        mentions=list(dict.fromkeys(n for word in template.words for n in ids_in(word))),
        variables=list(dict.fromkeys(variable.name for variable in template.variables)),
        needs=list(dict.fromkeys(_needs(template))),
        imports=template.imports,
        exports=sorted(set(template.assigned)),
    )


@cache
def method() -> str:
    """Changes whenever `analyse` may, so that a kept result is never stale."""
    code = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    used = (sorted(ENTITY_DOMAINS), ENTITY_ID, REGISTRY_ID, jinja2.__version__)
    return hashlib.sha256(repr((code, used)).encode()).hexdigest()


def ids_in(text: str) -> list[str]:
    return [text] if REGISTRY_ID.fullmatch(text) else ENTITY_ID.findall(text.lower())


def looks_like_entity(text: str) -> bool:
    """Whether text with no other clue is probably a whole entity id."""
    return (
        bool(ENTITY_ID.fullmatch(text))
        and domain_of(text) in ENTITY_DOMAINS
        and not text.endswith("_")
        and text.partition(".")[2] not in _FILE_ENDINGS
    )


def _written(expression: Expression) -> list[Expression]:
    """The texts that it can be or hold, where those are written out whole."""
    if expression.kind == "constant":
        return [expression] if isinstance(expression.value.only, str) else []
    inner = {"list": expression.operands, "if": expression.operands[1:]}.get(expression.kind, [])
    return [constant for part in inner for constant in _written(part)]


def _given(expression: Expression) -> list[Expression]:
    """As `_written`, and for a variable, the texts that it is set to or loops over."""
    return [text for one in expression.definitions or [expression] for text in _written(one)]


def _texts(expression: Expression) -> list[str]:
    return [constant.value.only for constant in _written(expression)]


def _names(template: Template) -> Iterator[tuple[str, str, bool]]:
    # A variable that goes into a longer id holds only a part of one.
    pieces = {
        constant
        for expression in template.expressions
        if expression.kind == "variable" and expression.parent and expression.parent.kind in _JOINS
        for constant in _given(expression)
    }
    for expression in template.expressions:
        if expression.callee in TAKES:
            yield from _looked_up(expression, pieces)
        elif entity := _state_object(expression):
            yield "entity", entity, True
        elif (text := _guess(expression)) and expression not in pieces:
            yield "entity", text, False


def _looked_up(call: Expression, pieces: set[Expression]) -> Iterator[tuple[str, str, bool]]:
    kind = TAKES[call.name]
    for operand in call.operands if call.name in TAKE_MANY else call.operands[:1]:
        for constant in _given(operand):
            text = constant.value.only
            is_entity = ENTITY_ID.fullmatch(text.lower())
            if kind == "entity":
                if text and (is_entity or constant is call.operands[0]) and constant not in pieces:
                    yield "entity", text.lower(), True
            elif kind != "entity or device":
                yield from [(kind, text, True)] if text else ()
            elif is_entity and domain_of(text) in ENTITY_DOMAINS:
                yield "entity", text.lower(), True
            elif REGISTRY_ID.fullmatch(text):
                yield "device", text, True


def _path(expression: Expression) -> list[str | None]:
    """`states.light['hall'].state` as its names, from the left; None where one is computed."""
    steps: list[str | None] = []
    while expression.kind in ("attribute", "item"):
        keys = _texts(expression.operands[1]) if expression.kind == "item" else [expression.name]
        steps.insert(0, keys[0] if len(keys) == 1 else None)
        expression = expression.operands[0]
    is_outside = expression.kind == "variable" and expression.origin == "outside"
    return [expression.name if is_outside else None, *steps]


def _state_object(expression: Expression) -> str | None:
    """The entity in `states.light.hall` or `states['light.hall']`."""
    root, *steps = _path(expression)
    if root != "states" or not steps or steps[0] is None:
        return None
    if "." in steps[0]:
        return steps[0].lower()
    return f"{steps[0]}.{steps[1]}".lower() if len(steps) > 1 and steps[1] else None


def _guess(expression: Expression) -> str | None:
    text, parent = expression.value.only, expression.parent
    if expression.kind == "text" and parent and len(parent.operands) == 1:
        text = expression.name.strip()  # {% if x %} light.a {% else %} light.b {% endif %}
    elif expression.kind != "constant" or not isinstance(text, str):
        return None
    if not looks_like_entity(text):
        return None
    while expression.parent:
        if _is_pattern(expression, expression.parent):
            return None
        expression = expression.parent
    return str(text)


def _is_pattern(child: Expression, parent: Expression) -> bool:
    """Whether texts in `child` are patterns or pieces of an id, rather than ids."""
    is_first, is_keyword = child in parent.operands[:1], child not in parent.operands
    if parent.kind in _JOINS:
        return child.kind != "list"
    if parent.kind in ("in", "not in", "item"):
        return is_first != (parent.kind == "item")
    if parent.callee in ("map", "sort", "groupby", "sum", "unique", "min", "max"):
        return is_keyword  # attribute='sensor.name'
    if parent.callee in ("select", "selectattr"):
        words = (text for operand in parent.operands[1:] for text in _texts(operand))
        return not is_first and not _PATTERN_TAKERS.isdisjoint(words)
    is_piped_list = child.kind in ("list", "filter") and not (is_first and parent.kind == "method")
    takes_patterns = parent.name in _PATTERN_TAKERS and parent.kind != "attribute"
    return takes_patterns and (is_keyword or not is_piped_list)


def _states(expression: Expression) -> Iterator[tuple[str, str]]:
    operands = expression.operands
    pairs: list[tuple[list[str], Expression]] = []
    if expression.callee == "is_state" and len(operands) > 1:
        pairs = [(_texts(operands[0]), operands[1])]
    elif expression.kind in ("==", "!=") or (
        expression.kind in ("in", "not in") and operands[1].kind == "list"
    ):
        pairs = [(_whose_state(one), other) for one, other in (operands, operands[::-1])]
    for entities, value in pairs:
        # A list often holds spare spellings ('on', 'true', 'open'); a lone value is meant.
        if len(entities) == 1 and len(states := _texts(value)) == 1:
            yield entities[0].lower(), states[0]


def _whose_state(expression: Expression) -> list[str]:
    if expression.callee == "states" and len(expression.operands) == 1:
        return _texts(expression.operands[0])
    entity = _state_object(expression) if _path(expression)[3:] == ["state"] else None
    return [entity] if entity else []


def _needs(template: Template) -> Iterator[tuple[str, str]]:
    for expression in template.expressions:
        if expression.callee:
            yield expression.kind, expression.name
        if passed := function_passed_to(expression):
            yield passed
        if expression.kind == "function" and expression.name in _TAKE_AN_ID:
            root, *steps = _path(expression.operands[0]) if expression.operands else [None]
            if root and len(steps) == 1 and expression.operands[0].kind == "attribute":
                yield "variable", root
