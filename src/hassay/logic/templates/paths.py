"""The ways in which a template looks into its variables, such as `trigger.event.data.count`."""

from collections.abc import Mapping
from typing import Any

from hassay.logic.templates.expressions import Expression

Path = tuple[str | int, ...]  # a variable's name, then keys and positions


def path_of(expression: Expression) -> Path | None:
    """None unless it is a variable from outside the template, or a fixed place in one."""
    if expression.kind == "variable":
        return (expression.name,) if expression.origin != "template" else None
    key = key_of(expression)
    holder = None if key is None else path_of(expression.operands[0])
    return (*holder, key) if holder and key is not None else None


def whole_path(variable: Expression) -> Path:
    """As far as this use of a variable looks into it."""
    path: Path = (variable.name,)
    at = variable
    while (up := at.parent) and up.operands[:1] == [at] and (key := key_of(up)) is not None:
        path, at = (*path, key), up
    return path


def holding(values: Mapping[Path, Any], under: Any = None) -> Any:
    """Mappings and lists with each value at its path, laid over a mapping."""
    keys = list(dict.fromkeys(path[0] for path in values if path))
    if not keys:
        return values.get((), under)
    whole = dict(under) if isinstance(under, Mapping) else {}
    for key in keys:
        inner = {path[1:]: value for path, value in values.items() if path[:1] == (key,)}
        whole[key] = holding(inner, whole.get(key))
    positions = [key for key in keys if isinstance(key, int) and abs(key) < 100]
    if len(positions) < len(keys):
        return whole
    return [whole.get(at, whole[keys[0]]) for at in range(max(map(abs, positions)) + 1)]


def key_of(expression: Expression) -> str | int | None:
    """The key or position that it looks up in its first operand, if that is fixed."""
    if expression.kind == "attribute":
        return expression.name
    is_get = expression.kind == "method" and expression.name == "get"
    if (is_get or expression.kind == "item") and len(expression.operands) > 1:
        key = expression.operands[1].value.only
        return key if isinstance(key, str | int) else None
    return None
