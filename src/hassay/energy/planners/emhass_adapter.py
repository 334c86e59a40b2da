"""Runs in EMHASS's environment: a problem a line in, a plan a line out.

It calls the optimiser directly, since EMHASS's usual entry points fetch weather and history.
"""

import cProfile
import json
import logging
import os
import sys
import time
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from emhass.optimization import Optimization

_DEFAULTS = files("emhass").joinpath("data/config_defaults.json").read_text("utf-8")


def _settings(problem: dict[str, Any], time_limit: float) -> dict[str, Any]:
    capacity, step = problem["capacity_kwh"], pd.Timedelta(minutes=problem["step_minutes"])
    into, out_of = problem["charge_efficiency"], problem["discharge_efficiency"]
    # EMHASS has no "no limit". A number only just out of reach keeps its binaries tight.
    fastest = capacity / into / (step / pd.Timedelta(hours=1))
    battery = max(problem["charge_kw"] or fastest, problem["discharge_kw"] or fastest)
    ample = battery + max(*problem["load_kw"], *problem["pv_kw"])

    def watts(limit: str, otherwise: float = ample) -> float:
        return float(1000 * (otherwise if problem[limit] is None else problem[limit]))

    settings: dict[str, Any] = json.loads(_DEFAULTS)
    for name, value in settings.items():
        if "deferrable" in name or name.startswith(("def_", "is_electric")):
            settings[name] = [] if isinstance(value, list) else value
    return settings | {
        "number_of_deferrable_loads": 0,
        "optimization_time_step": step,
        "time_zone": "UTC",
        "lp_solver_timeout": time_limit,
        "lp_solver_mip_rel_gap": 0.001,
        "num_threads": 1,
        "set_use_pv": True,
        "set_use_battery": capacity > 0,
        "set_nodischarge_to_grid": False,
        "compute_curtailment": True,
        # The extra step is cut off from the grid: see _optimise.
        "maximum_power_from_grid": [watts("import_kw")] * problem["steps"] + [0],
        "maximum_power_to_grid": [watts("export_kw")] * problem["steps"] + [0],
        "inverter_is_hybrid": problem["hybrid_kw"] is not None,
        "inverter_ac_output_max": watts("hybrid_kw"),
        "inverter_ac_input_max": watts("hybrid_kw"),
        "battery_nominal_energy_capacity": 1000 * capacity,
        "battery_minimum_state_of_charge": problem["reserve_kwh"] / (capacity or 1),
        "battery_maximum_state_of_charge": 1.0,
        "battery_charge_power_max": watts("charge_kw", fastest),
        # It multiplies this limit, and only this one, by the efficiency.
        "battery_discharge_power_max": watts("discharge_kw", fastest) / out_of,
        "battery_charge_efficiency": into,
        "battery_discharge_efficiency": out_of,
        "weight_battery_charge": problem["cycle_cost"] * into,
        "weight_battery_discharge": problem["cycle_cost"] / out_of,
        "battery_soc_final_reward_factor": 1.0,
    }


def _optimise(request: dict[str, Any]) -> Any:
    """EMHASS values energy left over at the last import price. So one more step is added, in
    which nothing can happen, with the referee's value as its price."""
    problem = request["problem"]
    settings = _settings(problem, request["time_limit"])
    steps, capacity = problem["steps"] + 1, problem["capacity_kwh"] or 1
    buy = np.array([*request["buy"], problem["stored_energy_value"]])
    sell = np.array([*request["sell"], 0])
    index = pd.date_range(
        problem["start"][:19], periods=steps, freq=settings["optimization_time_step"], tz="UTC"
    )
    names = ("unit_load_cost", "unit_prod_price")
    logger = logging.getLogger("emhass")
    optimiser = Optimization(
        settings, settings, settings, *names, "profit", {}, logger, num_timesteps=steps
    )
    return optimiser.perform_optimization(
        pd.DataFrame(dict(zip(names, (buy, sell), strict=True)), index=index),
        1000 * np.array([*problem["pv_kw"], 0]),
        1000 * np.array([*problem["load_kw"], 0]),
        buy,
        sell,
        soc_init=problem["initial_kwh"] / capacity,
        soc_final=max(problem["final_kwh"] or 0, problem["reserve_kwh"]) / capacity,
    )


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    started = time.perf_counter()
    if request["profile"]:
        profiler = cProfile.Profile(builtins=False)  # see Planner.profile
        frame = profiler.runcall(_optimise, request)
        profiler.dump_stats(request["profile"])
    else:
        frame = _optimise(request)
    seconds = time.perf_counter() - started
    if "P_grid" not in frame:
        return {"error": f"EMHASS found no plan: {frame['optim_status'].iloc[0]}"}
    frame = frame.iloc[:-1]
    curtailed = frame["P_PV_curtailment"]
    allowed = ((frame["P_PV"] - curtailed) / 1000).clip(lower=0)
    return {
        "battery_kw": list(frame.get("P_batt", 0 * curtailed) / 1000),
        "pv_limit_kw": [
            kw if cut > 1e-3 else None for kw, cut in zip(allowed, curtailed, strict=True)
        ],
        "runtime_s": seconds,
    }


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the solver prints
    print("{}", file=replies, flush=True)
    for line in sys.stdin:
        try:
            reply = _answer(json.loads(line))
        except Exception as error:
            reply = {"error": f"EMHASS raised {type(error).__name__}: {error}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
