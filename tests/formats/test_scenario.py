"""A scenario's folder that a run split and filled stays readable, and still passes."""

import shutil
from pathlib import Path

from hassay.scenarios.folders import read_folder
from hassay.scenarios.run import Writes
from hassay.scenarios.subjects import Subjects
from scenario_support import edit, run
from support import LATEST

SAMPLE = Path(__file__).parent / "samples" / "scenario-1"


def test_the_folder_opens_whole():
    scenario = read_folder(SAMPLE, SAMPLE)
    assert (scenario.domain, scenario.environment.timezone) == ("min_max", "Europe/London")
    assert scenario.start.isoformat() == "2026-06-15T16:30:00+00:00"
    assert scenario.config["options"]["entity_ids"] == ["sensor.hall", "sensor.lounge"]
    assert scenario.inputs[0]["last_changed"] == "2026-06-15T16:00:00+00:00"
    warmest = scenario.outputs["sensor.warmest"]
    assert (warmest["state"], warmest["attributes"]["friendly_name"]) == ("21.25", "Wärmest")


def test_its_outputs_still_match():
    with Subjects(ha_version=LATEST) as subjects:
        result = run(SAMPLE, subjects, Writes.NOTHING)
    assert (result.failure, result.warnings) == (None, [])


def test_a_later_format_is_refused_and_not_updated(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "later")
    edit(folder / "environment.json", lambda environment: environment.update(format=2))
    failure = run(folder, Subjects(), Writes.CHANGED).failure
    assert "environment.json: format is 2, and this hassay reads 1; upgrade it" in failure
