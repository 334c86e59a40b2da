"""Generating scenarios, and reading scenario and template files."""

import hashlib

import pytest
import yaml
from pytest import approx

from energy_support import bench, run
from hassay.base.errors import CannotRun
from hassay.energy.inputs import generator, yaml_stream
from hassay.energy.inputs.scenario_file import ScenarioFile, write_scenarios
from hassay.energy.inputs.template import load_template
from hassay.energy.scenario import EnergyScenario, pose
from support import hassay, write

SMALL = """\
scenarios:
- id: 3
  start: 2026-06-15 00:00
  step_minutes: 60
  battery: {capacity_kwh: 2}
  series: {load_kw: [1, 2], pv_kw: [0, 0], import_price: [1e1, 20], export_price: [0, 0]}
"""


def read(path):
    with ScenarioFile(path) as scenarios:
        return list(scenarios)


def test_the_defaults_give_the_same_bytes_anywhere(tmp_path):
    elsewhere = {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "LC_ALL": "C"}
    assert hassay("bench", "--random-generate", cwd=tmp_path, env=elsewhere).status == 0
    written = (tmp_path / "random_scenarios.yaml").read_bytes()
    # If this changes, every user's stored baseline stops being comparable.
    assert hashlib.sha256(written).hexdigest()[:16] == "03ae7a93b7d84e19"
    scenarios = yaml.load(written, yaml.CSafeLoader)["scenarios"]
    assert [(each["id"], each["seed"]) for each in scenarios] == [(n, n) for n in range(100)]
    assert {len(values) for each in scenarios for values in each["series"].values()} == {96}
    assert {each["labels"]["import"] for each in scenarios} == set(generator.IMPORT_TARIFFS)
    assert {each["labels"]["export"] for each in scenarios} == set(generator.EXPORT_TARIFFS)
    for each in scenarios:
        series = each["series"]
        assert all(low <= sun for low, sun in zip(series["pv10_kw"], series["pv_kw"], strict=True))
        assert (min(series["import_price"]) < 0) == (each["labels"]["import"] == "negative")
        if each["labels"]["export"] == "above-import":
            assert max(series["export_price"]) > max(series["import_price"][:48])


def test_scenario_i_comes_from_the_seed_plus_i(tmp_path, five):
    path = tmp_path / "later.yaml"
    bench("generate", "--random-count", 2, "--random-seed", 3, "--hours", 24, "--output", path)
    assert [each.fingerprint for each in read(path)] == [
        each.fingerprint for each in read(five)[3:]
    ]


def test_a_file_may_be_named_like_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert bench("--random-generate", "--count", 1, "--output", "generate").status == 0
    assert len(read(tmp_path / "generate")) == 1


def test_five_minute_steps_and_longer_horizons_are_the_same_home():
    coarse, fine = generator.generate(0, 5), generator.generate(0, 5, 72, 5)
    assert coarse["battery"] == fine["battery"]
    for name, values in coarse["series"].items():
        assert len(fine["series"][name]) == 864
        means = [sum(fine["series"][name][at : at + 6]) / 6 for at in range(0, 576, 6)]
        assert means == approx(values, abs=1.1e-3)


def test_more_draws_for_one_feature_leave_the_others_alone(monkeypatch):
    before, load = generator.generate(0, 1), generator._load
    monkeypatch.setattr(generator, "_load", lambda draw, days: draw.random() and load(draw, days))
    after = generator.generate(0, 1)
    assert after["series"].pop("load_kw") != before["series"].pop("load_kw")
    assert after == before


def test_tiny_numbers_stay_numbers_for_other_yaml_readers(tmp_path):
    write_scenarios(tmp_path / "s.yaml", [{"id": 0, "series": {"pv_kw": [1e-5, -2e-7, 1.25e-9]}}])
    (scenario,) = yaml.safe_load((tmp_path / "s.yaml").read_text())["scenarios"]
    assert scenario["series"]["pv_kw"] == [1e-5, -2e-7, 1.25e-9]


def test_a_scenario_overlays_the_template_which_overlays_the_defaults(tmp_path):
    site = "battery: {capacity_kwh: 8, final_kwh: 4, reserve_kwh: 0.5, charge_kw: null}"
    write(tmp_path, {"s.yaml": SMALL, "t.yaml": site})
    posed = pose(*read(tmp_path / "s.yaml"), load_template(tmp_path / "t.yaml").site)
    assert (posed.capacity_kwh, posed.final_kwh, posed.reserve_kwh) == (2, 2, 0.5)
    assert (posed.charge_kw, posed.discharge_kw) == (float("inf"), 5)
    assert posed.stored_energy_value == approx(10 / 0.97 / 0.96)


def test_anchors_merges_and_windows_line_ends(tmp_path):
    text = SMALL.replace("- id: 3", "- &first\n  id: 3") + "- {<<: *first, id: 4}\n"
    write(tmp_path, {"s.yaml": text.replace("\n", "\r\n").encode("utf-8-sig")})
    first, second = read(tmp_path / "s.yaml")
    assert (second.id, second.fingerprint) == (4, first.fingerprint)


def test_a_start_in_digits_alone_is_a_date(tmp_path):
    write(tmp_path, {"s.yaml": SMALL.replace("2026-06-15 00:00", "20260615")})
    assert read(tmp_path / "s.yaml")[0].start.isoformat() == "2026-06-15T00:00:00"


def test_a_setting_outside_the_scenarios_may_hold_an_anchor(tmp_path):
    text = "battery: &big {capacity_kwh: 30}\n" + SMALL.replace("{capacity_kwh: 2}", "*big")
    (scenario,) = read(write(tmp_path, {"s.yaml": text}) / "s.yaml")
    assert scenario.battery.capacity_kwh == 30


def test_what_aliases_repeat_is_limited_over_the_whole_file(tmp_path, monkeypatch):
    monkeypatch.setattr(yaml_stream, "MAX_REPEATED", 100)
    copies = "".join(f"- {{<<: *first, id: {number}}}\n" for number in range(4, 9))
    text = SMALL.replace("- id: 3", "- &first\n  id: 3") + copies
    with pytest.raises(CannotRun, match="aliases repeat too much: the limit is 100 values"):
        read(write(tmp_path, {"s.yaml": text}) / "s.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "s.yaml: the file is empty"),
        ("scenarios: []", "holds no list of scenarios"),
        ("[1]", "s.yaml:1: expected keys and values"),
        ("scenarios: [{", "invalid YAML"),
        ("scenarios: " + "[" * 500, "nested too deeply"),
        ("format: 2\n" + SMALL, "s.yaml: format is 2, and this hassay reads 1"),
        ("format: 2\nscenarios: [{new: 1}]", "s.yaml: format is 2, and this hassay reads 1"),
        ("battery: {charge_kw: 1}\n" + SMALL, "battery stands outside every scenario"),
        (SMALL.replace("2026-06-15", "15/06/2026"), "start: expected a date and time, such as"),
        (SMALL + SMALL[11:], "s.yaml:7: an earlier scenario has the id 3"),
        (SMALL + SMALL, "s.yaml:7: scenarios is given twice"),
        (SMALL.replace("[1, 2]", "[1]"), "pv_kw has 2 values and load_kw has 1"),
        (SMALL.replace("[1, 2]", "[1, .nan]"), r"s.yaml:2: series.load_kw.1"),
        (SMALL.replace("[1, 2]", "[1, -2]"), "greater than or equal to 0"),
        (SMALL.replace("capacity", "capcity"), "did you mean capacity_kwh"),
        (SMALL.replace("kwh: 2", "kwh: 2, initial_kwh: 3"), "initial_kwh is more than capacity"),
        (SMALL.replace("kwh: 2", "kwh: 2, charge_efficiency: 95"), "less than or equal to 1"),
    ],
)
def test_bad_scenario_files(tmp_path, text, message):
    with pytest.raises(CannotRun, match=message):
        read(write(tmp_path, {"s.yaml": text}) / "s.yaml")


def predbat_scenario(**params):
    return {
        "id": 0,
        "seed": 9,
        "params": {
            "battery": {
                "soc_max_kwh": 9.5,
                "initial_soc_percent": 20,
                "rate_max_charge_kw": 3,
                "rate_max_discharge_kw": 2,
            },
            "inverter": {"hybrid": False, "inverter_limit_kw": 2.5, "export_limit_kw": 1},
            "load": {"daily_kwh": 14.4, "load_type": "flat"},
            "import_rates": {"type": "dual", "params": {"night_start_hhmm": "23:30"}},
            **params,
        },
        "data": {
            "rate_import_day": [8.0] * 300 + [30.0] * 1140,
            "rate_export_day": [5.0] * 1440,
            "load_day_kwh": [0.01] * 1440,
            "pv_day_kw": [0.0] * 600 + [2.0] * 240 + [0.0] * 600,
        },
    }


def test_a_predbat_scenario_starts_at_its_clock_in_its_units(tmp_path):
    entry = predbat_scenario(clock={"minutes_now": 290}, load_scaling={"nominal": 2, "pv10": 3})
    write(tmp_path, {"s.yaml": yaml.safe_dump({"scenarios": [entry]})})
    (scenario,) = read(tmp_path / "s.yaml")
    posed = pose(scenario, load_template(None).site)
    assert (posed.steps, f"{posed.start:%H:%M}", scenario.not_modelled) == (288, "04:50", [])
    assert list(posed.import_price[[1, 2, -1]]) == [8, 30, 8]
    assert (posed.load_kw[0], posed.load10_kw[0]) == approx((1.2, 1.8))
    assert (posed.pv_kw.sum() / 12, posed.pv10_kw.sum() / 12) == approx((8, 4.8))
    limits = (posed.initial_kwh, posed.charge_kw, posed.discharge_kw, posed.export_kw)
    assert limits == approx((1.9, 2.5, 2, 1))


DEBUG = """\
battery_loss: 0.95
battery_loss_discharge: 0.94
soc_max: 10.0
reserve: 0.8
metric_battery_cycle: 1.5
best_soc_keep: 0.5
carbon_enable: false
carbon_metric: 20
hook: !!python/object/apply:os.mkdir [made-by-yaml]
window: !!python/tuple [1, 2]
rates: {0: 7.5, ? [1, 2] : 3}
CONFIG_ITEMS:
- {name: inverter_loss, value: 0.02}
- {name: battery_loss, value: 0.3}
"""


def test_an_older_predbat_scenario_takes_its_clock_and_scaling_from_the_template(tmp_path):
    settings = """
minutes_now: 630
load_scaling: 1.5
load_scaling10: 2
battery_rate_max_scaling: 0.9
battery_rate_max_scaling_discharge: 1.0
battery_charge_power_curve: {99: 0.4, 100: 0.2}
battery_discharge_power_curve: {}
metric_battery_value_export_scaling: 0.8
pv_metric90_weight: 0.15
"""
    newer = {**predbat_scenario(clock={"minutes_now": 60}, load_scaling={"nominal": 1}), "id": 1}
    files = {"t.yaml": DEBUG + settings, "s.yaml": {"scenarios": [predbat_scenario(), newer]}}
    template = load_template(write(tmp_path, files) / "t.yaml")
    with ScenarioFile(tmp_path / "s.yaml", template.predbat) as file:
        found = [(f"{s.start:%H:%M}", s.series.load_kw[0], s.series.load10_kw[0]) for s in file]
    assert found == [("10:30", approx(0.9), approx(1.2)), ("01:00", approx(0.6), approx(0.6))]
    assert template.not_modelled == [
        "best_soc_keep",
        "pv_metric90_weight",
        "battery_rate_max_scaling",
        "battery_charge_power_curve",
        "metric_battery_value_export_scaling",
    ]


def test_predbat_files_run_and_name_what_is_missing_or_not_modelled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entry = predbat_scenario(
        cars={"num_cars": 1, "slots": []},
        iog={"enabled": False},
        features={"set_export_low_power": False, "iboost_enable": True, "iboost_max_energy": 3},
        heat_pump={"kw": 2},
    )
    write(tmp_path, {"s.yaml": {"scenarios": [entry]}, "predbat_debug_1.yaml": DEBUG})
    template = load_template(tmp_path / "predbat_debug_1.yaml")
    posed = pose(*read(tmp_path / "s.yaml"), template.site)
    assert (posed.charge_efficiency, posed.discharge_efficiency) == approx((0.931, 0.9212))
    assert (posed.reserve_kwh, posed.cycle_cost, posed.carbon_price) == approx((0.76, 1.5, 0))
    options = ("--random-template", "predbat_debug_1.yaml", "--random-scenarios", "s.yaml")
    done = bench("--random-run", *options)
    assert done.status == 0
    missing = "pv_metric10_weight, metric_battery_value_scaling, metric_self_sufficiency"
    assert f"missing, so the built-in values apply: {missing}" in done.err
    results = yaml.safe_load((tmp_path / "random_results.json").read_text())
    assert results["run_info"]["not_modelled"] == ["best_soc_keep"]
    assert results["results"][0]["not_modelled"] == ["cars", "iboost_enable", "heat_pump"]
    assert not (tmp_path / "made-by-yaml").exists()


def test_a_short_predbat_day_is_refused(tmp_path):
    entry = predbat_scenario()
    entry["data"]["pv_day_kw"].pop()
    with pytest.raises(CannotRun, match=r"data.pv_day_kw.*1440"):
        read(write(tmp_path, {"s.yaml": {"scenarios": [entry]}}) / "s.yaml")


def test_a_scenario_made_by_hand_runs(tmp_path):
    (row,) = run(write(tmp_path, {"s.yaml": SMALL}) / "s.yaml", tmp_path / "r.json")
    assert (row["id"], row["seed"], row["score"]) == (3, None, 1)
    assert EnergyScenario(**generator.generate(0, 0)).fingerprint != row["scenario_digest"]
