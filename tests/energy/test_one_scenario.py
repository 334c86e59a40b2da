"""A look at one scenario costs no other result, and no other planner's page."""

import json

from energy_support import bench, run, untimed


def test_one_scenario_joins_its_own_run_and_stands_beside_anothers(five, tmp_path):
    results = tmp_path / "r.json"
    every = run(five, results, "--planner", "none", "--jobs", 1)
    again = run(five, results, "--planner", "none", "--scenario", 3, "--full-debug")
    assert untimed(again) == untimed(every) and again[:3] == every[:3]

    before, page = results.read_bytes(), (tmp_path / "plan_scenario3.html").read_bytes()
    options = ("--planner", "self-consumption", "--scenario", 3, "--full-debug")
    done = bench("run", "--scenarios", five, "--results", results, *options)
    beside = tmp_path / "r_scenario3_self-consumption.json"
    assert "holds the results of none" in done.err and f"Wrote {beside}" in done.out
    assert [row["id"] for row in json.loads(beside.read_text())["results"]] == [3]
    assert results.read_bytes() == before
    assert (tmp_path / "plan_scenario3.html").read_bytes() == page
    assert "3: self-consumption" in (tmp_path / "plan_scenario3_self-consumption.html").read_text()
