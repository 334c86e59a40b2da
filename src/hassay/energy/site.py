"""A site: battery, limits and the metric's weights. Defaults are the built-in template."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hassay.base.models import Strict

LARGEST = 1e7  # keeps the solver well inside its precision

Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST, allow_inf_nan=False)]
Amount = Annotated[float, Field(ge=0, le=LARGEST, allow_inf_nan=False)]
Efficiency = Annotated[float, Field(ge=0.1, le=1)]


class Battery(Strict):
    capacity_kwh: Amount = 10
    initial_kwh: Amount | None = None
    final_kwh: Amount | None = None
    reserve_kwh: Amount | None = None
    reserve_percent: float = Field(default=4, ge=0, le=100)
    charge_kw: Amount | None = 5
    discharge_kw: Amount | None = 5
    charge_efficiency: Efficiency = 0.97
    discharge_efficiency: Efficiency = 0.97

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.reserve_kwh is not None and "reserve_percent" in self.model_fields_set:
            raise ValueError("give reserve_kwh or reserve_percent, not both")
        if "capacity_kwh" in self.model_fields_set:
            for name in ("initial_kwh", "final_kwh", "reserve_kwh"):
                if (getattr(self, name) or 0) > self.capacity_kwh:
                    raise ValueError(f"{name} is more than capacity_kwh")
        return self


class Inverter(Strict):
    limit_kw: Amount | None = None
    efficiency: Efficiency = 0.96
    hybrid: bool = True


class Grid(Strict):
    import_kw: Amount | None = None
    export_kw: Amount | None = None


class Metric(Strict):
    stored_energy_value: Amount | None = None
    stored_energy_scaling: Amount = 1
    pv10_weight: float = Field(default=0.15, ge=0, le=1)
    carbon_price: Amount = 0
    cycle_cost: Amount = 0
    import_surcharge: Amount = 0
    penalty: Amount | None = None


class Site(Strict):
    battery: Battery = Field(default_factory=Battery)
    inverter: Inverter = Field(default_factory=Inverter)
    grid: Grid = Field(default_factory=Grid)
    metric: Metric = Field(default_factory=Metric)

    def written(self) -> dict[str, Any]:
        """The settings that were given, without the defaults."""
        return self.model_dump(include=set(Site.model_fields), exclude_unset=True)

    def over(self, template: "Site") -> "Site":
        """This site's written settings, and the template's for the rest."""
        changes = self.written()
        if "reserve_percent" in changes.get("battery", {}):
            changes["battery"]["reserve_kwh"] = None
        parts = {
            name: getattr(template, name).model_copy(update=values)
            for name, values in changes.items()
        }
        return template.model_copy(update=parts)
