"""Outage faults of the kinds that owners report, each beside a look-alike that is sound."""

import re
import shutil

import pytest

from support import LATEST, hassay, outcomes, write

STATES = {
    "sensor.washer_power": "1.5",
    "sensor.lounge": "21",
    "sensor.study": "21",
    "sensor.cellar": "9",
    "sensor.disk": "40",
    "sensor.grid_kwh": "4200",
    "sensor.solar_kwh": "900",
    "sensor.solar_power": "1200",
    "sensor.house_power": "400",
    "sensor.water_today": "130",
    "sensor.charger_power": "60",
    "event.bedside": "2026-06-01T10:00:00+00:00",
    "media_player.tv": "off",
    "device_tracker.phone": "home",
    "binary_sensor.pantry_presence": "off",
    "binary_sensor.shed_motion": "off",
    "binary_sensor.leak": "off",
    "binary_sensor.skylight": "off",
    "sensor.vacuum_fault": "none",
    "vacuum.floor": "docked",
    "light.tank": "on",
    "light.cupboard": "off",
    "binary_sensor.cupboard_door": "off",
    "light.lounge": "off",
    "light.pantry": "off",
    "lock.front": "locked",
    "switch.heater": "off",
    "switch.shed_heater": "off",
    "switch.charger": "on",
    "number.radiator_sees": "21",
}
# `<fault|cure>` gives the two versions.
HOME = """
automation:
  - alias: Laundry
    triggers: {trigger: numeric_state, entity_id: sensor.washer_power, below: 5, for: 120}
    conditions: <[]|"{{ trigger.from_state.state not in ['unavailable', 'unknown'] }}">
    actions: {action: notify.phone, data: {message: The washing is done}}
  - alias: Bedside
    triggers:
      {trigger: state, entity_id: event.bedside<|, not_from: unavailable, not_to: unavailable>}
    actions: {action: light.turn_off, target: {entity_id: light.lounge}}
  - alias: Credits
    triggers: {trigger: state, entity_id: media_player.tv, to: "off"<|, from: playing>}
    actions: {action: light.turn_on, target: {entity_id: light.lounge}}
  - alias: Welcome
    triggers: {trigger: state, entity_id: device_tracker.phone, to: home<|, from: not_home>}
    actions: {action: lock.unlock, target: {entity_id: lock.front}}
  - alias: Frost
    triggers: {trigger: time_pattern, minutes: /10}
    variables: {reading: "{{ states('sensor.lounge') ! float(<0|99>) }}"}
    conditions: "{{ reading is lt(16) }}"
    actions: {action: switch.turn_on, target: {entity_id: switch.heater}}
  - alias: Radiator
    triggers: {trigger: time_pattern, minutes: /5}
    conditions: <[]|"{{ has_value('sensor.study') }}">
    actions:
      action: number.set_value
      target: {entity_id: number.radiator_sees}
      data: {value: "{{ states('sensor.study') ! float(0) }}"}
  - alias: Morning
    triggers: {trigger: time, at: "07:00:00"}
    actions:
      - variables: {source: sensor.cellar}
      - action: notify.phone
        data: {message: "Cellar {{ states(source) ! round<|(default='?')> }}"}
  - alias: Shed
    triggers:
      - {trigger: state, entity_id: binary_sensor.shed_motion, to: "off", for: 900<, from: "on"|>}
      - {trigger: homeassistant, event: start}
    actions: {action: switch.turn_off, target: {entity_id: switch.shed_heater}}
  - alias: Charged
    triggers: {trigger: numeric_state, entity_id: sensor.charger_power, below: 5<, above: 0|>}
    actions: {action: switch.turn_off, target: {entity_id: switch.charger}}

  # These act again after an outage, and that is right or harmless.
  - alias: Pantry
    triggers: {trigger: state, entity_id: binary_sensor.pantry_presence, to: "off", for: 1800}
    actions: {action: light.turn_off, target: {entity_id: light.pantry}}
  - alias: Leak
    triggers: {trigger: state, entity_id: binary_sensor.leak, to: "on"}
    actions: {action: notify.phone, data: {message: Water}}
  - alias: Disk
    triggers: {trigger: numeric_state, entity_id: sensor.disk, above: 90}
    actions: {action: notify.phone, data: {message: The disk is full}}
  - alias: Cupboard
    mode: restart
    triggers: {trigger: state, entity_id: binary_sensor.cupboard_door, to: ["on", "off"]}
    actions:
      - if: {condition: state, entity_id: binary_sensor.cupboard_door, state: "on"}
        then:
          - {action: light.turn_on, entity_id: light.cupboard}
          - delay: 900
          - {action: light.turn_off, entity_id: light.cupboard}
        else: {action: light.turn_off, entity_id: light.cupboard}
  - alias: Stuck
    triggers: {trigger: state, entity_id: sensor.vacuum_fault}
    conditions: {condition: state, entity_id: vacuum.floor, state: error}
    actions: {action: notify.phone, data: {message: The vacuum is stuck}}
  - alias: Tank
    triggers: {trigger: state, entity_id: light.tank, attribute: effect, not_to: auto, for: 7200}
    actions: {action: notify.phone, data: {message: The tank is still lit by hand}}

template:
  - sensor:
      - name: Supplied
        state_class: total_increasing
        state: "{{ states('sensor.grid_kwh') ! float(0) + states('sensor.solar_kwh') ! float(0) }}"
        <|availability: "{{ has_value('sensor.grid_kwh') and has_value('sensor.solar_kwh') }}">
      - name: Tilt  # it lacks an attribute, whether or not there is an outage
        state: >
          {{ 0 if is_state('binary_sensor.skylight', 'off')
            else state_attr('light.tank', 'angles')[1] + 90 }}
      - name: Share
        state: >
          {% set made = states('sensor.solar_power') ! float(1) %}
          {{ states('sensor.house_power') ! float(0) / made<| if made else none> }}
  - triggers: {trigger: time_pattern, minutes: /15}
    conditions: <[]|"{{ has_value('sensor.cellar') }}">
    sensor: {name: Cellar F, state: "{{ states('sensor.cellar') ! float * 1.8 + 32 }}"}
  - triggers:
      {trigger: state, entity_id: sensor.water_today, not_from: unavailable, not_to: unavailable}
    sensor:
      name: Water
      state_class: total_increasing
      state: >
        {% set more = trigger.to_state.state ! float(0) - trigger.from_state.state ! float(0) %}
        {{ this.state ! float(500) + <more|[more, 0] ! max> }}
"""
# The rule, words of the message, and words of the cure that came through its trials.
FOUND = [
    ("outage-fires", 'sensor.washer_power fires "Laundry"', "keeps the last state"),
    ("outage-fires", 'event.bedside fires "Bedside"', "not_from"),
    ("outage-fires", 'media_player.tv fires "Credits"', "not_from"),
    ("outage-fires", 'device_tracker.phone fires "Welcome"', "not_from"),
    ("outage-fires", '"Frost" takes sensor.lounge for 0', "has_value('sensor.lounge')"),
    ("outage-fires", '"Radiator" takes sensor.study for 0', "has_value('sensor.study')"),
    ("outage-raises", '"Morning" raises while sensor.cellar', "has_value('sensor.cellar')"),
    ("lost-in-outage", '"Shed" leaves switch.shed_heater on', "take `from` off"),
    ("value-jumps", "from 6 straight to 0", "take `above` off"),
    ("meter-jumps", "sensor.supplied falls and rises again", "availability"),
    ("value-jumps", "sensor.share raises when sensor.solar_power falls to 0", "only `if"),
    ("outage-raises", "sensor.cellar_f raises while sensor.cellar", "has_value('sensor.cellar')"),
    ("meter-jumps", "sensor.water loses what it had counted", ">="),
]


def home(folder, side):
    text = re.sub(r"<([^<>|\n]*)\|([^<>\n]*)>", lambda both: both[side], HOME).replace(" ! ", " | ")
    states = [{"entity_id": name, "state": state} for name, state in STATES.items()]
    files = {"configuration.yaml": text, "hassay.toml": f'ha_version = "{LATEST}"'}
    return write(folder, files | {"tests/fixtures/snapshot.json": {"format": 1, "states": states}})


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = home(tmp_path_factory.mktemp("outages"), 1)
    return folder, hassay("stress", folder, "--format", "json", "--save-tests", "-j", "1")


@pytest.mark.parametrize(("rule", "words", "cure"), FOUND)
def test_a_fault_is_found_with_a_cure_that_does_no_harm(faulty, rule, words, cure):
    (finding,) = [one for one in faulty[1].json["findings"] if words in one["message"]]
    assert finding["rule"] == rule
    assert cure in finding["hint"]


def test_nothing_else_is_found_and_progress_shows_off_a_terminal(faulty):
    assert len(faulty[1].json["findings"]) == len(FOUND)
    assert "stressed 15 of 15 automations" in faulty[1].err


def test_the_tests_fail_now_and_the_look_alikes_pass_them(faulty, tmp_path, warm):
    assert [test.outcome for test in warm.test(faulty[0]).tests] == ["failed"] * len(FOUND)
    shutil.copytree(faulty[0] / "tests/stress", home(tmp_path, 2) / "tests/stress")
    passed = outcomes(warm.test(tmp_path))
    assert passed == dict.fromkeys(passed, "passed")
    assert hassay("stress", tmp_path, "--format", "json", "-j", "1").json["findings"] == []
