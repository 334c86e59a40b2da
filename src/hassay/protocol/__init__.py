"""Everything that crosses the pipe between host and engine."""

from hassay.protocol.engine_input import HISTORY_READERS, EngineInput, Remembered, StandIn
from hassay.protocol.history import FeedResult, Input
from hassay.protocol.home import (
    Activity,
    Call,
    ConditionPreset,
    DevicePreset,
    Guess,
    MockPreset,
    Preset,
    Reached,
    RecordedCall,
    RemotesPreset,
    RunSeen,
    StateUpdate,
    StepReply,
    TimelineEntry,
)
from hassay.protocol.messages import Failure, Reply, Request
from hassay.protocol.nodes import NodeTable, decode_nodes
from hassay.protocol.observations import Observation, Observed
from hassay.protocol.scenario import Entry, EntryResult, IntegrationSource, Overlay

__all__ = [
    "HISTORY_READERS",
    "Activity",
    "Call",
    "ConditionPreset",
    "DevicePreset",
    "EngineInput",
    "Entry",
    "EntryResult",
    "Failure",
    "FeedResult",
    "Guess",
    "Input",
    "IntegrationSource",
    "MockPreset",
    "NodeTable",
    "Observation",
    "Observed",
    "Overlay",
    "Preset",
    "Reached",
    "RecordedCall",
    "Remembered",
    "RemotesPreset",
    "Reply",
    "Request",
    "RunSeen",
    "StandIn",
    "StateUpdate",
    "StepReply",
    "TimelineEntry",
    "decode_nodes",
]
