"""The plan as sensors, each with its coming hours in `forecast`."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from homeassistant.components.sensor import SensorEntity
from homeassistant.helpers.update_coordinator import CoordinatorEntity
from homeassistant.util import dt as dt_util

from . import Planner
from .planner import Step


async def async_setup_entry(hass: Any, entry: Any, add_entities: Callable[..., None]) -> None:
    planner, money = entry.runtime_data, hass.config.currency
    capacity, price = entry.data["capacity_kwh"], f"{money}/kWh"
    add_entities(
        [
            Status(planner, "Plan", "status", None),
            Cost(planner, "Plan", "cost", money),
            Hourly(planner, "Battery", "power", "kW", lambda step: step.battery),
            Hourly(planner, "Battery", "charge", "%", lambda step: 100 * step.stored / capacity),
            Hourly(planner, "Battery", "shadow price", price, lambda step: step.worth),
            Hourly(planner, "Grid", "power", "kW", lambda step: step.grid),
            Hourly(planner, "Grid", "buy price", price, lambda step: step.hour.buy),
            Hourly(planner, "Grid", "sell price", price, lambda step: step.hour.sell),
            Hourly(planner, "Solar", "power", "kW", lambda step: step.hour.solar),
            Hourly(planner, "Load", "power", "kW", lambda step: step.hour.load),
        ]
    )


class Planned(CoordinatorEntity[Planner], SensorEntity):
    def __init__(self, planner: Planner, element: str, quantity: str, unit: str | None) -> None:
        super().__init__(planner)
        self._element = element
        self._attr_name = f"{element} {quantity}"
        self._attr_unique_id = f"{planner.config_entry.entry_id} {self._attr_name}"
        self._attr_native_unit_of_measurement = unit

    @property
    def extra_state_attributes(self) -> dict[str, Any]:
        return {"element_name": self._element}


class Status(Planned):
    @property
    def native_value(self) -> str:
        return "success" if self.coordinator.data else "failed"


class Cost(Planned):
    @property
    def native_value(self) -> float | None:
        steps = self.coordinator.data
        return round(sum(step.cost for step in steps), 4) if steps else None


class Hourly(Planned):
    def __init__(
        self,
        planner: Planner,
        element: str,
        quantity: str,
        unit: str,
        read: Callable[[Step], float],
    ) -> None:
        super().__init__(planner, element, quantity, unit)
        self._read = read

    @property
    def native_value(self) -> float | None:
        steps = self.coordinator.data
        return round(self._read(steps[0]), 2) if steps else None

    @property
    def extra_state_attributes(self) -> dict[str, Any]:
        forecast = [
            {
                "time": dt_util.as_local(self.coordinator.start + timedelta(hours=hour)),
                "value": round(self._read(step), 2),
            }
            for hour, step in enumerate(self.coordinator.data or ())
        ]
        return {**super().extra_state_attributes, "forecast": forecast}
