"""Numbers, instants and time series, as they are found in states."""

import math
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any, NamedTuple

State = dict[str, Any]  # entity_id, state and attributes
States = dict[str, State]

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?")


def number(value: Any) -> float | None:
    """A finite number, whether or not it is written as text."""
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return parsed if math.isfinite(parsed) else None


def timestamp(value: Any) -> datetime | None:
    """A date and time, with or without an offset."""
    return _parsed(value) if isinstance(value, str) else None


@lru_cache(4096)  # forecasts repeat their times from entity to entity
def _parsed(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _TIMESTAMP.fullmatch(text) else None
    except ValueError:
        return None


def instant(value: Any) -> datetime | None:
    moment = timestamp(value)
    return moment if moment and moment.tzinfo else None


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with `change` applied to every text, keys included."""
    if isinstance(value, dict):
        return {change(key): with_texts(child, change) for key, child in value.items()}
    if isinstance(value, list):
        return [with_texts(child, change) for child in value]
    return change(value) if isinstance(value, str) else value


def in_zone(value: Any, zone: tzinfo) -> Any:
    """A copy in which times without an offset are local, as Home Assistant would read them."""

    def placed(text: str) -> str:
        moment = timestamp(text)
        return moment.replace(tzinfo=zone).isoformat() if moment and not moment.tzinfo else text

    return with_texts(value, placed)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from texts_in(child)
    elif isinstance(value, str):
        yield value


class Series(NamedTuple):
    name: str
    unit: str
    points: dict[datetime, float]  # in order of time
    attribute: str
    key: str  # of the value, in each item


def time_of(item: Any) -> datetime | None:
    """The earliest instant in one item of a forecast, which is its start if it has two."""
    if not isinstance(item, dict):
        return None
    moments = filter(None, map(timestamp, item.values()))
    return min((m if m.tzinfo else m.replace(tzinfo=UTC) for m in moments), default=None)


def series_of(state: State) -> Iterator[Series]:
    """Attributes that are lists of timed items, or that map times to numbers."""
    attributes = state["attributes"]
    for attribute, held in sorted(attributes.items()):
        columns: dict[str, dict[datetime, float]] = {}
        if isinstance(held, dict):
            held = [{"time": key, "value": value} for key, value in held.items()]
        for item in held if isinstance(held, list) else ():
            if moment := time_of(item):
                for key, value in item.items():
                    if (parsed := number(value)) is not None:
                        columns.setdefault(key, {})[moment.astimezone(UTC)] = parsed
        for key, points in sorted(columns.items()):
            steps = (state["entity_id"], attribute, key)
            name = " ".join(step for step in steps if step not in ("forecast", "value"))
            unit = attributes.get("unit_of_measurement") if key == "value" else None
            yield Series(name, str(unit or ""), dict(sorted(points.items())), attribute, key)


def all_series(states: States) -> dict[str, Series]:
    return {series.name: series for name in sorted(states) for series in series_of(states[name])}
