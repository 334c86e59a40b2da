"""Configuration data that can be traced back to its nodes."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from homeassistant.util.yaml import Input
from homeassistant.util.yaml.objects import NodeDictClass, NodeListClass, NodeStrClass

from hassay.source.nodes import Kind, Node

# Home Assistant quotes a value's file and line in its log. Here the line is a node's number.
_FILE = "hassay-node"
MENTION = re.compile(rf"\s*(?:near|at) [./]*(?:\S*/)?{_FILE}(?::|, line )(\d+)")
# Schemas rename these before they report on them.
_OLD_NAMES = {
    "triggers": "trigger",
    "conditions": "condition",
    "actions": "action",
    "platform": "trigger",
    "trigger": "platform",
    "action": "service",
    "data": "data_template",
}


def located(node: Node, replaced: Mapping[Node, Any] = {}) -> Any:
    if node in replaced:
        return replaced[node]
    value: Any = node.value
    if node.kind is Kind.INPUT:
        return Input(value)
    if node.is_mapping:
        value = NodeDictClass(
            (
                _marked(NodeStrClass(key), node.key(key)) if isinstance(key, str) else key,
                located(child, replaced),
            )
            for key, child in node.items()
            if child.kind is not Kind.BROKEN
        )
    elif node.is_list:
        value = NodeListClass(located(c, replaced) for c in value if c.kind is not Kind.BROKEN)
    elif isinstance(value, str):
        value = NodeStrClass(value)
    else:
        return value
    return _marked(value, node)


def _marked(value: Any, node: Node) -> Any:
    value.__config_file__, value.__line__ = _FILE, node.number
    return value


def follow(node: Node, path: Iterable[Any]) -> tuple[Node, Node]:
    """The deepest value on an error's path, and its key."""
    key = node
    for step in path:
        step = getattr(step, "schema", step)
        if isinstance(step, int) and node.is_list:
            items = [item for item in node.value if item.kind is not Kind.BROKEN]
            if step < len(items):
                node = key = items[step]
        elif isinstance(step, str | int):
            name = step if step in node else _OLD_NAMES.get(str(step))
            if name in node:
                node, key = node[name], node.key(name)
            elif not isinstance(step, int):  # index 0 of a lone item, which a schema made a list
                break
    return node, key


def enter(nodes: list[Node], data: Any, path: list[Any]) -> tuple[Node | None, list[Any]]:
    """The last node on a path through merged packages, and the rest of the path from it."""
    found: Node | None = None
    rest = path
    for index, step in enumerate(path):
        step = getattr(step, "schema", step)
        if isinstance(data, dict):
            key = next((key for key in data if key == step), None)
            if key is None and isinstance(step, int):
                continue
            if key is None:
                break
            data = data[key]
            if hasattr(key, "__line__"):
                found, rest = _holder(nodes, key.__line__), path[index:]
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
            if hasattr(data, "__line__"):
                found, rest = nodes[data.__line__], path[index + 1 :]
    return found, rest


def _holder(nodes: list[Node], key_number: int) -> Node:
    """A mapping comes after its keys in the table."""
    key = nodes[key_number]
    return next(n for n in nodes[key_number:] if n.keys and n.keys.get(key.value) is key)
