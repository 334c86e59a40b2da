"""What a home's run touched, from which the host can tell that an edit leaves it alone."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from typing import Any, TypedDict

from hassay.protocol.verbs import Sender, verb


class Footprint(TypedDict):
    """The answer to `close`, in a home that was opened to give one."""

    # Each automation or script that began a run: its domain, and its id, key or else its alias.
    begun: list[tuple[str, str | None]]
    # The rest count from the start-up event, before which no automation listens.
    events: list[str]
    changed: list[str]  # entities, in their state or an attribute
    times: tuple[str, str]  # the first and the last, local
    has_searched: bool  # the engine looked through every routine, as for a webhook's id


class FootprintVerbs(Sender):
    @verb
    def routine_states(self) -> list[Any]:
        """Of each automation and script before the start, which show whether it loaded."""
