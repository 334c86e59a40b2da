"""The record of a run: calls, errors, and a timeline of the latest happenings."""

import logging
import re
import time
from collections import deque
from datetime import datetime
from typing import Any, NamedTuple, cast

from homeassistant.util import dt as dt_util

from hassay.protocol import Call, Guess, StepReply, TimelineEntry
from hassay.source.nodes import Node

_TIMELINE_LENGTH = 2000
_NOISE = ("automation.", "script.", "sensor.sun_next_")
_MOST_LOGGED = 5000
_OF_A_FAULT = re.compile(r"Template variable|Invalid (value|option)")


def local_time(timestamp: float | None = None) -> str:
    moment = time.time() if timestamp is None else timestamp
    return datetime.fromtimestamp(moment, dt_util.get_default_time_zone()).isoformat()


def timeline_entry(
    text: str, node: Node | None = None, timestamp: float | None = None
) -> TimelineEntry:
    return TimelineEntry(time=local_time(timestamp), text=text, node=node.number if node else None)


class _Line(NamedTuple):
    text: str
    node: Node | None
    timestamp: float
    more: dict[str, Any]


class Journal:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        # By identity, since some of Home Assistant's errors cannot be hashed.
        self._errors: dict[int, tuple[BaseException, TimelineEntry]] = {}
        self.guesses: list[Guess] = []
        self.logged: dict[str, None] = {}  # each different error in the log, oldest first
        # Likewise the warnings that tell of a fault: an undefined variable, a value not taken.
        self.warnings: dict[str, None] = {}
        self._lines: deque[_Line] = deque(maxlen=_TIMELINE_LENGTH)

    def note(self, text: str, node: Node | None = None, kind: str = "note", **more: Any) -> None:
        """`more` are other keys of a TimelineEntry."""
        self._lines.append(_Line(text, node, time.time(), {"kind": kind, **more}))

    @property
    def errors(self) -> list[tuple[BaseException, TimelineEntry]]:
        return list(self._errors.values())

    def add_error(self, error: BaseException, entry: TimelineEntry) -> bool:
        """Whether it is new. A script's error reaches its caller too."""
        return self._errors.setdefault(id(error), (error, entry))[1] is entry

    def withdraw_error(self, error: BaseException) -> None:
        self._errors.pop(id(error), None)

    def note_log(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR and len(self.logged) < _MOST_LOGGED:
            self.logged[record.getMessage()] = None
        elif _OF_A_FAULT.match(str(record.msg)) and len(self.warnings) < _MOST_LOGGED:
            self.warnings[record.getMessage()] = None

    def note_change(self, event: Any, **more: Any) -> None:
        old, new = event.data["old_state"], event.data["new_state"]
        if old and new and old.state != new.state and not new.entity_id.startswith(_NOISE):
            text = f"{new.entity_id}: {old.state} -> {new.state}"
            self.note(text, None, "state", about=[new.entity_id], **more)

    def timeline(self) -> list[TimelineEntry]:
        return [cast(TimelineEntry, timeline_entry(*line[:3]) | line.more) for line in self._lines]

    def reply(self, value: Any) -> StepReply:
        """With what has happened since the last."""
        errors = [entry for _, entry in self.errors]
        reply = StepReply(
            value=value, now=local_time(), calls=self.calls, errors=errors, guesses=self.guesses
        )
        self.calls, self._errors, self.guesses = [], {}, []
        return reply

    def forget_start_up(self) -> None:
        """Its calls are not counted. Its errors are, and then the timeline shows how they came."""
        self.calls = []
        if not self.errors:
            self._lines.clear()
