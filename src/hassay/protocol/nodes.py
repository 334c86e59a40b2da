"""Located values across the pipe."""

from __future__ import annotations

from datetime import date, datetime
from typing import Any

from hassay.source.nodes import Kind, Location, Node


class NodeTable:
    """Nodes by number. Locations stay on the host, which looks a number up to find one."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.rows: list[list[Any]] = []
        self._numbers: dict[Node, int] = {}

    def add(self, node: Node) -> int:
        if node not in self._numbers:
            row = [*self._encoded(node), node.kind.value, node.secret]
            node.number = self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
            self.rows.append(row)
        return self._numbers[node]

    def _encoded(self, node: Node) -> tuple[str, Any]:
        value = node.value
        if node.is_mapping:
            keys = {k: node.key(k) if k in (node.keys or ()) else node.holding(k) for k in value}
            return "mapping", [(self.add(keys[k]), self.add(child)) for k, child in node.items()]
        if node.is_list:
            return "list", [self.add(child) for child in value]
        if isinstance(value, date):
            return type(value).__name__, value.isoformat()
        return "scalar", value.decode("latin-1") if isinstance(value, bytes) else value


def decode_nodes(rows: list[list[Any]]) -> list[Node]:
    nodes: list[Node] = []
    for number, (shape, value, kind, secret) in enumerate(rows):
        node = Node(value, Location("", number), kind=Kind(kind), secret=secret, number=number)
        if shape == "mapping":
            node.value = {nodes[key].value: nodes[child] for key, child in value}
            node.keys = {nodes[key].value: nodes[key] for key, _ in value}
        elif shape == "list":
            node.value = [nodes[child] for child in value]
        elif shape != "scalar":
            node.value = (date if shape == "date" else datetime).fromisoformat(value)
        nodes.append(node)
    return nodes
