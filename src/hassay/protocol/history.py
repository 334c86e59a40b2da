"""Recorded history, as the host feeds it to a home. Times are timestamps."""

from typing import Any, Literal, NotRequired, TypedDict

PRESENCE_DOMAINS = ("device_tracker", "person")
LOCATION = ("latitude", "longitude", "gps_accuracy", "in_zones")
ZONE_SHAPE = ("latitude", "longitude", "radius")


class Delta(TypedDict, total=False):
    """What a record changes of an entity. All else stays as the home has it."""

    state: str
    attributes: dict[str, Any]
    removed: list[str]  # attributes
    is_back: bool  # from an outage, in the state that it had before


class StateInput(TypedDict):
    kind: Literal["state"]
    time: float
    entity_id: str
    delta: Delta
    user: NotRequired[str]
    may_be_echo: bool  # it may be the home's own doing


class EventInput(TypedDict):
    kind: Literal["event"]
    time: float
    event_type: str
    data: dict[str, Any]
    button: NotRequired[tuple[str, str]]  # the type and subtype of a trigger that it really fired


class CallInput(TypedDict):
    kind: Literal["call"]
    time: float
    action: str
    data: dict[str, Any]


class RestartInput(TypedDict):
    kind: Literal["restart"]
    time: float
    down: float  # seconds
    meanwhile: dict[str, Delta]


class Remote(TypedDict):
    models: list[tuple[str | None, str | None]]  # maker and model; None stands for any
    buttons: list[tuple[str, str, dict[str, Any]]]  # a trigger's type, subtype and event data


class RemotesInput(TypedDict):
    """What an integration's events mean, where Home Assistant itself does not hold that."""

    kind: Literal["remotes"]
    time: float
    integration: str
    remotes: list[Remote]


Input = StateInput | EventInput | CallInput | RestartInput | RemotesInput


class UnmatchedPress(TypedDict):
    """An event of a device, which may or may not be what one of its triggers waits for."""

    event_type: str
    device_id: str
    why: str


class FeedResult(TypedDict):
    echoes: list[int]  # the positions of the inputs that proved to be the home's own doing
    read: list[str]  # entities that the home has read or listened to, each told once
    unmatched: list[UnmatchedPress]
