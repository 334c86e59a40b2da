"""YAML and JSON values that remember where they were written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, NamedTuple

# How the name of a place in Home Assistant's UI starts. It stands where a file's name would.
UI = "Settings > "


class Location(NamedTuple):
    """A path relative to the repository; lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return self.file if self.file.startswith(UI) else f"{self.file}:{self.line}"


class Kind(Enum):
    WRITTEN = "written"
    ABSENT = "absent"  # looked up and not there
    BROKEN = "broken"  # could not be loaded, which has been reported
    INPUT = "input"  # a blueprint's `!input`; the value is the input's name
    MADE_UP = "made up"  # a secret whose value hassay invented


# A look-up on an Enum is slow, and nodes are asked for their kind by the million.
_ABSENT, _INPUT = Kind.ABSENT, Kind.INPUT


@dataclass(slots=True, eq=False)
class Node:
    """A scalar, a list of nodes or a mapping to nodes.

    Look-ups never raise: a missing key gives a false, absent node located at its parent.
    """

    value: Any
    location: Location
    last_line: int = 0
    keys: dict[Any, Node] | None = None
    bare: str | None = None  # as written, for an unquoted scalar that YAML read as no string
    kind: Kind = Kind.WRITTEN
    secret: str | None = None  # the name of the `!secret` that this value came from
    number: int = -1  # how the engine refers to this node
    end_column: int = 0  # on `last_line`, just past a scalar's last character

    def __bool__(self) -> bool:
        return self.kind is not _ABSENT

    def __contains__(self, key: object) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __getitem__(self, key: object) -> Node:
        if isinstance(self.value, dict) and key in self.value:
            found: Node = self.value[key]
            return found
        return Node(None, self.location, 0, None, None, _ABSENT, None, self.number)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def text(self) -> str:
        """The value if it is a string, else nothing."""
        return self.value if isinstance(self.value, str) and self.kind is not _INPUT else ""

    @property
    def is_template(self) -> bool:
        text = self.value
        if not isinstance(text, str) or "{" not in text or self.kind is _INPUT:
            return False
        return "{{" in text or "{%" in text or "{#" in text

    def first(self, *keys: str) -> Node:
        """The value under whichever spelling of a key is present."""
        for key in keys if isinstance(self.value, dict) else ():
            if key in self.value:
                return self[key]
        return self[keys[0]]

    def key(self, key: object) -> Node:
        """The key itself, where a finding is about the key rather than its value."""
        return (self.keys or {}).get(key, self)

    def items(self) -> Iterator[tuple[Any, Node]]:
        return iter(self.value.items() if isinstance(self.value, dict) else ())

    def as_list(self) -> list[Node]:
        """Home Assistant takes one item wherever it takes a list of them."""
        if self.is_list:
            items: list[Node] = self.value
            return items
        return [] if self.value is None else [self]

    def children(self) -> list[Node]:
        if isinstance(self.value, dict):
            return list(self.value.values())
        return self.value if isinstance(self.value, list) else []

    def walk(self) -> Iterator[Node]:
        """This node and every value below it, in written order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if isinstance(node.value, dict):
                pending += reversed(node.value.values())
            elif isinstance(node.value, list):
                pending += reversed(node.value)

    def plain(self) -> Any:
        """The value as ordinary dicts, lists and scalars."""
        if self.is_mapping:
            return {key: child.plain() for key, child in self.items()}
        return [child.plain() for child in self.value] if self.is_list else self.value

    def holding(self, value: Any) -> Node:
        """A node in the same place with another value."""
        return replace(self, value=value)
