"""The real EMHASS. Set up fairly, it should all but meet the bound when the forecast holds."""

import pstats

from energy_support import bench, run
from hassay.energy.inputs.generator import generate
from hassay.energy.inputs.scenario_file import write_scenarios


def test_emhass_comes_close_to_the_bound_and_never_beats_it(tmp_path):
    scenarios = [generate(seed, seed, 24) for seed in range(8)]
    scenarios[1]["metric"] = {"cycle_cost": 2, "carbon_price": 30}
    scenarios[2]["battery"]["final_kwh"] = scenarios[2]["battery"]["capacity_kwh"]
    scenarios[3]["battery"] |= {"charge_kw": None, "discharge_kw": None}
    scenarios[4]["series"]["import_price"][-1] = -3
    scenarios[5]["metric"] = {"stored_energy_value": 0}
    scenarios[6]["battery"] = {"capacity_kwh": 0}
    scenarios[7]["series"]["load_kw"][0], scenarios[7]["grid"]["import_kw"] = 99, 10
    write_scenarios(path := tmp_path / "s.yaml", scenarios)
    *rows, impossible = run(path, tmp_path / "r.json", "--planner", "emhass", "--jobs", 1, status=1)
    for row in rows:
        assert row["regret"] >= 0, row
        assert 0 <= row["regret_forecast"] <= 0.5, row
    assert "EMHASS found no plan" in impossible["error"]

    done = bench("profile", "--scenarios", path, "--planner", "emhass", "--output", tmp_path / "p")
    assert "perform_optimization" in done.out
    assert any("cvxpy" in file for file, _, _ in pstats.Stats(str(tmp_path / "p")).stats)
