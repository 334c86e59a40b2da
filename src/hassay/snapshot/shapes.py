"""Harmless values with the shape of real ones, for attributes that may be private."""

import re
from collections.abc import Callable
from typing import Any

_LONGEST_LIST, _LONGEST_INNER_LIST, _MOST_KEYS, _DEEPEST = 300, 4, 50, 5
_TEXT = "text"
# The first that matches a whole text stands for it.
_TEXTS = (
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d.*(Z|[+-]\d\d:?\d\d)", "2026-01-01T00:00:00+00:00"),
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d.*", "2026-01-01T00:00:00"),
    (r"\d{4}-\d\d-\d\d \d\d:\d\d.*", "2026-01-01 00:00:00"),
    (r"\d{4}-\d\d-\d\d", "2026-01-01"),
    (r"\d\d?:\d\d:\d\d", "01:00:00"),
    (r"\d\d?:\d\d", "01:00"),
    (r"-?\d+", "1"),
    (r"-?\d+\.\d+", "1.0"),
)


def shape_of(value: Any, is_safe: Callable[[str], bool], longest: int = _LONGEST_LIST) -> Any:
    """`is_safe` says whether a mapping's key may be shown. Numbers are 1, which divides."""

    def shape(value: Any, longest: int, depth: int) -> Any:
        if isinstance(value, list):
            items = value[:longest] if depth < _DEEPEST else []
            return [shape(item, min(longest, _LONGEST_INNER_LIST), depth + 1) for item in items]
        if isinstance(value, dict):
            pairs = list(value.items())[:_MOST_KEYS] if depth < _DEEPEST else []
            return {
                key if is_safe(key) else _text_like(key): shape(child, longest, depth + 1)
                for key, child in pairs
            }
        if isinstance(value, str):
            return _text_like(value)
        return value if value is None else False if isinstance(value, bool) else type(value)(1)

    return shape(value, longest, 0)


def _text_like(text: str) -> str:
    return next((made_up for form, made_up in _TEXTS if re.fullmatch(form, text)), _TEXT)
