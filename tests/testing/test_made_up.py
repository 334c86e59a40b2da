"""A test fails if what it checks hangs on something that hassay made up, and only then."""

import json

import pytest

from hassay.testing.tested_home import Failed, TestedHome
from support import outcomes, small_home, write

PLACES = """
input_boolean: {note: }
template:
  - sensor: {name: Lit, state: "{{ label_entities('night') | select('is_state', 'on') | list | count }}"}
automation:
  - triggers: {trigger: event, event_type: area}
    actions: {action: light.turn_off, target: {area_id: nursery}}
  - triggers: {trigger: event, event_type: label}
    actions: {action: homeassistant.turn_off, target: {label_id: "{{ trigger.event.data.label }}"}}
  - triggers: {trigger: event, event_type: template}
    actions: {action: fan.turn_off, target: {entity_id: "{{ area_entities('shed') }}"}}
  - triggers: {trigger: event, event_type: words}
    actions: {action: notify.phone, data: {message: "In {{ area_name('fan.shed') }}"}}
  - triggers: {trigger: light.turned_on, target: {floor_id: attic}}
    actions: {action: lock.unlock, entity_id: lock.front}
  - triggers: {trigger: state, entity_id: switch.kettle, to: "on"}
    actions: {action: input_boolean.turn_on, entity_id: input_boolean.note}
  - triggers: {trigger: state, entity_id: [light.nursery, fan.shed], to: "off"}
    actions: {action: siren.turn_off, entity_id: siren.hall}
"""  # noqa: E501
PLACE_TESTS = """
tests:
  - {name: area, given: {light.nursery: on}, steps: [{fire: {event_type: area}}, {expect: {light.nursery: on}}]}
  - {name: area calls, steps: [{fire: {event_type: area}}, {expect_calls: [], only: [light.nursery]}]}
  - {name: area downstream, steps: [{fire: {event_type: area}}, {expect_calls: [], only: [siren.hall]}]}
  - {name: label, steps: [{fire: {event_type: label, data: {label: a}}}, {expect: {fan.shed: unknown}}]}
  - {name: template, steps: [{fire: {event_type: template}}, {expect: {fan.shed: unknown}}]}
  - {name: data, steps: [{fire: {event_type: words}}, {expect_calls: [{action: notify.phone, data: {message: In None}}]}]}
  - {name: trigger, steps: [{set: {light.nursery: on}}, {expect: {lock.front: unknown}}]}
  - {name: computed, steps: [{expect: {sensor.lit: 0}}]}
  - {name: own template, steps: [{expect_template: "{{ area_entities('a') == [] }}"}]}
  - {name: sound elsewhere, steps: [{fire: {event_type: area}}, {set: {switch.kettle: on}}, {expect: {input_boolean.note: on}}]}
  - {name: sound without data, steps: [{fire: {event_type: words}}, {expect_calls: [{action: notify.phone}]}]}
  - {name: sound if never run, given: {light.nursery: on}, steps: [{expect: {light.nursery: on}}, {expect_calls: []}]}
"""  # noqa: E501


def run(warm, folder, configuration, tests, **options):
    write(folder, {"configuration.yaml": configuration, "tests/a.test.yaml": tests})
    results = outcomes(warm.test(folder, **options))
    sound = {name: results.pop(name) for name in list(results) if name.startswith("sound")}
    assert sound == dict.fromkeys(sound, "passed")
    assert {n: text for n, text in results.items() if not text.startswith("not checked: ")} == {}
    return {name: text.splitlines()[:2] for name, text in results.items()}


def test_places_with_no_snapshot(tmp_path, warm):
    results = run(warm, tmp_path, PLACES, PLACE_TESTS)
    assert {fix for _, fix in results.values()} == {"fix: run `hassay snapshot`"}
    assert results["area"][0] == (
        "not checked: light.nursery hangs on what is in the area nursery, which no snapshot says "
        "(configuration.yaml:7)"
    )


BESIDE_PLACES = """
template:
  - sensor: {name: Open, state: "{{ label_entities('door') | select('is_state', 'on') | list | count }}"}
automation:
  - triggers: {trigger: numeric_state, entity_id: sensor.open, above: 0}
    conditions: {condition: state, entity_id: binary_sensor.back, state: "on"}
    actions: {action: siren.turn_on, entity_id: siren.hall}
  - triggers: {trigger: device, device_id: abc, domain: binary_sensor, type: motion, entity_id: 9be113192d401c74720384e7df35caa0}
    actions: {action: light.turn_on, entity_id: light.hall}
  - triggers: {trigger: state, entity_id: binary_sensor.bell, to: "on"}
    actions: {action: notify.phone, data: {message: Ding}}
"""  # noqa: E501
BESIDE_PLACES_TESTS = """
tests:
  - {name: sound, steps: [{set: {binary_sensor.bell: on}}, {expect_calls: [{action: notify.phone}]}]}
  - {name: sound with no calls, steps: [{set: {binary_sensor.bell: off}}, {expect_calls: []}]}
  - {name: nothing else heeds it, steps: [{set: {binary_sensor.back: on}}, {expect_calls: []}]}
  - {name: by name, steps: [{set: {binary_sensor.bell: on}}, {expect_calls: [], only: [light.hall]}]}
  - {name: by state, steps: [{set: {binary_sensor.bell: on}}, {expect: {siren.hall: unknown}}]}
"""  # noqa: E501


def test_an_unknown_place_does_not_doubt_the_calls_of_every_other_automation(tmp_path, warm):
    assert len(run(warm, tmp_path, BESIDE_PLACES, BESIDE_PLACES_TESTS)) == 3


CONDITIONS = """
template:
  - triggers: {trigger: event, event_type: poll}
    conditions: {condition: device, device_id: abc, domain: zwave_js, type: value}
    sensor: {name: Polled, state: "1"}
input_boolean: {seen: , started: }
script:
  open: {sequence: {action: lock.unlock, entity_id: lock.front}}
automation:
  - triggers: {trigger: event, event_type: go}
    actions:
      - {action: input_boolean.turn_on, entity_id: input_boolean.seen}
      - if: {not: {condition: device, device_id: abc, domain: zwave_js, type: node_status, status: alive}}
        then: {action: script.open}
  - triggers: {trigger: event, event_type: never}
    actions: {condition: device, device_id: abc, domain: lock, entity_id: lock.front, type: is_locked}
  - triggers: {trigger: homeassistant, event: start}
    conditions: {condition: acme.is_ready, options: {unit: 2}}
    actions: {action: input_boolean.turn_on, entity_id: input_boolean.started}
"""  # noqa: E501
CONDITION_TESTS = """
tests:
  - {name: state, given: {lock.front: locked}, steps: [{fire: {event_type: go}}, {expect: {lock.front: locked}}]}
  - {name: calls, steps: [{fire: {event_type: go}}, {expect_calls: []}]}
  - {name: template, steps: [{fire: {event_type: poll}}, {expect: {sensor.polled: 1}}]}
  - {name: start-up, steps: [{expect: {input_boolean.started: on}}]}
  - {name: sound before it, steps: [{fire: {event_type: go}}, {expect: {input_boolean.seen: on}}]}
  - name: sound when answered
    given: {lock.front: locked}
    steps:
      - condition: {unit: 2, result: false}
      - condition: {type: node_status, result: true}
      - fire: {event_type: go}
      - expect: {lock.front: locked, input_boolean.started: off}
      - condition: {domain: zwave_js, status: alive, result: false}
      - fire: {event_type: go}
      - expect: {lock.front: unlocked}
"""  # noqa: E501


def test_conditions_of_devices(tmp_path, warm, version):
    results = run(warm, tmp_path, CONDITIONS, CONDITION_TESTS, version=version)
    assert results["state"][1].endswith("`condition: {type: node_status, result: true}`")


HELPERS = """
automation:
  - triggers: {trigger: event, event_type: tea}
    actions: {action: timer.start, entity_id: timer.tea, data: "{{ trigger.event.data }}"}
  - triggers: {trigger: event, event_type: warm}
    conditions: {condition: numeric_state, entity_id: sensor.t, below: input_number.limit}
    actions: {action: switch.turn_on, entity_id: switch.heater}
  - triggers: {trigger: event, event_type: next}
    actions: {action: input_select.select_next, entity_id: input_select.mode}
  - triggers: {trigger: state, entity_id: schedule.night, to: "on"}
    actions: {action: lock.lock, entity_id: lock.front}
  - triggers: {trigger: homeassistant, event: start}
    actions:
      - {action: weather.get_forecasts, entity_id: weather.home, data: {type: daily}, response_variable: r}
      - {action: number.set_value, entity_id: number.n, data: {value: "{{ r['weather.home'].t + 1 }}"}}
"""  # noqa: E501
HELPER_TESTS = """
tests:
  - {name: timer, steps: [{fire: {event_type: tea}}, {wait: 1s}, {expect: {timer.tea: idle}}]}
  - {name: limit, given: {sensor.t: 5}, steps: [{fire: {event_type: warm}}, {expect_calls: [], only: [switch.heater]}]}
  - {name: options, given: {input_select.mode: a}, steps: [{fire: {event_type: next}}, {expect: {input_select.mode: a}}]}
  - {name: schedule, steps: [{wait: 12h}, {expect: {lock.front: unknown}}]}
  - {name: response, steps: [{expect: {number.n: unknown}}]}
  - {name: sound timer, steps: [{fire: {event_type: tea, data: {duration: 5}}}, {expect: {timer.tea: active}}]}
  - name: sound limit
    given: {sensor.t: 5, input_number.limit: 9}
    steps: [{fire: {event_type: warm}}, {expect: {switch.heater: on}}]
  - name: sound response
    steps:
      - mock: {action: weather.get_forecasts, response: {weather.home: {t: 3}}}
      - wait: 1h
      - expect: {number.n: 4}
      - expect_calls: []
"""  # noqa: E501


def test_helpers_with_no_definition_and_responses_at_start_up(tmp_path, warm):
    results = run(warm, tmp_path, HELPERS, HELPER_TESTS)
    assert "the duration of timer.tea" in results["timer"][0]
    assert results["limit"][1] == "fix: give input_number.limit a state, or define it in YAML"
    assert results["response"][1] == "fix: begin the test with a `mock` of weather.get_forecasts"


def test_a_helper_made_in_the_ui_that_the_snapshot_cannot_define(tmp_path, warm):
    file = small_home(tmp_path) / "tests" / "fixtures" / "snapshot.json"
    snapshot = json.loads(file.read_text())
    for name, platform in (("binary_sensor.any_window", "group"), ("binary_sensor.attic", "zha")):
        entry = {"entity_id": name, "platform": platform, "config_entry_id": platform}
        snapshot["entities"].append(entry)
        snapshot["states"].append({"entity_id": name, "state": "off"})
    file.write_text(json.dumps(snapshot))
    configuration = """
    automation:
      - triggers: {trigger: state, entity_id: binary_sensor.any_window, to: "on"}
        actions: {action: switch.turn_off, entity_id: switch.kettle}
    """
    tests = """
    tests:
      - {name: source, steps: [{set: {binary_sensor.attic: on}}, {expect_calls: []}]}
      - {name: itself, steps: [{expect: {binary_sensor.any_window: off}}]}
      - {name: sound at rest, steps: [{wait: 1h}, {expect_calls: []}]}
      - {name: sound when set, steps: [{set: {binary_sensor.any_window: on}}, {expect: {switch.kettle: off}}]}
    """  # noqa: E501
    results = run(warm, tmp_path, configuration, tests)
    assert "binary_sensor.any_window, whose definition is not known" in results["source"][0]


def test_messages_that_nothing_hears(tmp_path, warm):
    configuration = "automation: {alias: A, triggers: {trigger: mqtt, topic: a/#}, actions: []}"
    tests = """
    tests:
      - {name: typo, steps: [{mqtt: {topic: b/c}}, {expect_calls: []}]}
      - {name: sound beside one that is heard, steps: [{mqtt: {topic: b}}, {expect_calls: []}, {mqtt: {topic: a/b}}]}
      - {name: sound when off, given: {automation.a: off}, steps: [{mqtt: {topic: a}}, {expect_calls: []}]}
    """  # noqa: E501
    assert run(warm, tmp_path, configuration, tests)["typo"][0].endswith("listens to b/c")


def test_python_tests_are_held_to_it_when_they_read(tmp_path, warm):
    home = TestedHome(warm.engines(write(tmp_path, {"configuration.yaml": CONDITIONS})))
    home.fire("go")
    try:
        for read in (
            lambda: home.state("lock.front"),
            lambda: home.calls,
            lambda: home.render("{{ states('lock.front') }}"),
        ):
            with pytest.raises(Failed, match="not checked"):
                read()
        with pytest.raises(Failed, match="no condition in the configuration has these fields"):
            home.condition(True, type="misspelt")
        with pytest.raises(Failed, match="works that condition out from states"):
            home.condition(True, type="is_locked")
    finally:
        home.close()


PRICED = """
template:
  - sensor: {name: Cheapest, state: "{{ state_attr('sensor.price', 'today') | min }}"}
automation:
  - triggers: {trigger: event, event_type: cheap}
    conditions: "{{ state_attr('sensor.price', 'today')[0] < 0.5 }}"
    actions: {action: switch.turn_on, entity_id: switch.a}
  - triggers: {trigger: state, entity_id: sensor.price}
    actions: {action: notify.phone, data: {message: "{{ trigger.to_state.attributes.today[0] }}"}}
  - triggers: {trigger: homeassistant, event: start}
    actions: {event: e, event_data: {x: "{{ 1 / (state_attr('sensor.spot', 'mean') - 1) }}"}}
"""
PRICED_TESTS = """
tests:
  - {name: condition, given: {sensor.spot: &spot {attributes: {mean: 2}}}, steps: [{fire: {event_type: cheap}}, {expect: {switch.a: off}}]}
  - {name: entity, given: {sensor.spot: *spot}, steps: [{expect: {sensor.cheapest: 1}}]}
  - {name: data, given: {sensor.spot: *spot}, steps: [{set: {sensor.price: 3}}, {expect_calls: [{action: notify.phone, data: {message: 1}}]}]}
  - {name: template, given: {sensor.spot: *spot}, steps: [{expect_template: "{{ state_attr('sensor.price', 'today') is list }}"}]}
  - {name: sound without it, given: {sensor.spot: *spot}, steps: [{set: {sensor.price: 3}}, {expect_calls: [{action: notify.phone}]}]}
  - name: sound with it
    given: {sensor.spot: *spot, sensor.price: {attributes: {today: [0.2]}}}
    steps: [{fire: {event_type: cheap}}, {expect: {switch.a: on, sensor.cheapest: 0.2}}]
"""  # noqa: E501


def test_an_attribute_of_which_the_snapshot_has_only_the_shape(tmp_path, warm):
    shapes = {"sensor.price": {"today": [1.0, 1.0]}, "sensor.spot": {"mean": 1.0}}
    states = [
        {"entity_id": name, "state": "2", "attributes": attributes, "made_up": list(attributes)}
        for name, attributes in shapes.items()
    ]
    snapshot = {"format": 2, "states": [*states, {"entity_id": "switch.a", "state": "off"}]}
    write(tmp_path, {"tests/fixtures/snapshot.json": snapshot})
    results = run(warm, tmp_path, PRICED, PRICED_TESTS)
    for name in ("condition", "entity", "data", "template"):
        assert results[name][1] == "fix: give sensor.price the attribute today"
    assert warm.check(tmp_path, tiers=(4,)).findings == []


def test_a_remotes_event_that_cannot_be_matched_to_a_button_is_no_proof(tmp_path, warm):
    configuration = """
    input_boolean: {other: }
    automation:
      - triggers:
          {trigger: device, domain: deconz, device_id: d, type: pressed, subtype: button_9}
        actions: {action: light.turn_on, entity_id: light.hall}
    """
    tests = """
    setup: [{fire: {event_type: deconz_event, data: {device_id: d, event: 1002}}}]
    tests:
      - {name: hangs on it, steps: [{expect_calls: []}]}
      - {name: elsewhere, steps: [{expect: {input_boolean.other: off}}]}
    """
    write(tmp_path, {"configuration.yaml": configuration, "tests/a.test.yaml": tests})
    results = outcomes(warm.test(tmp_path))
    assert "hangs on which button this deconz_event is" in results["hangs on it"]
    assert results["elsewhere"] == "passed"
