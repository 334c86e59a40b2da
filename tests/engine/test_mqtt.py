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


def test_entities_defined_in_yaml_read_messages(tmp_path, warm, version):
    write(tmp_path, {"configuration.yaml": CONFIGURATION, "tests/a.test.yaml": TESTS})
    assert_all_pass(warm.test(tmp_path, version))
