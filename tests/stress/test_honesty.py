"""What stress says when it cannot finish, and findings that it once missed or made up."""

from contextlib import nullcontext

import pytest
import yaml

from hassay.base.errors import Crash
from hassay.client.home import Home
from hassay.client.process import TimedOut
from hassay.report.partial import failed_report
from hassay.stress import run
from support import outcomes, write

SNAPSHOT = {
    "format": 1,
    "states": [
        {"entity_id": name, "state": state}
        for name, state in {
            "light.hall": "off",
            "light.porch": "off",
            "sensor.cellar": "11",
            "light.pantry": "off",
            "binary_sensor.pantry": "off",
            "event.bell": "2026-06-01T10:00:00+00:00",
        }.items()
    ],
    "entities": [
        {"entity_id": "light.hall", "platform": "demo", "area_id": "hall", "labels": ["night"]}
    ],
    "areas": [{"area_id": "hall", "name": "Hall"}],
    "labels": [{"label_id": "night", "name": "Night"}],
}
RIVALS = """
automation:
  - alias: Bright
    triggers: {trigger: event, event_type: go}
    actions: {action: light.turn_on, target: {area_id: hall}}
  - alias: Dark
    triggers: {trigger: event, event_type: go}
    actions: {action: light.turn_off, target: {label_id: night}}
"""
PORCH = """
  - alias: Porch
    max_exceeded: silent
    triggers: {trigger: webhook, webhook_id: kept-quiet-9f2}
    conditions: {condition: device, domain: zwave_js, device_id: abc, type: node_status}
    actions:
      - {action: light.turn_on, target: {entity_id: light.porch}}
      - delay: "02:00:00"
      - {action: light.turn_off, target: {entity_id: light.porch}}
"""
OTHERS = """
  - alias: Bell
    triggers: {trigger: state, entity_id: event.bell, not_from: unavailable, not_to: unavailable}
    actions:
      - {action: light.turn_on, target: {entity_id: light.hall}}
      - delay: 3
      - {action: light.turn_off, target: {entity_id: light.hall}}
  - alias: Pantry
    triggers: {trigger: state, entity_id: binary_sensor.pantry, to: "off", for: 30}
    actions: {action: light.turn_off, target: {entity_id: light.pantry}}
"""


@pytest.fixture
def stress(tmp_path, warm, monkeypatch):
    def on(text):
        write(tmp_path, {"configuration.yaml": text, "tests/fixtures/snapshot.json": SNAPSHOT})
        engines = warm.engines(tmp_path)
        monkeypatch.setattr(run, "Engines", lambda project: nullcontext(engines))
        return run.stress(engines.project, jobs=1)

    return on


def failing_restart(monkeypatch, error):
    def restart(*arguments, **options):
        raise error

    monkeypatch.setattr(Home, "restart", restart)


def test_rivals_meet_through_places_and_the_advice_and_tests_are_sound(stress, tmp_path, warm):
    found = {finding.rule: finding for finding in stress(RIVALS + PORCH + OTHERS).findings}
    assert found.keys() == {"automation-fight", "lost-on-restart"}  # nothing on Bell or Pantry
    assert '"Bright" and "Dark" fight over light.hall' in found["automation-fight"].message

    test = found["lost-on-restart"].test
    steps = yaml.safe_load(test)["tests"][0]["steps"]
    assert steps[0] == {"condition": {"type": "node_status", "result": True}}
    assert steps[1]["webhook"]["webhook_id"] == "automation.porch"
    cured = PORCH.replace('"02:00:00"', "1")
    write(tmp_path, {"configuration.yaml": RIVALS + cured, "tests/porch.test.yaml": test})
    assert list(outcomes(warm.test(tmp_path)).values()) == ["passed"]


def test_a_habit_is_one_finding_and_a_cure_that_leaves_a_light_on_is_not_offered(stress):
    sensors = [
        {"name": f"T{n}", "state": "{{ states('sensor.cellar') | float }}"} for n in range(4)
    ]
    steps = [
        {"action": "light.turn_off", "target": {"entity_id": "light.pantry"}},
        {"action": "notify.phone", "data": {"message": "It is shut"}},
    ]
    trigger = {"trigger": "state", "entity_id": "binary_sensor.pantry", "to": "off", "for": 30}
    automation = {"alias": "Shut", "triggers": trigger, "actions": steps}
    report = stress({"template": [{"sensor": sensors}], "automation": [automation]})
    found = {finding.rule: finding for finding in report.findings}
    assert len(report.findings) == 2
    assert found["outage-raises"].message.endswith("so do sensor.t1, sensor.t2, sensor.t3")
    assert "keeps the last state" in found["outage-fires"].hint  # and not `not_from`


@pytest.mark.parametrize(
    "pause",
    [
        {"if": "{{ is_state('binary_sensor.pantry', 'on') }}", "then": [{"delay": 3600}]},
        {"repeat": {"count": 3, "sequence": [{"delay": 1200}]}},
    ],
)
def test_a_delay_in_an_earlier_branch_or_loop_is_lost_too(stress, pause):
    on, off = ({"action": f"light.turn_{way}", "entity_id": "light.porch"} for way in ("on", "off"))
    trigger = {"trigger": "event", "event_type": "go"}
    automation = {"alias": "Porch", "triggers": trigger, "actions": [on, pause, off]}
    (finding,) = stress({"automation": [automation]}).findings
    assert finding.message == 'a restart during the delay in "Porch" leaves light.porch on'
    assert "when Home Assistant starts" in finding.hint  # with a timer, it would go off at once


def test_a_crash_is_no_verdict_and_keeps_what_was_found(stress, monkeypatch):
    failing_restart(monkeypatch, Crash("the engine broke"))
    with pytest.raises(Crash) as raised:
        stress(RIVALS + PORCH)
    assert [f.rule for f in failed_report(raised.value, "").findings] == ["automation-fight"]


def test_a_trial_that_does_not_finish_is_a_named_skip(stress, monkeypatch):
    failing_restart(monkeypatch, TimedOut("no answer in 60 s"))
    report = stress("automation:" + PORCH)
    assert report.findings == []
    skip = report.skipped[0]
    assert skip.what == 'lost-on-restart for "Porch" at configuration.yaml:2'
    assert skip.why == "a trial did not finish: no answer in 60 s; see test_timeout"
