"""Self-contained HTML pages: one plan, a comparison, a league."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import jinja2

from hassay.energy.referee import play
from hassay.energy.reports import charts, tables
from hassay.energy.reports.comparison import Comparison, League
from hassay.energy.scoring import Scoring
from hassay.report.text import printable

_STEP_HEADINGS = (
    *("Time", "Asked", "Import price", "Export price", "Load kW", "PV kW", "Curtailed kW"),
    *("Battery kW", "Grid kW", "Stored kWh", "Cost", "Cost so far"),
)

Facts = Iterable[tuple[str, list[tuple[str, str]]]]


def _page(
    title: str, facts: Facts, chart: str, headings: Sequence[str], rows: Iterable[list[str]]
) -> str:
    source = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True)
    page = template.render(title=title, facts=facts, chart=chart, headings=headings, rows=rows)
    return printable(page)


def plan_page(scoring: Scoring, planner: str) -> str:
    problem, outcome, figures = scoring.problem, scoring.outcome, scoring.figures

    def listed(spec: str, **names: str) -> list[tuple[str, str]]:
        return [(label, tables.shown(figures[name], spec)) for name, label in names.items()]

    money = listed("z.4f", metric="Metric", bound="Bound", regret="Regret", cost="Cost")
    energy = listed(
        "z.2f",
        import_kwh_house="Imported for the house",
        import_kwh_battery="Imported for the battery",
        export_kwh="Exported",
        curtailed_kwh="Curtailed",
        battery_cycles="Battery throughput",
    )
    battery = [
        ("Capacity", f"{problem.capacity_kwh:g} kWh"),
        ("Charge limit", f"{problem.charge_kw:g} kW".replace("inf kW", "none")),
        ("Discharge limit", f"{problem.discharge_kw:g} kW".replace("inf kW", "none")),
        ("Round trip", f"{problem.charge_efficiency * problem.discharge_efficiency:.1%}"),
        ("Value of a kWh left", f"{problem.stored_energy_value:.4g}"),
    ]
    rows = []
    for step, (command, cost, total) in enumerate(
        zip(scoring.planned.plan, outcome.costs, outcome.costs.cumsum(), strict=True)
    ):
        asked = f"{command.battery_kw:+z.2f} kW" if command.mode == "power" else command.mode
        powers = (
            *(problem.load_kw[step], outcome.pv_kw[step]),
            problem.pv_kw[step] - outcome.pv_kw[step],
            *(outcome.battery_kw[step], outcome.grid_kw[step], outcome.stored_kwh[step + 1]),
        )
        prices = (f"{series[step]:g}" for series in (problem.import_price, problem.export_price))
        when = f"{problem.time_of(step):%Y-%m-%d %H:%M}"
        rows.append([when, asked, *prices, *(f"{n:z.2f}" for n in (*powers, cost, total))])
    return _page(
        f"Scenario {problem.id}: {planner}",
        [
            ("Result", listed("z.1%", score="Score") + money),
            ("Energy, kWh", energy),
            ("Battery", battery),
        ],
        charts.plan_chart(outcome, scoring.low, play(problem, scoring.best.plan)),
        _STEP_HEADINGS,
        rows,
    )


def comparison_page(comparison: Comparison) -> str:
    runs = [("A", tables.run_line(comparison.a)), ("B", tables.run_line(comparison.b))]
    return _page(
        "Comparison of two runs",
        [("Runs", runs), *tables.summaries(comparison)],
        charts.comparison_chart(comparison) if comparison.scored else "",
        tables.PAIR_HEADINGS,
        map(tables.pair_cells, comparison.pairs),
    )


def league_page(league: League) -> str:
    return _page(
        tables.league_title(league),
        [],
        charts.league_chart(league),
        tables.LEAGUE_HEADINGS,
        tables.league_cells(league),
    )
