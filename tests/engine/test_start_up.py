"""What runs as Home Assistant starts, and what a computed entity does with a given state."""

from support import assert_all_pass, outcomes, write

WAITING = """
input_boolean: {holiday: , ready: , done: }
counter: {flashes: , rounds: , ticks: }
script:
  later:
    sequence: [{delay: 30}, {action: switch.turn_off, entity_id: switch.pump}]
automation:
  - id: delayed
    triggers: [{trigger: homeassistant, event: start}, {trigger: event, event_type: again}]
    actions:
      - delay: 5
      - {action: light.turn_off, entity_id: light.hall}
      - {action: script.turn_on, entity_id: script.later}
      - {wait_template: "{{ false }}", timeout: 600}
      - repeat:
          count: 3
          sequence: [{delay: 1}, {action: counter.increment, entity_id: counter.flashes}]
      - {action: input_boolean.turn_off, entity_id: input_boolean.holiday}
  - id: persistent
    triggers: {trigger: homeassistant, event: start}
    actions:
      repeat:
        until: "{{ is_state('switch.pump', 'off') or repeat.index == 3 }}"
        sequence: [{action: switch.turn_off, entity_id: switch.pump}, {delay: 2}]
  - id: patient
    triggers: {trigger: homeassistant, event: start}
    actions:
      - wait_template: "{{ is_state('input_boolean.ready', 'on') }}"
      - {action: input_boolean.turn_on, entity_id: input_boolean.done}
  - id: watchdog
    triggers: {trigger: homeassistant, event: start}
    actions:
      repeat:
        while: "{{ true }}"
        sequence: [{delay: 60}, {action: counter.increment, entity_id: counter.rounds}]
  - id: ticker
    mode: restart
    triggers: [{trigger: homeassistant, event: start}, {trigger: state, entity_id: counter.ticks}]
    actions: [{delay: 60}, {action: counter.increment, entity_id: counter.ticks}]
"""


def test_start_up_runs_have_ended_and_left_what_was_given(tmp_path, warm, version):
    tests = """
    tests:
      - name: given stays
        given: &given {light.hall: on, switch.pump: on, input_boolean.holiday: on}
        steps:
          - expect: {counter.flashes: 3}
          - expect_template: "{{ now().strftime('%H:%M:%S') == '12:00:00' }}"
          - wait: 1h
          - expect: *given
          - expect_calls: []
      - name: the automation is free for its other trigger
        given: *given
        steps:
          - fire: {event_type: again}
          - wait: 4s
          - expect: {light.hall: on}
          - wait: 1s
          - expect: {light.hall: off}
      - name: after a restart the delays are real
        given: *given
        steps: [restart, {expect: {light.hall: on}}, {wait: 5s}, {expect: {light.hall: off}}]
      - name: what never ends goes on
        steps:
          - set: {input_boolean.ready: on}
          - wait: 3m
          - expect: {input_boolean.done: on, counter.rounds: 3, counter.ticks: 4}
    """
    write(tmp_path, {"configuration.yaml": WAITING, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path, version))


RAISING = """\
template:
  - sensor: {name: Ratio, state: "{{ 1 / (states('sensor.m') | float(1)) }}"}
automation:
  - alias: Start
    triggers: {trigger: homeassistant, event: start}
    conditions: "{{ not is_state('binary_sensor.never_given', 'on') }}"
    actions:
      - delay: 20
      - {action: notify.phone, data: {message: "{{ 1 / (states('sensor.n') | float) }}"}}
"""


def test_errors_at_start_up_count(tmp_path, warm, version):
    tests = """
    tests:
      - {name: raises, given: {sensor.n: 0}, steps: [{expect: {sensor.ratio: 1}}]}
      - {name: expected, given: {sensor.n: 0}, steps: [{expect_error: division}]}
      - {name: logged, given: {sensor.n: 1, sensor.m: 0}, steps: [{expect_no_log: division}]}
      - {name: sound, given: {sensor.n: 1}, steps: [{expect_no_log: division}]}
      - {name: only for want of a state, steps: [{expect: {sensor.ratio: 1}}]}
    """
    write(tmp_path, {"configuration.yaml": RAISING, "tests/a.test.yaml": tests})
    results = outcomes(warm.test(tmp_path, version))
    first = results.pop("raises").splitlines()[0]
    assert first.startswith('automation "Start" raised') and "division by zero" in first
    assert first.endswith("(configuration.yaml:9)")
    assert results.pop("logged").startswith('expected no logged error with "division"')
    assert set(results.values()) == {"passed"}


LACKING = """
input_text: {case: }
input_number: {n: {min: 0, max: 9}}
automation:
  - triggers: {trigger: homeassistant, event: start}
    variables: {case: "{{ states('input_text.case') }}"}
    actions:
      - choose:
          - conditions: "{{ case == 'attribute' }}"
            sequence: {delay: "{{ state_attr('climate.hall', 'temperature') + 1 }}"}
          - conditions: "{{ case == 'fixed' }}"
            sequence:
              - {action: notify.phone, data: {message: "{{ states('sensor.hidden') }}"}}
              - {action: input_number.set_value, entity_id: input_number.n, data: {value: 10}}
          - conditions: "{{ case == 'withheld' }}"
            sequence: {delay: "{{ states('sensor.hidden') | float }}"}
          - conditions: "{{ case == 'domain' }}"
            sequence: {delay: "{{ states.sensor | map(attribute='state') | map('int') | sum }}"}
          - conditions: "{{ case == 'area' }}"
            sequence: {delay: "{{ area_entities('hall')[0].count('a') }}"}
      - {action: input_number.set_value, entity_id: input_number.n, data: {value: 1}}
"""


def test_an_error_for_want_of_data_fails_only_the_tests_that_hang_on_it(tmp_path, warm):
    tests = """
    tests:
      - name: elsewhere
        cases: &cases [{case: attribute}, {case: withheld}, {case: domain}, {case: area}, {case: fixed}]
        given: {input_text.case: <case>}
        steps: [{expect: {climate.hall: heat}}]
      - name: downstream
        cases: *cases
        given: {input_text.case: <case>}
        steps: [{expect: {input_number.n: 0}}]
    """  # noqa: E501
    states = {"climate.hall": "heat", "sensor.hidden": "unknown"}
    snapshot = {"format": 1, "states": [{"entity_id": n, "state": s} for n, s in states.items()]}
    files = {"tests/a.test.yaml": tests, "tests/fixtures/snapshot.json": snapshot}
    write(tmp_path, {"configuration.yaml": LACKING, **files})
    *elsewhere, fixed = (results := list(outcomes(warm.test(tmp_path)).values()))[:5]
    assert elsewhere == ["passed"] * 4
    assert "raised: Invalid value for input_number.n" in fixed
    assert [text.splitlines()[1] for text in results[5:9]] == [
        "fix: give climate.hall the attribute temperature",
        "fix: give sensor.hidden a state",
        "fix: give each sensor that it reads a state",
        "fix: run `hassay snapshot`",
    ]


METERS = """
utility_meter:
  daily: {source: sensor.energy, cycle: daily}
  priced: {source: sensor.energy, tariffs: [peak, night]}
sensor:
  - {platform: integration, name: Used, source: sensor.power, method: left, round: 2}
template:
  - triggers: {trigger: event, event_type: tick}
    sensor:
      - {name: Ticks, unique_id: t, state: "{{ this.state | int(0) + 1 }}"}
      - {name: Last, unique_id: l, state: "{{ trigger.event.data.who }}"}
    binary_sensor: {name: Lingering, state: "{{ false }}", delay_off: 30}
  - triggers: {trigger: homeassistant, event: start}
    sensor: {name: Starts, unique_id: s, state: "{{ this.state | int(0) + 1 }}"}
automation:
  - triggers: {trigger: homeassistant, event: start}
    actions: {action: utility_meter.calibrate, entity_id: sensor.daily, data: {value: 500}}
"""


def test_a_given_state_is_what_a_computed_entity_carries_on_from(tmp_path, warm, version):
    tests = """
    tests:
      - name: meters
        given:
          sensor.energy: {state: 100, attributes: {unit_of_measurement: kWh}}
          sensor.daily: 9
          sensor.priced_night: 40
        steps:
          - set: {sensor.energy: 101}
          - set: {sensor.energy: 102}
          - expect: {sensor.daily: 11, sensor.priced_peak: 2, sensor.priced_night: 40}
          - set: {sensor.daily: 2.5}
          - restart
          - set: {sensor.daily: 2.5, sensor.energy: 103}
          - expect: {sensor.daily: 3.5, sensor.priced_night: 40}
          - wait_until: "00:00:01"
          - expect: {sensor.daily: {state: 0, attributes: {last_period: 3.5}}}
      - name: an integral
        given: {sensor.power: {state: 2, attributes: {unit_of_measurement: kW}}, sensor.used: 7}
        steps: [{wait: 90m}, {set: {sensor.power: 0}}, {expect: {sensor.used: 10}}]
      - name: a delay, and a trigger at start-up
        given: {binary_sensor.lingering: on, sensor.starts: 5}
        steps:
          - fire: {event_type: tick, data: {who: a}}
          - wait: 29s
          - expect: {binary_sensor.lingering: on, sensor.starts: 5}
          - wait: 1s
          - expect: {binary_sensor.lingering: off}
          - restart
          - expect: {sensor.starts: 6}
      - name: templates with triggers
        given: {sensor.ticks: 5}
        steps:
          - fire: {event_type: tick, data: {who: a}}
          - expect: {sensor.ticks: 6}
          - set: {sensor.ticks: 5, sensor.last: b}
          - fire: {event_type: tick, data: {who: a}}
          - expect: {sensor.ticks: 6, sensor.last: a}
          - set: {sensor.ticks: 20}
          - restart
          - fire: {event_type: tick, data: {who: a}}
          - expect: {sensor.ticks: 21}
    """
    write(tmp_path, {"configuration.yaml": METERS, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path, version))


def test_an_entity_that_loops_for_want_of_a_restored_state_fails_only_its_own_tests(tmp_path, warm):
    configuration = """
    input_boolean: {other: }
    template:
      - triggers: [{trigger: event, event_type: state_changed}, {trigger: homeassistant, event: start}]
        sensor:
          name: Log
          state: "{{ {'unknown': 'a', 'a': 'b', 'b': 'a'}.get(this.state, this.state) }}"
    """  # noqa: E501
    tests = """
    tests:
      - {name: unrelated, steps: [{expect: {input_boolean.other: off}}]}
      - {name: given, given: {sensor.log: kept}, steps: [{expect: {sensor.log: kept}}]}
      - {name: its own, steps: [{expect: {sensor.log: a}}]}
    """
    write(tmp_path, {"configuration.yaml": configuration, "tests/a.test.yaml": tests})
    results = outcomes(warm.test(tmp_path))
    assert results.pop("its own").startswith("not checked: sensor.log hangs on a start-up with a")
    assert results == {"unrelated": "passed", "given": "passed"}


AGAINST_THE_GIVEN = """
input_select: {source: {options: [none]}}
counter: {triggered: , after: }
template:
  - triggers: {trigger: homeassistant, event: start}
    binary_sensor: {name: Fresh, state: "{{ true }}", auto_off: 30}
script:
  stop_fan:
    sequence: {action: switch.turn_off, target: {entity_id: "{{ 'switch.fan' }}"}}
automation:
  - alias: Counting
    triggers: []
    actions: {action: counter.increment, entity_id: counter.triggered}
  - triggers: {trigger: homeassistant, event: start}
    actions:
      - {action: automation.turn_off, entity_id: automation.counting}
      - {action: automation.trigger, entity_id: automation.counting}
      - {action: input_select.set_options, entity_id: input_select.source, data: {options: [a, b]}}
      - {action: input_select.select_first, entity_id: input_select.source}
      - {action: input_select.select_option, entity_id: input_select.source, data: {option: a}}
      - repeat:
          until: "{{ is_state('switch.pump', 'off') }}"
          sequence: [{delay: 2}, {action: switch.turn_off, entity_id: switch.pump}]
      - repeat:
          while: "{{ is_state('switch.fan', 'on') }}"
          sequence: [{action: script.stop_fan}, {delay: 2}]
      - {action: counter.increment, entity_id: counter.after}
"""


def test_start_up_reaches_a_given_entity_and_leaves_its_state(tmp_path, warm, version):
    tests = """
    given: &given
      {automation.counting: on, input_select.source: b, switch.pump: on, switch.fan: on,
       binary_sensor.fresh: on}
    tests:
      - name: kept
        steps:
          - expect:
              input_select.source: {attributes: {options: [a, b]}}
              counter.triggered: 1
              counter.after: 1
          - wait: 1h
          - expect: *given
          - expect_calls: []
          - set: {input_select.source: a, automation.counting: off}
          - expect: {input_select.source: a, automation.counting: off}
      - {name: slip, given: {input_select.source: c}, steps: [{expect_calls: []}]}
    """
    write(tmp_path, {"configuration.yaml": AGAINST_THE_GIVEN, "tests/a.test.yaml": tests})
    assert outcomes(warm.test(tmp_path, version)) == {
        "kept": "passed",
        "slip": 'input_select.source cannot be "c": its options are a, b',
    }
