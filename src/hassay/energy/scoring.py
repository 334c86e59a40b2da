"""One scenario's result: the plan's outcome, set between no battery and the bound."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hassay.energy.optimum.solver import solve_futures
from hassay.energy.plan import Command, Plan
from hassay.energy.planners.base import Planned
from hassay.energy.referee import Played, play
from hassay.energy.scenario import DispatchProblem

FIGURES = (
    *("metric", "cost", "cost_pv10", "import_kwh_battery", "import_kwh_house", "export_kwh"),
    *("soc_min", "soc_final", "battery_cycles", "carbon_g", "curtailed_kwh", "shortfall_kwh"),
    *("overdraw_kwh", "bound", "bound_proven", "regret", "score", "metric_none"),
    *("regret_forecast", "gain_forecast", "tolerance", "runtime_s", "plan_series"),
)


def failure(error: str) -> dict[str, Any]:
    return {**dict.fromkeys(FIGURES), "failed": True, "error": error[:1000]}


@dataclass
class Scoring:
    problem: DispatchProblem
    planned: Planned
    time_limit: float

    def __post_init__(self) -> None:
        self.best, self.best_low = self.planned.solutions or solve_futures(
            self.problem, self.time_limit
        )
        self.outcome, self.low = self._play(self.planned.plan, self.planned.low_plan)

    def _play(self, plan: Plan, low_plan: Plan | None = None) -> tuple[Played, Played]:
        forecast = play(self.problem, plan)
        if not self.problem.has_low_future:
            return forecast, forecast
        return forecast, play(self.problem.low_future(), low_plan or plan)

    @cached_property
    def figures(self) -> dict[str, Any]:
        problem, outcome = self.problem, self.outcome
        idle, idle_low = self._play([Command("idle")] * problem.steps)
        metric = problem.blend(outcome.metric, self.low.metric)
        bound = problem.blend(self.best.bound, self.best_low.bound)
        metric_none = problem.blend(idle.metric, idle_low.metric)
        dearest = float(np.abs([problem.import_price, problem.export_price]).max())

        def above(value: float, floor: float) -> float:
            """The solver's tolerance is no difference."""
            return 0.0 if abs(value - floor) <= 2e-6 * dearest + 1e-9 else value - floor

        regret, gain = above(metric, bound), above(metric_none, bound)
        for_battery = math.fsum(outcome.imported_for_battery)
        figures = {
            "metric": metric,
            "cost": outcome.cost,
            "cost_pv10": self.low.cost if problem.pv10_weight else None,
            "import_kwh_battery": for_battery,
            "import_kwh_house": math.fsum(outcome.imported) - for_battery,
            "export_kwh": math.fsum(outcome.exported),
            "soc_min": float(outcome.stored_kwh.min()),
            "soc_final": float(outcome.stored_kwh[-1]),
            "battery_cycles": outcome.throughput_kwh,
            "carbon_g": outcome.carbon_g,
            "curtailed_kwh": math.fsum(problem.pv_kw - outcome.pv_kw) * problem.hours,
            "shortfall_kwh": outcome.shortfall_kwh,
            "overdraw_kwh": outcome.overdraw_kwh,
            "bound": bound,
            "bound_proven": self.best.is_proven and self.best_low.is_proven,
            "regret": regret,
            "score": 1 - regret / gain if gain > 0 else None,
            "metric_none": metric_none,
            "regret_forecast": above(outcome.metric, self.best.bound),
            "gain_forecast": above(idle.metric, self.best.bound),
            # A hundredth of a penny, whether prices are in pence or in pounds.
            "tolerance": 0.01 if problem.prices_in_cents or dearest >= 3 else 0.0001,
            "runtime_s": round(self.planned.runtime_s, 6),
        }
        tidy = {
            name: round(value, 11) + 0.0 if isinstance(value, float) else value
            for name, value in figures.items()
        }
        return {**tidy, "failed": False, "error": None}
