"""Between a home's entities and the simulated battery, in the units that the entities have."""

import math
import re
from datetime import datetime, timedelta
from typing import Any

from hassay.base.errors import CannotRun
from hassay.energy.plan import Command, PlannerFailed
from hassay.energy.referee import Flow
from hassay.energy.scenario import DispatchProblem, Values
from hassay.project.energy_settings import Energy
from hassay.protocol import StateUpdate

_HOURS_AHEAD = 24
_PER_KILO = {"W": 1000.0, "kW": 1.0, "Wh": 1000.0, "kWh": 1.0}
_KWH_IN = {"Wh": 0.001, "kWh": 1.0, "MWh": 1000.0}
_WHOLE_CURRENCY = re.compile(r"[A-Z]{3}|[A-Z]{0,2}[£$€¥]|kr\.?|zł|Kč|Ft")
_UNSET = ("unknown", "unavailable")


class HomeEntities:
    def __init__(self, settings: Energy, states: dict[str, dict[str, Any]]) -> None:
        self._controls = settings.controls
        self.sensors = {role: entity for role, entity in settings.sensors if entity}
        self.control_ids = settings.controls.entity_ids
        self._units = {
            entity: settings.units.get(entity) or state["attributes"].get("unit_of_measurement")
            for entity, state in states.items()
        }
        for role, entity in (*settings.sensors, *settings.controls):
            is_power = role.endswith(("power", "rate", "limit"))
            units = ("W", "kW") if is_power else ("Wh", "kWh") if "energy" in role else ()
            if units and entity in states and self._units[entity] not in units:
                raise CannotRun(
                    f"{entity} must be in {' or '.join(units)}, and its unit is "
                    f"{self._units[entity] or 'not known'}; say which under [energy.units]"
                )

    def readings(
        self, actual: DispatchProblem, forecast: DispatchProblem, start: datetime
    ) -> "Readings":
        scales = {entity: self._scale(entity, actual) for entity in self.sensors.values()}
        return Readings(self.sensors, scales, actual, forecast, start)

    def command(self, states: dict[str, dict[str, Any]], problem: DispatchProblem) -> Command:
        """A control that nothing has set leaves the inverter at its default."""
        controls = self._controls

        def number(entity: str | None) -> float | None:
            if entity is None or states[entity]["state"] in _UNSET:
                return None
            try:
                value = float(states[entity]["state"])
            except ValueError:
                value = math.nan
            if not math.isfinite(value):
                raise PlannerFailed(f"{entity} is {states[entity]['state']!r}, not a number")
            return value / self._scale(entity, problem)

        def limit(entity: str | None) -> float:
            return math.inf if (value := number(entity)) is None else abs(value)

        power, target = number(controls.battery_power), number(controls.target_percent)
        mode = "self_consumption" if controls.mode or power is None else "power"
        if controls.mode and (option := states[controls.mode]["state"]) not in _UNSET:
            if option not in controls.modes:
                raise PlannerFailed(f"{controls.mode} is {option!r}, which is not among its modes")
            mode = controls.modes[option]
        return Command(
            mode,
            (power or 0.0) * (-1 if controls.positive_power == "charge" else 1),
            limit(controls.rate) if mode in ("charge", "discharge") else math.inf,
            None if target is None else target / 100 * problem.capacity_kwh,
            limit(controls.pv_limit),
        )

    def _scale(self, entity: str, problem: DispatchProblem) -> float:
        unit = self._units[entity] or ""
        if entity in (self.sensors.get("import_price"), self.sensors.get("export_price")):
            money, _, energy = (part.strip() for part in unit.partition("/"))
            is_whole = problem.prices_in_cents and _WHOLE_CURRENCY.fullmatch(money)
            return _KWH_IN.get(energy, 1.0) * (0.01 if is_whole else 1)
        return _PER_KILO.get(unit, 1.0)


class Readings:
    """What the sensors show. Their forecasts are the scenario's, whichever future comes."""

    def __init__(
        self,
        sensors: dict[str, str],
        scales: dict[str, float],
        actual: DispatchProblem,
        forecast: DispatchProblem,
        start: datetime,
    ) -> None:
        self._sensors, self._scales = sensors, scales
        self._actual, self._now, self._expected = actual, _series(actual), _series(forecast)
        step = timedelta(hours=actual.hours)
        times = [(start + step * number).isoformat() for number in range(actual.steps)]
        self._forecasts = {
            role: [
                {"time": time, "value": round(value * scales[sensors[role]], 6)}
                for time, value in zip(times, values.tolist(), strict=True)
            ]
            for role, values in self._expected.items()
            if role in sensors
        }

    def at(self, step: int, stored: float, flow: Flow) -> dict[str, StateUpdate]:
        problem = self._actual
        ahead = slice(step, step + math.ceil(_HOURS_AHEAD / problem.hours))
        values = {
            "capacity_energy": problem.capacity_kwh,
            "stored_energy": stored,
            "battery_percent": 100 * stored / (problem.capacity_kwh or 1),
            "pv_energy_ahead": self._expected["pv_power"][ahead].sum() * problem.hours,
            "battery_power": flow.battery_kw,
            "grid_power": flow.grid_kw,
            **{role: series[step] for role, series in self._now.items()},
        }
        states: dict[str, StateUpdate] = {}
        for role, value in values.items():
            if entity := self._sensors.get(role):
                states[entity] = {"state": str(round(float(value) * self._scales[entity], 6) + 0.0)}
                if role in self._forecasts:
                    states[entity]["attributes"] = {"forecast": self._forecasts[role][ahead]}
        return states


def _series(problem: DispatchProblem) -> dict[str, Values]:
    return {
        "load_power": problem.load_kw,
        "pv_power": problem.pv_kw,
        "carbon_intensity": problem.carbon_g_kwh,
        "export_price": problem.export_price,
        "import_price": problem.import_price,
    }
