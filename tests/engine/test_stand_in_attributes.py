"""What a stand-in shows, in homes with no snapshot. tests/conformance has those with one."""
# ruff: noqa: E501 - a step reads best on one line

import pytest

from support import LATEST, assert_all_pass, outcomes, write

HOME = """
homeassistant:
  customize: {sensor.power: {room: hall}}
light: [{platform: group, name: Both, entities: [light.a, light.b]}]
cover: [{platform: group, name: All, entities: [cover.a]}]
scene:
  - name: Film
    entities:
      light.a: {state: "on", brightness: 30, rgb_color: [10, 20, 200]}
      cover.a: {state: open, current_position: 20}
      media_player.a: {state: playing, volume_level: 0.2}
automation:
  - triggers:
      trigger: state
      entity_id: [climate.a, fan.a, sensor.power, update.a, valve.a, humidifier.a, calendar.a, todo.a]
    actions: [{event: changed}]
script:
  shop: {sequence: {action: todo.add_item, entity_id: todo.a, data: {item: Milk}}}
"""

TESTS = """
tests:
  - name: a light that is off shows nothing, and remembers
    given: {light.a: {state: on, attributes: {brightness: 100, hs_color: [0, 100], room: bed}}}
    steps:
      - expect: {light.a: {attributes: {color_mode: hs, rgb_color: [255, 0, 0]}}}
      - set: {light.a: off}
      - expect: {light.a: {attributes: {brightness: null, rgb_color: null, color_mode: null, room: bed}}}
      - restart: {}
      - expect: {light.a: {attributes: {brightness: null}}}
      - call: {action: light.turn_on, target: {entity_id: light.a}}
      - expect: {light.a: {attributes: {brightness: 100, xy_color: [0.701, 0.299], room: bed}}}
  - name: a colour reads back as it was sent
    cases:
      - {sent: {rgb_color: [10, 20, 200]}}
      - {sent: {xy_color: [0.2, 0.6]}}
      - {sent: {rgbw_color: [1, 2, 3, 4]}}
      - {sent: {color_temp_kelvin: 2700}}
    steps:
      - call: {action: light.turn_on, target: {entity_id: light.both}, data: <sent>}
      - expect: {light.a: {attributes: <sent>}, light.both: {attributes: <sent>}}
  - name: a given colour is converted to the light's mode
    cases:
      - {mode: hs, given: {rgb_color: [0, 0, 255]}, shown: {hs_color: [240, 100]}}
      - {mode: rgbw, given: {hs_color: [0, 0]}, shown: {rgbw_color: [0, 0, 0, 255]}}
      - {mode: rgbww, given: {rgbw_color: [255, 0, 0, 0]}, shown: {rgbww_color: [255, 0, 0, 0, 0]}}
      - {mode: xy, given: {rgbww_color: [255, 0, 0, 0, 0]}, shown: {xy_color: [0.701, 0.299]}}
      - {mode: rgb, given: {color_temp_kelvin: 6600}, shown: {rgb_color: [255, 255, 255]}}
      - {mode: color_temp, given: {xy_color: [0.28, 0.29]}, shown: {color_temp_kelvin: 6535}}
    given: {light.a: {state: on, attributes: {supported_color_modes: [<mode>]}}}
    steps:
      - set: {light.a: {attributes: <given>}}
      - expect: {light.a: {attributes: <shown>}}
  - name: an unavailable device keeps only what it is
    given:
      sensor.power: {state: 5, attributes: {state_class: measurement, unit_of_measurement: W, volts: 230}}
      climate.a: {state: heat, attributes: {current_temperature: 19, min_temp: 7, valve: 3}}
    steps:
      - set: {sensor.power: unavailable, climate.a: unavailable}
      - restart: {}
      - expect_template: >
          {{ states.sensor.power.attributes | sort == ['room', 'state_class', 'unit_of_measurement']
             and states.climate.a.attributes | sort == ['min_temp', 'supported_features'] }}
      - set: {sensor.power: 6, climate.a: heat}
      - expect:
          sensor.power: {attributes: {volts: 230}}
          climate.a: {attributes: {current_temperature: 19, valve: 3}}
  - name: a state brings its attributes along
    given:
      cover.a: {state: open, attributes: {current_position: 70}}
      fan.a: {state: on, attributes: {percentage: 40}}
      media_player.a: {state: playing, attributes: {media_title: News, volume_level: 0.3}}
      climate.a: {state: heat, attributes: {hvac_action: heating}}
    steps:
      - set: {cover.a: closed, fan.a: off, media_player.a: off, climate.a: off}
      - expect:
          cover.a: {attributes: {current_position: 0}}
          fan.a: {attributes: {percentage: 0}}
          climate.a: {attributes: {hvac_action: "off"}}
      - expect_template: "{{ states.media_player.a.attributes | list == ['supported_features'] }}"
      - set: {cover.a: open, fan.a: on}
      - expect: {cover.a: {attributes: {current_position: 100}}, fan.a: {attributes: {percentage: 40}}}
  - name: attributes bring their state along
    given: {cover.a: open, fan.a: off, update.a: off}
    steps:
      - set:
          cover.a: {attributes: {current_position: 0}}
          fan.a: {attributes: {percentage: 20}}
          update.a: {attributes: {installed_version: "1.0", latest_version: "1.1"}}
      - expect: {cover.a: closed, fan.a: on, update.a: on}
  - name: a scene restores what it saved
    cases: [{lit: {brightness: 100}}, {lit: {brightness: 9, color_temp_kelvin: 2200}}]
    given:
      light.a: {state: on, attributes: <lit>}
      light.b: off
      cover.a: closed
      fan.a: {state: on, attributes: {percentage: 40}}
      climate.a: {state: heat, attributes: {temperature: 18}}
      humidifier.a: off
      media_player.a: {state: paused, attributes: {volume_level: 0.6}}
    steps:
      - call:
          action: scene.create
          data:
            scene_id: before
            snapshot_entities: [light.a, light.b, cover.a, fan.a, climate.a, humidifier.a, media_player.a]
      - call: {action: homeassistant.toggle, target: {entity_id: [light.b, fan.a, humidifier.a]}}
      - call: {action: climate.set_temperature, target: {entity_id: climate.a}, data: {temperature: 25}}
      - call: {action: scene.turn_on, target: {entity_id: scene.film}}
      - expect:
          light.a: {attributes: {brightness: 30, rgb_color: [10, 20, 200]}}
          cover.a: {state: open, attributes: {current_position: 20}}
          media_player.a: {state: playing, attributes: {volume_level: 0.2}}
      - call: {action: scene.turn_on, target: {entity_id: scene.before}}
      - expect:
          light.a: {state: on, attributes: <lit>}
          light.b: off
          cover.a: closed
          fan.a: {state: on, attributes: {percentage: 40}}
          climate.a: {state: heat, attributes: {temperature: 18}}
          humidifier.a: off
          media_player.a: {state: paused, attributes: {volume_level: 0.6}}
      - expect_template: "{{ state_attr('light.a', 'rgb_color') != (10, 20, 200) }}"
  - name: a group reaches its members
    steps:
      - call: {action: cover.close_cover, target: {entity_id: cover.all}}
      - expect: {cover.a: closed, cover.all: closed}
  - name: an update with no versions
    given: {update.a: on}
    steps:
      - call: {action: update.skip, target: {entity_id: update.a}}
      - restart: {}
      - expect: {update.a: off}
      - call: {action: update.clear_skipped, target: {entity_id: update.a}}
      - expect: {update.a: {state: on, attributes: {latest_version: null}}}
      - call: {action: update.install, target: {entity_id: update.a}}
      - expect: {update.a: off}
      - call: {action: update.install, target: {entity_id: update.a}}
      - expect_error: No update available
      - set: {update.a: on}
      - call: {action: update.install, target: {entity_id: update.a}}
      - expect: {update.a: off}
  - name: a calendar is on during its event
    given:
      calendar.a: {state: off, attributes: {start_time: 2026-06-15 12:30:00, end_time: 2026-06-15 13:00:00}}
    steps:
      - wait: 29m
      - expect: {calendar.a: off}
      - wait: 1m
      - expect: {calendar.a: on}
      - restart: {down: 1h}
      - expect: {calendar.a: off}
  - name: a list counts its items
    given: {todo.a: 2}
    steps: [{call: {action: script.shop}}, {expect: {todo.a: 3}}]
"""


@pytest.mark.parametrize("version", [LATEST, "2026.1.1"])
def test_attributes_follow_the_entity_classes(tmp_path, warm, version):
    write(tmp_path, {"configuration.yaml": HOME, "tests/a.test.yaml": TESTS})
    assert_all_pass(warm.test(tmp_path, version))


def test_a_colour_that_is_none_is_refused(tmp_path, warm):
    tests = """
    tests:
      - name: red
        steps: [{set: {light.a: {state: on, attributes: {rgb_color: red, supported_color_modes: 5}}}}, {expect: {light.a: on}}]
    """
    write(tmp_path, {"configuration.yaml": HOME, "tests/a.test.yaml": tests})
    assert outcomes(warm.test(tmp_path))["red"].startswith("light.a: 'red' is no rgb_color")
