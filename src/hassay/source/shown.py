"""What is kept in no file of the user's, set out as YAML so that a finding can point into it."""

import json
import re
from typing import Any

from hassay.source.nodes import Location, Node
from hassay.source.sources import Sources

_PLAIN = re.compile(r"[A-Za-z_][\w. /-]*(?<! )")


def show(sources: Sources, place: str, value: Any) -> Node:
    """`place` says where to click. One that is taken gets a number."""
    name, number = place, 1
    while name in sources.shown:
        name = f"{place} ({(number := number + 1)})"
    lines: list[str] = []
    node = _add(lines, name, value, "", 0)
    sources.shown[name] = "\n".join(lines)
    return node


def _add(lines: list[str], name: str, value: Any, lead: str, indent: int) -> Node:
    """`lead` is what stands before the value on its first line."""
    if not (value and isinstance(value, dict | list)):
        return _add_single(lines, name, value, lead, indent)
    if lead.endswith(": "):
        lines.append(lead.rstrip())
        lead = " " * indent
    start = Location(name, len(lines) + 1, indent + 1)
    leads = [lead, *[" " * indent] * (len(value) - 1)]
    if isinstance(value, list):
        pairs = zip(leads, value, strict=True)
        return Node([_add(lines, name, item, f"{at}- ", indent + 2) for at, item in pairs], start)
    children, keys = {}, {}
    for at, (key, child) in zip(leads, value.items(), strict=True):
        line, text = len(lines) + 1, _as_text(key)
        end = indent + 1 + len(text)
        keys[key] = Node(key, Location(name, line, indent + 1), line, end_column=end)
        children[key] = _add(lines, name, child, f"{at}{text}: ", indent + 2)
    return Node(children, start, keys=keys)


def _add_single(lines: list[str], name: str, value: Any, lead: str, indent: int) -> Node:
    start = Location(name, len(lines) + 1, len(lead) + 1)
    if isinstance(value, str) and "\n" in value:
        lines += [f"{lead}|", *(" " * indent + line for line in value.split("\n"))]
    else:
        lines.append(lead + _as_text(value))
    own = type(value)() if isinstance(value, dict | list) else value
    return Node(own, start, len(lines), end_column=len(lines[-1]) + 1)


def _as_text(value: Any) -> str:
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value)
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)
