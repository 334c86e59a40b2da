"""The solver's problem without its binaries, solved exactly in one sweep through the steps.

The simplex method takes minutes on a year at a flat tariff, and this takes about a second. It
keeps the segments of earlier steps that are still open to choice. When the store would fall
below its reserve, the cheapest are taken. When it could pass its capacity, the dearest are ruled
out.
"""

import math
from heapq import heappop, heappush

import numpy as np

from hassay.energy.scenario import DispatchProblem, Values


def sweep(
    problem: DispatchProblem,
    first_moves: Values,
    steps: list[int],
    slopes: list[float],
    kwh: list[float],
) -> tuple[float, Values]:
    """The least cost beyond that of `first_moves`, and the store after each step that gives it.

    Each segment, of a step and in that step's order, adds up to `kwh` at `slopes` a kWh.
    """
    steps, slopes, left = _convex(steps, slopes, kwh)
    cheapest: list[tuple[float, int]] = []
    dearest: list[tuple[float, int]] = []
    moves, costs = first_moves.tolist(), []

    def take(wanted: float, below: float = math.inf) -> float:
        taken = 0.0
        while taken < wanted and cheapest and cheapest[0][0] < below:
            slope, at = cheapest[0]
            part = min(left[at], wanted - taken)
            moves[steps[at]] += part
            costs.append(slope * part)
            if part < left[at]:
                left[at] -= part
                return wanted
            taken, left[at] = taken + part, 0.0
            heappop(cheapest)
        return taken

    def rule_out(excess: float) -> None:
        while excess > 0 and dearest:
            at = -dearest[0][1]
            part = min(left[at], excess)
            left[at], excess = left[at] - part, excess - part
            if not left[at]:
                heappop(dearest)

    least = most = problem.initial_kwh  # the range that the store can be in
    at = 0
    for step, move in enumerate(first_moves.tolist()):
        least, most = least + move, most + move
        while at < len(steps) and steps[at] == step:
            heappush(cheapest, (slopes[at], at))
            heappush(dearest, (-slopes[at], -at))
            most, at = most + left[at], at + 1
        least += take(problem.reserve_kwh - least)
        rule_out(most - problem.capacity_kwh)
        most = min(most, problem.capacity_kwh)

    value, target = problem.stored_energy_value, problem.final_kwh or 0
    least += take(target - least, below=value + problem.penalty)
    least += take(math.inf, below=value)
    ending = problem.penalty * max(0, target - least) - value * least
    return math.fsum(costs) + ending, problem.initial_kwh + np.cumsum(moves)


def _convex(
    steps: list[int], slopes: list[float], kwh: list[float]
) -> tuple[list[int], list[float], list[float]]:
    """Joins the segments around each concave corner into one, which lies below them."""
    joined: list[tuple[int, float, float]] = []
    for step, slope, length in zip(steps, slopes, kwh, strict=True):
        while joined and joined[-1][0] == step and joined[-1][1] >= slope:
            _, earlier, more = joined.pop()
            slope, length = (earlier * more + slope * length) / (more + length), more + length
        joined.append((step, slope, length))
    return [one[0] for one in joined], [one[1] for one in joined], [one[2] for one in joined]
