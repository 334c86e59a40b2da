"""What a rule, the loader or the engine has to say about a repository."""

from dataclasses import dataclass, field
from typing import Literal

from hassay.source.nodes import Location, Node

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Problem:
    at: Node | Location
    message: str
    hint: str | None = None
    # Lowers the rule's severity, where this problem is a guess or does little harm.
    severity: Severity | None = None
    # The name at fault. Rules that name the same thing in the same place are reported once.
    subject: str | None = None
    # An earlier error anywhere in these nodes explains this problem, so it is left out.
    explained_by: tuple[Node, ...] = field(default=(), compare=False)
    # Other places that bear on it, each with a few words that say how.
    related: tuple[tuple[Node | Location, str], ...] = field(default=(), compare=False)
    # The headings of the routines in which it showed, where that is known.
    seen_in: tuple[Node, ...] = field(default=(), compare=False)
    # What all the places of one fault share, such as a missing entity. People are shown it once.
    cause: str | None = None
    # The subject is something that a template gives, and not the same word in one of its tests.
    is_output: bool = field(default=False, compare=False)

    @property
    def location(self) -> Location:
        return self.at.location if isinstance(self.at, Node) else self.at


@dataclass(frozen=True)
class Skip:
    """Something that could not be checked."""

    what: str
    why: str
