"""What an engine is told of a repository."""

from __future__ import annotations

from typing import Any, NotRequired, TypedDict

# Integrations that ask the recorder for history.
HISTORY_READERS = frozenset({"filter", "history_stats", "plant", "statistics"})
# What an engine worked out from each template, by a digest of its text and then of the method.
Remembered = dict[str, dict[str, Any]]


class StandIn(TypedDict):
    state: str
    attributes: dict[str, Any]
    invented: bool  # no snapshot gave its state


class MadeUp(TypedDict, total=False):
    """What stands in for something that neither the files nor a snapshot tell."""

    states: list[str]  # helpers with no known definition, whose state a test must give
    settings: dict[str, list[str]]  # of each such helper
    attributes: dict[str, list[str]]  # of each stand-in, those that have only the right shape
    groups: list[str]  # such helpers that pass commands on
    places: list[str]  # the kinds that no snapshot lists: area, floor, label, device
    entities: list[str]  # registry ids that no snapshot has, and the entity ids given to them


class EngineInput(TypedDict):
    """Everything that the engine knows of a repository. It reads none of the user's files."""

    nodes: list[list[Any]]
    root: int
    blueprints: dict[str, int]
    macros: dict[str, int]
    helper_entries: list[int]  # helpers made by config flow
    # By entry id, those that run, each with what stands in if the release is too old for it.
    running_entries: dict[str, dict[str, StandIn]]
    snapshot: dict[str, Any]
    custom_integrations: list[str]
    computed: dict[str, int | None]  # entities that run for real, and where each is named
    definitions: dict[str, int]
    stand_ins: dict[str, StandIn]
    assumed: list[str]  # helpers whose definition is not known, and is guessed or stood in for
    made_up: MadeUp
    # If it uses MQTT at all: the stand-ins that read messages, and where each is defined.
    mqtt_entities: NotRequired[dict[str, int]]
    actions: list[str]  # actions that exist, whether or not what provides them runs
