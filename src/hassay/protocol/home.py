"""What is sent to a running home, and what it tells."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict

from hassay.protocol.history import Remote


class StateUpdate(TypedDict, total=False):
    """A state to give an entity. Attributes are laid over those that it has."""

    state: str
    attributes: dict[str, Any]


class GroupCall(TypedDict):
    """A call to a notify group, which counts as the calls that it makes."""

    number: int
    action: str
    data: dict[str, Any]


class Call(TypedDict):
    """A call that reached a stand-in."""

    time: str
    action: str
    entity_id: list[str]
    data: dict[str, Any]
    source: str | None  # the automation or script that made it
    node: int | None
    via: NotRequired[list[GroupCall]]  # the outermost first
    routine: NotRequired[int | None]  # in a watched home, the position of the one that began it


class TimelineEntry(TypedDict):
    """A line of the timeline, or an error that an automation raised."""

    time: str
    text: str
    node: int | None
    kind: NotRequired[Literal["step", "state", "run", "condition", "call", "error", "note"]]
    about: NotRequired[list[str]]  # the entities, and the action of a call
    routine: NotRequired[int]  # the position of the one whose run it is part of
    run: NotRequired[int]  # tells that run from the others
    reason: NotRequired[str]  # an error's own words, or what a false condition saw
    path: NotRequired[str]  # of that condition, in its routine's trace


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


class RemotesPreset(TypedDict):
    """The buttons of an integration's remotes, where Home Assistant does not hold them itself."""

    kind: Literal["remotes"]
    integration: str
    remotes: list[Remote]


Preset = MockPreset | ConditionPreset | DevicePreset | RemotesPreset

# A routine's position and a trace path, for a part that has run; with a result, for a condition.
Reached = tuple[int, str, bool | None]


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
