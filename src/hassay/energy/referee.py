"""The physics. Every plan is played here, and what a planner claims for itself is never read."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hassay.energy.plan import FOLLOWING, Command, Plan
from hassay.energy.scenario import DispatchProblem, Values


class Flow(NamedTuple):
    battery_kw: float  # positive discharges
    pv_kw: float  # after curtailment
    grid_kw: float  # positive imports
    stored_kwh: float  # at the end of the step


def carry_out(problem: DispatchProblem, step: int, stored: float, command: Command) -> Flow:
    """Does as much of the command as the battery, the inverter and the grid allow."""
    load, sun = float(problem.load_kw[step]), float(problem.pv_kw[step])
    floor, ceiling = problem.reserve_kwh, problem.capacity_kwh
    if command.mode in FOLLOWING:
        least, most = FOLLOWING[command.mode]
        balance = min(load, problem.hybrid_kw) - min(sun, command.pv_limit_kw)
        battery = min(max(balance, least), most)
    elif command.mode == "power":
        battery = command.battery_kw
    else:
        battery = math.inf if command.mode == "discharge" else -math.inf
        if command.target_kwh is not None:
            floor, ceiling = max(floor, command.target_kwh), min(ceiling, command.target_kwh)

    # What the battery itself can do.
    room_kw = max(0.0, ceiling - stored) / problem.charge_efficiency / problem.hours
    left_kw = max(0.0, stored - floor) * problem.discharge_efficiency / problem.hours
    battery = max(battery, -min(room_kw, problem.charge_kw, command.rate_kw))
    battery = min(battery, left_kw, problem.discharge_kw, command.rate_kw)

    # What the inverter and the grid allow of PV and battery together. The battery yields first.
    most_out = min(problem.hybrid_kw, load + problem.export_kw)
    least_out = min(max(-problem.hybrid_kw, load - problem.import_kw), most_out)
    pv = min(sun, max(command.pv_limit_kw, least_out - battery))
    battery = min(battery, max(0.0, most_out - pv))
    battery = max(battery, min(0.0, least_out - pv))
    pv = min(pv, most_out - battery)

    efficiency = 1 / problem.discharge_efficiency if battery > 0 else problem.charge_efficiency
    return Flow(battery, pv, load - pv - battery, stored - battery * efficiency * problem.hours)


@dataclass(frozen=True)
class Played:
    """One plan, played through one future."""

    problem: DispatchProblem
    battery_kw: Values
    pv_kw: Values
    grid_kw: Values
    stored_kwh: Values  # at every boundary, so one more than the steps

    @property
    def imported(self) -> Values:
        return np.maximum(self.grid_kw, 0) * self.problem.hours

    @property
    def exported(self) -> Values:
        return np.maximum(-self.grid_kw, 0) * self.problem.hours

    @property
    def imported_for_battery(self) -> Values:
        return np.minimum(self.imported, np.maximum(-self.battery_kw, 0) * self.problem.hours)

    @property
    def costs(self) -> Values:
        return self.imported * self.problem.import_price - self.exported * self.problem.export_price

    @property
    def cost(self) -> float:
        return math.fsum(self.costs)

    @property
    def carbon_g(self) -> float:
        return math.fsum(self.grid_kw * self.problem.carbon_g_kwh) * self.problem.hours

    @property
    def throughput_kwh(self) -> float:
        return math.fsum(np.abs(np.diff(self.stored_kwh)))

    @property
    def overdraw_kwh(self) -> float:
        """Load that had to be imported past the grid's limit."""
        return math.fsum(np.maximum(self.grid_kw - self.problem.import_kw, 0)) * self.problem.hours

    @property
    def shortfall_kwh(self) -> float:
        return max(0.0, (self.problem.final_kwh or 0) - float(self.stored_kwh[-1]))

    @property
    def metric(self) -> float:
        problem = self.problem
        return (
            self.cost
            - problem.stored_energy_value * float(self.stored_kwh[-1])
            + problem.carbon_price * self.carbon_g / 1000
            + problem.cycle_cost * self.throughput_kwh
            + problem.import_surcharge * math.fsum(self.imported)
            + problem.penalty * (self.shortfall_kwh + self.overdraw_kwh)
        )


def play(problem: DispatchProblem, plan: Plan) -> Played:
    flows = []
    stored = problem.initial_kwh
    for step, command in zip(range(problem.steps), plan, strict=True):
        flows.append(flow := carry_out(problem, step, stored, command))
        stored = flow.stored_kwh
    battery, pv, grid, ends = np.array(flows).T
    return Played(problem, battery, pv, grid, np.concatenate([[problem.initial_kwh], ends]))
