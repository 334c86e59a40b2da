"""Pictures of plans and comparisons, as SVG to put in a page."""

import io
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates
from matplotlib.figure import Figure

from hassay.energy.referee import Played
from hassay.energy.reports.comparison import Comparison, League
from hassay.report.text import printable

# Told apart with any kind of colour vision.
_BLUE, _ORANGE, _GREEN, _RED, _GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#555555"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "hassay",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
}


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(text, format="svg", metadata=unsigned)
    return text.getvalue()[text.getvalue().index("<svg") :]


def _legend(axes: Any) -> None:
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=6, borderaxespad=0.2)


@matplotlib.rc_context(_STYLE)
def plan_chart(outcome: Played, low: Played, best: Played) -> str:
    problem = outcome.problem
    times = [problem.time_of(step).replace(tzinfo=None) for step in range(problem.steps + 1)]
    edges = dates.date2num(times)  # type: ignore[no-untyped-call]
    figure = Figure(figsize=(11, 9.5), layout="constrained")
    prices, home, flows, store = figure.subplots(4, sharex=True)

    def draw(axes: Any, values: Any, label: str, colour: str, **style: Any) -> None:
        style.setdefault("baseline", 0 if style.get("fill") else None)
        axes.stairs(values, edges, label=label, color=colour, **style)

    draw(prices, problem.import_price, "Import price", _RED)
    draw(prices, problem.export_price, "Export price", _BLUE)
    draw(home, problem.pv_kw, "PV curtailed", _ORANGE, fill=True, alpha=0.2)
    draw(home, outcome.pv_kw, "PV used", _ORANGE, fill=True, alpha=0.7)
    draw(home, problem.load_kw, "Load", "black")
    draw(flows, outcome.battery_kw, "Battery (+ discharges)", _GREEN, fill=True, alpha=0.6)
    draw(flows, outcome.grid_kw, "Grid (+ imports)", _BLUE)
    store.plot(edges, outcome.stored_kwh, label="This plan", color=_GREEN, linewidth=2.5)
    store.plot(edges, best.stored_kwh, label="The optimum", color="black", linewidth=1, ls="--")
    if low is not outcome:
        draw(home, problem.pv10_kw, "PV10", _GREY, linestyle=":")
        store.plot(edges, low.stored_kwh, label="Under PV10", color=_GREY, linestyle=":")
    store.axhspan(0, problem.reserve_kwh, label="Reserve", color=_RED, alpha=0.15, linewidth=0)
    store.set_ylim(0, problem.capacity_kwh * 1.04 or 1)
    store.set_xlim(edges[0], edges[-1])
    store.xaxis_date()
    locator = store.xaxis.get_major_locator()
    store.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    for axes, unit in ((prices, "per kWh"), (home, "kW"), (flows, "kW"), (store, "kWh stored")):
        axes.set_ylabel(unit)
        _legend(axes)
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def comparison_chart(comparison: Comparison) -> str:
    figure = Figure(figsize=(11, 4), layout="constrained")
    metric, runtime = figure.subplots(1, 2, width_ratios=(2, 1))
    changes = np.sort(comparison.changes("metric"))
    edges = np.arange(len(changes) + 1)
    metric.stairs(np.minimum(changes, 0), edges, fill=True, color=_BLUE, label="B better")
    metric.stairs(np.maximum(changes, 0), edges, fill=True, color=_RED, label="B worse")
    metric.axhline(changes.mean(), color="black", linestyle="--", linewidth=1, label="Mean")
    metric.set(xlabel="Scenarios, from most improved to most worsened", ylabel="Metric, B less A")
    metric.locator_params(axis="x", integer=True)
    _legend(metric)
    for label, colour, run in (("A", _GREY, comparison.a), ("B", _ORANGE, comparison.b)):
        seconds = [run.rows[pair.id].figure("runtime_s") for pair in comparison.scored]
        runtime.ecdf(seconds, label=label, color=colour)
    runtime.set(xlabel="Planning time, s", ylabel="Share of scenarios done")
    _legend(runtime)
    return _svg(figure)


@matplotlib.rc_context(_STYLE)
def league_chart(league: League) -> str:
    figure = Figure(figsize=(11, 1 + 0.5 * len(league.ranked)), layout="constrained")
    axes = figure.subplots()
    metrics = np.array([league.figures(run, "metric") for run in league.ranked])
    behind = metrics - (league.bounds or metrics.min(axis=0))
    names = [printable(league.name(run))[-50:] for run in league.ranked]
    axes.boxplot(
        behind.T,
        tick_labels=names,
        orientation="horizontal",
        widths=0.6,
        medianprops={"color": _RED},
        flierprops={"markersize": 3},
    )
    axes.invert_yaxis()
    floor = "the bound" if league.bounds else "the best of these"
    axes.set_xlabel(f"Metric above {floor}, by scenario (lower is better)")
    return _svg(figure)
