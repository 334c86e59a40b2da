import json
import os
import shutil

import pytest

from energy_support import here
from hassay.scenarios.capturing.sanitise import without_secrets
from hassay.scenarios.run import load
from hassay.scenarios.subjects import Subjects
from scenario_support import LOCAL, edit, read, run
from support import SHARED, hassay, needs_shared, write

pytestmark = needs_shared
CHECKOUT = os.environ.get("HAEO_CHECKOUT")
needs_haeo = pytest.mark.skipif(not CHECKOUT, reason="HAEO_CHECKOUT names no checkout of HAEO")


@pytest.fixture
def copy(tmp_path):
    sources = (path for path in (SHARED / "haeo").rglob("*.json"))
    return write(tmp_path, {p.relative_to(SHARED / "haeo"): p.read_bytes() for p in sources})


def as_download(folder):
    data = {part: read(folder / f"{part}.json") for part in ("config", "environment", "inputs")}
    return write(folder.with_name("sent"), {"scenario.json": {"data": data}})


def test_a_stored_folder_keeps_only_tiers_and_a_download_keeps_every_setting(copy):
    stored, sent = (
        adapter.entry(scenario)["data"]
        for folder in (copy / "scenario6", as_download(copy / "scenario6"))
        for scenario, adapter in [load(folder, copy, Subjects())]
    )
    assert stored["common"] == {"name": "Test Hub"}
    assert sent["common"] == {"name": "Home", "horizon_preset": "7_days"}
    assert stored["tiers"] == sent["tiers"]


def test_no_reading_of_a_real_capture_is_taken_for_a_secret(copy):
    files = [copy / "diagnostics-download.json", *copy.glob("scenario*/*.json")]
    assert len(files) > 15
    changed = {file: paths for file in files if (paths := without_secrets(read(file))[1])}
    assert changed == {}


def test_a_newer_download_is_refused_and_kept(copy):
    sent = as_download(copy / "scenario1")
    edit(sent / "scenario.json", lambda d: d["data"]["environment"].update(diagnostics_version=3))
    assert (
        "scenario.json: data.environment: diagnostics_version is 3" in run(sent, Subjects()).failure
    )
    assert os.listdir(sent) == ["scenario.json"]  # noqa: PTH208


def test_diag_reads_a_folder_and_a_download_alike(copy):
    folder, download = (
        here("diag", "-o", "--file", copy / name).out.splitlines()[1:]
        for name in ("scenario1", "diagnostics-download.json")
    )
    assert folder == download
    assert sum(line[:3] in ("Sun", "Mon", "Tue", "Wed") for line in folder) == 110


@needs_haeo
def test_haeos_own_folders_and_a_download_pass(copy):
    (copy / "sent").mkdir()
    shutil.move(copy / "diagnostics-download.json", copy / "sent" / "scenario.json")
    stored = {path: path.read_bytes() for path in copy.glob("*/outputs.json")}
    integration = f"{CHECKOUT}/custom_components/haeo"
    options = ("--integration", integration, "--ha-version", "2026.1.1", "--format", "json")
    done = hassay("scenario", "run", copy, *options, env=LOCAL)
    assert done.status == 0, json.dumps(done.json["tests"], indent=1)
    assert len(done.json["tests"]) == len(list(copy.glob("*/visualizations/plan.svg"))) == 6
    assert {f["rule"] for f in done.json["findings"]} == {"scenario-disabled", "scenario-generated"}
    assert stored == {path: path.read_bytes() for path in stored}
    assert (copy / "scenario1_policies" / "outputs.json").exists()


@needs_haeo
def test_a_download_replays_with_its_own_horizon(copy):
    sent = as_download(copy / "scenario6")
    with Subjects(CHECKOUT) as subjects:
        assert run(sent, subjects).failure is None
    outputs = read(sent / "outputs.json")
    assert outputs["sensor.optimizer_cost"]["state"] == "-21.5"
    assert outputs["sensor.optimizer_forecast_horizon"]["attributes"]["period_count"] == 192
