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


class Guess(TypedDict):
    """Something that hassay made up and the home acted on, with what may differ in a live home."""

    what: str
    supply: str  # how the user can settle it
    node: int | None
    routines: NotRequired[list[int]]
    entities: NotRequired[list[str]]  # globs
    spared: NotRequired[str]  # an entity that those match, and that is not in doubt


class MockPreset(TypedDict):
    kind: Literal["mock"]
    action: str
    response: dict[str, Any] | None
    error: str | None


class ConditionPreset(TypedDict):
    kind: Literal["condition"]
    fields: dict[str, Any]
    result: bool


class DevicePreset(TypedDict):
    kind: Literal["device"]
    entity_id: str
    travel: float | None  # seconds
    jam: bool | None


Preset = MockPreset | ConditionPreset | DevicePreset


class StepReply(TypedDict):
    """The result of each request to an open home, with what has happened since the last."""

    value: Any
    now: str
    calls: list[Call]
    errors: list[TimelineEntry]
    guesses: list[Guess]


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
