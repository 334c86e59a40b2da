"""What is read, what is written, and when."""

import json
import shutil

import pytest

from energy_support import capped, manual, sparse
from hassay.scenarios import folders, pictures
from hassay.scenarios.run import Writes
from hassay.scenarios.subjects import Subjects
from scenario_support import SCENARIOS, contents, download_of, edit, read, run, state
from support import write


def rules(result):
    return [rule for rule, _ in result.warnings]


def test_every_scenario_is_found_whatever_its_name(tmp_path):
    two = ("config.json", "inputs.json")
    names = [f"{f}/{n}" for f in ("a/deep/é x", "a/.hidden") for n in two]
    names += ["b/scenario.json", "scenarios/half/config.json", "scenarios/config_entry-x-1.json"]
    names += ["fixtures/config.json", "fixtures/diagnostics.json"]
    write(tmp_path, dict.fromkeys(names, "{}"))
    assert [str(path.relative_to(tmp_path)) for path in folders.find(tmp_path)] == [
        *("a/deep/é x", "b", "scenarios/config_entry-x-1.json", "scenarios/half")
    ]


def test_missing_outputs_are_generated_only_on_a_local_run(sunny, subjects):
    (sunny / "outputs.json").unlink()
    for writes in (Writes.NOTHING, Writes.PICTURES):
        assert "outputs.json is missing" in run(sunny, subjects, writes).failure
        assert not (sunny / "outputs.json").exists()
    result = run(sunny, subjects)
    assert (result.failure, rules(result)) == (None, ["scenario-generated"])
    assert contents(sunny) == contents(SCENARIOS / "sunny_day")


@pytest.mark.parametrize(("value", "writes"), [("true", "PICTURES"), ("false", "MISSING")])
def test_ci_is_told_by_its_variable(monkeypatch, value, writes):
    monkeypatch.setenv("CI", value)
    assert (Writes.asked(False), Writes.asked(True)) == (Writes[writes], Writes.CHANGED)


def test_only_an_update_replaces_outputs(sunny, subjects):
    edit(sunny / "outputs.json", lambda outputs: outputs["sensor.plan_cost"].update(state="9"))
    assert "sensor.plan_cost: state: 9 -> 0.415" in run(sunny, subjects).failure
    assert read(sunny / "outputs.json")["sensor.plan_cost"]["state"] == "9"
    assert run(sunny, subjects, Writes.CHANGED).failure is None
    assert contents(sunny) == contents(SCENARIOS / "sunny_day")  # the difference's picture is gone


def test_an_update_mends_broken_outputs_but_never_stores_a_failure(sunny, subjects):
    (sunny / "outputs.json").write_text("<<<<<<< HEAD")
    assert run(sunny, subjects, Writes.CHANGED).failure is None
    edit(sunny / "inputs.json", lambda inputs: inputs.pop())
    failure = run(sunny, subjects, Writes.CHANGED).failure
    assert "Status failed" in failure and "setup_retry" in failure
    assert read(sunny / "outputs.json") == read(SCENARIOS / "sunny_day" / "outputs.json")


def test_empty_outputs_do_not_pass(sunny, subjects):
    (sunny / "outputs.json").write_text("{}")
    assert "10 entities are not among the stored" in run(sunny, subjects).failure


def test_a_picture_never_fails_a_scenario(sunny, subjects, monkeypatch):
    monkeypatch.setattr(pictures, "chart", None)
    result = run(sunny, subjects)
    assert (result.failure, rules(result)) == (None, ["scenario-pictures"])


@pytest.fixture
def sent(sunny):
    download = download_of(sunny)
    download["data"]["config"] |= {"apiKey": "k3y-planted-1", "feed": "https://u:planted-2@x/"}
    download["data"]["inputs"][0]["context"] = {"user_id": "planted-3"}
    download["data"]["inputs"].append(state("sensor.b", "k3y-planted-1", link="/a?token=planted-4"))
    return write(sunny.parent / "from a user", {"scenario.json": download})


def test_a_download_is_split_cleaned_and_tested_in_one_run(sent, subjects):
    result = run(sent, subjects)
    assert result.failure is None
    assert {path.stem for path in sent.glob("*.json")} == {
        *("config", "environment", "inputs", "outputs")
    }
    assert b"planted" not in b"".join(contents(sent).values())
    assert result.warnings[0][1] == (
        "removed 4 secrets: config.apiKey, config.feed, inputs.sensor.b.state, "
        "inputs.sensor.b.attributes.link"
    )
    assert read(sent / "environment.json")["integration"] == "battery_plan"
    assert run(sent, subjects).warnings == []


def test_a_download_that_disagrees_fails_at_once(sent, subjects):
    edit(
        sent / "scenario.json", lambda d: d["data"]["outputs"]["sensor.plan_cost"].update(state="1")
    )
    assert "state: 1 -> 0.415" in run(sent, subjects).failure


def test_the_original_stays_until_all_four_are_written(sent, subjects):
    (sent / "outputs.json").mkdir()
    assert "outputs.json: cannot be written" in run(sent, subjects).failure
    assert (sent / "scenario.json").exists()
    (sent / "outputs.json").rmdir()
    assert run(sent, subjects).failure is None


def test_a_download_overwrites_no_other_scenario(sent, sunny, subjects):
    shutil.copy(sent / "scenario.json", sunny)
    before = contents(sunny)
    assert "would be overwritten" in run(sunny, subjects).failure
    assert contents(sunny) == before


def test_the_gate_tests_a_download_and_writes_nothing(sent, subjects):
    assert run(sent, subjects, Writes.NOTHING).failure is None
    assert list(contents(sent)) == ["scenario.json"]


START = {"start_time": "2026-01-01T00:00:00Z", "timezone": "UTC"}
BAD = [
    ("config", [], "config.json: expected keys and values"),
    ("config", {"data": 3}, "config.json: data: expected keys and values"),
    ("config", '{"a": 1, "a": 2}', "config.json: a is written twice"),
    ("config", "[" * 500 + "]" * 500, "config.json: nested too deeply"),
    ("config", b"\xff\xfe{}", "config.json:1: this is not UTF-8"),
    ("environment", {"timezone": "UTC"}, "environment.json: start_time or optimization_start_time"),
    (
        "environment",
        {**START, "start_time": "01/02/2026"},
        "environment.json: start_time: expected",
    ),
    ("environment", {**START, "timezone": "Mars/Base"}, "environment.json: timezone: 'Mars/Base'"),
    ("environment", {**START, "integration": "other"}, "it is for other, not battery_plan"),
    ("environment", {**START, "format": "2"}, "environment.json: format is 2, and this hassay"),
    ("environment", {**START, "lattitude": 3}, "unknown key lattitude; did you mean latitude?"),
    ("config", {"data": {}, "option": {}}, "config.json: unknown key option; did you mean options"),
    (
        "inputs",
        [{"entity_id": "sensor.a", "state": "1", "atributes": {}}],
        "inputs.json: 0: unknown key atributes; did you mean attributes?",
    ),
    ("inputs", {}, "inputs.json: Input should be a valid list"),
    ("inputs", [{"state": "1"}], "inputs.json: 0.entity_id is missing"),
    ("inputs", [state("sensor.a", True)], "inputs.json: 0.state: "),
    ("inputs", [state("sensor.a", "1")] * 2, "inputs.json: entity_id: sensor.a is listed 2 times"),
    ("outputs", "", "outputs.json:1: invalid JSON: the file ends early"),
    ("outputs", {"sensor.a": {"entity_id": "sensor.a"}}, "outputs.json: sensor.a.state is missing"),
    ("scenario", {"data": {"config": {}}}, "scenario.json: data.environment is missing"),
    (
        "scenario",
        {"data": {"config": {}, "environment": START, "inputs": [3]}},
        "scenario.json: data.inputs: 0: expected keys and values",
    ),
]


@pytest.mark.parametrize(("part", "content", "message"), BAD, ids=range(len(BAD)))
def test_a_bad_file_is_named_with_its_field(sunny, subjects, part, content, message):
    before = contents(write(sunny, {f"{part}.json": content}))
    result = run(sunny, subjects)
    assert message in result.failure and not result.could_run
    assert contents(sunny) == before


def test_files_past_the_limits_are_refused_quickly(tmp_path):
    many = "".join(f'"k{number}": 0, ' for number in range(200_000))
    files = {
        "deep/config.json": "[" * 5_000_000,
        "twice/config.json": f'{{{many}"k199999": 0}}',
        "wrong/config.json": {},
        "wrong/environment.json": START,
        "wrong/inputs.json": "[" + "1," * 3_000_000 + "1]",
        "large/scenario.json": "",
    }
    sparse(write(tmp_path / "scenarios", files) / "large" / "scenario.json", 51)
    done = capped("scenario", "run", tmp_path)
    assert done.status == 2
    for message in (
        "deep/config.json: nested too deeply: the limit is 100 levels",
        "twice/config.json: k199999 is written twice",
        "wrong/inputs.json: 0: expected keys and values",
        "large/scenario.json: the file is too large: 51.0 MB, and the limit is 50 MB",
    ):
        assert message in done.out


def test_files_as_windows_saves_them_pass(sunny, subjects):
    for path in sunny.glob("*.json"):
        path.write_text(json.dumps(read(path), indent=4), encoding="utf-8-sig", newline="\r\n")
    assert run(sunny, subjects).failure is None


def test_code_in_a_scenarios_own_folder_is_not_run(sunny, subjects):
    (sunny / "hassay_adapter.py").write_text("raise SystemError")
    assert run(sunny, subjects).failure is None
    with Subjects(adapter_file=sunny / "hassay_adapter.py") as chosen:
        assert "hassay_adapter.py: SystemError" in run(sunny, chosen).failure


def test_nor_is_code_beside_a_download_in_its_own_folder(sent, subjects):
    (sent / "hassay_adapter.py").write_text("raise SystemError")
    download = (sent / "scenario.json").rename(sent / "config_entry-battery_plan-1.json")
    assert run(download, subjects).failure is None


def test_the_manuals_adapter(sunny, subjects):
    (source,) = manual("scenarios.md", "python")
    (sunny.parent / "hassay_adapter.py").write_text(source)
    assert "vanished: sensor.battery_shadow_price" in run(sunny, subjects).failure
    assert run(sunny, subjects, Writes.CHANGED).failure is None
    assert read(sunny / "outputs.json")["sensor.plan_cost"]["state"] == "0.41"
    edit(sunny / "config.json", lambda config: config.update(import_limit_kw=0, power_kw=0.1))
    assert "Status failed: there is no plan" in run(sunny, subjects, Writes.CHANGED).failure


def test_the_generic_adapter_draws_the_forecasts(sunny, subjects):
    (sunny.parent / "hassay_adapter.py").unlink()
    assert run(sunny, subjects).failure is None
    (picture,) = (sunny / "visualizations").iterdir()
    assert picture.name == "forecasts.svg" and "sensor.grid_power (kW)" in picture.read_text()
