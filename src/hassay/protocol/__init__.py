"""Everything that crosses the pipe between host and engine."""

from hassay.protocol.engine_input import EngineInput, Remembered, StandIn
from hassay.protocol.home import (
    Activity,
    Call,
    FeedResult,
    Input,
    RecordedCall,
    RunSeen,
    StateUpdate,
    StepReply,
    TimelineEntry,
)
from hassay.protocol.messages import Failure, Reply, Request
from hassay.protocol.nodes import NodeTable, decode_nodes
from hassay.protocol.observations import Observation, Observed
from hassay.protocol.scenario import Entry, EntryResult, IntegrationSource, Overlay, Site

__all__ = [
    "Activity",
    "Call",
    "EngineInput",
    "Entry",
    "EntryResult",
    "Failure",
    "FeedResult",
    "Input",
    "IntegrationSource",
    "NodeTable",
    "Observation",
    "Observed",
    "Overlay",
    "RecordedCall",
    "Remembered",
    "Reply",
    "Request",
    "RunSeen",
    "Site",
    "StandIn",
    "StateUpdate",
    "StepReply",
    "TimelineEntry",
    "decode_nodes",
]
