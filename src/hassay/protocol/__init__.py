"""The messages between host and engine: one JSON object a line.

The host sends a `Request` and reads until a `Reply` with a result or a failure. In between, the
engine may ask for packages, which the host installs before it answers with an empty object.
"""

from __future__ import annotations

from datetime import date, datetime
from typing import Any, Literal, NotRequired, TypedDict

from hassay.source.nodes import Kind, Location, Node
from hassay.source.problems import Severity

# What an engine worked out from each template, by a digest of its text and then of the method.
Remembered = dict[str, dict[str, Any]]


class Request(TypedDict):
    verb: str
    arguments: dict[str, Any]


class Failure(TypedDict):
    """A `refusal` is the request's fault, a `runaway` the home's, and a `crash` hassay's own."""

    kind: Literal["refusal", "runaway", "crash"]
    message: str
    details: NotRequired[str]  # a crash's traceback
    node: int | None
    ended: bool  # the home is gone, and a new one must be opened


class Reply(TypedDict, total=False):
    result: Any
    failure: Failure
    install: list[str]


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


class Observation(TypedDict):
    """A problem that the engine saw, under the id of the rule that reports it."""

    rule: str
    node: int
    message: str
    hint: str | None
    severity: NotRequired[Severity]
    subject: NotRequired[str]
    explained_by: NotRequired[list[int]]


class Observed(TypedDict):
    problems: list[Observation]
    skipped: list[tuple[str, str]]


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


class StepReply(TypedDict):
    """The result of each request to an open home, with what has happened since the last."""

    value: Any
    now: str
    calls: list[Call]
    errors: list[TimelineEntry]


class Overlay(TypedDict):
    """What a scenario lays over the repository."""

    inputs: list[dict[str, Any]]  # states, in the shape of Home Assistant's API
    config: dict[str, Any]  # core settings, such as the time zone
    listener: NotRequired[int]  # an inherited socket to serve the frontend on, in real time


class Site(TypedDict):
    """What the frontend shows."""

    dashboards: list[dict[str, Any]]  # each with url_path, title and config
    www: str | None  # a folder of cards and images, which the engine serves as they are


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


class NodeTable:
    """Nodes by number. Locations stay on the host, which looks a number up to find one."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.rows: list[list[Any]] = []
        self._numbers: dict[Node, int] = {}

    def add(self, node: Node) -> int:
        if node not in self._numbers:
            row = [*self._encoded(node), node.kind.value, node.secret]
            node.number = self._numbers[node] = len(self.nodes)
            self.nodes.append(node)
            self.rows.append(row)
        return self._numbers[node]

    def _encoded(self, node: Node) -> tuple[str, Any]:
        value = node.value
        if node.is_mapping:
            keys = {k: node.key(k) if k in (node.keys or ()) else node.holding(k) for k in value}
            return "mapping", [(self.add(keys[k]), self.add(child)) for k, child in node.items()]
        if node.is_list:
            return "list", [self.add(child) for child in value]
        if isinstance(value, date):
            return type(value).__name__, value.isoformat()
        return "scalar", value.decode("latin-1") if isinstance(value, bytes) else value


def decode_nodes(rows: list[list[Any]]) -> list[Node]:
    nodes: list[Node] = []
    for number, (shape, value, kind, secret) in enumerate(rows):
        node = Node(value, Location("", number), kind=Kind(kind), secret=secret, number=number)
        if shape == "mapping":
            node.value = {nodes[key].value: nodes[child] for key, child in value}
            node.keys = {nodes[key].value: nodes[key] for key, _ in value}
        elif shape == "list":
            node.value = [nodes[child] for child in value]
        elif shape != "scalar":
            node.value = (date if shape == "date" else datetime).fromisoformat(value)
        nodes.append(node)
    return nodes
