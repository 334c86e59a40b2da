"""Whether what happened is what a test expects."""

import json
import math
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any

from hassay.protocol import Call
from hassay.testing.model import ExpectedCall, is_text_match

# What a phone's device action is listed as, where no snapshot says which phone it is.
UNKNOWN_PHONE = "mobile_app.notify"
_WORDS = {"on": True, "yes": True, "off": False, "no": False}
_WHOLE = re.compile(r"-?[1-9]\d*")


class BadMatch(ValueError):
    """A `contains` or `matches` that cannot be used."""


def matches(expected: Any, actual: Any, tolerance: float = 0) -> bool:
    """A mapping matches a subset. Numbers compare as numbers, so "21.0" is 21."""
    if isinstance(expected, re.Pattern):
        return _is_text(actual) and bool(expected.search(str(actual)))
    if is_text_match(expected) and not isinstance(actual, dict):  # data may have such keys too
        return all(_has(how, wanted, actual, tolerance) for how, wanted in expected.items())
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


def _has(how: str, wanted: Any, actual: Any, tolerance: float) -> bool:
    parts = wanted if isinstance(wanted, list) else [wanted]
    if not parts or any(part in (None, "", {}) for part in parts):
        raise BadMatch(f"`{how}` has no value, so anything would do")
    if how == "matches":
        try:
            return all(matches(re.compile(str(part)), actual) for part in parts)
        except re.error as error:
            raise BadMatch(f"`matches` takes a regular expression: {error}") from None
    if isinstance(actual, list):
        return all(any(matches(part, item, tolerance) for item in actual) for part in parts)
    return _is_text(actual) and all(str(part) in str(actual) for part in parts)


def _is_text(value: Any) -> bool:
    return isinstance(value, str | int | float)


def as_shown(expected: Any) -> Any:
    """A part or a pattern becomes one text, which is masked if its key says that it is private."""
    if isinstance(expected, re.Pattern):
        return f"/{expected.pattern}/"
    if is_text_match(expected):
        listed = ((k, p) for k, v in expected.items() for p in (v if isinstance(v, list) else [v]))
        return " and ".join(f"/{p}/" if how == "matches" else f"...{p}..." for how, p in listed)
    if isinstance(expected, dict):
        return {key: as_shown(value) for key, value in expected.items()}
    return list(map(as_shown, expected)) if isinstance(expected, list | tuple) else expected


def differing(expected: dict[str, Any], actual: dict[str, Any], tolerance: float) -> dict[str, Any]:
    """Of the actual data, only what is not as expected."""
    found = {}
    for key, wanted in expected.items():
        if not matches(wanted, value := actual.get(key), tolerance):
            is_nested = isinstance(wanted, dict) and isinstance(value, dict)
            found[key] = differing(wanted, actual[key], tolerance) if is_nested else value
    return found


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


def are_the_calls(expected: list[ExpectedCall], actual: list[Call], tolerance: float) -> bool:
    pairs = zip(expected, actual, strict=False)
    return len(expected) == len(actual) and all(is_the_call(*pair, tolerance) for pair in pairs)


def narrowed(calls: list[Call], only: list[str]) -> list[Call]:
    """The calls of these actions, and of other calls the part that is aimed at these entities."""

    def is_named(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in only)

    kept = []
    for call in calls:
        entity_ids = list(filter(is_named, call["entity_id"]))
        if is_named(call["action"]) or (call["action"] == UNKNOWN_PHONE and "notify.*" in only):
            kept.append(call)
        elif entity_ids:
            kept.append(call | {"entity_id": entity_ids})
    return kept


def by_groups(calls: list[Call], named: Collection[str]) -> list[Call]:
    """What a notify group sent on becomes the one call to it, if the test names the group."""
    kept, seen = [], set()
    for call in calls:
        group = next((one for one in call.get("via", ()) if one["action"] in named), None)
        if group is None:
            kept.append(call)
        elif group["number"] not in seen:
            seen.add(group["number"])
            kept.append(call | {"action": group["action"], "entity_id": [], "data": group["data"]})
    return kept


def describe_call(action: str, entity_ids: list[str] | None, data: dict[str, Any]) -> str:
    shown = json.dumps(data, ensure_ascii=False, default=str) if data else ""
    return " ".join(filter(None, (action, ", ".join(entity_ids or ()), shown)))
