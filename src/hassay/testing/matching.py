"""Whether what happened is what a test expects."""

import json
import math
import re
from fnmatch import fnmatchcase
from typing import Any

from hassay.protocol import Call
from hassay.testing.model import ExpectedCall

_WORDS = {"on": True, "yes": True, "off": False, "no": False}
_WHOLE = re.compile(r"-?[1-9]\d*")


def matches(expected: Any, actual: Any, tolerance: float = 0) -> bool:
    """A mapping matches a subset. Numbers compare as numbers, so "21.0" is 21."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            matches(value, actual.get(key), tolerance) for key, value in expected.items()
        )
    if isinstance(expected, list | tuple):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(matches(e, a, tolerance) for e, a in zip(expected, actual, strict=True))
        )
    if isinstance(expected, bool) or isinstance(actual, bool):
        return _WORDS.get(str(expected), expected) is actual
    if expected == actual:
        return True
    if not tolerance and all(_WHOLE.fullmatch(str(value)) for value in (expected, actual)):
        return str(expected) == str(actual)  # a long id has more digits than a float
    if None in (numbers := (_number(expected), _number(actual))):
        return False
    return math.isclose(*numbers, abs_tol=tolerance * (1 + 1e-9), rel_tol=1e-12)  # type: ignore[arg-type]


def _number(value: Any) -> float | None:
    text = str(value).lstrip("+-")
    if text[:1] == "0" and text[1:2].isdigit():
        return None  # a code such as 0123 is not the number 123
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


def is_the_call(expected: ExpectedCall, actual: Call, tolerance: float) -> bool:
    return (
        expected.action == actual["action"]
        and (expected.entity_id is None or sorted(expected.entity_id) == actual["entity_id"])
        and matches(expected.data, actual["data"], tolerance)
    )


def narrowed(calls: list[Call], only: list[str]) -> list[Call]:
    """The calls of these actions, and of other calls the part that is aimed at these entities."""

    def is_named(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in only)

    kept = []
    for call in calls:
        entity_ids = list(filter(is_named, call["entity_id"]))
        if is_named(call["action"]):
            kept.append(call)
        elif entity_ids:
            kept.append(call | {"entity_id": entity_ids})
    return kept


def describe_call(action: str, entity_ids: list[str] | None, data: dict[str, Any]) -> str:
    shown = json.dumps(data, ensure_ascii=False, default=str) if data else ""
    return " ".join(filter(None, (action, ", ".join(entity_ids or ()), shown)))
