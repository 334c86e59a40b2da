"""What two versions of a home did, laid out in time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from hassay.report.model import Effect, Moment
from hassay.report.text import as_data

_MOST_TICKS = 8
_HOUR, _DAY = 3600, 86400
_STEPS = (1, 5, 15, 60, 300, 900, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR)
_STEPS_IN_DAYS = (1, 2, 7, 14, 28, 56)


@dataclass
class Row:
    """What happened to both versions or, side by side, what each did at one time."""

    time: str
    both: Moment | None = None
    sides: dict[str, list[Moment]] = field(default_factory=lambda: {"base": [], "head": []})


def rows_of(effect: Effect) -> list[Row]:
    calls = (
        Moment(one.time, one.side, "call", f"{one.call} {as_data(one.data)}".strip(), True)
        for one in effect.differences
    )
    rows: list[Row] = []
    for moment in effect.timeline or calls:
        if moment.side == "both":
            rows.append(Row(moment.time, moment))
            continue
        if not rows or rows[-1].both or rows[-1].time[:19] != moment.time[:19]:
            rows.append(Row(moment.time))
        rows[-1].sides[moment.side].append(moment)
    return rows


class Axis:
    """The period of a replay. Places on it are in percent."""

    def __init__(self, period: tuple[str, str], effects: list[Effect]) -> None:
        self._start, end = map(datetime.fromisoformat, period)
        # A call that was put off may come after the history's end.
        times = (datetime.fromisoformat(one.time) for e in effects for one in e.differences)
        self._length = max(max([end, *times]) - self._start, timedelta(seconds=1))
        self.ticks = list(self._ticks())

    def marks(self, effect: Effect, side: str) -> list[float]:
        times = (one.time for one in effect.differences if one.side == side)
        return sorted({self._place(datetime.fromisoformat(time)) for time in times})

    def _place(self, time: datetime) -> float:
        return round(100 * max(0, (time - self._start) / self._length), 1)

    def _ticks(self) -> Iterator[tuple[float, str]]:
        steps = (*_STEPS, *(days * _DAY for days in _STEPS_IN_DAYS))
        seconds = self._length.total_seconds()
        step = next((size for size in steps if seconds / size <= _MOST_TICKS), steps[-1])
        midnight = self._start.replace(hour=0, minute=0, second=0, microsecond=0)
        unit = timedelta(seconds=min(step, _DAY))
        moment = midnight - (midnight - self._start) // unit * unit
        while moment <= self._start + self._length:
            is_midnight = moment.time() == midnight.time()
            day = "%d %b" if step > _DAY else "%a %d"
            label = day if is_midnight else "%H:%M" if step >= 60 else "%H:%M:%S"
            yield self._place(moment), moment.strftime(label)
            moment += timedelta(seconds=step)
