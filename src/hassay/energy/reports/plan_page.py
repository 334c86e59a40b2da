"""One scenario's plan, step by step and drawn against the optimum."""

from collections.abc import Iterator
from pathlib import Path

from hassay.energy.reports import charts
from hassay.energy.reports.results import money_format, money_unit
from hassay.energy.reports.tables import shown
from hassay.energy.scoring import Scoring
from hassay.report.page.shell import render

_TEMPLATE = Path(__file__).with_name("templates") / "plan.html.jinja"


def plan_page(scoring: Scoring, planner: str) -> str:
    problem, figures = scoring.problem, scoring.figures
    money = money_format([figures["tolerance"]])

    def listed(spec: str, **names: str) -> list[tuple[str, str]]:
        return [(label, shown(figures[name], spec)) for name, label in names.items()]

    def limit(kilowatts: float) -> str:
        return f"{kilowatts:g} kW".replace("inf kW", "none")

    result = listed(money, metric="Metric", bound="Bound", regret="Regret")
    result += listed(money, metric_none="With an idle battery", cost="Cost")
    energy = listed(
        "z.2f",
        import_kwh_house="Imported for the house",
        import_kwh_battery="Imported for the battery",
        export_kwh="Exported",
        curtailed_kwh="PV curtailed",
        battery_cycles="Into and out of the battery",
    )
    battery = [
        ("Capacity", f"{problem.capacity_kwh:g} kWh"),
        ("Charge limit", limit(problem.charge_kw)),
        ("Discharge limit", limit(problem.discharge_kw)),
        ("Round trip", f"{problem.charge_efficiency * problem.discharge_efficiency:.1%}"),
        ("Value of a kWh left", f"{problem.stored_energy_value:.4g}"),
    ]
    return render(
        _TEMPLATE,
        number=problem.id,
        planner=planner,
        figures=figures,
        money=money,
        unit=money_unit([problem.prices_in_cents]),
        facts={"Result": result, "Energy, kWh": energy, "Battery": battery},
        panels=charts.plan_panels(scoring),
        steps=_steps(scoring, money),
    )


def _steps(scoring: Scoring, money: str) -> Iterator[list[str]]:
    problem, outcome = scoring.problem, scoring.outcome
    for step, (command, cost, total) in enumerate(
        zip(scoring.planned.plan, outcome.costs, outcome.costs.cumsum(), strict=True)
    ):
        asked = f"{command.battery_kw:+z.2f} kW" if command.mode == "power" else command.mode
        powers = (
            *(outcome.battery_kw[step], outcome.grid_kw[step], outcome.stored_kwh[step + 1]),
            *(problem.load_kw[step], outcome.pv_kw[step]),
            problem.pv_kw[step] - outcome.pv_kw[step],
        )
        yield [
            f"{problem.time_of(step):%d %b %H:%M}",
            asked,
            *(f"{power:z.2f}" for power in powers),
            *(f"{series[step]:g}" for series in (problem.import_price, problem.export_price)),
            *(f"{amount:{money}}" for amount in (cost, total)),
        ]
