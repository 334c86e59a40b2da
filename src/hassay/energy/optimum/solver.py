"""The best plan for one known future, and a proof of how good any plan can be.

Each step's cost curve is cut into straight segments, which fill from full discharge upwards.
Where the curve is convex they fill in order by themselves. Only a concave corner, which a
negative price or export above import makes, needs a binary to keep that order.
"""

import math
import time
from dataclasses import dataclass
from typing import Any

import highspy
import numpy as np

from hassay.energy.optimum.relaxation import sweep
from hassay.energy.optimum.step_costs import StepCosts
from hassay.energy.plan import Command, Plan
from hassay.energy.scenario import DispatchProblem, Values

_SHORTEST_KWH = 1e-9
_MOST_SIMPLEX_STEPS = 2000
_GAP = 1e-6  # of the price of a kWh
_OPTIONS: dict[str, Any] = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    "presolve": "off",  # it would remove the counts that make branching quick
    # On models this small and tight, these cost more than they find.
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_root_reduced_cost": False,
}


@dataclass(frozen=True)
class Solution:
    plan: Plan
    metric: float  # of the plan, by the solver's own reckoning
    bound: float  # no plan has a lower metric
    is_proven: bool  # the plan meets the bound; otherwise time ran out
    binaries: int


def solve_futures(problem: DispatchProblem, time_limit: float) -> tuple[Solution, Solution]:
    """For the forecast, and for the low case where that counts. The two share the time."""
    deadline = time.monotonic() + time_limit
    forecast = solve(problem, time_limit / (1 + problem.has_low_future))
    if not problem.has_low_future:
        return forecast, forecast
    return forecast, solve(problem.low_future(), deadline - time.monotonic())


def solve(problem: DispatchProblem, time_limit: float) -> Solution:
    deadline = time.monotonic() + time_limit
    costs = StepCosts(problem)
    model = _Model(problem, costs)
    gap = _GAP * max(float(np.abs(problem.buy).max()), float(np.abs(problem.sell).max()), 1e-3)

    # The relaxation is tight, and its moves are always possible, so it often settles the matter.
    highs = model.load() if problem.steps <= _MOST_SIMPLEX_STEPS else None
    if highs and _run(highs, deadline) == "kOptimal":
        bound, stored = highs.getInfo().objective_function_value, model.stored(highs)
    else:
        bound, stored = model.swept()
    metric, battery = model.read(stored)
    is_proven = not model.binaries or metric <= bound + gap
    if not is_proven and time.monotonic() < deadline:
        highs = highs or model.load()
        model.make_integral(highs)
        highs.setOptionValue("mip_abs_gap", gap)
        status = _run(highs, deadline)
        is_proven = status == "kOptimal"
        if status in ("kOptimal", "kTimeLimit"):
            bound = max(bound, highs.getInfo().mip_dual_bound)
        if highs.getSolution().value_valid:
            found = model.read(model.stored(highs))
            metric, battery = min((metric, battery), found, key=lambda pair: pair[0])

    pv = problem.load_kw - costs.grid(battery)[:, 0] - battery[:, 0]
    limits = np.where(pv < problem.pv_kw, np.maximum(pv, 0), math.inf)
    plan = [
        Command(battery_kw=power, pv_limit_kw=limit)
        for power, limit in zip(battery[:, 0].tolist(), limits.tolist(), strict=True)
    ]
    return Solution(plan, metric, min(bound, metric), is_proven, model.binaries)


def _run(highs: Any, deadline: float) -> str:
    highs.setOptionValue("time_limit", max(0.0, deadline - time.monotonic()))
    highs.run()
    status: str = highs.getModelStatus().name
    return status


class _Model:
    """Columns: the store after each step, the shortfall, the segments, the binaries."""

    def __init__(self, problem: DispatchProblem, costs: StepCosts) -> None:
        self._problem, self._costs = problem, costs
        corners = costs.corners()
        moves, values = costs.stored(corners), costs.cost(corners)
        self._first_move, self._first_cost = moves[:, 0], math.fsum(values[:, 0])
        lengths = np.diff(moves)
        is_real = lengths > _SHORTEST_KWH
        step, length, rise = np.nonzero(is_real)[0], lengths[is_real], np.diff(values)[is_real]

        # Neighbours on one straight line are one segment.
        bend = np.diff(rise / length, prepend=0)
        opens_step = np.diff(step, prepend=-1) > 0
        noise = 1e-9 * max(float(np.abs(rise / length).max(initial=0)), 1e-9)
        starts = np.flatnonzero(opens_step | (np.abs(bend) > noise))
        self._step = step[starts]
        self._length = np.add.reduceat(length, starts)
        self._slope = np.add.reduceat(rise, starts) / self._length
        self._is_concave = (bend[starts] < 0) & ~opens_step[starts]
        self._run = np.cumsum(self._is_concave | opens_step[starts])  # of convex segments
        self.binaries = int(self._is_concave.sum())
        self._first_segment = problem.steps + 1
        self._first_binary = self._first_segment + len(starts)

    def load(self) -> Any:
        problem, steps = self._problem, self._problem.steps
        lp = highspy.HighsLp()
        lp.num_col_ = self._first_binary + self.binaries
        cost, lower, upper = np.zeros((3, lp.num_col_))
        lower[:steps], upper[:steps] = problem.reserve_kwh, problem.capacity_kwh
        cost[steps - 1] = -problem.stored_energy_value
        cost[steps], upper[steps] = problem.penalty, problem.capacity_kwh
        segments = slice(self._first_segment, self._first_binary)
        cost[segments], upper[segments] = self._slope, self._length
        upper[self._first_binary :] = 1
        lp.col_cost_, lp.col_lower_, lp.col_upper_ = cost, lower, upper
        lp.offset_ = self._first_cost
        self._add_rows(lp)

        highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in _OPTIONS.items():
            highs.setOptionValue(name, value)
        highs.passModel(lp)
        return highs

    def _add_rows(self, lp: Any) -> None:
        problem, steps = self._problem, self._problem.steps
        each = np.arange(steps)
        segment = self._first_segment + np.arange(len(self._step))
        moved = self._first_move.copy()
        moved[0] += problem.initial_kwh
        # (rows, columns, values): the store follows the segments, and the end has its target.
        entries: list[tuple[Any, Any, Any]] = [
            (each, each, 1.0),
            (each[1:], each[:-1], -1.0),
            (self._step, segment, -1.0),
            (steps, np.array([steps - 1, steps]), 1.0),
        ]
        lower: list[Any] = [moved, [problem.final_kwh or 0]]
        upper: list[Any] = [moved, [math.inf]]

        # A corner's binary says that the run before it is full, and lets the run after it start.
        binary_of_run = np.full(self._run.max(initial=0) + 2, -1)
        binary_of_run[self._run[self._is_concave]] = self._first_binary + np.arange(self.binaries)
        row = steps + 1
        for run, least, most in ((self._run + 1, 0, math.inf), (self._run, -math.inf, 0)):
            tied = np.flatnonzero(binary_of_run[run] >= 0)
            rows = row + np.arange(len(tied))
            entries += [
                (rows, segment[tied], 1.0),
                (rows, binary_of_run[run[tied]], -self._length[tied]),
            ]
            lower.append(np.full(len(tied), least))
            upper.append(np.full(len(tied), most))
            row += len(tied)

        spread = [np.broadcast_arrays(*entry) for entry in entries]
        rows, columns, values = (np.concatenate(part) for part in zip(*spread, strict=True))
        order = np.argsort(columns, kind="stable")
        lp.num_row_, lp.row_lower_, lp.row_upper_ = row, np.hstack(lower), np.hstack(upper)
        lp.a_matrix_.start_ = np.searchsorted(columns[order], np.arange(lp.num_col_ + 1))
        lp.a_matrix_.index_, lp.a_matrix_.value_ = rows[order], values[order]

    def make_integral(self, highs: Any) -> None:
        """Also counts the binaries along each stretch of neighbouring steps.

        Steps at one price are nearly interchangeable, so branching on one of them proves little.
        Branching on how many of them charge proves a great deal.
        """
        first_count = self._first_binary + self.binaries
        highs.addVars(self.binaries, np.zeros(self.binaries), np.arange(self.binaries) + 1.0)
        follows = np.diff(self._step[self._is_concave], prepend=-2) <= 1
        each, zeros = np.arange(self.binaries), np.zeros(self.binaries)
        columns = (
            np.column_stack([first_count, self._first_binary, first_count - 1]) + each[:, None]
        )
        is_used = np.column_stack([zeros == 0, zeros == 0, follows])
        values = np.broadcast_to([1.0, -1.0, -1.0], columns.shape)[is_used]
        starts = np.cumsum(2 + follows) - (2 + follows)
        highs.addRows(self.binaries, zeros, zeros, len(values), starts, columns[is_used], values)
        integers = np.arange(self._first_binary, first_count + self.binaries)
        highs.changeColsIntegrality(len(integers), integers, np.ones(len(integers), np.uint8))

    def swept(self) -> tuple[float, Values]:
        """The relaxation's bound, and its store after each step."""
        segments = self._step.tolist(), self._slope.tolist(), self._length.tolist()
        cost, stored = sweep(self._problem, self._first_move, *segments)
        return self._first_cost + cost, stored

    def stored(self, highs: Any) -> Values:
        return np.array(highs.getSolution().col_value[: self._problem.steps])

    def read(self, stored: Values) -> tuple[float, Values]:
        """The true metric of these moves, and their battery powers."""
        problem = self._problem
        battery = self._costs.battery(np.diff(stored, prepend=problem.initial_kwh)[:, None])
        end = float(stored[-1])
        shortfall = max(0.0, (problem.final_kwh or 0) - end)
        running = math.fsum(self._costs.cost(battery)[:, 0])
        return running - problem.stored_energy_value * end + problem.penalty * shortfall, battery
