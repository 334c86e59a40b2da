"""What an action's description says of its fields."""

from collections.abc import Callable, Iterator
from typing import Any

import yaml


def actions_in(
    text: str | bytes, hides: Callable[[str], bool] = lambda text: False
) -> dict[str, Any]:
    """Of a services.yaml. Home Assistant too takes one that does not load to describe nothing."""
    try:
        described = _mapping({"": yaml.safe_load(text)}, "")
        named = ((str(name), one) for name, one in described.items() if str(name)[:1] != ".")
        return {name: {"fields": fields_of(one, hides)} for name, one in named if not hides(name)}
    except (yaml.YAMLError, RecursionError, ValueError):
        return {}


def fields_of(
    description: Any, hides: Callable[[str], bool] = lambda text: False
) -> dict[str, Any]:
    """From `get_services` or a services.yaml. Examples and defaults may be private, and go."""
    fields = {}
    for name, field in _flattened(description):
        kept: dict[str, Any] = {}
        if field.get("required") is True and "default" not in field:
            kept["required"] = True
        if (options := _options(field)) and not any(map(hides, options)):
            kept["options"] = options
        fields[name] = kept
    return {} if any(map(hides, fields)) else fields


def _flattened(holder: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """A section only groups fields in the UI."""
    for name, field in _mapping(holder, "fields").items():
        for own, described in (_mapping(field, "fields") or {name: field}).items():
            yield str(own), described if isinstance(described, dict) else {}


def _options(field: dict[str, Any]) -> list[str]:
    select = _mapping(_mapping(field, "selector"), "select")
    listed = select.get("options")
    if select.get("custom_value") or not isinstance(listed, list):
        return []
    return [str(one.get("value") if isinstance(one, dict) else one) for one in listed]


def _mapping(holder: Any, key: str) -> dict[Any, Any]:
    found = holder.get(key) if isinstance(holder, dict) else None
    return found if isinstance(found, dict) else {}
