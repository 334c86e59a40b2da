"""A fault in hassay ends the run with status 2. It is never a failed test, a finding or a pass."""

import shutil

import pytest

from support import LATEST, ROOT, hassay, outcomes, write

CONFIGURATION = """
input_boolean: {a: }
automation:
  - id: a
    alias: A
    triggers: [{trigger: event, event_type: go}, {trigger: time, at: "12:05:00"}]
    actions:
      - {action: switch.turn_on, entity_id: switch.pump, continue_on_error: true}
      - delay: "00:20:00"
      - {action: switch.turn_off, entity_id: switch.pump}
  - {id: b, alias: B, triggers: {trigger: event, event_type: other}, actions: [], id: b}
"""
TESTS = """
tests:
  - {name: first, steps: [{expect: {input_boolean.a: off}}]}
  - {name: second, steps: [{fire: {event_type: go}}, {expect: {input_boolean.a: off}}]}
"""


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """A hassay with a slip where Home Assistant catches errors, which its self-test misses."""
    source = tmp_path_factory.mktemp("src")
    shutil.copytree(ROOT / "src" / "hassay", source / "hassay")
    calls = source / "hassay" / "engine" / "home" / "calls.py"
    line = "        is_own, self.skip_next ="
    assert line in calls.read_text()
    slip = "        call.domain == 'switch' and self.renamed\n"
    calls.write_text(calls.read_text().replace(line, slip + line))
    return {"PYTHONPATH": str(source)}


@pytest.mark.parametrize("command", ["check", "test --no-check", "stress"])
def test_a_slip_inside_a_running_home(tmp_path, faulty, command):
    write(tmp_path, {"configuration.yaml": CONFIGURATION, "tests/a.test.yaml": TESTS})
    options = ("--ha-version", LATEST, "--format", "json")
    run = hassay(*command.split(), tmp_path, *options, env=faulty)
    assert run.status == 2
    assert "bug in hassay" in run.err and "AttributeError" in run.err and "Traceback" not in run.err
    rules = [finding["rule"] for finding in run.json["findings"]]
    tests = [(test["name"], test["outcome"]) for test in run.json["tests"]]
    assert rules == ["duplicate-key"] * (command == "check")
    assert tests == [("first", "passed")] * command.startswith("test")


def test_a_mapping_with_keys_that_json_lacks_is_shown(tmp_path, warm):
    tests = """tests: [{name: t, steps: [{expect_template: "{{ {(1, 2): 3} }}"}]}]"""
    write(tmp_path, {"configuration.yaml": "sun:", "tests/a.test.yaml": tests})
    assert 'expected true, actual {"(1, 2)": 3}' in outcomes(warm.test(tmp_path))["t"]
