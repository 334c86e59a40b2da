"""A baseline that version 0.1.0 wrote, beside the home that it was written for."""

import shutil
from pathlib import Path

import pytest

from hassay.base.errors import CannotRun
from hassay.check.run import check
from hassay.findings.baseline import read_baseline
from hassay.project.project import Project
from support import STATIC, findings, places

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
