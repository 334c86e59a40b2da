"""What a scenario adds to a home."""

from __future__ import annotations

from typing import Any, NotRequired, TypedDict


class Overlay(TypedDict):
    """What a scenario lays over the repository."""

    inputs: list[dict[str, Any]]  # states, in the shape of Home Assistant's API
    config: dict[str, Any]  # core settings, such as the time zone
    listener: NotRequired[int]  # an inherited socket to serve the frontend on, in real time
    stores: NotRequired[dict[str, Any]]  # what an earlier home left, so that a login lasts


class IntegrationSource(TypedDict):
    domain: str
    folder: str | None  # None for one of Home Assistant's own
    packages: list[str]  # folders that hold its requirements
    dependencies: list[str]


class Entry(TypedDict, total=False):
    """A config entry. Without versions, it is of the integration's current one."""

    title: str
    data: dict[str, Any]
    options: dict[str, Any]
    subentries: list[dict[str, Any]]  # each with title, subentry_type and data
    version: int
    minor_version: int
    unique_id: str | None


class EntryResult(TypedDict):
    states: dict[str, dict[str, Any]]  # entity_id, state and attributes, by entity id
    disabled: list[str]
    failure: str | None  # why the entry is not loaded
    logged: list[str]  # errors
