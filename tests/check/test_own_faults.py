"""What goes wrong in hassay, or is true only of its machine, is no verdict on the home."""

import json
import os
import signal
from xml.etree import ElementTree

from click.testing import CliRunner

from hassay.cli.check import check
from hassay.client.engines import Engine
from support import LATEST, write

TWO_FAULTS = """
script:
  s:
    sequence:
      - action: script.gone
      - action: lock.lock
"""


def run_with_a_dying_engine(folder, monkeypatch, verb, *options):
    asked = getattr(Engine, verb)

    def dying(engine, *arguments, **more):
        os.killpg(engine.process.pid, signal.SIGKILL)
        return asked(engine, *arguments, **more)

    monkeypatch.setattr(Engine, verb, dying)
    write(folder, {"configuration.yaml": TWO_FAULTS})
    run = CliRunner().invoke(check, [str(folder), "--ha-version", LATEST, *options])
    assert run.exit_code == 2
    assert "the engine died" in run.stderr
    return run.stdout


def test_an_engine_that_dies_at_boot_leaves_every_earlier_finding(tmp_path, monkeypatch):
    options = ("--format", "json", "--update-baseline")
    document = json.loads(run_with_a_dying_engine(tmp_path, monkeypatch, "open", *options))
    assert [f["rule"] for f in document["findings"]] == [
        "undefined-reference",
        "invalid-action-data",
    ]
    assert document["skipped"][-1]["what"] == "the rest"
    assert not (tmp_path / "tests").exists()


def test_the_terminal_gives_those_findings_and_no_verdict(tmp_path, monkeypatch):
    text = run_with_a_dying_engine(tmp_path, monkeypatch, "validate")
    assert text.startswith("error[undefined-reference]: the action script.gone does not exist")
    assert "Failed" not in text


def test_junit_passes_no_tier_of_a_run_that_was_cut_short(tmp_path, monkeypatch):
    text = run_with_a_dying_engine(tmp_path, monkeypatch, "validate", "--format", "junit")
    cases = ElementTree.fromstring(text).iter("testcase")
    assert {case[0].tag if len(case) else "passed" for case in cases} == {
        "error",
        "failure",
        "skipped",
    }


def test_a_schema_that_raises_is_a_skip_that_names_the_exception(tmp_path, warm):
    text = "script: {s: {sequence: {action: frontend.set_theme, data: {name: dark}}}}"
    report = warm.check(write(tmp_path, {"configuration.yaml": text}), tiers=[1])
    assert report.findings == []
    (skip,) = report.skipped
    assert skip.what == "frontend.set_theme"
    assert "KeyError: 'frontend_themes'" in skip.why
