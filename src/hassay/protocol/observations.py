"""What validation and a boot found."""

from __future__ import annotations

from typing import NotRequired, TypedDict

from hassay.source.problems import Severity


class Observation(TypedDict):
    """A problem that the engine saw, under the id of the rule that reports it."""

    rule: str
    node: int
    message: str
    hint: str | None
    severity: NotRequired[Severity]
    subject: NotRequired[str]
    explained_by: NotRequired[list[int]]
    # An action, and perhaps a field, that the release lacks and a custom integration could add.
    addable: NotRequired[list[str]]
    # The headings of the routines in which it showed, which tell a blueprint's users apart.
    seen_in: NotRequired[list[int]]


class SoundSection(TypedDict):
    """All that came of validating an integration's sections or calls, where nothing was wrong."""

    skipped: list[list[str]]  # what, and why
    templates: list[int]  # those that were compiled, by their positions among its templates


def calls_of(domain: str) -> str:
    """What the calls of its actions go by among sound sections."""
    return f"{domain}.*"


class Observed(TypedDict):
    problems: list[Observation]
    skipped: list[tuple[str, str]]
    set_aside: NotRequired[list[Observation]]  # errors that a stand-in may have caused
    sound: NotRequired[dict[str, SoundSection]]  # by domain
