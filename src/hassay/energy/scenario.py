"""A scenario as files hold it, and as the problem that planners, referee and solver share."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, model_validator

from hassay.base.cache import digest
from hassay.base.models import Strict
from hassay.energy.site import Amount, Number, Site

MAX_STEPS = 110_000  # a leap year in 5-minute steps, and a little

Values = NDArray[np.float64]
_Amounts = Annotated[list[Amount], Field(min_length=1, max_length=MAX_STEPS, fail_fast=True)]
_Prices = Annotated[list[Number], Field(min_length=1, max_length=MAX_STEPS, fail_fast=True)]


def _iso_time(value: Any) -> datetime:
    """pydantic alone would take 20260615 for a count of seconds."""
    try:
        return datetime.fromisoformat(str(value))
    except ValueError:
        raise ValueError("expected a date and time, such as 2026-06-15T00:00:00") from None


class Series(Strict):
    load_kw: _Amounts
    pv_kw: _Amounts
    import_price: _Prices
    export_price: _Prices
    pv10_kw: _Amounts | None = None
    load10_kw: _Amounts | None = None
    carbon_g_kwh: _Amounts | None = None

    @model_validator(mode="after")
    def _lengths_agree(self) -> Self:
        for name, values in self:
            if values is not None and len(values) != len(self.load_kw):
                raise ValueError(
                    f"{name} has {len(values)} values and load_kw has {len(self.load_kw)}"
                )
        return self


class EnergyScenario(Site):
    id: int = Field(ge=0)
    seed: int | None = None
    labels: dict[str, str] = Field(default={})
    not_modelled: list[str] = Field(default=[])
    start: Annotated[datetime, BeforeValidator(_iso_time)]
    step_minutes: float = Field(gt=0, le=1440)
    prices_in_cents: bool = False
    series: Series

    @property
    def fingerprint(self) -> str:
        series = (np.array(values or []).tobytes().hex() for _, values in self.series)
        site = {name: sorted(values.items()) for name, values in self.written().items() if values}
        return digest(
            repr((site, self.start.isoformat(), self.step_minutes, self.prices_in_cents)), *series
        )[:16]


@dataclass(frozen=True)
class DispatchProblem:
    """One scenario over one template, with every default worked out.

    Powers are in kW on the AC side, and a missing limit is infinite. The efficiencies include
    the inverter's.
    """

    id: int
    start: datetime
    hours: float  # of one step
    prices_in_cents: bool
    load_kw: Values
    pv_kw: Values
    load10_kw: Values
    pv10_kw: Values
    import_price: Values
    export_price: Values
    carbon_g_kwh: Values
    capacity_kwh: float
    initial_kwh: float
    final_kwh: float | None
    reserve_kwh: float
    charge_kw: float
    discharge_kw: float
    charge_efficiency: float
    discharge_efficiency: float
    hybrid_kw: float  # the limit that PV and the battery share
    import_kw: float
    export_kw: float
    stored_energy_value: float
    pv10_weight: float
    carbon_price: float
    cycle_cost: float
    import_surcharge: float
    penalty: float

    @property
    def steps(self) -> int:
        return len(self.load_kw)

    @property
    def buy(self) -> Values:
        """What an imported kWh adds to the metric."""
        return self.import_price + self._carbon_cost + self.import_surcharge

    @property
    def sell(self) -> Values:
        """What an exported kWh takes off the metric."""
        return self.export_price + self._carbon_cost

    @property
    def _carbon_cost(self) -> Values:
        return self.carbon_g_kwh * (self.carbon_price / 1000)

    @property
    def has_low_future(self) -> bool:
        """Whether the low case differs from the forecast, and counts."""
        same_sun = np.array_equal(self.pv_kw, self.pv10_kw)
        same_load = np.array_equal(self.load_kw, self.load10_kw)
        return self.pv10_weight > 0 and not (same_sun and same_load)

    def low_future(self) -> Self:
        return replace(self, pv_kw=self.pv10_kw, load_kw=self.load10_kw)

    def blend(self, forecast: float, low: float) -> float:
        return forecast + self.pv10_weight * (low - forecast)

    def time_of(self, step: int) -> datetime:
        return self.start + timedelta(hours=self.hours * step)

    def as_message(self) -> dict[str, Any]:
        """What an outside planner is given: a copy, in JSON's types."""
        message: dict[str, Any] = {"format": 1, "steps": self.steps}
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                message[name] = value.tolist()
            else:
                message[name] = None if value == math.inf else value
        message["step_minutes"] = round(message.pop("hours") * 60, 9)
        return message | {"start": self.start.isoformat()}


def pose(scenario: EnergyScenario, template: Site) -> DispatchProblem:
    site = scenario.over(template)
    battery, inverter, metric, series = site.battery, site.inverter, site.metric, scenario.series
    capacity = battery.capacity_kwh
    initial = min(capacity, _or(battery.initial_kwh, capacity / 2))
    reserve = _or(battery.reserve_kwh, capacity * battery.reserve_percent / 100)
    inverter_kw = _or(inverter.limit_kw, math.inf)
    own_kw = math.inf if inverter.hybrid else inverter_kw
    problem = DispatchProblem(
        id=scenario.id,
        start=scenario.start,
        hours=scenario.step_minutes / 60,
        prices_in_cents=scenario.prices_in_cents,
        load_kw=np.array(series.load_kw),
        pv_kw=np.array(series.pv_kw),
        load10_kw=np.array(series.load10_kw or series.load_kw),
        pv10_kw=np.array(series.pv10_kw or series.pv_kw),
        import_price=np.array(series.import_price),
        export_price=np.array(series.export_price),
        carbon_g_kwh=np.array(series.carbon_g_kwh or [0.0] * len(series.load_kw)),
        capacity_kwh=capacity,
        initial_kwh=initial,
        final_kwh=None if battery.final_kwh is None else min(battery.final_kwh, capacity),
        reserve_kwh=min(reserve, initial),
        charge_kw=min(_or(battery.charge_kw, math.inf), own_kw),
        discharge_kw=min(_or(battery.discharge_kw, math.inf), own_kw),
        charge_efficiency=battery.charge_efficiency * inverter.efficiency,
        discharge_efficiency=battery.discharge_efficiency * inverter.efficiency,
        hybrid_kw=inverter_kw if inverter.hybrid else math.inf,
        import_kw=_or(site.grid.import_kw, math.inf),
        export_kw=_or(site.grid.export_kw, math.inf),
        stored_energy_value=0,
        pv10_weight=metric.pv10_weight,
        carbon_price=metric.carbon_price,
        cycle_cost=metric.cycle_cost,
        import_surcharge=metric.import_surcharge,
        penalty=0,
    )
    value = _or(metric.stored_energy_value, _replacement_cost(problem))
    return replace(
        problem,
        stored_energy_value=value * metric.stored_energy_scaling,
        penalty=_or(metric.penalty, _deterrent(problem)),
    )


def _or(value: float | None, default: float) -> float:
    return default if value is None else value


def _replacement_cost(problem: DispatchProblem) -> float:
    """The cheapest way to store a kWh from the grid, unless using it could never save as much."""
    to_store = problem.buy.min() / problem.charge_efficiency + problem.cycle_cost
    saved = problem.buy.max() * problem.discharge_efficiency - problem.cycle_cost
    return max(0.0, float(min(to_store, saved)))


def _deterrent(problem: DispatchProblem) -> float:
    """Twice the dearest way to store a kWh, so that paying the penalty is never the best plan."""
    dearest = float(max(np.abs(problem.buy).max(), np.abs(problem.sell).max()))
    return 2 * (dearest / problem.charge_efficiency + problem.cycle_cost)
