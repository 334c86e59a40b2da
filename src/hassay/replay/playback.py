"""Plays one history to both versions of a home, in step, and keeps what differs."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from hassay.diff.calls import FURTHEST, SideCall, canonical, essence
from hassay.diff.ledger import Ledger
from hassay.protocol import Activity
from hassay.protocol.history import FeedResult, Input
from hassay.replay.fidelity import Fidelity, Request
from hassay.replay.history import Event, History
from hassay.replay.history.causes import Causes, action_and_data
from hassay.replay.history.places import Places
from hassay.replay.presses import Remotes
from hassay.replay.side import Side, timestamp

_BATCH, _BATCH_SECONDS = 2000, 3 * 3600
_SAME_MOMENT = 1
_WIDENINGS = 3


class _Missed(Exception):
    """A home has read entities whose history was being left out."""

    def __init__(self, names: set[str]) -> None:
        self.names = names


class Playback:
    def __init__(self, base: Side, head: Side, history: History, read: set[str] | None) -> None:
        """`read` is what the homes are taken to read; None feeds them everything."""
        self.base, self.head, self.history, self.read = base, head, history, read
        self.wanted = {n for n in history.entity_ids if base.needs(n, read) or head.needs(n, read)}
        self.calls: Ledger[SideCall] = Ledger(_SAME_MOMENT)
        self.remotes = Remotes(base, head, history)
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
        projects = self.base.project, self.head.project
        places = Places(self.history, self.history.opening(self.wanted), self.wanted, projects)
        start = self.history.start
        self._now = start - ((start, start) in self.history.downtimes)
        causes = Causes(self.history, places.opening, self._on_recorded, places.adapted)
        self._inputs = causes.inputs(self.wanted)
        with ExitStack() as stack:
            for side in (self.base, self.head):
                side.open(stack, self._now, places.opening, places.zones_of(side.project))
            self._pool = stack.enter_context(ThreadPoolExecutor(1))
            self._feed(self.remotes.tables, self._now)  # which shows early what they listen to
            self._catch_up()
            self._next = next(self._inputs, None)
            yield

    def play(self, until: float) -> None:
        while self._now < until or (self._next and self._next["time"] <= until):
            limit = min(until, self._now + _BATCH_SECONDS)
            batch: list[Input] = []
            while self._next and self._next["time"] <= limit and len(batch) < _BATCH:
                batch.append(self._next)
                self._next = next(self._inputs, None)
            self._now = batch[-1]["time"] if len(batch) == _BATCH else limit
            self._feed(batch, self._now)
        self._catch_up()

    def _feed(self, batch: list[Input], until: float) -> None:
        """The head runs a batch behind, since what the base does itself is no input to it."""
        self.remotes.label(batch)
        fed, made, activity = self.base.feed(batch, until)
        self._take(self.base, until, fed, made, activity)
        echoes = set(fed["echoes"])
        batch = [one for index, one in enumerate(batch) if index not in echoes]
        self.fed += sum(one["kind"] != "remotes" for one in batch)
        self.echoes += len(echoes)
        for one in batch:
            if one["kind"] == "state":
                one["may_be_echo"] = False
                self.has_stirred |= self.read is None or one["entity_id"] in self.read
        self.has_stirred |= bool(fed["unmatched"])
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
            key = (one.target, canonical(essence(one.call["data"])))
            twin = self.calls.add(side is self.head, key, one.timestamp, one)
            self.same += is_recorded and twin is not None
        if is_recorded:
            side.note(activity)
            self.has_stirred |= bool(activity["runs"] or made)
        for time, action, data in activity["requests"] if is_recorded and side is self.base else ():
            self.fidelity.add(Request.of(timestamp(time), action, data), is_replayed=True)

    def _on_recorded(self, call: Event, source: str) -> None:
        self.fidelity.add(Request.of(call.time, *action_and_data(call), source), is_replayed=False)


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
