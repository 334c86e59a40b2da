"""A problem as HAEO's config entry, and the sensors that the entry reads."""

import math
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from hassay.energy.plan import PlannerFailed
from hassay.energy.scenario import DispatchProblem, Values
from hassay.protocol import Entry

# HAEO starts its horizon on a multiple of the step. The date changes nothing else.
START = datetime(2026, 6, 15, tzinfo=UTC)


def _constant(value: Any) -> dict[str, Any]:
    return {"type": "constant", "value": value}


def _ways(quantity: str, out: Any, back: Any) -> dict[str, Any]:
    return {f"{quantity}_source_target": out, f"{quantity}_target_source": back}


class Network:
    def __init__(self, problem: DispatchProblem) -> None:
        minutes = round(problem.hours * 60, 6)
        if minutes % 1 or 1440 % minutes:
            raise PlannerFailed("HAEO needs a step of whole minutes that divides a day")
        self._problem, self._step = problem, timedelta(minutes=minutes)
        self._money = 0.01 if problem.prices_in_cents else 1.0
        self.inputs: list[dict[str, Any]] = []
        tiers = {f"tier_{tier}_count": 0 for tier in (2, 3, 4)} | {"tier_1_count": problem.steps}
        tiers |= {f"tier_{tier}_duration": int(minutes) for tier in (1, 2, 3, 4)}
        self.entry = Entry(
            data={
                "integration_type": "hub",
                "common": {"name": "Bench"},
                "tiers": tiers,
                "advanced": {},
            },
            subentries=[
                {"title": part["name"], "subentry_type": part["element_type"], "data": part}
                for part in self._elements()
            ],
        )

    @staticmethod
    def blur(values: Values, problem: DispatchProblem) -> float:
        """The most by which HAEO's reading of a series can differ from it: see `_stepped`."""
        return float(np.ptp(values)) / (problem.hours * 3600)

    def _elements(self) -> list[dict[str, Any]]:
        problem = self._problem
        fastest = problem.capacity_kwh / problem.charge_efficiency / problem.hours
        charge, discharge = min(problem.charge_kw, fastest), min(problem.discharge_kw, fastest)
        # With no limit, export above import would make its linear program unbounded.
        most_in = min(problem.import_kw, problem.load_kw.max() + charge)
        most_out = min(problem.export_kw, problem.pv_kw.max() + discharge)
        is_hybrid = math.isfinite(problem.hybrid_kw)
        bus = "Inverter" if is_hybrid else "Switchboard"

        def element(name: str, to: str | None, **sections: Any) -> dict[str, Any]:
            joined = {"connection": {"type": "connection_target", "value": to}} if to else {}
            return {"name": name, "element_type": name.lower(), **joined, **sections}

        def limits(out: float, back: float) -> dict[str, Any]:
            return _ways("max_power", _constant(float(out)), _constant(float(back)))

        prices = (
            self._stepped(name, "$/kWh", values * self._money)
            for name, values in (("buy", problem.buy), ("sell", problem.sell))
        )
        role = {"is_sink": False, "is_source": False}
        elements = [
            element("Switchboard", None, element_type="node", role=role),
            element(
                "Grid",
                "Switchboard",
                power_limits=limits(most_in, most_out),
                pricing=_ways("price", *prices),
            ),
            element(
                "Load",
                "Switchboard",
                forecast={"forecast": self._stepped("load", "kW", problem.load_kw)},
                curtailment={},
                pricing={},
            ),
            element(
                "Solar",
                bus,
                forecast={"forecast": self._stepped("pv", "kW", problem.pv_kw)},
                curtailment={"curtailment": _constant(True)},
                pricing={},
            ),
            element(
                "Battery",
                bus,
                # Its limits apply after the loss.
                power_limits=limits(discharge, charge * problem.charge_efficiency),
                **self._battery(),
            ),
        ]
        if is_hybrid:
            shared = limits(problem.hybrid_kw, problem.hybrid_kw)
            elements.append(element("Inverter", "Switchboard", power_limits=shared, efficiency={}))
        if problem.cycle_cost:
            # What goes in comes out, or is left at the end, where `_battery` takes its wear off.
            wear = _constant(2 * problem.cycle_cost * self._money)
            rule = {
                "name": "Wear",
                "enabled": _constant(True),
                "source": ["Battery"],
                "price": wear,
            }
            elements.append(element("Policy", None, rules=[rule]))
        return elements

    def _battery(self) -> dict[str, Any]:
        problem = self._problem
        percent = 100 / (problem.capacity_kwh or 1)
        reserve = _constant(problem.reserve_kwh * percent)
        efficiencies = (problem.discharge_efficiency, problem.charge_efficiency)
        salvage = (problem.stored_energy_value - problem.cycle_cost) * self._money
        sections = {
            "storage": {
                "capacity": _constant(problem.capacity_kwh),
                "initial_charge_percentage": _constant(problem.initial_kwh * percent),
            },
            "limits": {"min_charge_percentage": reserve, "max_charge_percentage": _constant(100.0)},
            "efficiency": _ways("efficiency", *(_constant(100 * each) for each in efficiencies)),
            "pricing": {"salvage_value": _constant(salvage)},
            "partitioning": {},
        }
        if (problem.final_kwh or 0) > problem.reserve_kwh:
            # It has no final charge, but it can price a dip below a minimum that rises at the end.
            floor = [problem.reserve_kwh] * problem.steps + [problem.final_kwh or 0] * 2
            points = [(START + self._step * n, kwh * percent) for n, kwh in enumerate(floor)]
            sections["limits"]["min_charge_percentage"] = self._sensor("floor", "%", points)
            sections["partitioning"] = {"configure_partitions": True}
            cost = _constant(problem.penalty * self._money / problem.hours)  # a kWh an hour
            sections["undercharge"] = {"percentage": reserve, "cost": cost}
        return sections

    def _stepped(self, name: str, unit: str, values: Values) -> dict[str, Any]:
        """HAEO joins points with straight lines, so each step gets one at either end."""
        points = [
            (START + self._step * step + offset, value)
            for step, value in enumerate(values.tolist())
            for offset in (timedelta(), self._step - timedelta(seconds=1))
        ]
        return self._sensor(name, unit, points)

    def _sensor(self, name: str, unit: str, points: list[tuple[datetime, float]]) -> dict[str, Any]:
        entity_id = f"sensor.bench_{name}"
        forecast = [{"time": time.isoformat(), "value": value} for time, value in points]
        attributes = {"unit_of_measurement": unit, "forecast": forecast}
        state = str(points[0][1])
        self.inputs.append({"entity_id": entity_id, "state": state, "attributes": attributes})
        return {"type": "entity", "value": [entity_id]}
