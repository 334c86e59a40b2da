"""What an engine is told of a repository."""

from __future__ import annotations

from typing import Any, TypedDict

# What an engine worked out from each template, by a digest of its text and then of the method.
Remembered = dict[str, dict[str, Any]]


class StandIn(TypedDict):
    state: str
    attributes: dict[str, Any]
    invented: bool  # no snapshot gave its state


class EngineInput(TypedDict):
    """Everything that the engine knows of a repository. It reads none of the user's files."""

    nodes: list[list[Any]]
    root: int
    blueprints: dict[str, int]
    macros: dict[str, int]
    snapshot: dict[str, Any]
    custom_integrations: list[str]
    computed: dict[str, int | None]  # entities that run for real, and where each is named
    definitions: dict[str, int]
    stand_ins: dict[str, StandIn]
    assumed: list[str]  # helpers whose definition is not known, and is guessed or stood in for
    actions: list[str]  # actions that exist, whether or not what provides them runs
