"""Scenario files that `bench generate` and `bench import` wrote stay readable."""

from pathlib import Path

from energy_support import bench
from hassay.energy.inputs.scenario_file import ScenarioFile
from support import write

SAMPLE = Path(__file__).parent / "samples" / "bench-scenarios-1"


def read(name):
    with ScenarioFile(SAMPLE / name) as scenarios:
        return list(scenarios)


def test_a_generated_file_opens_whole():
    first, second = read("generated.yaml")
    assert (first.id, first.seed, second.id, second.seed) == (0, 7, 1, 8)
    assert first.labels == {"import": "two-rate", "export": "two-rate"}
    assert (first.step_minutes, first.prices_in_cents) == (60, True)
    assert (first.battery.initial_kwh, first.grid.export_kw) == (7.544, 3.68)
    assert (first.inverter.hybrid, second.inverter.hybrid) == (True, False)
    assert (first.series.load_kw, first.series.carbon_g_kwh) == ([0.4, 0.412, 0.425], [197] * 3)


def test_an_imported_file_opens_whole():
    (scenario,) = read("imported.yaml")
    assert scenario.start.isoformat() == "2026-10-25T00:00:00+01:00"
    assert (scenario.battery.charge_kw, scenario.metric.stored_energy_value) == (None, 0)
    assert scenario.series.import_price == [0.1, 0.1, 0.3, 0.3]


def test_a_later_format_is_refused(tmp_path):
    write(tmp_path, {"s.yaml": (SAMPLE / "imported.yaml").read_text().replace("t: 1", "t: 2")})
    done = bench("run", "--scenarios", tmp_path / "s.yaml", "--results", tmp_path / "r.json")
    assert done.status == 2 and "s.yaml: format is 2, and this hassay reads 1" in done.err
