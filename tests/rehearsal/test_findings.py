"""What a rehearsal blames on the configuration, and what it does not."""

import re
from pathlib import Path

import pytest

from support import LATEST, small_home

HOMES = Path(__file__).with_name("homes")
FAULTS = (HOMES / "faults.yaml").read_text()
CASES = [(LATEST, True), (LATEST, False), ("2026.6.1", True)]


def home_with(folder, package, snapshot=True):
    home = small_home(folder, {"packages/cases.yaml": package})
    if not snapshot:
        (home / "tests/fixtures/snapshot.json").unlink()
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
