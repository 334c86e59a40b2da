"""The time column. Every spelling is read strictly, and what reads two ways is refused."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import pairwise

from hassay.energy.series.cells import Cell

_DAY = timedelta(days=1)
_SERIAL_EPOCH = datetime(1899, 12, 30)
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?"
_CLOCK_FORMATS = (
    "%H:%M",
    "%H:%M:%S",
    "%H:%M:%S.%f",
    "%I:%M%p",
    "%I:%M:%S%p",
    "%I:%M:%S.%f%p",
    "%I%p",
)
_TIME = re.compile(
    rf"(?i)(?P<before>.*?)(?<![\d:])(?P<clock>{_CLOCK}|\d\d? ?[ap]m)(?![\d:])(?: ?(?:uhr|hrs|h)\b)?"
    r"(?: ?\(?(?P<utc>Z\b|UTC|GMT)? ?(?P<offset>[-+]\d\d?(?::?\d\d)?)?\)?(?: \([a-z ]+\))?$"
    r"|(?P<after>,? .*))"
)
_ISO = re.compile(
    r"\d{4}-?\d\d-?\d\d(?:[T ]\d\d(?::?\d\d(?::?\d\d(?:\.\d+)?)?)?(?:Z|[-+][\d:]+)?)?"
)
# The end may have a date of its own, and a zone may follow for both.
_RANGE = re.compile(
    rf"(?i)(?P<start>.*?(?<![\d:])(?P<from>{_CLOCK})(?:Z| ?[-+]\d\d:?\d\d(?=/| - ))?)"
    r"(?P<joint> ?[-\N{EN DASH}\N{EM DASH}/] ?| to )"
    rf"(?:\S{{6,10}}[T ])?(?P<to>{_CLOCK})(?P<zone>\D.*)?"
)
# A weekday, in any language if the date has no other word, and the small words of English dates.
_FILLER = re.compile(
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|^[^\W\d]+(?=\W+\d+\W+\d+\W+\d+\W*$)"
    r"|(?<=\d)(st|nd|rd|th|t$)|\b(at|of)\b"
)
_NAMED_MONTH = (
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%Y %B %d"),
    *("%d %b %y", "%d %B %y", "%b %d %y", "%B %d %y"),
)
_BY_ORDER = {
    "dmy": ("%d %m %Y", "%d %m %y"),
    "mdy": ("%m %d %Y", "%m %d %y"),
    "ymd": ("%y %m %d", "%y %b %d"),
}


def read_times(
    cells: Sequence[Cell], date_order: str | None, zone: tzinfo | None
) -> list[datetime]:
    """The start of each row's step, in the file's order.

    They have fixed offsets or none at all, so that subtracting them gives the time that passed.
    """
    texts, lengths = _without_ends(cells)
    times = _in_the_one_order(cells, texts, date_order)
    if zone:
        times = _in_zone(cells, times, zone)
    for cell, each in zip(cells, times, strict=True):
        if bool(each.tzinfo) != bool(times[0].tzinfo):
            raise cell.fault("differs from the first row in having an offset; give --time-zone")
    if lengths:
        _require_whole_steps(cells, times, lengths)
    return times


def _without_ends(cells: Sequence[Cell]) -> tuple[list[str], list[timedelta]]:
    """`10:00-10:30` is a range, and `10:00-05:00` has an offset. The other rows show which."""
    texts = [" ".join(cell.text.replace("\N{MINUS SIGN}", "-").split()) for cell in cells]
    ranges = []
    with suppress(ValueError):
        for text in texts:
            if not (found := _RANGE.fullmatch(text)):
                break
            ranges.append((found, _clock(found["from"]), _clock(found["to"])))
    if len(ranges) < len(texts):
        return texts, []
    ends = {end for _, _, end in ranges}
    lengths = [(end - start) % _DAY or _DAY for _, start, end in ranges]
    # An offset changes only with the clocks, by an hour. The end of a range keeps pace.
    keeps_pace = len(ends) > 2 or (len(ends) == 2 and len(set(lengths)) == 1)
    is_whole_day = min(lengths) > _DAY - timedelta(minutes=2)
    if keeps_pace or is_whole_day or ranges[0][0]["joint"] not in ("-", " -"):
        return [found["start"] + _zone_after(found) for found, _, _ in ranges], lengths
    if len(ends) == 2 and max(ends) - min(ends) != timedelta(hours=1):
        raise cells[0].fault("could end in an offset or be a range; give only each step's start")
    return texts, []


def _zone_after(found: re.Match[str]) -> str:
    return (found["zone"] or "") if found["start"].endswith(found["from"]) else ""


def _require_whole_steps(
    cells: Sequence[Cell], times: list[datetime], lengths: list[timedelta]
) -> None:
    step = Counter(b - a for a, b in pairwise(sorted(times))).most_common(1)[0][0]
    # A range may end at 10:29, and on the night of a clock change it may seem an hour out.
    slack = [timedelta(seconds=seconds) for seconds in (0, 1, 60)]
    for cell, start, length in zip(cells, times, lengths, strict=True):
        short = (step - length) % (timedelta(hours=1) if start.hour < 4 else _DAY)
        if step and short not in slack:
            minutes = [f"{span / timedelta(minutes=1):g}" for span in (length, step)]
            raise cell.fault(f"is a range of {minutes[0]} minutes, and the step is {minutes[1]}")


def _in_the_one_order(cells: Sequence[Cell], texts: list[str], order: str | None) -> list[datetime]:
    """Where dates read two ways, only an unbroken series settles it."""
    readings: dict[str, list[datetime]] = {}
    for each in [order] if order else _BY_ORDER:
        times = readings[each] = []
        with suppress(ValueError, OverflowError):
            times.extend(_time(text, each, is_given=bool(order)) for text in texts)
    if (most := max(map(len, readings.values()))) < len(cells):
        raise cells[most].fault(_why_unread(texts[most]))
    breaks = {each: _breaks(times) for each, times in readings.items() if len(times) == most}
    best = [each for each in breaks if breaks[each] == min(breaks.values())]
    for row, ways in enumerate(zip(*(readings[each] for each in best), strict=True)):
        if len(set(ways)) > 1:
            dates = " or ".join(dict.fromkeys(f"{way:%Y-%m-%d}" for way in ways))
            raise cells[row].fault(f"is ambiguous: {dates}? Give --date-order {' or '.join(best)}")
    return readings[best[0]]


def _why_unread(text: str) -> str:
    if named := re.search(r"\d ?\(?(?![AP]M\b|UTC|GMT)([A-Z]{3,4}(/[A-Z]{3,4})?)\)?$", text):
        return f"names its zone as {named[1]}, which is ambiguous; remove it, and give --time-zone"
    return "is not a date and time, such as 2026-06-15 13:30"


def _breaks(times: list[datetime]) -> int:
    steps = [b - a for a, b in pairwise(sorted(each.replace(tzinfo=None) for each in times))]
    return sum(a != b for a, b in pairwise(steps)) + sum(step > _DAY for step in steps)


def _time(text: str, order: str, is_given: bool) -> datetime:
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):  # a spreadsheet's count of days
        return _SERIAL_EPOCH + timedelta(minutes=round(float(text.replace(",", ".")) * 1440))
    if re.fullmatch(r"\d{10}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    if re.fullmatch(r"\d{12}(\d\d)?", text):
        text = f"{text[:8]}T{text[8:]}"
    if _ISO.fullmatch(text) and text[11:13] != "24":
        read = datetime.fromisoformat(text)
    elif found := _TIME.fullmatch(text):
        day = _date(found["before"] + (found["after"] or ""), order, is_given)
        read = datetime.combine(day, time(), _offset(found)) + _clock(found["clock"])
    else:
        read = datetime.combine(_date(text, order, is_given), time())
    if not timedelta(hours=-12) <= (read.utcoffset() or timedelta()) <= timedelta(hours=14):
        raise ValueError("no zone has this offset")
    # Spreadsheets keep times as fractions of a day, which can come back a moment off.
    return (read + timedelta(seconds=0.5)).replace(microsecond=0)


def _offset(found: re.Match[str]) -> tzinfo | None:
    """UTC+01:00 is ahead of UTC, as everywhere but in POSIX's TZ."""
    if not (written := found["offset"]):
        return UTC if found["utc"] else None
    digits = written[1:].replace(":", "")
    hours, minutes = (digits, "0") if len(digits) < 3 else (digits[:-2], digits[-2:])
    return timezone(int(f"{written[0]}1") * timedelta(hours=int(hours), minutes=int(minutes)))


@lru_cache(4096)
def _clock(text: str) -> timedelta:
    text = re.sub(r" |(?<=\D)\.|(?<=[.,]\d{6})\d+", "", text).replace(",", ".")
    if text in ("24:00", "24:00:00"):
        return _DAY
    return _strictly(text, _CLOCK_FORMATS) - datetime(1900, 1, 1)


@lru_cache(4096)
def _date(text: str, order: str, is_given: bool) -> date:
    words = " ".join(re.findall(r"\d+|[^\W\d]+", _FILLER.sub("", text.strip())))
    by_order = _BY_ORDER[order][: None if is_given or order != "ymd" else 1]
    formats = ("%Y %m %d", *by_order, *_NAMED_MONTH, *(["%Y%m%d"] if len(words) == 8 else []))
    return _strictly(re.sub(r"(?i)\bsept\b", "sep", words), formats).date()


def _strictly(text: str, formats: Sequence[str]) -> datetime:
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(text, each)
    raise ValueError("no format fits")


def _in_zone(cells: Sequence[Cell], times: list[datetime], zone: tzinfo) -> list[datetime]:
    placed = list(times)
    repeated: dict[date, list[int]] = {}  # the rows in the hour that comes twice
    for row, local in enumerate(times):
        if local.tzinfo:
            continue
        first, second = _fixed(local, zone, 0), _fixed(local, zone, 1)
        if first > second:
            raise cells[row].fault(f"does not exist in {zone}, where the clocks went forward")
        if first < second:
            repeated.setdefault(local.date(), []).append(row)
        placed[row] = first
    for rows in repeated.values():
        for row, fold in zip(rows, _folds(cells, times, placed, rows, zone), strict=True):
            placed[row] = _fixed(times[row], zone, fold)
    return placed


def _fixed(local: datetime, zone: tzinfo, fold: int) -> datetime:
    offset = local.replace(tzinfo=zone, fold=fold).utcoffset()
    return local.replace(tzinfo=timezone(offset or timedelta()))


def _folds(
    cells: Sequence[Cell],
    times: list[datetime],
    placed: list[datetime],
    rows: list[int],
    zone: tzinfo,
) -> list[int]:
    """Which time round each row is: the one way in which they and their neighbours run evenly."""
    before, after = placed[max(rows[0] - 1, 0) : rows[0]], placed[rows[-1] + 1 : rows[-1] + 2]
    for turn in range(len(rows), -1, -1) if before or after else ():
        for early in (0, 1):
            folds = [early] * turn + [1 - early] * (len(rows) - turn)
            run = [_fixed(times[row], zone, fold) for row, fold in zip(rows, folds, strict=True)]
            steps = {b - a for a, b in pairwise([*before, *run, *after])}
            # Hourly rows that a spreadsheet sorted newest first look like those written so.
            if len(steps) == 1 and any(steps) and (steps != {-timedelta(hours=1)} or len(rows) < 2):
                return folds
    if (before or after) and len({times[row] for row in rows}) == len(rows):
        return [0] * len(rows)  # rows are missing, which is reported as a gap
    raise cells[rows[0]].fault(
        f"comes twice in {zone}, where the clocks went back, and the order of the rows does not "
        "show which is which; put them in the order in which they happened, or give offsets"
    )
