"""Results that `bench run` wrote stay readable, and comparable with today's."""

from pathlib import Path

import pytest

from energy_support import bench, run
from hassay.energy.reports.results import RunResults
from support import write

SAMPLES = Path(__file__).parent / "samples"
SAMPLE = SAMPLES / "bench-results-1"


def test_results_open_whole():
    results = RunResults(SAMPLE / "half.json")
    solved, failed = results.rows.values()
    assert (results.info.planner, results.info.template_yaml) == ("python:half:plan", None)
    assert (solved.seed, solved.metric, solved.bound) == (7, -47.056218864, -47.056218864)
    assert (failed.failed, failed.error) == (True, "ValueError: no plan (half.py:3)")


@pytest.mark.parametrize(("scenarios", "stored"), [("generated", "half"), ("imported", "imported")])
def test_they_still_serve_as_a_baseline(tmp_path, scenarios, stored):
    run(SAMPLES / "bench-scenarios-1" / f"{scenarios}.yaml", tmp_path / "now.json", "--jobs", 1)
    done = bench("compare", SAMPLE / f"{stored}.json", tmp_path / "now.json", "--fail-if-worse")
    assert done.status == 0 and "Unchanged    : 1\n\nCost summary" in done.out


def test_a_stored_plan_opens_and_is_drawn_beside_an_earlier_formats_result():
    later = SAMPLES / "bench-results-2" / "none.json"
    plan = RunResults(later).rows[0].plan_series
    assert set(plan.battery_kw) == {0} and len(plan.stored_kwh) == len(plan.load_kw) + 1
    page = bench("compare", SAMPLE / "half.json", later, "--format", "html").out
    assert "ValueError: no plan" in page and 'aria-label="Stored, kWh"' in page


def test_a_later_format_is_refused(tmp_path):
    later = (SAMPLE / "half.json").read_text().replace('"format": 1', '"format": 3')
    done = bench("compare", SAMPLE / "half.json", write(tmp_path, {"b.json": later}) / "b.json")
    assert done.status == 2 and "b.json: format is 3, and this hassay reads 2" in done.err
