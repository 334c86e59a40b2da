"""A replay as one page: a timeline of what each side did alone. It loads and runs nothing."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib.resources import files

import jinja2

from hassay.report.model import Report
from hassay.report.text import as_data, clock, printable

_MOST_ROWS = 500
_MOST_TICKS = 8
_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 86400, 2 * 86400, 7 * 86400)


def render(report: Report, prefix: str) -> str:
    if report.error or not report.period:
        return ""
    start, end = map(datetime.fromisoformat, report.period)
    end = max([end, *(datetime.fromisoformat(one.time) for one in report.differences[-1:])])

    def percent(time: str) -> str:
        share = (datetime.fromisoformat(time) - start) / max(end - start, timedelta(seconds=1))
        return f"{100 * max(0, share):.2f}"

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(clock=clock, data=as_data, percent=percent)
    page = environment.from_string(files(__package__).joinpath("replay.html").read_text("utf-8"))
    text = page.render(report=report, ticks=list(_ticks(start, end)), most=_MOST_ROWS)
    return printable(text).encode("ascii", "xmlcharrefreplace").decode()


def _ticks(start: datetime, end: datetime) -> Iterator[tuple[str, str]]:
    span = (end - start).total_seconds()
    step = next((size for size in _STEPS if span / size <= _MOST_TICKS), 60 * 86400)
    label = "%a %d" if step >= 86400 else "%H:%M" if step >= 60 else "%H:%M:%S"
    midnight = start.replace(hour=0, minute=0, second=0)
    moment = midnight + timedelta(seconds=-((midnight - start).total_seconds() // step) * step)
    while moment <= end:
        yield moment.isoformat(), moment.strftime(label)
        moment += timedelta(seconds=step)
