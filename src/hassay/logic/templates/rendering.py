"""What a template gives as a whole: as text, and once Home Assistant has read that text back."""

import ast
import re
import warnings
from itertools import product
from math import prod

from hassay.logic.templates.values import (
    ANY,
    MOST_OPTIONS,
    NEVER,
    TEXT,
    Option,
    Type,
    Value,
    constant,
    of,
    union,
)

Pieces = tuple[Value, ...]  # what one way through a template prints

SPACE = of(Type.TEXT)  # white space of unknown length, as a loop that prints nothing leaves
_NUMBER = re.compile(r"[+-]?(?!0\d)\d*(?:\.\d*)?", re.ASCII)
_SURVIVE = (Type.NUMBER, Type.BOOLEAN, Type.NONE, Type.TEXT)  # within a list or a mapping
_WORDS_OF_LITERALS = ("True", "False", "None", "set")


def is_blank(piece: Value) -> bool:
    return piece is SPACE or (isinstance(piece.only, str) and not piece.only.strip())


def printed(pieces: Pieces) -> Value:
    """The pieces as one text."""
    if not all(piece.options for piece in pieces):
        return NEVER
    if not all(p.is_finite for p in pieces) or prod(len(p.options) for p in pieces) > MOST_OPTIONS:
        return TEXT
    ways = product(*(piece.constants for piece in pieces))
    return union(constant("".join(map(str, way))) for way in ways)


def as_text(pieces: Pieces) -> Value:
    """What a condition sees."""
    pieces = _trimmed(pieces)
    if len(pieces) == 1 and not pieces[0].is_finite:
        return union(
            as_text((Value((o,)),)) if o.is_constant else TEXT.read_from(Value((o,)).sources)
            for o in pieces[0].options
        )
    whole = printed(pieces)
    return union(constant(text.strip()) for text in whole.constants) if whole.is_finite else whole


def as_result(pieces: Pieces) -> Value:
    """What a variable or an action's data gets: text that reads as a literal becomes one."""
    pieces = _trimmed(pieces)
    if len(pieces) == 1:
        return union(map(_read_back, pieces[0].options))
    whole = printed(pieces)
    if whole.is_finite or not whole.options:
        return union(map(_read_back, whole.options))
    return TEXT if _is_prose(pieces[0].only, pieces[-1].only) else ANY


def _trimmed(pieces: Pieces) -> Pieces:
    filled = [index for index, piece in enumerate(pieces) if not is_blank(piece)]
    return pieces[filled[0] : filled[-1] + 1] if filled else ()


def _is_prose(first: object, last: object) -> bool:
    """Whether it starts or ends with a word that no literal does."""
    opening = re.match(r"\s*([^\W\d]{3,})", first) if isinstance(first, str) else None
    closing = re.search(r"(?:\s([^\W\d]+)|[%°!?])\s*$", last) if isinstance(last, str) else None
    words = [match[1] or "%" for match in (opening, closing) if match]
    return any(all(word not in known for known in _WORDS_OF_LITERALS) for word in words)


def _read_back(option: Option) -> Value:
    if option.is_constant:
        return constant(_literal(str(option.constant).strip()))
    whole = Value((option,))
    if option.type in (Type.TEXT, Type.ANY):
        return ANY.read_from(whole.sources)
    if option.type is Type.NUMBER:
        return whole
    if option.type in (Type.LIST, Type.MAPPING):
        inner = union(option.fields.values()) if option.fields else option.items or ANY
        is_plain = inner.types.issubset(_SURVIVE) and not option.is_open
        return whole if is_plain else of(option.type) | TEXT
    return TEXT


def _literal(text: str) -> object:
    if text[:1].isalpha() and not text.startswith((*_WORDS_OF_LITERALS, "b'", 'b"')):
        return text
    try:
        with warnings.catch_warnings(action="ignore"):
            result = ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return text
    is_number = isinstance(result, int | float) and not isinstance(result, bool)
    is_text = isinstance(result, str | complex) or (is_number and not _NUMBER.fullmatch(text))
    return text if is_text else result
