"""A fault in hassay ends the run with exit status 2, and keeps what was found before it."""

import json

import pytest
from click.testing import CliRunner

from hassay.base.errors import Crash
from hassay.cli import common
from hassay.cli.scenario import run
from hassay.report.partial import failed_report
from hassay.scenarios.subjects import Subjects
from hassay.workspace import Workspace
from scenario_support import scenario, state
from support import small_home, write

TYPO = """
    - id: a
      alias: A
      triggers: [{trigger: state, entity_id: light.hal}]
      actions: []
    """


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The first scenario fails of itself, and hassay crashes in the second."""
    small_home(tmp_path, {"automations.yaml": TYPO})
    for name in ("a", "b"):
        write(scenario(tmp_path / "tests" / name, {}), {"outputs.json": {}})

    def crash(subjects, scenario, adapter):
        if scenario.path.name == "b":
            raise Crash("injected")
        states = {"light.hall": state("light.hall", "on")}
        return {"states": states, "disabled": [], "failure": "it broke", "logged": []}

    monkeypatch.setattr(Subjects, "run", crash)
    monkeypatch.setattr(common, "reason_for", str)  # which would write a crash log
    return tmp_path


def test_the_gate_keeps_its_findings_and_results(home, warm):
    engines = warm.engines(home)
    with pytest.raises(Crash) as raised:
        Workspace.of(engines.project, engines).test()
    report = failed_report(raised.value, "injected")
    assert "unknown-entity" in [finding.rule for finding in report.findings]
    assert [(test.name, test.outcome) for test in report.tests] == [("a", "failed")]
    assert report.exit_status == 2


def test_scenario_run_keeps_its_results(home):
    done = CliRunner().invoke(run, [str(home / "tests"), "--format", "json"])
    assert done.exit_code == 2 and "injected" in done.stderr
    assert [test["name"] for test in json.loads(done.stdout)["tests"]] == ["a"]
