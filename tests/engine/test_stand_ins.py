# ruff: noqa: E501 - a row of the table reads best on one line
import json

from support import FAULTS, assert_all_pass, outcomes, small_home, write

# An entity, an action with its data, and the state and attributes that must follow.
COMMANDS = [
    ("light.a", "turn_on", {"brightness_pct": 40}, "on", {"brightness": 102}),
    ("light.a", "toggle", {}, "off", {"brightness": None}),
    ("light.a", "turn_on", {"color_temp_kelvin": 2700}, "on", {"brightness": 102}),
    ("switch.a", "toggle", {}, "on", {}),
    ("cover.a", "set_cover_position", {"position": 30}, "open", {"current_position": 30}),
    ("cover.a", "toggle", {}, "closed", {"current_position": 0}),
    ("cover.a", "set_cover_tilt_position", {"tilt_position": 5}, "closed", {"current_tilt_position": 5}),
    ("lock.a", "unlock", {}, "unlocked", {}),
    ("lock.a", "lock", {"code": "0123"}, "locked", {}),
    ("climate.a", "set_temperature", {"temperature": 19, "hvac_mode": "cool"}, "cool", {"temperature": 19}),
    ("climate.a", "turn_off", {}, "off", {}),
    ("climate.a", "turn_on", {}, "cool", {}),
    ("climate.a", "set_hvac_mode", {"hvac_mode": "heat"}, "heat", {}),
    ("climate.a", "set_preset_mode", {"preset_mode": "eco"}, "heat", {"preset_mode": "eco"}),
    ("fan.a", "turn_on", {"percentage": 50}, "on", {"percentage": 50}),
    ("fan.a", "increase_speed", {"percentage_step": 10}, "on", {"percentage": 60}),
    ("fan.a", "set_preset_mode", {"preset_mode": "auto"}, "on", {"preset_mode": "auto"}),
    ("fan.a", "set_percentage", {"percentage": 0}, "off", {}),
    ("media_player.a", "play_media", {"media_content_id": "x", "media_content_type": "music"}, "playing", {}),
    ("media_player.a", "media_play_pause", {}, "paused", {}),
    ("media_player.a", "volume_set", {"volume_level": 0.3}, "paused", {"volume_level": 0.3}),
    ("media_player.a", "volume_up", {}, "paused", {"volume_level": 0.4}),
    ("media_player.a", "select_source", {"source": "TV"}, "paused", {"source": "TV"}),
    ("media_player.a", "toggle", {}, "off", {}),
    ("number.a", "set_value", {"value": 7}, "7.0", {}),
    ("select.a", "select_option", {"option": "Two"}, "Two", {}),
    ("button.a", "press", {}, "2026-06-15T12:00:00+00:00", {}),
    ("vacuum.a", "start", {}, "cleaning", {}),
    ("vacuum.a", "set_fan_speed", {"fan_speed": "max"}, "cleaning", {"fan_speed": "max"}),
    ("vacuum.a", "return_to_base", {}, "returning", {}),
    ("valve.a", "open_valve", {}, "open", {}),
    ("valve.a", "toggle", {}, "closed", {}),
    ("water_heater.a", "set_operation_mode", {"operation_mode": "eco"}, "eco", {}),
    ("water_heater.a", "set_temperature", {"temperature": 55}, "eco", {"temperature": 55}),
    ("alarm_control_panel.a", "alarm_arm_away", {}, "armed_away", {}),
    ("alarm_control_panel.a", "alarm_disarm", {"code": "0123"}, "disarmed", {}),
    ("notify.a", "send_message", {"message": "Hi"}, "2026-06-15T12:00:00+00:00", {}),
    ("siren.a", "turn_on", {"tone": "fire"}, "on", {}),
    ("humidifier.a", "turn_on", {}, "on", {}),
    ("humidifier.a", "set_mode", {"mode": "eco"}, "on", {"mode": "eco"}),
    ("humidifier.a", "set_humidity", {"humidity": 45}, "on", {"humidity": 45}),
    ("remote.a", "turn_on", {"activity": "TV"}, "on", {"current_activity": "TV"}),
    ("remote.a", "send_command", {"command": "up"}, "on", {}),
    ("text.a", "set_value", {"value": "Hi"}, "Hi", {}),
    ("date.a", "set_value", {"date": "2027-02-28"}, "2027-02-28", {}),
    ("time.a", "set_value", {"time": "07:30"}, "07:30:00", {}),
    ("datetime.a", "set_value", {"datetime": "2027-02-28T07:30+01:00"}, "2027-02-28T06:30:00+00:00", {}),
    ("lawn_mower.a", "start_mowing", {}, "mowing", {}),
    ("update.a", "install", {}, "off", {}),
    ("select.a", "select_next", {}, "Two", {}),
    ("vacuum.a", "clean_area", {"cleaning_area_id": "hall"}, "cleaning", {}),
]  # fmt: skip


def test_every_kind_of_device_obeys_with_no_snapshot(tmp_path, warm, version):
    scripts, steps = {}, []
    for number, (entity_id, name, data, state, attributes) in enumerate(COMMANDS):
        call = {
            "action": f"{entity_id.partition('.')[0]}.{name}",
            "entity_id": entity_id,
            "data": data,
        }
        scripts[f"s{number}"] = {"sequence": [call]}
        steps += [
            {"call": {"action": f"script.s{number}"}},
            {"expect_calls": [call]},
            {"expect": {entity_id: {"state": state, "attributes": attributes}}},
        ]
    tests = {"tests": [{"name": "all", "steps": steps}]}
    write(tmp_path, {"configuration.yaml": {"script": scripts}, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path, version))


TARGETS = """
light:
  - {platform: group, name: Both, entities: [light.hall, light.porch]}
script:
  do:
    sequence: {action: "{{ what }}", target: "{{ target }}", data: "{{ data | default({}) }}"}
  by_device:
    sequence:
      - {domain: light, type: turn_on, device_id: 07b7d9dae2082eaa788a6bcc5a3762ce,
         entity_id: 5ce070574c5f42852cae0fba7cdf5823}
automation:
  - id: heard
    alias: Heard
    mode: queued
    triggers:
      - {trigger: device, domain: light, type: turned_on, id: light,
         device_id: 07b7d9dae2082eaa788a6bcc5a3762ce, entity_id: 5ce070574c5f42852cae0fba7cdf5823}
      - {trigger: device, domain: zha, type: pressed, subtype: up, id: remote,
         device_id: 07b7d9dae2082eaa788a6bcc5a3762ce}
      - {trigger: mqtt, topic: home/+/state, payload: open, id: mqtt,
         value_template: "{{ value_json.door }}"}
      - {trigger: webhook, webhook_id: bell, id: webhook}
      - {trigger: conversation, command: good night, id: sentence}
      - {trigger: calendar, entity_id: calendar.bins, event: start, id: calendar}
    actions:
      action: persistent_notification.create
      data: {message: "{{ trigger.id }}{{ trigger.json.who if trigger.json is defined }}"}
"""


def test_targets_and_triggers(tmp_path, warm, version):
    tests = """
    tests:
      - name: targets
        cases:
          - {target: {area_id: outside}, entities: [light.porch]}
          - {target: {floor_id: ground}, entities: [light.hall]}
          - {target: {label_id: night_lights}, entities: [light.porch]}
          - {target: {device_id: 07b7d9dae2082eaa788a6bcc5a3762ce}, entities: [light.hall]}
          - {target: {entity_id: light.both}, entities: [light.hall, light.porch]}
        steps:
          - call: {action: script.do, data: {what: light.turn_on, target: <target>}}
          - expect_calls: [{action: light.turn_on, entity_id: <entities>}]
            only: [light.*]
      - name: homeassistant.turn_on counts as the call that it makes
        steps:
          - call:
              action: script.do
              data: {what: homeassistant.turn_on, target: {entity_id: switch.kettle}}
          - expect_calls: [{action: switch.turn_on, entity_id: switch.kettle}]
      - name: a device action fires a device trigger
        steps:
          - call: {action: script.by_device}
          - expect_calls:
              - {action: light.turn_on, entity_id: light.hall}
              - {action: persistent_notification.create, data: {message: light}}
      - name: triggers from outside
        given:
          calendar.bins:
            state: off
            attributes: {message: Bins, start_time: 2026-06-15 12:30:00, end_time: 2026-06-15 13:00:00}
        steps:
          - trigger: {type: pressed, subtype: up}
          - mqtt: {topic: home/shed/state, payload: {door: shut}}
          - mqtt: {topic: away/shed/state, payload: {door: open}}
          - mqtt: {topic: home/shed/state, payload: {door: open}}
          - webhook: {webhook_id: bell, json: {who: " me"}}
          - trigger: {trigger: conversation, command: good night}
          - wait: 30m
          - expect_calls:
              - {action: persistent_notification.create, data: {message: remote}}
              - {action: persistent_notification.create, data: {message: mqtt}}
              - {action: persistent_notification.create, data: {message: webhook me}}
              - {action: persistent_notification.create, data: {message: sentence}}
              - {action: persistent_notification.create, data: {message: calendar}}
      - name: the snapshot's limits apply
        cases:
          - {what: climate.set_temperature, id: climate.lounge, data: {temperature: 70}, error: "70"}
          - {what: climate.set_hvac_mode, id: climate.lounge, data: {hvac_mode: cool}, error: cool}
          - {what: lock.open, id: lock.front_door, data: {}, error: support}
          - {what: light.turn_on, id: light.hall, data: {kelvn: 1}, error: kelvn}
        steps:
          - call: {action: script.do, data: {what: <what>, target: {entity_id: <id>}, data: <data>}}
          - expect_error: <error>
      - name: an unavailable device does not obey
        given: {light.hall: unavailable}
        steps:
          - call: {action: light.turn_on, target: {entity_id: light.hall}}
          - expect: {light.hall: unavailable}
    """
    files = {"packages/targets.yaml": TARGETS, "tests/a.test.yaml": tests}
    small_home(tmp_path, {**files, "tests/fixtures/entities_allow.txt": "calendar.bins"})
    assert_all_pass(warm.test(tmp_path, version))


def test_helpers_made_in_the_ui(tmp_path, warm, version):
    snapshot = json.loads((FAULTS / "home/tests/fixtures/snapshot.json").read_text())
    snapshot["helpers"]["counter"] = [{"id": "cups", "name": "Cups", "step": 2}]
    snapshot["helpers"]["timer"] = [{"id": "tea", "name": "Tea", "duration": "0:03:00"}]
    snapshot["states"] += [
        {"entity_id": "counter.cups", "state": "4"},
        {"entity_id": "timer.tea", "state": "idle"},
        {
            "entity_id": "input_number.level",
            "state": "3",
            "attributes": {"min": 0, "max": 5, "step": 1},
        },
        {"entity_id": "binary_sensor.high", "state": "on"},
    ]
    entry = {"entity_id": "binary_sensor.high", "platform": "threshold", "config_entry_id": "abc"}
    snapshot["entities"].append(entry)
    tests = """
    tests:
      - name: helpers
        given: {binary_sensor.high: on}
        steps:
          - call: {action: counter.increment, target: {entity_id: counter.cups}}
          - call: {action: input_number.increment, target: {entity_id: input_number.level}}
          - call: {action: input_boolean.toggle, target: {entity_id: input_boolean.holiday}}
          - call: {action: timer.start, target: {entity_id: timer.tea}}
          - wait: 179s
          - expect: {counter.cups: 6, input_number.level: 4, input_boolean.holiday: on}
          - expect: {timer.tea: active, binary_sensor.high: on}
          - wait: 1s
          - expect: {timer.tea: idle}
      - name: paused
        given: {timer.tea: paused}
        steps:
          - wait: 1h
          - call: {action: timer.start, target: {entity_id: timer.tea}}
          - wait: 179s
          - expect: {timer.tea: active}
          - wait: 1s
          - expect: {timer.tea: idle}
      - name: undefined
        steps: [{expect: {binary_sensor.high: on}}]
    """
    small_home(tmp_path, {"tests/fixtures/snapshot.json": snapshot, "tests/a.test.yaml": tests})
    report = warm.test(tmp_path, version, check=True)
    results = outcomes(report)
    assert results["paused"] == "passed", results["paused"]
    assert results["helpers"] == "passed", results["helpers"]
    assert results["undefined"].startswith("not checked: binary_sensor.high")
    assert [skip.what for skip in report.skipped] == ["binary_sensor.high, input_number.level"]


GIVEN = """
input_number: {level: {min: 0, max: 10, initial: 1}}
input_datetime: {wake: {has_time: true}}
counter: {boots: }
alarm_control_panel: [{platform: manual, name: House, arming_time: 30, delay_time: 0}]
climate:
  - {platform: generic_thermostat, name: Shed, heater: switch.kettle, target_sensor: sensor.house_power}
automation:
  - id: at_start
    alias: At start
    triggers: {trigger: homeassistant, event: start}
    actions:
      - {action: light.turn_off, entity_id: light.hall}
      - {action: input_number.set_value, entity_id: input_number.level, data: {value: 0}}
      - {action: counter.increment, entity_id: counter.boots}
"""


def test_given_holds_for_every_kind_of_entity_and_triggers_nothing(tmp_path, warm, version):
    tests = """
    tests:
      - name: given
        at: 2026-06-15 05:00:00
        given:
          light.hall: on
          binary_sensor.hall_motion: on
          input_number.level: 7
          input_datetime.wake: 07:30
          input_select.heating_mode: Eco
          sensor.tou_period: peak
          sun.sun: below_horizon
          automation.leak_alert: off
          alarm_control_panel.house: armed_away
          climate.shed: {state: heat, attributes: {temperature: 9}}
        steps:
          - wait: 59m
          - expect:
              light.hall: on
              input_number.level: 7
              input_datetime.wake: "07:30:00"
              sensor.tou_period: peak
              sensor.tou_rate: 0.42
              sun.sun: below_horizon
              counter.boots: 1
              climate.shed: {state: heat, attributes: {temperature: 9}}
          - set: {binary_sensor.kitchen_leak: on}
          - expect_calls: []
          - call: {action: input_number.increment, target: {entity_id: input_number.level}}
          - call: {action: alarm_control_panel.alarm_trigger, target: {entity_id: all}}
          - wait: 1m
          - expect: {input_number.level: 8, sensor.tou_period: standard}
          - expect: {alarm_control_panel.house: triggered}
      - name: impossible
        given: {input_select.heating_mode: Boost}
        steps: [{expect_calls: []}]
    """
    small_home(tmp_path, {"packages/given.yaml": GIVEN, "tests/a.test.yaml": tests})
    results = outcomes(warm.test(tmp_path, version))
    assert results["given"] == "passed", results["given"]
    assert results["impossible"].startswith('input_select.heating_mode cannot be "Boost"')


def test_presence_moves_people_between_zones_and_a_group_obeys_after_given(tmp_path, warm, version):
    package = """
    light: [{platform: group, name: Both, entities: [light.hall, light.porch]}]
    automation:
      - id: left
        alias: Left
        triggers: {trigger: zone, entity_id: person.former_resident, zone: zone.home, event: leave}
        actions: {action: light.turn_off, entity_id: light.both}
    """
    tests = """
    tests:
      - name: leaving
        given: {person.former_resident: home, light.both: on}
        steps:
          - expect: {zone.home: 1}
          - set: {person.former_resident: not_home}
          - expect: {zone.home: 0, light.both: off}
    """
    small_home(tmp_path, {"packages/p.yaml": package, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path, version))
