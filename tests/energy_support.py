"""Small energy problems, and `hassay bench` run as a user would."""

import json
import re
import resource

from click.testing import CliRunner

from hassay.cli import main
from hassay.energy.scenario import EnergyScenario, pose
from hassay.energy.site import Site
from support import ROOT, Run, hassay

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
    scenario = EnergyScenario(id=0, start="2026-06-15T00:00", step_minutes=60, series=lists, **site)
    return pose(scenario, Site(**LOSSLESS))


def here(*arguments):
    """hassay in this process, which spares importing its libraries for each command."""
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    return Run(done.exit_code, done.stdout, done.stderr)


def bench(*arguments):
    return here("bench", *arguments)


def run(scenarios, results, *options, status=0):
    done = bench("run", "--scenarios", scenarios, "--results", results, *options)
    assert done.status == status, done.out + done.err
    return json.loads(results.read_text())["results"]


def untimed(rows):
    return [{**row, "runtime_s": None} for row in rows]


def capped(*arguments, **options):
    """hassay in a child process that has little processor time and memory."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
        resource.setrlimit(resource.RLIMIT_DATA, (500 << 20, 500 << 20))

    return hassay(*arguments, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"}, **options)


def sparse(path, megabytes):
    with path.open("wb") as file:
        file.truncate(megabytes * 1_000_000)


def manual(page, language):
    """The code blocks of a page of the manual."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
