"""Helpers made by config flow, as located values."""

from typing import Any

from hassay.snapshot.model import Snapshot
from hassay.source.nodes import Location, Node


def entry_nodes(snapshot: Snapshot | None) -> list[Node]:
    """Each is located where its owner would click."""
    entries = (snapshot.helper_entries if snapshot else None) or ()
    return [_node(entry, Location(f"Settings > Helpers > {entry['title']}")) for entry in entries]


def _node(value: Any, location: Location) -> Node:
    if isinstance(value, dict):
        return Node({key: _node(child, location) for key, child in value.items()}, location)
    if isinstance(value, list):
        return Node([_node(child, location) for child in value], location)
    return Node(value, location)
