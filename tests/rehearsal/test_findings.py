"""What a rehearsal blames on the configuration, and what it does not."""

import json
import re
from pathlib import Path

import pytest

from hassay.check.run import check
from support import LATEST, small_home

HOMES = Path(__file__).with_name("homes")
FAULTS = (HOMES / "faults.yaml").read_text()
ALLOWED = "tests/fixtures/entities_allow.txt"
CASES = [(LATEST, True), (LATEST, False), ("2026.6.1", True)]


def home_with(folder, package, snapshot=True):
    home = small_home(
        folder, {"packages/cases.yaml": package, ALLOWED: "calendar.bins\ntodo.chores\n"}
    )
    path = home / "tests/fixtures/snapshot.json"
    stored = json.loads(path.read_text())
    lounge = next(e for e in stored["entities"] if e["entity_id"] == "climate.lounge")
    lounge |= {"area_id": "kitchen", "name": "Lounge"}
    path.write_text(json.dumps(stored)) if snapshot else path.unlink()
    return home


def marked(always):
    marks = (re.search(r"# finds (\S+)( always)?", line) for line in FAULTS.splitlines())
    return [(line, m[1]) for line, m in enumerate(marks, 1) if m and (m[2] or not always)]


@pytest.mark.parametrize(("release", "snapshot"), CASES)
def test_each_fault_is_found_once_at_its_line(release, snapshot, tmp_path, warm):
    report = warm.check(home_with(tmp_path, FAULTS, snapshot), release, tiers=[4])
    assert [(f.line, f.rule) for f in report.findings] == marked(always=not snapshot)
    errors = {f.rule for f in report.findings if f.severity == "error"}
    warnings = {f.rule for f in report.findings if f.severity == "warning"}
    assert errors == {"failing-template", "refused-command"}
    assert warnings == {"refused-value", "undefined-in-run"}


@pytest.mark.parametrize(("release", "snapshot"), CASES)
def test_what_a_made_up_value_causes_is_not_blamed(release, snapshot, tmp_path, warm):
    package = (HOMES / "look_alikes.yaml").read_text()
    report = warm.check(home_with(tmp_path, package, snapshot), release, tiers=[4])
    assert [(f.line, f.message) for f in report.findings] == []
    assert report.rehearsed.share > 0.85
    assert report.rehearsed.triggers_fired == report.rehearsed.triggers


CURES = {
    "degrees: 68": "degrees: 20",
    "set_cover_tilt_position": "open_cover",
    "data: {tilt_position: 5}": "",
    "hvac_mode: cool": "hvac_mode: heat",
    "set_cover_position": "close_cover",
    "data: {position: 50}": "",
    "minute=5": "minutes=5",
    "wait.trigger.to_state.name": "wait.completed",
    "trigger.to_state.state": "trigger.id",
    "trigger.to_state.name": "trigger.id",
    "') > 3000": "') | float(0) > 3000",
    "now() - 5": "now()",
    "255 if": "100 if",
    "| float }}": "}}",
    "value: 50": "value: 5",
    "far too long": "short",
    "}} minutes": "}}",
    "roomname": "room_name",
    ".hours": ".hour",
    "/ 0": "/ 2",
    "temperature: 45": "temperature: 25",
    "map('upper')": "map('upper') | list",
    "'idle'": "none",
    "now() - 'then'": "now()",
    "stop_cover": "open_cover",
    "now() - began": "now() - as_datetime(began)",
    "{{ wanted }}": "heat",
    "light.hall: 40": "light.hall: 40, light.porch: 9",
    "'dry'": "0",
}


def test_each_saved_test_fails_until_its_fault_is_cured(tmp_path, warm):
    engines = warm.engines(home := home_with(tmp_path, FAULTS))
    report = check(engines.project, engines=engines, tests_to=home / "tests/saved")
    assert [skip for skip in report.skipped if skip.what.startswith("a test for")] == []
    total = len(marked(always=False))
    assert report.summary[-1].startswith(f"Wrote {total} tests")
    assert [test.outcome for test in warm.test(home).tests] == ["failed"] * total

    cured = FAULTS
    for fault, cure in CURES.items():
        cured = cured.replace(fault, cure)
    (home / "packages/cases.yaml").write_text(cured)
    assert [test.message for test in warm.test(home).tests] == [None] * total
    assert warm.check(home, tiers=[4]).findings == []
