"""Charts for templates/charts.html.jinja.

Only the lines are stretched to fit. The labels are the page's own text, so they read at any width.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import numpy as np

from hassay.energy.plan_series import PlanSeries, levels, means
from hassay.energy.scoring import Scoring
from hassay.report.axes import round_times, round_values

_SIZE = 1000  # of the box in which paths are drawn, each way
_MOST_BARS = 300

Mark = tuple[float, str]  # a percentage along an axis, and its label


class Trace(NamedTuple):
    name: str
    colour: str  # one of the shell's
    style: Literal["line", "area", "pale", "dashes", "band"]
    values: Sequence[float]
    edges: Sequence[float]  # from 0 to 1: as many as the values for a line, one more for steps


@dataclass
class Panel:
    title: str
    traces: list[Trace]
    times: list[Mark]
    top: float = 0  # the axis reaches this at least

    def __post_init__(self) -> None:
        values = [0, self.top, *(value for trace in self.traces for value in trace.values)]
        self._ticks = round_values(min(values), max(values), 3)

    @property
    def marks(self) -> list[Mark]:
        return [(self._y(tick) * 100 / _SIZE, f"{tick:z,.6g}") for tick in self._ticks]

    def path(self, trace: Trace) -> str:
        xs, ys = [round(edge * _SIZE, 1) for edge in trace.edges], list(map(self._y, trace.values))
        if len(xs) == len(ys):
            return "M" + " ".join(f"{x:g},{y:g}" for x, y in zip(xs, ys, strict=True))
        steps = "".join(f"V{y:g}H{x:g}" for y, x in zip(ys, xs[1:], strict=True))
        if trace.style in ("area", "pale"):
            return f"M0,{self._y(0):g}{steps}V{self._y(0):g}Z"
        return f"M0,{ys[0]:g}{steps}"

    def _y(self, value: float) -> float:
        return round(_SIZE * (self._ticks[-1] - value) / (self._ticks[-1] - self._ticks[0]), 1)


class Spread(NamedTuple):
    """Percentages along an axis: the least, the quartiles and the most."""

    name: str
    places: list[float]


def plan_panels(scoring: Scoring) -> list[Panel]:
    problem, plan = scoring.problem, PlanSeries.of(scoring)
    edges, times = _edges(plan), _times(plan)
    home = [
        Trace("PV used", "amber", "area", means(scoring.outcome.pv_kw), edges),
        Trace("Load", "text", "line", plan.load_kw, edges),
    ]
    if scoring.figures["curtailed_kwh"] > 1e-6:
        home.insert(0, Trace("PV curtailed", "amber", "pale", plan.pv_kw, edges))
    flows = [
        Trace("Battery, + discharges", "green", "area", plan.battery_kw, edges),
        Trace("Grid, + imports", "blue", "line", plan.grid_kw, edges),
    ]
    stored = [
        Trace("Reserve", "red", "pale", [problem.reserve_kwh], [0, 1]),
        Trace("The optimum", "soft", "band", plan.optimum_kwh, edges),
        Trace("This plan", "green", "line", plan.stored_kwh, edges),
    ]
    if scoring.low is not scoring.outcome:
        home.append(Trace("PV in the low case", "amber", "dashes", means(problem.pv10_kw), edges))
        stored.append(Trace("In the low case", "green", "dashes", levels(scoring.low), edges))
    return [
        _prices(plan),
        Panel("Home, kW", home, times),
        Panel("Battery and grid, kW", flows, times),
        Panel("Stored, kWh", stored, times, problem.capacity_kwh),
    ]


def rival_panels(plans: list[tuple[str, str, PlanSeries]]) -> list[Panel]:
    """One scenario, and the plans for it, each with a name and a colour."""
    first = plans[0][2]
    edges, times = _edges(first), _times(first)

    def of_each(series: str) -> list[Trace]:
        return [
            Trace(name, colour, "line", getattr(plan, series), _edges(plan))
            for name, colour, plan in plans
        ]

    home = [
        Trace("PV", "amber", "area", first.pv_kw, edges),
        Trace("Load", "text", "line", first.load_kw, edges),
    ]
    optimum = Trace("The optimum", "soft", "band", first.optimum_kwh, edges)
    return [
        Panel("Stored, kWh", [optimum, *of_each("stored_kwh")], times),
        Panel("Grid, kW, + imports", of_each("grid_kw"), times),
        _prices(first),
        Panel("Home, kW", home, times),
    ]


def changes_panel(changes: list[float]) -> Panel:
    """In order of size, so the axis has no numbers that could be taken for scenarios'."""
    shares = np.linspace(0, 1, min(len(changes), _MOST_BARS))
    bars = np.quantile(changes, shares, method="nearest")
    edges = np.linspace(0, 1, len(bars) + 1).tolist()
    traces = [
        Trace("B is better", "blue", "area", np.minimum(bars, 0).tolist(), edges),
        Trace("B is worse", "red", "area", np.maximum(bars, 0).tolist(), edges),
        Trace("Mean", "text", "dashes", [float(np.mean(changes))], [0, 1]),
    ]
    return Panel("Metric, B less A", traces, [])


def spreads(named: list[tuple[str, list[float]]]) -> tuple[list[Spread], list[Mark]]:
    every = [0, *(value for _, values in named for value in values)]
    ticks = round_values(min(every), max(every), 4)

    def along(value: float) -> float:
        return round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 2)

    rows = [
        Spread(name, list(map(along, np.quantile(values, np.linspace(0, 1, 5)).tolist())))
        for name, values in named
    ]
    return rows, [(along(tick), f"{tick:z,.6g}") for tick in ticks]


def _prices(plan: PlanSeries) -> Panel:
    traces = [
        Trace("Import", "red", "line", plan.import_price, _edges(plan)),
        Trace("Export", "purple", "line", plan.export_price, _edges(plan)),
    ]
    return Panel("Price of a kWh", traces, _times(plan))


def _edges(plan: PlanSeries) -> list[float]:
    share = plan.point_minutes / plan.minutes
    return [min(1, point * share) for point in range(len(plan.import_price) + 1)]


def _times(plan: PlanSeries) -> list[Mark]:
    start, end = (moment.replace(tzinfo=UTC) for moment in (plan.start, plan.end))

    def label(moment: datetime) -> str:
        return f"{moment:%H:%M}" if moment.hour or moment.minute else f"{moment.day} {moment:%b}"

    ticks = round_times(start, end, UTC, 8)
    return [(round(100 * (tick - start) / (end - start), 2), label(tick)) for tick in ticks]
