"""meaning.toml, judged as `score` judges it. test_fault_suite.py checks its valid cases."""

import runpy
import tomllib
from dataclasses import asdict

import pytest

from hassay.project.project import Project
from hassay.stress.run import stress
from support import FAULTS

SCORE = runpy.run_path(str(FAULTS / "score"))
CASES = tomllib.loads((FAULTS / "meaning.toml").read_text())
FAULTY = [name for name, case in CASES.items() if case["expect"] != "clean"]
VALID_UNDER_STRESS = [name for name in CASES if name not in FAULTY and CASES[name].get("stress")]


def problems(report):
    return [asdict(finding) for finding in report.findings if finding.severity != "note"]


def is_caught(case, report):
    is_blocked = case["expect"] == "warning" or report.exit_status == 1
    return is_blocked and any(SCORE["points_at_fault"](case, one) for one in problems(report))


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_of_meaning_is_caught(name, tmp_path, warm):
    case, home = CASES[name], tmp_path / "home"
    SCORE["build"](case, home)
    assert is_caught(case, warm.check(home)) or (
        case.get("stress") and is_caught(case, stress(Project(home), jobs=1))
    )


@pytest.fixture(scope="module")
def usual_under_stress():
    return [one["fingerprint"] for one in problems(stress(Project(FAULTS / "home"), jobs=1))]


@pytest.mark.parametrize("name", VALID_UNDER_STRESS)
def test_a_valid_look_alike_adds_nothing_under_stress(name, tmp_path, usual_under_stress):
    SCORE["build"](CASES[name], tmp_path / "home")
    report = stress(Project(tmp_path / "home"), jobs=1)
    assert report.exit_status == 0
    assert [one for one in problems(report) if one["fingerprint"] not in usual_under_stress] == []
