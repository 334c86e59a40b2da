"""Predbat's scenario and debug files, read as plain data."""

from datetime import datetime, timedelta
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from hassay.base.documents import checked
from hassay.base.errors import CannotRun
from hassay.energy.site import Amount, Number

_STEP_MINUTES = 5
_PV10_SHARE = 0.6
_MIDNIGHT = datetime(2026, 6, 15)  # its scenarios have a time of day, and no date

_Day = Annotated[list[Number], Field(min_length=1440, max_length=1440, fail_fast=True)]


class _Battery(BaseModel):
    soc_max_kwh: Amount
    initial_soc_percent: float = Field(ge=0, le=100)
    rate_max_charge_kw: Amount
    rate_max_discharge_kw: Amount


class _Inverter(BaseModel):
    hybrid: bool | None = None
    inverter_limit_kw: Amount | None = None
    export_limit_kw: Amount | None = None


class _Clock(BaseModel):
    minutes_now: int = Field(default=0, ge=0, lt=1440)


class _LoadScaling(BaseModel):
    nominal: Amount = 1
    pv10: Amount | None = None


class Fallbacks(BaseModel, frozen=True):
    """What an older scenario file leaves to the template."""

    minutes_now: int = Field(default=0, ge=0)
    load_scaling: Amount = 1
    load_scaling10: Amount | None = None


class _Cars(BaseModel):
    num_cars: int = 0


class _Dispatch(BaseModel):
    enabled: bool = False


class _Params(BaseModel, extra="allow"):
    battery: _Battery
    inverter: _Inverter = _Inverter()
    clock: _Clock | None = None
    load_scaling: _LoadScaling | None = None
    cars: _Cars | None = None
    iog: _Dispatch | None = None
    features: dict[str, Any] | None = None


class _Data(BaseModel, extra="allow"):
    rate_import_day: _Day
    rate_export_day: _Day
    load_day_kwh: _Day
    pv_day_kw: _Day


class _Entry(BaseModel):
    id: int
    seed: int | None = None
    params: _Params
    data: _Data


def convert_scenario(entry: dict[str, Any], where: str, fallbacks: Fallbacks) -> dict[str, Any]:
    """24 hours from the scenario's clock, in hassay's form."""
    found = checked(_Entry, entry, where)
    params, data = found.params, found.data
    battery, inverter = params.battery, params.inverter
    minutes_now = (params.clock or fallbacks).minutes_now % 1440
    scaling = params.load_scaling or _LoadScaling(
        nominal=fallbacks.load_scaling,
        pv10=max(fallbacks.load_scaling, fallbacks.load_scaling10 or 0),
    )

    def stepped(day: list[float], factor: float = 1) -> Any:
        minutes = np.roll(day, -minutes_now) * factor
        return minutes.reshape(-1, _STEP_MINUTES).mean(axis=1).tolist()

    low_scaling = scaling.nominal if scaling.pv10 is None else scaling.pv10
    return {
        "id": found.id,
        "seed": found.seed,
        "not_modelled": _not_modelled(found),
        "start": _MIDNIGHT + timedelta(minutes=minutes_now),
        "step_minutes": _STEP_MINUTES,
        "prices_in_cents": True,
        "battery": {
            "capacity_kwh": battery.soc_max_kwh,
            "initial_kwh": battery.soc_max_kwh * (battery.initial_soc_percent / 100),
            "charge_kw": battery.rate_max_charge_kw,
            "discharge_kw": battery.rate_max_discharge_kw,
        },
        "inverter": _given(limit_kw=inverter.inverter_limit_kw, hybrid=inverter.hybrid),
        "grid": _given(export_kw=inverter.export_limit_kw),
        "series": {
            "load_kw": stepped(data.load_day_kwh, 60 * scaling.nominal),
            "load10_kw": stepped(data.load_day_kwh, 60 * low_scaling),
            "pv_kw": stepped(data.pv_day_kw),
            "pv10_kw": stepped(data.pv_day_kw, _PV10_SHARE),
            "import_price": stepped(data.rate_import_day),
            "export_price": stepped(data.rate_export_day),
        },
    }


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _is_on(value: Any) -> bool:
    if isinstance(value, list | dict):
        return bool(value)
    return str(value).lower() not in ("none", "false", "off", "no", "0", "0.0")


def _not_modelled(entry: _Entry) -> list[str]:
    params = entry.params
    names = ["cars"] if params.cars and params.cars.num_cars else []
    names += ["iog"] if params.iog and params.iog.enabled else []
    names += [
        name
        for name, value in (params.features or {}).items()
        # iBoost's other settings do nothing without its switch.
        if _is_on(value) and (name == "iboost_enable" or not name.startswith("iboost"))
    ]
    in_the_series = ("load", "pv", "import_rates", "export_rates")
    others = {**(params.model_extra or {}), **(entry.data.model_extra or {})}
    return names + [name for name in others if name not in in_the_series]


_LOSSES = {
    "battery_loss": ("battery", "charge_efficiency"),
    "battery_loss_discharge": ("battery", "discharge_efficiency"),
    "inverter_loss": ("inverter", "efficiency"),
}
_WEIGHTS = {
    "pv_metric10_weight": "pv10_weight",
    "metric_battery_value_scaling": "stored_energy_scaling",
    "metric_battery_cycle": "cycle_cost",
    "metric_self_sufficiency": "import_surcharge",
    "carbon_metric": "carbon_price",
}
_NOT_MODELLED = (
    *("best_soc_keep", "best_soc_min", "best_soc_max", "iboost_enable", "num_cars"),
    *("pv_metric90_weight", "metric_battery_grid_charge_cost"),
)
# Factors, which change nothing at 1. A curve has one for each state of charge or temperature.
_FACTORS_NOT_MODELLED = (
    *("battery_rate_max_scaling", "battery_rate_max_scaling_discharge", "charge_scaling10"),
    *("battery_charge_power_curve", "battery_discharge_power_curve"),
    *("battery_temperature_charge_curve", "battery_temperature_discharge_curve"),
    "metric_battery_value_export_scaling",
)


def is_debug_file(data: dict[str, Any]) -> bool:
    return any(name in data for name in (*_LOSSES, *_WEIGHTS, "CONFIG_ITEMS", "soc_max"))


def _settings(data: dict[str, Any]) -> dict[str, Any]:
    items = data.get("CONFIG_ITEMS")
    return {
        item["name"]: item["value"]
        for item in (items if isinstance(items, list) else [])
        if isinstance(item, dict) and isinstance(item.get("name"), str)
        if item.get("value") is not None
    } | _given(**data)


def read_fallbacks(data: dict[str, Any], where: str) -> Fallbacks:
    return checked(Fallbacks, _settings(data), where)


def _scales(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_scales, value.values()))
    return value is not None and str(value) not in ("1", "1.0")


def convert_template(
    data: dict[str, Any], where: str
) -> tuple[dict[str, Any], list[str], list[str]]:
    """The site, the settings that the file lacks, and those in use that hassay does not model."""
    values = _settings(data)

    def number(name: str) -> float | None:
        try:
            return None if values.get(name) is None else float(values[name])
        except (TypeError, ValueError):
            raise CannotRun(f"{where}: {name} is not a number") from None

    site: dict[str, dict[str, float]] = {"battery": {}, "inverter": {}, "metric": {}}
    for name, (part, key) in _LOSSES.items():
        if (value := number(name)) is not None:
            # A setting is the share that is lost, and the running value is the share that is kept.
            site[part][key] = value if value > 0.5 else 1 - value
    site["metric"] = _given(**{key: number(name) for name, key in _WEIGHTS.items()})
    if "carbon_enable" in values and not _is_on(values["carbon_enable"]):
        site["metric"]["carbon_price"] = 0
    missing = [name for name in (*_LOSSES, *_WEIGHTS) if number(name) is None]

    reserve, capacity = number("reserve"), number("soc_max")
    if reserve is not None and capacity:
        site["battery"]["reserve_percent"] = 100 * reserve / capacity
    elif (percent := number("reserve_percent")) is not None:
        site["battery"]["reserve_percent"] = percent
    elif reserve is not None:
        site["battery"]["reserve_kwh"] = reserve
    else:
        missing.append("reserve")
    if not any(site.values()):
        raise CannotRun(f"{where}: the file holds none of Predbat's {', '.join(missing)}")
    if not _is_on(values.get("calculate_pv90_plan", True)):
        values.pop("pv_metric90_weight", None)
    not_modelled = [name for name in _NOT_MODELLED if _is_on(values.get(name))]
    not_modelled += [name for name in _FACTORS_NOT_MODELLED if _scales(values.get(name))]
    return site, missing, not_modelled
