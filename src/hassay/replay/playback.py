"""Plays one history to both versions of a home, in step, and keeps what differs."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from hassay.ha.domains import written_targets
from hassay.protocol import Activity, FeedResult, Input
from hassay.replay.causes import Causes, action_and_data
from hassay.replay.changes import FURTHEST, canonical
from hassay.replay.history import Event, History
from hassay.replay.ledger import Ledger
from hassay.replay.side import Side, SideCall, timestamp

_BATCH, _BATCH_SECONDS = 2000, 3 * 3600
_SAME_MOMENT = 1
_SAME_RECORDED_MOMENT = 5  # a real home waits for its devices
_WIDENINGS = 3


class _Missed(Exception):
    """A home has read entities whose history was being left out."""

    def __init__(self, names: set[str]) -> None:
        self.names = names


@dataclass
class Fidelity:
    recorded: int = 0
    reproduced: int = 0
    same_data: int = 0
    replayed: int = 0


class Playback:
    def __init__(self, base: Side, head: Side, history: History, read: set[str] | None) -> None:
        """`read` is what the homes are taken to read; None feeds them everything."""
        self.base, self.head, self.history, self.read = base, head, history, read
        self.wanted = {n for n in history.entity_ids if base.needs(n, read) or head.needs(n, read)}
        self.calls: Ledger[SideCall] = Ledger(_SAME_MOMENT)
        self.recorded: Ledger[tuple[str, str]] = Ledger(_SAME_RECORDED_MOMENT)
        self.fidelity = Fidelity()
        self.covered: set[tuple[int, str]] = set()  # in the head
        self.same = self.fed = self.echoes = 0
        self.has_stirred = False  # whether an automation ran, or something that is read changed
        self._behind: tuple[float, Future[tuple[FeedResult, list[SideCall], Activity]]] | None = (
            None
        )
        self.on_input: Callable[[list[Input]], None] = lambda inputs: None

    @contextmanager
    def started(self) -> Iterator[None]:
        opening = self.history.opening(self.wanted)
        start = self.history.start
        self._now = start - ((start, start) in self.history.downtimes)
        self._inputs = Causes(self.history, opening, self._on_recorded).inputs(self.wanted)
        with ExitStack() as stack:
            for side in (self.base, self.head):
                side.open(stack, self._now, opening)
            self._pool = stack.enter_context(ThreadPoolExecutor(1))
            self._feed([], self._now)  # which shows early what they listen to
            self._catch_up()
            self._next = next(self._inputs, None)
            yield

    def play(self, until: float) -> None:
        while self._now < until or (self._next and self._next[0] <= until):
            limit = min(until, self._now + _BATCH_SECONDS)
            batch: list[Input] = []
            while self._next and self._next[0] <= limit and len(batch) < _BATCH:
                batch.append(self._next)
                self._next = next(self._inputs, None)
            self._now = batch[-1][0] if len(batch) == _BATCH else limit
            self._feed(batch, self._now)
        self._catch_up()

    def _feed(self, batch: list[Input], until: float) -> None:
        """The head runs a batch behind, since what the base does itself is no input to it."""
        fed, made, activity = self.base.feed(batch, until)
        self._take(self.base, until, fed, made, activity)
        echoes = set(fed["echoes"])
        batch = [
            (time, "state" if kind == "state?" else kind, name, detail)
            for index, (time, kind, name, detail) in enumerate(batch)
            if index not in echoes
        ]
        self.fed, self.echoes = self.fed + len(batch), self.echoes + len(echoes)
        self.has_stirred |= any(
            kind == "state" and (self.read is None or name in self.read)
            for _, kind, name, _ in batch
        )
        self.on_input(batch)
        self._catch_up()
        self._behind = until, self._pool.submit(self.head.feed, batch, until)

    def _catch_up(self) -> None:
        if self._behind:
            (until, future), self._behind = self._behind, None
            self._take(self.head, until, *future.result())

    def _take(
        self, side: Side, until: float, fed: FeedResult, made: list[SideCall], activity: Activity
    ) -> None:
        read = {n for n in fed["read"] if n in self.history.entity_ids and side.takes(n)}
        if missed := read - self.wanted:
            raise _Missed(missed)
        is_recorded = until <= self.history.end + _SAME_MOMENT
        for one in made:
            key = (one.target, canonical(one.call["data"]))
            twin = self.calls.add(side is self.head, key, one.timestamp, one)
            self.same += is_recorded and twin is not None
        if is_recorded:
            side.note(activity)
            self.has_stirred |= bool(activity["runs"] or made)
        for time, action, data in activity["requests"] if is_recorded and side is self.base else ():
            self.fidelity.replayed += 1
            self._match(True, timestamp(time), action, data, "")

    def _on_recorded(self, call: Event, source: str) -> None:
        self.fidelity.recorded += 1
        self._match(False, call.time, *action_and_data(call), source)

    def _match(
        self, is_replayed: bool, time: float, action: str, data: dict[str, Any], source: str
    ) -> None:
        key = (action, tuple(written_targets(data)))
        rest = canonical({name: value for name, value in data.items() if name != "entity_id"})
        if twin := self.recorded.add(is_replayed, key, time, (source, rest)):
            self.fidelity.reproduced += 1
            self.fidelity.same_data += twin[1] == rest


def play_all(base: Side, head: Side, history: History, feed_all: bool) -> Playback:
    """Most recorded changes are of sensors that nothing reads, and these are left out.

    That is a guess from the text, which the engines check: a miss starts the replay again.
    """
    reads = [base.reads(), head.reads()]
    read = None if feed_all or None in reads else set().union(*filter(None, reads))
    widenings = 0
    while True:
        playback = Playback(base, head, history, read)
        try:
            with playback.started():
                playback.play(history.end + _SAME_MOMENT)
                playback.covered = set(head.home.covered())
                # So that a call put off past the end is not taken for lost.
                playback.play(history.end + FURTHEST)
            return playback
        except _Missed as miss:
            widenings += 1
            read = None if read is None or widenings > _WIDENINGS else read | miss.names
