"""Small energy problems, and `hassay bench` run as a user would."""

import json

from click.testing import CliRunner

from hassay.cli import main
from hassay.energy.scenario import Scenario, pose
from hassay.energy.site import Site
from support import Run

LOSSLESS = {
    "battery": {
        "capacity_kwh": 10,
        "initial_kwh": 5,
        "reserve_kwh": 0,
        "charge_kw": None,
        "discharge_kw": None,
        "charge_efficiency": 1,
        "discharge_efficiency": 1,
    },
    "inverter": {"efficiency": 1},
    "metric": {"stored_energy_value": 0, "pv10_weight": 0},
}


def problem(load, pv=0, buy=10, sell=0, series=(), **site):
    """Hourly steps on a lossless 10 kWh battery, half full. A number stands for every step."""
    given = {"load_kw": load, "pv_kw": pv, "import_price": buy, "export_price": sell}
    lists = {
        name: values if isinstance(values, list) else [values] * len(load)
        for name, values in {**given, **dict(series)}.items()
    }
    scenario = Scenario(id=0, start="2026-06-15T00:00", step_minutes=60, series=lists, **site)
    return pose(scenario, Site(**LOSSLESS))


def bench(*arguments):
    """In this process, which spares importing NumPy for each command."""
    done = CliRunner().invoke(main, ["bench", *map(str, arguments)], catch_exceptions=False)
    return Run(done.exit_code, done.stdout, done.stderr)


def run(scenarios, results, *options, status=0):
    done = bench("run", "--scenarios", scenarios, "--results", results, *options)
    assert done.status == status, done.out + done.err
    return json.loads(results.read_text())["results"]


def untimed(rows):
    return [{**row, "runtime_s": None} for row in rows]
