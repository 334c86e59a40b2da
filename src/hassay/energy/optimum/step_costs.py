"""Each step's least cost as a piecewise-linear function of what the battery does.

Curtailment and the grid are settled here, step by step, so the solver chooses only the battery's
moves, and cannot charge and discharge, or import and export, at once.
"""

import numpy as np

from hassay.energy.scenario import DispatchProblem, Values


class StepCosts:
    """Arrays have a row a step, and a column for each battery power that is asked about."""

    def __init__(self, problem: DispatchProblem) -> None:
        self._problem = problem
        self._load, self._sun = problem.load_kw[:, None], problem.pv_kw[:, None]
        self._buy, self._sell = problem.buy[:, None], problem.sell[:, None]
        # The range of PV and battery together.
        self._most = np.minimum(problem.hybrid_kw, self._load + problem.export_kw)
        self._least = np.clip(self._load - problem.import_kw, -problem.hybrid_kw, self._most)

    def corners(self) -> Values:
        """Battery powers, from the most discharge down, between which the cost is linear."""
        problem = self._problem
        span_kw = (problem.capacity_kwh - problem.reserve_kwh) / problem.hours
        charge = min(problem.charge_kw, span_kw / problem.charge_efficiency)
        discharge = min(problem.discharge_kw, span_kw * problem.discharge_efficiency)
        lowest = np.clip(self._least - self._sun, -charge, 0)
        highest = np.minimum(self._most, discharge)
        outputs = np.hstack([self._least, self._most, self._load])
        kinks = np.hstack([lowest, highest, 0 * lowest, outputs, outputs - self._sun])
        corners = np.sort(np.clip(kinks, lowest, highest))
        # Where both directions pay, full sun and full curtailment can swap places as the best.
        none_curtailed, all_curtailed, _ = self._grid_choices(corners)
        lead = self._grid_cost(none_curtailed) - self._grid_cost(all_curtailed)
        before, after = lead[:, :-1], lead[:, 1:]
        share = np.divide(before, before - after, out=0 * before, where=before * after < 0)
        crossings = corners[:, :-1] + share * np.diff(corners)
        return np.sort(np.hstack([corners, crossings]))[:, ::-1]

    def stored(self, battery: Values) -> Values:
        """The kWh that a battery power adds to the store."""
        problem = self._problem
        rate = np.where(battery > 0, 1 / problem.discharge_efficiency, problem.charge_efficiency)
        return -battery * rate * problem.hours

    def battery(self, stored: Values) -> Values:
        problem = self._problem
        rate = np.where(stored < 0, problem.discharge_efficiency, 1 / problem.charge_efficiency)
        return -stored * rate / problem.hours

    def grid(self, battery: Values) -> Values:
        """The best grid power, with no more curtailment than pays."""
        choices = np.array(self._grid_choices(battery))[[0, 2, 1]]
        best = self._grid_cost(choices).argmin(axis=0)
        grid: Values = np.take_along_axis(choices, best[None], axis=0)[0]
        return grid

    def cost(self, battery: Values) -> Values:
        wear = self._problem.cycle_cost * np.abs(self.stored(battery))
        cost: Values = self._grid_cost(self.grid(battery)) + wear
        return cost

    def _grid_choices(self, battery: Values) -> tuple[Values, Values, Values]:
        """The least and the most that can be drawn from the grid, and the nearest to nothing."""
        most_out = np.minimum(self._sun + battery, self._most)
        least_out = np.minimum(np.maximum(battery, self._least), most_out)
        least, most = self._load - most_out, self._load - least_out
        return least, most, np.clip(0, least, most)

    def _grid_cost(self, grid: Values) -> Values:
        problem = self._problem
        overdraw = np.maximum(grid - problem.import_kw, 0)
        rate = np.where(grid > 0, self._buy, self._sell)
        cost: Values = (grid * rate + overdraw * problem.penalty) * problem.hours
        return cost
