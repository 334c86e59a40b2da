"""Answers a test from the engine's earlier replies, where a save cannot have changed them.

The test itself always runs, so its own file needs no watching. Once it asks for something that no
kept run did, a real home is opened and brought to the same point.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from hassay.client.process import EngineProcess, RequestRefused
from hassay.client.reuse.edit import Edit
from hassay.client.reuse.version import Version
from hassay.ha.domains import names
from hassay.protocol import StepReply
from hassay.protocol.footprint import Footprint
from hassay.source.nodes import Node

# The log and the timeline, which are not among these, also tell of automations that did not run.
_KEPT_VERBS = names(
    """open set wait wait_until fire call restart preset publish webhook trigger states render
    require covered_parts coverage unsettled close"""
)


@dataclass(eq=False)
class _Run:
    """All that was said to one home and by it, as JSON. A reply has places for nodes."""

    requests: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    owners: set[int] = field(default_factory=set)
    footprint: Footprint | None = None


class Reuse:
    """The runs of one round of tests, for the next. Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._version: Version | None = None
        self._is_current = False
        self._earlier: dict[str, list[_Run]] = {}  # by the request that opens them
        self._runs: list[_Run] = []

    def begin_round(self) -> None:
        self._is_current = False

    def conversation(
        self, process: EngineProcess, version: Callable[[], Version], node: Callable[[int], Node]
    ) -> "Conversation":
        with self._lock:
            if not self._is_current:
                self._move_to(version())
        assert self._version
        return Conversation(process, self._version, node, self._earlier, self._runs)

    def _move_to(self, version: Version) -> None:
        edit = Edit(self._version, version) if self._version else None
        self._earlier = {}
        for run in self._runs:
            said = "\n".join(run.requests)
            if edit and run.footprint and edit.leaves_alone(run.footprint, said, run.owners):
                self._earlier.setdefault(run.requests[0], []).append(run)
        self._version, self._runs, self._is_current = version, [], True


@dataclass
class Conversation:
    """Stands between one home and its process."""

    _process: EngineProcess
    _version: Version
    _node: Callable[[int], Node]
    _earlier: dict[str, list[_Run]]
    _kept: list[_Run]
    _run: _Run = field(default_factory=_Run)
    _alike: list[_Run] | None = None  # the earlier runs that have gone as this one has
    _can_be_kept: bool = True

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive

    @property
    def is_reused(self) -> bool:
        return bool(self._alike)

    def close(self) -> None:
        self._process.close()

    def ask(self, verb: str, timeout: float, /, **arguments: Any) -> StepReply:
        request, at = json.dumps([verb, arguments], default=str), len(self._run.requests)
        alike = self._earlier.get(request, []) if self._alike is None else self._alike
        self._alike = [run for run in alike if run.requests[at] == request]
        if self._alike:
            self._run.requests.append(request)
            if verb == "close":
                self._kept.append(self._alike[0])
            return self._recalled(self._alike[0].replies[at])
        if alike:
            said, self._run = self._run.requests, _Run()
            for earlier in said:
                self._ask_engine(earlier, timeout)
        return self._ask_engine(request, timeout)

    def _ask_engine(self, request: str, timeout: float) -> StepReply:
        verb, arguments = json.loads(request)
        arguments |= {"footprint": True} if verb == "open" else {}
        self._can_be_kept &= verb in _KEPT_VERBS
        try:
            reply: StepReply = self._process.ask(verb, timeout, **arguments)
        except RequestRefused:
            self._can_be_kept = False
            raise
        if self._can_be_kept:
            self._note(request, json.loads(json.dumps(reply)))
        if self._can_be_kept and verb == "close":
            self._run.footprint = reply["value"]
            self._kept.append(self._run)
        return reply

    def _note(self, request: str, reply: StepReply) -> None:
        for entry in _located(reply):
            if (place := self._version.places.get(self._node(entry["node"]))) is None:
                self._can_be_kept = False
                return
            entry["node"] = place
            self._run.owners.add(place[0])
        self._run.requests.append(request)
        self._run.replies.append(json.dumps(reply))

    def _recalled(self, text: str) -> StepReply:
        reply: StepReply = json.loads(text)
        for entry in _located(reply):
            owner, count = entry["node"]
            entry["node"] = self._version.nodes[owner, count].number
        return reply


def _located(reply: StepReply) -> Iterator[Any]:
    entries: list[Any] = [*reply["calls"], *reply["errors"], *reply["guesses"]]
    return (entry for entry in entries if entry["node"] is not None)
