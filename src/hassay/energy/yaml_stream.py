"""YAML as plain data, with the items of one long list handed over as they are read.

Scalars stay text, for the models to convert, and tags are ignored, so a dump of Python objects
is only ever data.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from yaml import events

from hassay.errors import CannotRun
from hassay.files import MEGABYTE

FORMAT = 1  # of scenario and site files
_MAX_DEPTH = 100
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))

Sink = Callable[[Any, int], None]


def read_yaml(path: Path, limit: int, streamed: dict[str, Sink] | None = None) -> dict[str, Any]:
    """The top mapping. Each item of a list named in `streamed` goes to its sink, with its line."""
    try:
        if (size := path.stat().st_size) > limit:
            raise CannotRun(
                f"{path}: the file is too large: {size / MEGABYTE:,.1f} MB, "
                f"and the limit is {limit // MEGABYTE:,} MB"
            )
        with path.open("rb") as file:
            return _Reader(path, file).document(streamed or {})
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise CannotRun(f"{path}{line}: invalid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise CannotRun(f"{path}: this is not UTF-8 text; save the file as UTF-8") from None


class _Reader:
    def __init__(self, path: Path, file: Any) -> None:
        self._path = path
        self._next: Callable[[], Any] = yaml.CBaseLoader(file).get_event
        self._anchors: dict[str, Any] = {}

    def document(self, streamed: dict[str, Sink]) -> dict[str, Any]:
        self._next()
        if isinstance(self._next(), events.StreamEndEvent):
            raise CannotRun(f"{self._path}: the file is empty")
        if not isinstance(first := self._next(), events.MappingStartEvent):
            raise self._fault(first, "expected keys and values")
        top: dict[str, Any] = self._mapping({}, 0, streamed)
        self._next()
        while isinstance(self._next(), events.DocumentStartEvent):
            if self._value(extra := self._next(), 0) is not None:
                raise self._fault(extra, "a second YAML document starts here; keep to one")
            self._next()
        return top

    def _value(self, event: Any, depth: int) -> Any:
        value: Any
        if type(event) is events.ScalarEvent:
            value = None if not event.style and event.value in _NULLS else event.value
            if event.anchor:
                self._anchors[event.anchor] = value
            return value
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._fault(event, f"the anchor {event.anchor} is not defined")
            return self._anchors[event.anchor or ""]
        if depth > _MAX_DEPTH:
            raise self._fault(event, f"nested more than {_MAX_DEPTH} deep")
        value = {} if isinstance(event, events.MappingStartEvent) else []
        if event.anchor:
            self._anchors[event.anchor] = value
        if isinstance(value, dict):
            return self._mapping(value, depth, {})
        while type(item := self._next()) is not events.SequenceEndEvent:
            value.append(self._value(item, depth + 1))
        return value

    def _mapping(self, into: dict[str, Any], depth: int, streamed: dict[str, Sink]) -> Any:
        while not isinstance(event := self._next(), events.MappingEndEvent):
            key = self._value(event, depth + 1)
            key = key if isinstance(key, str) else f"(key {len(into) + 1})"
            if key in into:
                raise self._fault(event, f"{key} is given twice")
            start = self._next()
            if key in streamed and isinstance(start, events.SequenceStartEvent):
                while not isinstance(item := self._next(), events.SequenceEndEvent):
                    streamed[key](self._value(item, 2), item.start_mark.line + 1)
                into[key] = []
            else:
                into[key] = self._value(start, depth + 1)
            if not depth and into.get("format", str(FORMAT)) != str(FORMAT):
                raise self._fault(event, f"this hassay reads format {FORMAT} only; upgrade it")
        merged = into.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self._fault(event, "<< takes keys and values")
            into.update({**base, **into})
        return into

    def _fault(self, event: Any, problem: str) -> CannotRun:
        return CannotRun(f"{self._path}:{event.start_mark.line + 1}: {problem}")
