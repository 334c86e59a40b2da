"""The cheapest plan for a lossless battery, by dynamic programming over its stored energy."""

import math
from typing import NamedTuple

LEVEL_KWH = 0.1
# A trifling cost on hard work, which spreads it over hours that are priced alike.
SMOOTHING = 1e-5


class Site(NamedTuple):
    capacity_kwh: float
    power_kw: float
    import_limit_kw: float


class Hour(NamedTuple):
    buy: float
    sell: float
    solar: float
    load: float


class Step(NamedTuple):
    hour: Hour
    battery: float  # kW; positive discharges
    grid: float  # kW; positive imports
    stored: float  # kWh at the start of the hour
    cost: float
    worth: float  # the shadow price: what one more stored kWh would save


def plan(site: Site, hours: list[Hour], percent: float) -> list[Step] | None:
    """The battery ends no emptier than it began. None if no plan keeps within the limits."""
    top, reach = round(site.capacity_kwh / LEVEL_KWH), round(site.power_kw / LEVEL_KWH)
    level = round(top * percent / 100)
    # costs[h][n] is the least that hours h onwards cost, starting with n levels stored.
    costs = [[0.0 if end >= level else math.inf for end in range(top + 1)]]

    def best(hour: Hour, start: int, later: list[float]) -> tuple[float, int]:
        ends = range(max(0, start - reach), min(top, start + reach) + 1)
        totals = (
            (_bill(site, hour, start - end) + SMOOTHING * (start - end) ** 2 + later[end], end)
            for end in ends
        )
        return min(totals, key=lambda total: (round(total[0], 9), total[1]))

    for hour in reversed(hours):
        costs.insert(0, [best(hour, start, costs[0])[0] for start in range(top + 1)])
    if costs[0][level] == math.inf:
        return None
    steps = []
    for hour, now, later in zip(hours, costs, costs[1:], strict=False):
        drawn = level - best(hour, level, later)[1]
        worth = (now[level] - now[min(top, level + 1)]) / LEVEL_KWH
        bill = _bill(site, hour, drawn)
        steps.append(
            Step(hour, drawn * LEVEL_KWH, _grid(hour, drawn), level * LEVEL_KWH, bill, worth)
        )
        level -= drawn
    return steps


def _grid(hour: Hour, drawn: int) -> float:
    return round(hour.load - hour.solar - drawn * LEVEL_KWH, 6)


def _bill(site: Site, hour: Hour, drawn: int) -> float:
    grid = _grid(hour, drawn)
    if grid > site.import_limit_kw:
        return math.inf
    return grid * (hour.buy if grid > 0 else hour.sell)
