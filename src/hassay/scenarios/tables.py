"""The tables that `hassay diag` prints."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from hassay.base.wording import aligned
from hassay.scenarios.adapter import Adapter, Plan, Points
from hassay.scenarios.comparing.values import States, all_series, in_zone

_ROWS_PER_HEADING = 30


class Column(NamedTuple):
    points: Points
    pattern: str = "g"

    def cell(self, moment: datetime) -> str:
        if moment not in self.points:
            return "-"
        text = format(self.points[moment], self.pattern)
        return text.removeprefix("-") if float(text) == 0 else text


def table(states: States, adapter: Adapter, zone: tzinfo) -> Iterator[str]:
    columns, key = _columns(states, adapter, zone)
    if not columns:
        yield from _with_headings(
            ["Entity", "State"], [[n, s["state"]] for n, s in sorted(states.items())]
        )
        return
    rows = [
        [_time(moment, zone), *(column.cell(moment) for column in columns.values())]
        for moment in sorted({moment for column in columns.values() for moment in column.points})
    ]
    yield from _with_headings(["Time", *columns], rows)
    yield from ("", *key)


def side_by_side(stored: States, rerun: States, adapter: Adapter, zone: tzinfo) -> Iterator[str]:
    before, key = _columns(stored, adapter, zone)
    after, other_key = _columns(rerun, adapter, zone)
    if not before or key != other_key:
        rows = [
            [name, *_pair(*(side.get(name, {}).get("state", "-") for side in (stored, rerun)))]
            for name in sorted(stored.keys() | rerun.keys())
        ]
        yield from _with_headings(["Entity", "Stored", "Recomputed "], rows)
        return
    pairs = {n: (before[n], after[n]) for n in before if n in after and n not in ("Load", "Solar")}
    times = sorted({t for pair in pairs.values() for column in pair for t in column.points})
    rows = [
        [
            _time(t, zone),
            *(c for old, new in pairs.values() for c in _pair(old.cell(t), new.cell(t))),
        ]
        for t in times
    ]
    yield from _with_headings(
        ["Time", *(f"{n} {side}" for n in pairs for side in ("S", "R "))], rows
    )
    yield from ("", "S is stored and R is recomputed; * marks a difference.", *key)
    means = [
        f"{name} {fmean(abs(old.points[t] - new.points[t]) for t in sorted(shared)):.3g}"
        for name, (old, new) in pairs.items()
        if (shared := old.points.keys() & new.points.keys())
    ]
    # Profit is cumulative, so one period's difference would count against all that follow.
    own = [pair for name, pair in pairs.items() if name != "Profit"]
    differing = sum(any(old.cell(t) != new.cell(t) for old, new in own) for t in times)
    yield f"{differing} of {len(rows)} periods differ. Mean absolute difference: {', '.join(means)}"


def _pair(stored: str, rerun: str) -> list[str]:
    return [stored, rerun + (" " if stored == rerun else "*")]


def _time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%a %H:%M}"


def _columns(states: States, adapter: Adapter, zone: tzinfo) -> tuple[dict[str, Column], list[str]]:
    """The columns by heading, and lines that say what they are."""
    states = in_zone(states, zone)
    if plan := adapter.plan(states):
        key = (
            "Power is in kW; + is discharge for Battery and import for Grid. Profit is cumulative."
        )
        return _plan_columns(plan), [key]
    series = dict(enumerate(all_series(states).values(), 1))
    lines = [f"[{at}] {one.name} {one.unit}".strip() for at, one in series.items()]
    return {f"[{at}]": Column(one.points) for at, one in series.items()}, lines


def _plan_columns(plan: Plan) -> dict[str, Column]:
    times, profit, total = plan.times, {}, 0.0
    for start, end in pairwise([*times, plan.end]):
        bought = plan.net("grid", start) * (end - start).total_seconds() / 3600
        total -= bought * (plan.buy if bought > 0 else plan.sell).get(start, 0)
        profit[start] = total
    columns = {
        "Buy": Column(plan.buy, ".3f"),
        "Sell": Column(plan.sell, ".3f"),
        "Battery": Column({t: plan.net("battery", t) for t in times}, ".2f"),
        "Grid": Column({t: plan.net("grid", t) for t in times}, ".2f"),
        "Load": Column({t: -plan.net("load", t) for t in times}, ".2f"),
        "Solar": Column({t: plan.net("solar", t) for t in times}, ".2f"),
    }
    for name, points in plan.charge.items():
        heading = "SoC" if len(plan.charge) == 1 else f"SoC {name}"
        columns[heading] = Column({t: points[t] for t in times if t in points}, ".1f")
    return columns | {"Profit": Column(profit, ".2f")}


def _with_headings(headings: list[str], rows: list[list[str]]) -> Iterator[str]:
    heading, *lines = aligned([headings, *rows])
    for position, line in enumerate(lines):
        if position % _ROWS_PER_HEADING == 0:
            yield from ("", heading)
        yield line
