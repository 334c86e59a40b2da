import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support import FAULTS, LATEST, SHARED, needs_shared

build = runpy.run_path(str(FAULTS / "score"))["build"]
MORE = tomllib.loads(Path(__file__).with_name("more_cases.toml").read_text())
SUITE = tomllib.loads((FAULTS / "cases.toml").read_text())
MEANING = tomllib.loads((FAULTS / "meaning.toml").read_text())


def blocking(report):
    return [finding for finding in report.findings if finding.severity != "note"]


def test_the_suite_scores_in_full():
    command = f"{sys.executable} -m hassay check {{}} --format json"
    done = subprocess.run(
        [sys.executable, FAULTS / "score", "--command", command], capture_output=True, text=True
    )
    assert done.stdout.strip() == "caught 40/40 faults, 0/20 false alarms", done.stderr


@needs_shared
def test_the_suite_is_the_shared_one():
    for path in (SHARED / "faults").rglob("*"):
        if path.is_file():
            assert (FAULTS / path.relative_to(SHARED / "faults")).read_bytes() == path.read_bytes()


def assert_verdict(case, report):
    found = blocking(report)
    if case.get("expect") == "clean":
        assert found == []
        return
    assert [(f.rule, f.severity) for f in found] == [(case["rule"], case.get("expect", "error"))]
    assert found[0].file == case.get("found_in", case.get("file", "automations.yaml"))
    assert case.get("mentions", "").lower() in f"{found[0].message} {found[0].hint}".lower()
    assert found[0].hint


@pytest.mark.parametrize("name", MORE)
def test_each_fault_is_reported_once_and_nothing_else_is(name, tmp_path, warm):
    build(MORE[name], tmp_path / "home")
    assert_verdict(MORE[name], warm.check(tmp_path / "home"))


@pytest.mark.parametrize("name", [n for n, case in MEANING.items() if case["expect"] == "clean"])
def test_a_valid_look_alike_is_clean(name, tmp_path, warm):
    build(MEANING[name], tmp_path / "home")
    assert_verdict(MEANING[name], warm.check(tmp_path / "home"))


@pytest.mark.parametrize(
    "name",
    [
        "misspelt-trigger",
        "fault-deep-in-a-choose",
        "number-helper-without-max",
        "template-sensor-with-a-bad-class",
        "mqtt-sensor-without-a-topic",
        "missing-blueprint-input",
        "action-key-with-a-templated-value",
        "template-that-fails-on-a-real-state",
        "action-that-the-device-refuses",
        "radio-device-trigger",
        "entities-new-in-this-change",
        "templated-target-and-data",
    ],
)
def test_the_older_release_gives_the_same_verdict(name, tmp_path, warm):
    build(MORE[name], tmp_path / "home")
    assert_verdict(MORE[name], warm.check(tmp_path / "home", "2026.6.1"))


def test_one_run_reports_every_fault_once(tmp_path, warm):
    names = {
        "yaml-syntax": "yaml-syntax",
        "bare-on-in-trigger": "bare-boolean",
        "misspelt-automation-key": "invalid-config",
        "misspelt-integration": "unknown-integration",
        "misspelt-helper-option": "invalid-config",
        "unknown-filter": "invalid-config",
        "removed-action-field": "removed-field",
        "missing-blueprint": "missing-blueprint",
        "duplicate-id": "duplicate-id",
        "entity-typo": "unknown-entity",
        "unknown-area": "unknown-area",
        "grafana-fixed-window": "grafana-time-window",
    }
    build({"also": [SUITE[name] for name in names]}, tmp_path / "home")
    found = blocking(warm.check(tmp_path / "home", LATEST))
    assert sorted(finding.rule for finding in found) == sorted(names.values())
