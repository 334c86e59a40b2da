"""Baselines of each format, beside the homes that they were written for."""

import json
import shutil
from pathlib import Path

import pytest

from hassay.base.errors import CannotRun
from hassay.check.run import check
from hassay.findings.baseline import read_baseline
from hassay.project.project import Project
from support import STATIC, VERSIONS, findings, places

SAMPLE = Path(__file__).parent / "samples" / "baseline-1"
BASELINE = "tests/fixtures/baseline.json"


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "home")


def test_it_opens_whole_and_still_excuses_its_findings(home):
    entries = read_baseline(home, BASELINE)
    assert [(entry.rule, entry.tier, entry.file, entry.line) for entry in entries] == [
        ("missing-id", 2, "configuration.yaml", 2),
        ("unknown-entity", 3, "configuration.yaml", 4),
    ]
    assert "Café lights" in entries[0].message
    report = check(Project(home), STATIC)
    assert report.findings == []
    assert "Accepted by the baseline: 2 findings" in report.summary
    (home / BASELINE).unlink()
    assert places(findings(home)) == [(entry.rule, entry.file, entry.line) for entry in entries]


@pytest.mark.parametrize("update", [False, True])
def test_a_later_format_is_refused_and_left_as_it_is(home, update):
    later = (home / BASELINE).read_text().replace('"format": 1', '"new": 0, "format": 3')
    (home / BASELINE).write_text(later)
    with pytest.raises(CannotRun, match=r"baseline\.json: format is 3, and this hassay reads 2"):
        check(Project(home), STATIC, update_baseline=update)
    assert (home / BASELINE).read_text() == later


@pytest.mark.parametrize("version", VERSIONS)
def test_it_excuses_findings_that_are_now_worded_or_placed_otherwise(tmp_path, warm, version):
    home = shutil.copytree(SAMPLE.with_name("baseline-1-engine"), tmp_path / "home")
    for name in ("configuration.yaml", "blueprints/automation/dim.yaml"):
        (home / name).write_text("# two more\n# lines\n" + (home / name).read_text())
    report = warm.check(home, version)
    assert report.findings == []
    assert report.summary[-1] == "Accepted by the baseline: 6 findings"


def test_it_excuses_a_finding_that_is_now_masked(home):
    (home / "secrets.yaml").write_text("name: Café lights")
    text = (home / "configuration.yaml").read_text()
    (home / "configuration.yaml").write_text(f"homeassistant: {{name: !secret name}}\n{text}")
    assert findings(home) == []


def test_format_2_excuses_by_fingerprint_alone(tmp_path):
    home = shutil.copytree(SAMPLE.with_name("baseline-2"), tmp_path / "home")
    document = json.loads((home / BASELINE).read_text())
    for entry in document["findings"]:
        entry.update(message="other words", file="elsewhere.yaml", line=99)
    (home / BASELINE).write_text(json.dumps(document))
    report = check(Project(home), STATIC)
    assert (report.findings, report.summary[-1]) == ([], "Accepted by the baseline: 2 findings")
