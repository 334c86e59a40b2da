"""A running home in an engine: set states, advance the clock, read states and calls."""

import base64
import time
from datetime import datetime
from typing import Any, Self

from hassay.client.process import EngineProcess, RequestRefused
from hassay.client.reuse import Conversation
from hassay.protocol import (
    Call,
    Guess,
    StepReply,
    TimelineEntry,
)
from hassay.protocol.verbs import HomeVerbs, RehearsalVerbs

DEFAULT_START = "2026-06-15 12:00:00"  # a Monday, in the home's time zone


class Home(HomeVerbs, RehearsalVerbs):
    """Every method returns once the home has settled, or raises RequestRefused.

    `calls`, `errors` and `guesses` grow as the home runs; the owner may clear them.
    """

    def __init__(
        self, process: EngineProcess | Conversation, timeout: float, opening: dict[str, Any] | None
    ) -> None:
        """With no `opening`, it is a copy of the home that is open."""
        self._process = process
        self.seconds_left = timeout  # of real time spent in the engine
        self.is_open = True
        self.calls: list[Call] = []
        self.errors: list[TimelineEntry] = []
        self.guesses: list[Guess] = []
        self._now = ""
        if opening is None:
            self.fork()
        else:
            self.ask("open", **opening)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def now(self) -> datetime:
        return datetime.fromisoformat(self._now)

    @property
    def is_reused(self) -> bool:
        """Every answer so far has come from an earlier run."""
        return isinstance(self._process, Conversation) and self._process.is_reused

    def copy(self, timeout: float) -> "Home":
        """Of a rehearsal's home, which is left as it is. Close the copy before using it again."""
        return Home(self._process, timeout, None)

    def covered(self) -> list[tuple[int, str]]:
        return [(routine, path) for routine, path in self.covered_parts()]

    def next_sun(self, event: str) -> datetime:
        """The next `sunrise` or `sunset`."""
        return datetime.fromisoformat(self.next_sun_time(event))

    def end_profile(self) -> bytes:
        """What the engine has done since `start_profile`, as a .prof file."""
        return base64.b64decode(self.profile())

    def close(self) -> None:
        if self.is_open and self._process.is_alive:
            self.seconds_left = max(self.seconds_left, 10)
            self.ask("close")
        self.is_open = False

    def ask(self, verb: str, /, **arguments: Any) -> Any:
        if not self.is_open:
            raise RuntimeError("this home has ended")
        started = time.monotonic()
        try:
            reply: StepReply = self._process.ask(verb, self.seconds_left, **arguments)
        except RequestRefused as refusal:
            self.is_open = not refusal.ended
            raise
        except BaseException:
            self.is_open = False
            self._process.close()  # a reply may still be on its way
            raise
        self.seconds_left -= time.monotonic() - started
        self._now = reply["now"]
        self.calls += reply["calls"]
        self.errors += reply["errors"]
        self.guesses += [guess for guess in reply["guesses"] if guess not in self.guesses]
        return reply["value"]
