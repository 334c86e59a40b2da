"""What tests add to a report: how a failure came about, and what was covered."""

from dataclasses import dataclass, field
from typing import Literal

EntryKind = Literal["step", "state", "run", "condition", "call", "error", "note", "gap"]
Counted = Literal["triggers", "conditions", "branches", "steps"]


@dataclass(frozen=True)
class Entry:
    """A line of a failed test's timeline. A `step` is the test's own; a `gap` is lines left out."""

    time: str  # ISO 8601, in the home's time zone
    kind: EntryKind
    text: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Failure:
    """The parts of a failed test's message."""

    what: str  # expected and actual, on several lines
    time: str | None = None
    why: list[Entry] = field(default_factory=list)
    timeline: list[Entry] = field(default_factory=list)


@dataclass(frozen=True)
class Item:
    """One thing to cover. A condition is two, one for each `result`."""

    kind: Counted
    file: str
    line: int
    is_taken: bool
    result: bool | None = None


@dataclass(frozen=True)
class Covered:
    """An automation or a script, or a third-party blueprint over all that use it."""

    name: str
    file: str
    line: int
    items: list[Item]


@dataclass(frozen=True)
class Coverage:
    own: list[Covered]
    third_party: list[Covered]


def items_of(units: list[Covered]) -> list[Item]:
    return [item for unit in units for item in unit.items]


def percent(items: list[Item]) -> float:
    """With nothing to cover, nothing is covered."""
    return 100 * sum(item.is_taken for item in items) / len(items) if items else 0
