"""YAML as plain data, with the items of one long list handed over as they are read.

Scalars stay text, for the models to convert, and tags are ignored, so a dump of Python objects
is only ever data.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from yaml import events

from hassay.base.documents import require_format
from hassay.base.errors import CannotRun
from hassay.base.files import MAX_DEPTH, TOO_DEEP, require_within

FORMAT = 1  # of scenario and site files
MAX_REPEATED = 100_000_000  # the values that all of a file's aliases stand for
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))

Sink = Callable[[Any, int], None]


def read_yaml(
    path: Path, limit: int, most_values: int, streamed: dict[str, Sink] | None = None
) -> dict[str, Any]:
    """The top mapping. Each item of a list named in `streamed` goes to its sink, with its line.

    Each such item, and the rest of the file, may hold `most_values`, with aliases written out.
    """
    try:
        require_within(path, path, limit)
        with path.open("rb") as file:
            return _Reader(path, file, most_values).document(streamed or {})
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise CannotRun(f"{path}{line}: invalid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise CannotRun(f"{path}: this is not UTF-8 text; save the file as UTF-8") from None


class _Reader:
    def __init__(self, path: Path, file: Any, most_values: int) -> None:
        self._path, self._most_values = path, most_values
        self._values = self._repeated = 0
        self._next: Callable[[], Any] = yaml.CBaseLoader(file).get_event
        self._anchors: dict[str, tuple[Any, int]] = {}  # each with its count of values

    def document(self, streamed: dict[str, Sink]) -> dict[str, Any]:
        self._next()
        if isinstance(self._next(), events.StreamEndEvent):
            raise CannotRun(f"{self._path}: the file is empty")
        if not isinstance(first := self._next(), events.MappingStartEvent):
            raise self._fault(first, "expected keys and values")
        top = self._mapping(0, streamed)
        self._next()
        while isinstance(self._next(), events.DocumentStartEvent):
            if self._value(extra := self._next(), 0) is not None:
                raise self._fault(extra, "a second YAML document starts here; keep to one")
            self._next()
        return top

    def _value(self, event: Any, depth: int) -> Any:
        value: Any
        before = self._values
        self._values += 1
        if type(event) is events.ScalarEvent:
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, events.AliasEvent):
            value = self._alias(event)
        else:
            value = self._collection(event, depth)
        if self._values > self._most_values:
            raise self._fault(event, f"too many values: the limit is {self._most_values:,}")
        if event.anchor and not isinstance(event, events.AliasEvent):
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise self._fault(event, f"the anchor {event.anchor} is not defined")
        value, size = self._anchors[event.anchor]
        self._values += size - 1
        self._repeated += size
        if self._repeated > MAX_REPEATED:
            raise self._fault(
                event, f"aliases repeat too much: the limit is {MAX_REPEATED:,} values"
            )
        return value

    def _collection(self, event: Any, depth: int) -> Any:
        if depth >= MAX_DEPTH:
            raise self._fault(event, TOO_DEEP)
        if event.anchor:  # a dump of objects may refer back to itself, which no setting does
            self._anchors[event.anchor] = None, 1
        if isinstance(event, events.MappingStartEvent):
            return self._mapping(depth, {})
        items = []
        while type(item := self._next()) is not events.SequenceEndEvent:
            items.append(self._value(item, depth + 1))
        return items

    def _mapping(self, depth: int, streamed: dict[str, Sink]) -> dict[str, Any]:
        into: dict[str, Any] = {}
        while not isinstance(event := self._next(), events.MappingEndEvent):
            key = self._value(event, depth + 1)
            key = key if isinstance(key, str) else f"(key {len(into) + 1})"
            if key in into:
                raise self._fault(event, f"{key} is given twice")
            start = self._next()
            if key in streamed and isinstance(start, events.SequenceStartEvent):
                self._stream(streamed[key])
                into[key] = []
            elif streamed and start.anchor:  # it is there for the items to refer to
                self._value(start, depth + 1)
            else:
                into[key] = self._value(start, depth + 1)
            if not depth and key == "format":
                require_format(into, FORMAT, str(self._path))
        merged = into.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self._fault(event, "<< takes keys and values")
            into.update({**base, **into})
        return into

    def _stream(self, sink: Sink) -> None:
        outside = self._values
        while not isinstance(item := self._next(), events.SequenceEndEvent):
            self._values = 0
            sink(self._value(item, 2), item.start_mark.line + 1)
        self._values = outside

    def _fault(self, event: Any, problem: str) -> CannotRun:
        return CannotRun(f"{self._path}:{event.start_mark.line + 1}: {problem}")
