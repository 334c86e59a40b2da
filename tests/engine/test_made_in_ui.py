"""Helpers, people and zones that were made in the UI. tests/conformance has one of each kind."""
# ruff: noqa: E501 - a step reads best on one line

import pytest
from home_of_helpers import home, template

from support import LATEST, assert_all_pass, outcomes

TESTS = """
tests:
  - name: a template follows its source, and what is given triggers nothing
    given: {sensor.lux: 5}
    steps:
      - expect: {binary_sensor.dark: on, light.a: off}
      - set: {sensor.lux: 50}
      - restart: {}
      - expect: {binary_sensor.dark: off}
      - set: {sensor.lux: 4}
      - expect_calls: [{action: light.turn_on, entity_id: light.a}]
  - name: an image is stamped when its address changes
    steps: [{wait: 1m}, {set: {sensor.lux: 50}}, {expect: {image.map: "2026-06-15T11:01:00+00:00"}}]
  - name: a helper can still be set
    given: {binary_sensor.warm: off}
    steps:
      - set: {binary_sensor.dark: on}
      - expect: {light.a: on, binary_sensor.warm: off}
  - name: a source may be named by its registry id
    steps: [{expect: {binary_sensor.warm: on}}, {set: {sensor.t: 19}}, {expect: {binary_sensor.warm: off}}]
  - name: times of day go by the test's clock
    at: "2026-06-15 22:59:00"
    steps: [{expect: {binary_sensor.night: off}}, {wait: 1m}, {expect: {binary_sensor.night: on}}]
  - name: an old meter is migrated, and counts on from the snapshot
    steps:
      - set: {sensor.energy: 101}
      - restart: {}
      - set: {sensor.energy: 103}
      - expect: {sensor.daily: 5.5}
      - wait: 13h
      - expect: {sensor.daily: 0}
  - name: a meter counts on from what is given
    given: {sensor.daily: 10}
    steps: [{set: {sensor.energy: 101}}, {expect: {sensor.daily: 11}}]
  - name: a thermostat has the snapshot's mode and target
    steps:
      - set: {sensor.t: 19}
      - expect_calls: []
      - set: {sensor.t: 18}
      - expect_calls: [{action: switch.turn_on, entity_id: switch.a}]
  - name: commands are passed on
    steps:
      - call: {action: fan.turn_on, target: {entity_id: fan.b}}
      - call: {action: button.press, target: {entity_id: button.lamp}}
      - expect_calls: [{action: switch.turn_on, entity_id: switch.b}, {action: light.turn_on}]
      - expect: {fan.b: on}
  - name: history is kept for a helper
    steps:
      - set: {light.a: on}
      - wait: 30m
      - set: {light.a: off}
      - restart: {}
      - wait: 2m
      - expect: {sensor.lit: 0.5}
  - name: a person follows the tracker that reported last, into a zone
    steps:
      - set: {device_tracker.watch: Work}
      - expect: {person.sam: Work, zone.work: 1, zone.gym: 0, switch.b: on}
      - set: {device_tracker.phone: Gym}
      - restart: {}
      - expect: {person.sam: Gym, zone.work: 0, zone.gym: 1}
  - name: a person can be set, until a tracker moves
    given: {person.sam: not_home}
    steps:
      - set: {person.sam: Work}
      - expect: {person.sam: Work, switch.b: on}
      - set: {device_tracker.phone: not_home}
      - expect: {person.sam: not_home}
  - name: with no tracker to go by, the snapshot's state stands
    steps:
      - expect: {person.kim: home, person.guest: home}
      - set: {device_tracker.silent: not_home}
      - expect: {person.kim: not_home}
  - name: a schedule shows its data
    steps: [{wait: 1h}, {expect: {schedule.heat: {state: on, attributes: {temp: 21}}}}]
  - name: what does not run can be given
    given: {sensor.partial: 1, sensor.newer: 2, schedule.hidden: on}
    steps: [{expect: {sensor.partial: 1, sensor.newer: 2, schedule.hidden: on}}]
"""
NOT_RUN = {"sensor.partial": "7", "sensor.newer": "7", "schedule.hidden": "off"}


@pytest.mark.parametrize("version", [LATEST, "2026.1.1"])
def test_they_run_for_real(tmp_path, warm, version):
    assert_all_pass(warm.test(home(tmp_path, a=TESTS), version))


def test_one_that_cannot_run_is_not_checked(tmp_path, warm):
    tests = [{"name": n, "steps": [{"expect": {n: state}}]} for n, state in NOT_RUN.items()]
    # Its source is known, though a helper that runs follows that too.
    steps = [{"set": {"sensor.energy": 900}}, {"expect": {"switch.a": "off"}}]
    tests.append({"name": "source", "steps": steps})
    results = outcomes(warm.test(home(tmp_path, a={"tests": tests})))
    assert results["source"].startswith("not checked: switch.a hangs on sensor.partial")
    for name in NOT_RUN:
        assert results[name].startswith(f"not checked: {name} hangs on {name}, whose definition")
    assert warm.check(tmp_path, tiers=(1, 4)).findings == []


def test_an_error_is_located_at_the_helper(tmp_path, warm):
    helpers = {
        "sensor.fine": template("sensor", state="{{ 1 }}"),
        "sensor.divides": template("sensor", state="{{ 1 / (states('sensor.t') | int - 22) }}"),
        "sensor.worded": template("sensor", state="{{ 'warm' }}", unit_of_measurement="W"),
        "fan.gone": ("switch_as_x", {"entity_id": "6" * 32, "target_domain": "fan"}, {}),
        "light.broken": ("group", {"group_type": "light"}, {}),
    }
    found = warm.check(home(tmp_path, helpers), tiers=(4,)).findings
    assert sorted((finding.file, finding.rule) for finding in found) == [
        ("Settings > Helpers > Helper broken", "boot-error"),
        ("Settings > Helpers > Helper divides", "template-error"),
        ("Settings > Helpers > Helper gone", "boot-error"),
        ("Settings > Helpers > Helper worded", "boot-error"),
    ]
