from support import assert_all_pass, write

CONFIGURATION = """
mqtt:
  - binary_sensor: {name: Leak, state_topic: home/leak, availability_topic: home/status}
  - binary_sensor: {name: Motion, state_topic: home/motion, off_delay: 30}
  - sensor:
      - name: Shed
        unique_id: shed
        state_topic: shed/+/json
        value_template: "{{ value_json.t | default('') }}"
        json_attributes_topic: shed/+/json
        unit_of_measurement: "°C"
      - {name: Brief, state_topic: brief, expire_after: 60}
      - {name: Level, state_topic: tank, device: {name: Tank, identifiers: tank}, unique_id: l}
  - switch: {name: Pump, command_topic: pump/set, state_topic: pump, payload_on: "1", payload_off: "0"}
  - light: {name: Desk, schema: json, command_topic: desk/set, state_topic: desk, brightness: true}
  - cover: {name: Gate, command_topic: gate/set, position_topic: gate}
  - sensor: {name: Invalid, state_topic: tank, no_such_key: 1}
  - button: {name: Bell, command_topic: bell}
automation:
  - triggers: {trigger: state, entity_id: binary_sensor.leak, to: "on"}
    actions:
      - {action: switch.turn_off, entity_id: switch.pump}
      - {action: mqtt.publish, data: {topic: tank, payload: empty}}
"""  # noqa: E501
TESTS = """
tests:
  - name: a leak stops the pump
    given: {switch.pump: on, binary_sensor.leak: off}
    steps:
      - mqtt: {topic: home/leak, payload: "ON"}
      - expect: {binary_sensor.leak: on, switch.pump: off, sensor.tank_level: empty}
      - expect_calls: [{action: switch.turn_off, entity_id: switch.pump}, {action: mqtt.publish}]
  - name: a message counts again after the state was changed otherwise
    steps:
      - mqtt: {topic: pump, payload: 1}
      - call: {action: switch.turn_off, target: {entity_id: switch.pump}}
      - mqtt: {topic: pump, payload: nonsense}
      - expect: {switch.pump: off}
      - mqtt: {topic: pump, payload: 1}
      - expect: {switch.pump: on}
  - name: templates, wildcards and attributes
    given: {sensor.shed: 4}
    steps:
      - mqtt: {topic: shed/a/json, payload: {battery: 80}}
      - expect: {sensor.shed: {state: 4, attributes: {battery: 80}}}
      - restart
      - mqtt: {topic: shed/a/json, payload: {t: 7.5}}
      - expect: {sensor.shed: {state: 7.5, attributes: {unit_of_measurement: "°C"}}}
  - name: availability
    given: {binary_sensor.leak: off}
    steps:
      - mqtt: {topic: home/status, payload: offline}
      - expect: {binary_sensor.leak: unavailable}
      - mqtt: {topic: home/status, payload: online}
      - expect: {binary_sensor.leak: off}
  - name: timers
    steps:
      - mqtt: {topic: home/motion, payload: "ON"}
      - mqtt: {topic: brief, payload: here}
      - wait: 29s
      - expect: {binary_sensor.motion: on, sensor.brief: here}
      - wait: 31s
      - expect: {binary_sensor.motion: off, sensor.brief: unavailable}
  - name: other domains
    steps:
      - mqtt: {topic: desk, payload: {state: "ON", brightness: 51}}
      - mqtt: {topic: gate, payload: 40}
      - expect:
          light.desk: {state: on, attributes: {brightness: 51}}
          cover.gate: {state: open, attributes: {current_position: 40}}
"""


IN_STEP = """
mqtt:
  sensor:
    - {name: Power, state_topic: power, json_attributes_topic: more, unit_of_measurement: W}
    - {name: Pulse, state_topic: pulse, force_update: true}
  climate: {name: Stat, modes: ["off", heat], current_temperature_topic: now}
  humidifier:
    name: Mist
    command_topic: mist/set
    target_humidity_command_topic: aim/set
    target_humidity_state_topic: aim
  light: {name: Lamp, command_topic: l, brightness_command_topic: b/set, brightness_state_topic: b}
  lock: {name: Door, command_topic: door/set, state_topic: door, optimistic: true}
  cover: {name: Gate, command_topic: gate/set, state_topic: gate}
  event: {name: Knob, state_topic: knob, event_types: [press]}
  select: {name: Fuel, command_topic: fuel, options: [gas, oil]}
counter: {pulses: }
automation:
  - triggers: {trigger: state, entity_id: [sensor.pulse, event.knob]}
    actions: {action: counter.increment, entity_id: counter.pulses}
  - triggers: {trigger: homeassistant, event: start}
    actions: {action: mqtt.publish, data: {topic: power, payload: 1}}
"""
IN_STEP_TESTS = """
tests:
  - name: a message changes only what it speaks of
    given:
      climate.stat: {state: heat, attributes: {temperature: 17}}
      light.lamp: on
      lock.door: locked
      cover.gate: closing
    steps:
      - mqtt: {topic: now, payload: 19}
      - mqtt: {topic: b, payload: 77}
      - mqtt: {topic: door, payload: UNLOCKED}
      - mqtt: {topic: gate, payload: stopped}
      - expect:
          climate.stat: {state: heat, attributes: {temperature: 17, current_temperature: 19}}
          light.lamp: {state: on, attributes: {brightness: 77}}
          lock.door: unlocked
          cover.gate: closed
  - name: start-up leaves what is given, and a message can clear it
    given: {sensor.power: 5}
    steps:
      - expect: {sensor.power: {state: 5, attributes: {unit_of_measurement: W}}}
      - mqtt: {topic: more, payload: {old: 1}}
      - mqtt: {topic: more, payload: {new: 1}}
      - expect_template: "{{ 'old' not in states.sensor.power.attributes }}"
      - mqtt: {topic: power, payload: None}
      - expect: {sensor.power: unknown}
  - name: repeats count
    steps:
      - mqtt: {topic: aim, payload: 40}
      - call: {action: humidifier.set_humidity, target: {entity_id: humidifier.mist}, data: {humidity: 60}}
      - mqtt: {topic: aim, payload: 40}
      - mqtt: {topic: pulse, payload: 1}
      - mqtt: {topic: pulse, payload: 1}
      - mqtt: &press {topic: knob, payload: {event_type: press}}
      - mqtt: *press
      - expect: {humidifier.mist: {attributes: {humidity: 40}}, counter.pulses: 4}
  - name: the modes and options are those of the YAML
    given: {select.fuel: gas}
    steps:
      - call: {action: select.select_next, target: {entity_id: select.fuel}}
      - expect: {select.fuel: oil}
      - call: {action: climate.set_hvac_mode, target: {entity_id: climate.stat}, data: {hvac_mode: cool}}
      - expect_error: cool
"""  # noqa: E501


def test_messages_go_over_what_tests_and_commands_did(tmp_path, warm, version):
    write(tmp_path, {"configuration.yaml": IN_STEP, "tests/a.test.yaml": IN_STEP_TESTS})
    assert_all_pass(warm.test(tmp_path, version))


def test_entities_defined_in_yaml_read_messages(tmp_path, warm, version):
    write(tmp_path, {"configuration.yaml": CONFIGURATION, "tests/a.test.yaml": TESTS})
    assert_all_pass(warm.test(tmp_path, version))
