"""Shared by the rules about things that must be unique."""

from collections.abc import Hashable, Iterable, Iterator

from hassay.source.nodes import Node


def repeats(named: Iterable[tuple[Hashable, Node]]) -> Iterator[tuple[Node, Node]]:
    """Each node whose name was used before, with the first node that used it."""
    first: dict[Hashable, Node] = {}
    for name, node in named:
        if name in first:
            yield node, first[name]
        else:
            first[name] = node


def own(entry: Node, key: str) -> Node:
    """The value, located at the entry when an anchor or a blueprint supplied it from elsewhere."""
    value = entry[key]
    is_inside = value.location.file == entry.location.file and value.location >= entry.location
    return value if is_inside else entry.holding(value.value)
