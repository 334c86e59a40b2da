"""A running home in an engine: set states, advance the clock, read states and calls."""

import base64
import time
from datetime import datetime
from typing import Any, Self

from hassay.client.process import EngineProcess, RequestRefused
from hassay.protocol import (
    Activity,
    Call,
    FeedResult,
    Input,
    Observed,
    StateUpdate,
    StepReply,
    TimelineEntry,
)

DEFAULT_START = "2026-06-15 12:00:00"  # a Monday, in the home's time zone


class Home:
    """Every method returns once the home has settled, and raises Refused if it cannot be done.

    `calls` and `errors` grow as the home runs; the owner may clear them.
    """

    def __init__(self, process: EngineProcess, timeout: float, opening: dict[str, Any]) -> None:
        self._process = process
        self.seconds_left = timeout  # of real time spent in the engine
        self.is_open = True
        self.calls: list[Call] = []
        self.errors: list[TimelineEntry] = []
        self._now = ""
        self._ask("open", **opening)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def now(self) -> datetime:
        return datetime.fromisoformat(self._now)

    def set(self, states: dict[str, StateUpdate]) -> None:
        self._ask("set", states=states)

    def wait(self, seconds: float) -> None:
        self._ask("wait", seconds=seconds)

    def wait_until(self, when: str) -> None:
        """A time of day, a date and time, `sunrise` or `sunset`."""
        self._ask("wait_until", when=when)

    def fire(self, event_type: str, data: dict[str, Any]) -> None:
        self._ask("fire", event_type=event_type, data=data)

    def call(self, action: str, target: dict[str, Any], data: dict[str, Any]) -> Any:
        """The response, if the action gives one without waiting."""
        return self._ask("call", action=action, target=target, data=data)

    def restart(self, down: float) -> None:
        self._ask("restart", down=down)

    def mock(self, action: str, response: dict[str, Any] | None, error: str | None) -> None:
        self._ask("mock", action=action, response=response, error=error)

    def publish(self, topic: str, payload: str) -> None:
        self._ask("publish", topic=topic, payload=payload)

    def webhook(self, webhook_id: str, request: dict[str, Any]) -> None:
        self._ask("webhook", webhook_id=webhook_id, **request)

    def trigger(self, fields: dict[str, Any]) -> None:
        """Fires the stand-in triggers whose configuration holds these fields."""
        self._ask("trigger", fields=fields)

    def states(self, entity_ids: list[str] | None = None) -> dict[str, dict[str, Any]]:
        """Of these entities, or of all, in the shape of Home Assistant's API."""
        states: dict[str, dict[str, Any]] = self._ask("states", entity_ids=entity_ids)
        return states

    def render(self, template: str) -> Any:
        return self._ask("render", text=template)

    def require(self, names: list[str], recorded: bool = False) -> None:
        """Refuses unless each name or glob is that of an entity or an action.

        With `recorded`, it must be one that `calls` could hold.
        """
        self._ask("require", names=names, recorded=recorded)

    def timeline(self) -> list[TimelineEntry]:
        """The latest things that happened, oldest first."""
        lines: list[TimelineEntry] = self._ask("timeline")
        return lines

    def why_not_called(self, routines: list[int]) -> list[TimelineEntry]:
        """For each routine, by its position in the project's, why it has not got further."""
        lines: list[TimelineEntry] = self._ask("why_not_called", routines=routines)
        return lines

    def covered(self) -> list[tuple[int, str]]:
        """The position of a routine and a trace path, for every part that has run."""
        return [(routine, path) for routine, path in self._ask("covered")]

    def next_sun(self, event: str) -> datetime:
        """The next `sunrise` or `sunset`."""
        return datetime.fromisoformat(self._ask("next_sun", event=event))

    def logged(self) -> list[str]:
        """Each different error that Home Assistant has logged since it started."""
        lines: list[str] = self._ask("logged")
        return lines

    def watch(self, *, for_history: bool = False) -> None:
        """From now on `activity` works, and `calls` takes in those to helpers."""
        self._ask("watch", for_history=for_history)

    def activity(self) -> Activity:
        activity: Activity = self._ask("activity")
        return activity

    def feed(self, inputs: list[Input], until: float) -> FeedResult:
        """Plays each input at its own time, then waits until a timestamp."""
        fed: FeedResult = self._ask("feed", inputs=inputs, until=until)
        return fed

    def inspection(self) -> Observed:
        observed: Observed = self._ask("inspection")
        return observed

    def start_profile(self) -> None:
        self._ask("start_profile")

    def end_profile(self) -> bytes:
        """What the engine has done since the start, as a .prof file."""
        return base64.b64decode(self._ask("end_profile"))

    def close(self) -> None:
        if self.is_open and self._process.is_alive:
            self.seconds_left = max(self.seconds_left, 10)
            self._ask("close")
        self.is_open = False

    def _ask(self, verb: str, /, **arguments: Any) -> Any:
        if not self.is_open:
            raise RuntimeError("this home has ended")
        started = time.monotonic()
        try:
            progress: StepReply = self._process.ask(verb, self.seconds_left, **arguments)
        except RequestRefused as refusal:
            self.is_open = not refusal.ended
            raise
        except BaseException:
            self.is_open = False
            self._process.close()  # a reply may still be on its way
            raise
        self.seconds_left -= time.monotonic() - started
        self._now = progress["now"]
        self.calls += progress["calls"]
        self.errors += progress["errors"]
        return progress["value"]
