"""The optimum and the two baselines."""

from hassay.energy.optimum.solver import solve_futures
from hassay.energy.plan import Command
from hassay.energy.planners.base import Planned, Planner, Stopwatch
from hassay.energy.scenario import DispatchProblem


class Optimal(Planner):
    """It is told which future comes, so it marks the bound."""

    def plan(self, problem: DispatchProblem) -> Planned:
        with Stopwatch() as watch:
            forecast, low = solve_futures(problem, self.job.time_limit)
        return Planned(forecast.plan, watch.seconds, low.plan, (forecast, low))


class NoBattery(Planner):
    mode = "idle"

    def plan(self, problem: DispatchProblem) -> Planned:
        with Stopwatch() as watch:
            plan = [Command(self.mode)] * problem.steps
        return Planned(plan, watch.seconds)


class SelfConsumption(NoBattery):
    mode = "self_consumption"
