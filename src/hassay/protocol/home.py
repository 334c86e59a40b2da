"""What is sent to a running home, and what it tells."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict


class StateUpdate(TypedDict, total=False):
    """A state to give an entity. Attributes are laid over those that it has."""

    state: str
    attributes: dict[str, Any]


class Call(TypedDict):
    """A call that reached a stand-in."""

    time: str
    action: str
    entity_id: list[str]
    data: dict[str, Any]
    source: str | None  # the automation or script that made it
    node: int | None
    routine: NotRequired[int | None]  # in a watched home, the position of the one that began it


class TimelineEntry(TypedDict):
    """A line of the timeline, or an error that an automation raised."""

    time: str
    text: str
    node: int | None
    # Of a run's error: its routine's position, and the error's own words.
    routine: NotRequired[int]
    reason: NotRequired[str]


class StepReply(TypedDict):
    """The result of each request to an open home, with what has happened since the last."""

    value: Any
    now: str
    calls: list[Call]
    errors: list[TimelineEntry]


class RunSeen(TypedDict):
    time: str
    routine: int
    trigger: str | None  # its trace path
    acted: bool  # it got past its conditions
    dropped: bool  # because another run was under way


# Any call of an automation or script, as the recorder would store it: time, action and data.
RecordedCall = tuple[str, str, dict[str, Any]]


class Activity(TypedDict):
    """What a watched home has done since it was last asked."""

    runs: list[RunSeen]
    requests: list[RecordedCall]
    logged: list[str]


# A piece of history: timestamp, kind, name and detail. A `state?` may be the home's own doing.
Input = tuple[float, Literal["state", "state?", "event", "call", "restart"], str, dict[str, Any]]


class FeedResult(TypedDict):
    echoes: list[int]  # the positions of the inputs that proved to be the home's own doing
    read: list[str]  # entities that the home has read or listened to, each told once
