"""The example integration, as it is and with changes planted in its code."""

import shutil
from xml.etree import ElementTree

import pytest

from energy_support import here
from scenario_support import LOCAL, SCENARIOS, contents, edit, example, read
from support import hassay, write


def test_the_example_passes_and_redraws_the_same_bytes(tmp_path):
    folder = example(tmp_path, "sunny_day", "weak_grid", "clocks_go_back")
    before = contents(tmp_path)
    for pictures in folder.glob("*/visualizations"):
        shutil.rmtree(pictures)
    done = hassay("test", tmp_path, "--format", "json", "--strict", env={"CI": "true"})
    assert done.status == 0, done.out
    assert [test["outcome"] for test in done.json["tests"]] == ["passed"] * 3
    assert contents(tmp_path) == before


PLANTED = {
    "tie-break": (
        ("planner.py", "9), total[1])", "9), -total[1])"),
        "Small shifts with the objective unchanged",
    ),
    "one element": (
        ("sensor.py", "100 * step.stored / capacity", "90 * step.stored / capacity"),
        "One element changed: Battery.",
    ),
    "duals": (
        ("planner.py", "min(top, level + 1)]) / LEVEL_KWH", "min(top, level + 1)])"),
        "Shadow prices only",
    ),
    "constraint": (
        ("planner.py", "grid > site.import_limit_kw", "grid > site.import_limit_kw / 10"),
        "Status failed: sensor.plan_status is failed",
    ),
    "renamed": (
        ("sensor.py", '"Load", "power"', '"House", "power"'),
        "1 stored entity vanished",
    ),
}


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_change_is_named_for_its_kind(tmp_path, kind):
    (file, old, new), verdict = PLANTED[kind]
    folder = example(tmp_path, "weak_grid") / "weak_grid"
    source = tmp_path / "custom_components" / "battery_plan" / file
    source.write_text(source.read_text().replace(old, new))
    done = hassay("scenario", "run", "--format", "json", cwd=tmp_path, env=LOCAL)
    (test,) = done.json["tests"]
    assert (done.status, test["outcome"]) == (1, "failed")
    assert test["message"].startswith(verdict), test["message"]
    assert read(folder / "outputs.json") == read(SCENARIOS / "weak_grid" / "outputs.json")
    drawn = ElementTree.parse(folder / "visualizations" / "difference.svg")
    assert {"expected", "actual"} <= set(drawn.getroot().itertext())


def test_bad_folders_do_not_stop_the_others(tmp_path):
    folder = example(tmp_path, "sunny_day", "weak_grid", "clocks_go_back")
    (folder / "clocks_go_back" / "inputs.json").write_text('[{"entity_id": "sensor.a", "state": "')
    edit(folder / "sunny_day" / "environment.json", lambda found: found.update(format=2))
    done = hassay("scenario", "run", cwd=tmp_path)
    assert done.status == 2
    assert "clocks_go_back/inputs.json:1: invalid JSON after the field state" in done.out
    assert "sunny_day/environment.json: format is 2" in done.out
    assert "2 tests failed, 1 test passed" in done.out


def test_finding_nothing_is_an_error(tmp_path):
    done = here("scenario", "run", tmp_path)
    assert (done.status, "nothing to run" in done.err) == (2, True)


def test_a_path_that_holds_nothing_is_an_error_beside_one_that_does(sunny, tmp_path):
    done = here("scenario", "run", sunny, tmp_path / "custom_components")
    assert done.status == 2 and f"no scenario in {tmp_path}/custom_components" in done.err


def test_the_default_path_is_the_tests_folder_of_the_settings(tmp_path, monkeypatch):
    files = {f"{folder}/scenarios/{folder}/config.json": "" for folder in ("tests", "checks")}
    monkeypatch.chdir(write(tmp_path, {**files, "hassay.toml": '[paths]\ntests = "checks"'}))
    done = here("scenario", "run", "--format", "json")
    assert [test["name"] for test in done.json["tests"]] == ["checks"]
    assert "here or in checks/scenarios" in here("sim", "absent").err


def test_diag_shows_stored_outputs_with_no_engine(tmp_path):
    cache = tmp_path / "cache"
    done = hassay("diag", "--file", SCENARIOS / "weak_grid", "-o", env={"HASSAY_CACHE": str(cache)})
    rows = [line.split() for line in done.out.splitlines()]
    assert ["Time", "Buy", "Sell", "Battery", "Grid", "Load", "Solar", "SoC", "Profit"] in rows
    last = next(row for row in rows if row[:2] == ["Mon", "23:00"])
    cost = read(SCENARIOS / "weak_grid" / "outputs.json")["sensor.plan_cost"]["state"]
    assert float(last[-1]) == pytest.approx(-float(cost), abs=0.005)
    assert not cache.exists()


def test_diag_compares_and_writes_nothing(sunny, tmp_path):
    def raise_the_import(outputs):
        outputs["sensor.grid_power"]["attributes"]["forecast"][1]["value"] = 2.5

    edit(sunny / "outputs.json", raise_the_import)
    before = contents(tmp_path)
    done = hassay("diag", "--file", sunny, "--compare")
    before_profit = (line[:-10] for line in done.out.splitlines() if line.startswith("Mon"))
    (marked,) = (line for line in before_profit if "*" in line)
    assert marked.startswith("Mon 01:00") and "2.50    0.30*" in marked
    assert "1 of 24 periods differ" in done.out and "One element changed: Grid" in done.out
    assert contents(tmp_path) == before
