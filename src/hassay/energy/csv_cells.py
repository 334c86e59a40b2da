"""Numbers and times, as spreadsheets spell them. One spelling is settled for the whole file."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from itertools import pairwise
from typing import NamedTuple

from dateutil import parser

from hassay.base.errors import CannotRun


class Cell(NamedTuple):
    where: str  # the file and row
    column: str
    text: str

    def fault(self, problem: str) -> CannotRun:
        return CannotRun(f"{self.where}: {self.column} {self.text[:40]!r} {problem}")


_DECORATION = str.maketrans("\N{MINUS SIGN}", "-", "£$€' ")
_NUMBER = {
    point: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{point}]\d*)?|[{point}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}


def read_numbers(cells: Sequence[Cell], delimiter: str, decimal: str | None) -> list[float]:
    texts = [re.sub(r"^\((.+)\)$", r"-\1", cell.text.translate(_DECORATION)) for cell in cells]
    points = [decimal] if decimal else [".", ","]
    for cell, text in zip(cells, texts, strict=True):
        fitting = [point for point in points if _NUMBER[point].fullmatch(text)]
        if not text:
            raise cell.fault("is empty; fill in the gap")
        if not fitting and any(pattern.fullmatch(text) for pattern in _NUMBER.values()):
            raise cell.fault(f"does not use {points[0]!r} as its decimal mark, as the rest do")
        if not fitting:
            raise cell.fault("is not a number")
        points = fitting
    if len(points) > 1:
        marks = "," if delimiter == "," else ".,"
        for cell in cells:
            if set(marks) & set(cell.text):
                raise cell.fault(
                    "could be a fraction or thousands; give --decimal . or --decimal ,"
                )
    group = "," if points[0] == "." else "."
    return [float(text.replace(group, "").replace(",", ".")) for text in texts]


# It may follow a weekday or the time.
_SHORT_DATE = re.compile(
    r"(?:[^\W\d]+\.?,? |(?P<clock>\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?),? )?"
    r"(?P<date>\d\d?(?:[-/.] ?| )\d\d?(?:[-/.] ?| )(?:\d{4}|\d\d))(?![\d:])[.,]?(?P<rest>.*)"
)
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d|\d{8}")
_SERIAL_EPOCH = datetime(1899, 12, 30)


def read_times(
    cells: Sequence[Cell], date_order: str | None, zone: tzinfo | None
) -> list[datetime]:
    """In the file's order. Where dates read two ways, only an unbroken series settles it."""
    short = next((cell for cell in cells if _SHORT_DATE.match(cell.text)), None)
    readings, faults = [], []
    for order in [date_order] if date_order or not short else ["dmy", "mdy"]:
        times: list[datetime] = []
        try:
            times.extend(_time(cell, order) for cell in cells)
            readings.append(_placed(cells, times, zone))
        except CannotRun as fault:
            faults.append((len(times), fault))
    if not readings:
        raise max(faults, key=lambda pair: pair[0])[1]
    readings.sort(key=_breaks)
    first, last = readings[0], readings[-1]
    if short and first != last and _breaks(first) == _breaks(last):
        raise short.fault("is ambiguous: day or month first? Give --date-order dmy or mdy")
    return first


def _breaks(times: list[datetime]) -> int:
    steps = [later - earlier for earlier, later in pairwise(times)]
    return sum(one != other for one, other in pairwise(steps))


def _time(cell: Cell, order: str | None) -> datetime:
    text = cell.text
    try:
        if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's count of days
            return _SERIAL_EPOCH + timedelta(minutes=round(float(text.replace(",", ".")) * 1440))
        if re.fullmatch(r"\d{10}(\d{3})?", text):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        if short := _SHORT_DATE.match(text):
            parts = dict(zip(order or "", re.findall(r"\d+", short["date"]), strict=False))
            if len(parts["d"]) > 2:
                raise ValueError("the year does not come first")
            year = int(parts["y"]) + (2000 if len(parts["y"]) <= 2 else 0)
            day = date(year, int(parts["m"]), int(parts["d"]))
            text = f"{day} {short['clock'] or ''}".strip() + short["rest"]
        if end_of_day := re.fullmatch(r"(.{10})[ T]24:00(?::00)?", text):
            return datetime.fromisoformat(end_of_day[1]) + timedelta(days=1)
        time = _spelled(text)
    except (ValueError, OverflowError):
        raise cell.fault("is not a date and time, such as 2026-06-15 13:30") from None
    # Spreadsheets keep times as fractions of a day, which can come back a moment off.
    return (time + timedelta(seconds=0.5)).replace(microsecond=0)


def _spelled(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        one: datetime = parser.parse(text, default=datetime(2001, 1, 1), tzinfos=_named_zone)
    # What is read alike under other assumptions rests on none.
    dayfirst = not _YEAR_FIRST.search(text)
    other = parser.parse(text, default=datetime(2003, 3, 3), dayfirst=dayfirst, tzinfos=_named_zone)
    if one != other:
        raise ValueError("a part of the date is missing, or its order is unclear")
    return one


def _named_zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("a zone's abbreviation is ambiguous")
    return None if offset is None else timezone(timedelta(seconds=offset))


def _placed(cells: Sequence[Cell], times: list[datetime], zone: tzinfo | None) -> list[datetime]:
    """With fixed offsets or none at all, so that subtracting them gives the time that passed."""
    placed, seen = [], set()
    is_reversed = times[0].replace(tzinfo=None) > times[-1].replace(tzinfo=None)
    for cell, time in zip(cells, times, strict=True):
        if zone and not time.tzinfo:
            local = time.replace(tzinfo=zone, fold=(time in seen) != is_reversed)
            seen.add(time)
            if local.astimezone(UTC).astimezone(zone).replace(tzinfo=None) != time:
                raise cell.fault(f"does not exist in {zone}, where the clocks went forward")
            time = time.replace(tzinfo=timezone(local.utcoffset() or timedelta()))
        placed.append(time)
        if bool(time.tzinfo) != bool(placed[0].tzinfo):
            raise cell.fault("differs from the first row in having an offset; give --time-zone")
    return placed
