"""What a planner asks of the inverter in each step."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, get_args

from hassay.base.wording import nearest
from hassay.project.energy_settings import Mode

# The share of the house's balance that each mode lets the battery take: (least, most) in kW.
FOLLOWING = {
    "self_consumption": (-math.inf, math.inf),
    "no_discharge": (-math.inf, 0.0),
    "no_charge": (0.0, math.inf),
    "idle": (0.0, 0.0),
}
MODES: tuple[str, ...] = get_args(Mode)


class Command(NamedTuple):
    mode: str = "power"
    battery_kw: float = 0.0  # for the mode `power`; positive discharges
    rate_kw: float = math.inf
    target_kwh: float | None = None  # where `charge` and `discharge` stop
    pv_limit_kw: float = math.inf


Plan = list[Command]


class PlannerFailed(Exception):
    """The planner gave no usable plan for this scenario."""


def read_plan(reply: Any, steps: int) -> Plan:
    """A plan from outside: a list of set-points or modes, or lists named as Command's fields."""
    if not isinstance(reply, Mapping):
        entries = _column("the plan", reply, steps)
        return [
            _command({"mode" if isinstance(entry, str) else "battery_kw": entry}, step)
            for step, entry in enumerate(entries)
        ]
    absent = [field for field in Command._fields if field not in reply]
    for key, value in reply.items():
        # Other keys, such as the planner's own cost, are its own affair. A slip is not.
        is_column = key not in Command._fields and _is_list(value)
        if is_column and (meant := nearest(str(key), absent, 0.8)):
            raise PlannerFailed(f"the plan has the unknown key {key}; did you mean {meant}?")
    columns = {
        key: _column(key, reply[key], steps)
        for key in Command._fields
        if reply.get(key) is not None
    }
    return [
        _command({key: column[step] for key, column in columns.items()}, step)
        for step in range(steps)
    ]


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _column(name: str, values: Any, steps: int) -> Sequence[Any]:
    if hasattr(values, "tolist"):
        values = values.tolist()
    if not isinstance(values, list | tuple):
        raise PlannerFailed(f"{name} must be a list, not {type(values).__name__}")
    if len(values) != steps:
        raise PlannerFailed(f"{name} has the wrong length: {len(values)} values for {steps} steps")
    return values


def _command(given: dict[str, Any], step: int) -> Command:
    numbers = {key: value for key, value in given.items() if value is not None}
    mode = numbers.pop("mode", "power")
    if not isinstance(mode, str) or (mode := mode.replace("-", "_")) not in MODES:
        raise PlannerFailed(f"step {step}: {mode!r} is not a mode; use {', '.join(MODES)}")
    if mode == "power" and "battery_kw" not in numbers:
        raise PlannerFailed(f"step {step} has neither a mode nor battery_kw")
    for key, value in numbers.items():
        if isinstance(value, bool) or not isinstance(value, Real):
            raise PlannerFailed(f"step {step}: {key} is {type(value).__name__}, not a number")
        if not math.isfinite(value):
            raise PlannerFailed(f"step {step}: {key} is {'NaN' if math.isnan(value) else value}")
        if value < -1e-6 and key != "battery_kw":
            raise PlannerFailed(f"step {step}: {key} is negative")
        numbers[key] = float(value) if key == "battery_kw" else max(0.0, float(value))
    return Command(mode, **numbers)
