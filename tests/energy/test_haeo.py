"""The real HAEO, which is in no package registry: HAEO_CHECKOUT names a checkout of it."""

import os

import pytest

from energy_support import bench, run
from hassay.energy.inputs.generator import generate
from hassay.energy.inputs.scenario_file import write_scenarios
from support import write

CHECKOUT = os.environ.get("HAEO_CHECKOUT")


@pytest.mark.skipif(not CHECKOUT, reason="HAEO_CHECKOUT does not name a checkout of HAEO")
def test_haeo_comes_close_to_the_bound_and_never_beats_it(tmp_path):
    # Its linear program is exact where prices are positive and export pays less than import.
    scenarios = [generate(seed, seed, 24) for seed in (0, 1, 3, 4, 5)]
    scenarios[1]["metric"] = {"cycle_cost": 4, "carbon_price": 30}
    scenarios[2]["battery"]["final_kwh"] = scenarios[2]["battery"]["capacity_kwh"]
    scenarios[2]["metric"] = {"stored_energy_value": 0}
    scenarios[3]["battery"] |= {"charge_kw": None, "discharge_kw": None}
    scenarios[4]["series"]["load_kw"][0], scenarios[4]["grid"]["import_kw"] = 99, 10
    write_scenarios(path := tmp_path / "s.yaml", scenarios)
    options = ("--planner", "haeo", "--integration", CHECKOUT)
    *rows, impossible = run(path, tmp_path / "r.json", *options, "--jobs", 1, status=1)
    for row in rows:
        assert row["regret"] >= 0, row
        assert 0 <= row["regret_forecast"] <= 0.1, row
    assert "HAEO found no plan" in impossible["error"]
    done = bench("profile", "--scenarios", path, *options, "--lines", 200)
    assert "(optimize)" in done.out


@pytest.mark.parametrize(
    ("domain", "message"),
    [(None, "needs --integration"), ("other", "not haeo"), ("haeo", "give --ha-version")],
)
def test_it_says_what_it_lacks(tmp_path, five, domain, message):
    write(tmp_path, {f"custom_components/{domain}/manifest.json": {"domain": domain}})
    options = ("--integration", tmp_path) if domain else ()
    results = tmp_path / "r.json"
    done = bench("run", "--scenarios", five, "--results", results, "--planner", "haeo", *options)
    assert done.status == 2 and message in done.err
