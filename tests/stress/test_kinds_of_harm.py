"""A home left cold, disarmed or open, in the ways that owners write such automations."""

from support import LATEST, hassay, write

HOME = """
script:
  pause: {sequence: {delay: "00:40:00"}}
template:
  - binary_sensor:
      name: Anyone
      state: "{{ is_state('device_tracker.a', 'home') or is_state('device_tracker.b', 'home') }}"
automation:
  - alias: Towels
    triggers: {trigger: event, event_type: towels}
    actions:
      - {action: switch.turn_on, entity_id: switch.towel_heater}
      - action: script.pause
      - {action: switch.turn_off, entity_id: switch.towel_heater}
  - alias: Gate
    triggers: {trigger: state, entity_id: device_tracker.car, from: not_home}
    actions: {action: cover.open_cover, entity_id: cover.gate}
  - alias: Window
    triggers: {trigger: template, value_template: "{{ not is_state('binary_sensor.a', 'off') }}"}
    actions: {action: climate.turn_off, entity_id: climate.lounge}
  - alias: Balcony
    triggers: {trigger: state, entity_id: binary_sensor.balcony, from: "off", to: "on"}
    actions:
      - {action: climate.set_hvac_mode, entity_id: climate.study, data: {hvac_mode: "off"}}
      - wait_template: "{{ is_state('binary_sensor.balcony', 'off') }}"
      - {action: climate.set_hvac_mode, entity_id: climate.study, data: {hvac_mode: heat}}
  - alias: Airing
    triggers: {trigger: event, event_type: air}
    actions:
      - {action: scene.create, data: {scene_id: before, snapshot_entities: [climate.bed]}}
      - {action: climate.turn_off, entity_id: climate.bed}
      - delay: 900
      - {action: scene.turn_on, entity_id: scene.before}
  - alias: Boost
    triggers: {trigger: event, event_type: boost}
    actions:
      - {action: climate.set_hvac_mode, entity_id: climate.bath, data: {hvac_mode: heat}}
      - delay: 3600
      - {action: climate.set_hvac_mode, entity_id: climate.bath, data: {hvac_mode: "off"}}
  - alias: Parcel
    triggers: {trigger: event, event_type: parcel}
    actions:
      - {action: alarm_control_panel.alarm_disarm, entity_id: alarm_control_panel.house}
      - delay: 300
      - {action: alarm_control_panel.alarm_arm_away, entity_id: alarm_control_panel.house}
  - alias: Arrival
    triggers: {trigger: state, entity_id: binary_sensor.anyone, from: "off", to: "on"}
    actions: {action: lock.unlock, entity_id: lock.front}
  - alias: Leaving
    triggers: {trigger: state, entity_id: device_tracker.phone, from: home}
    actions: {action: alarm_control_panel.alarm_arm_away, entity_id: alarm_control_panel.flat}
  - alias: Vent
    triggers: {trigger: event, event_type: vent}
    actions:
      - {action: cover.set_cover_position, entity_id: cover.skylight, data: {position: 50}}
      - delay: 1800
      - {action: cover.set_cover_position, entity_id: cover.skylight, data: {position: 0}}
  - alias: Warmer
    triggers: {trigger: event, event_type: warmer}
    actions:
      - {action: climate.set_temperature, entity_id: climate.hall, data: {temperature: 26}}
      - delay: 7200
      - {action: climate.set_temperature, entity_id: climate.hall, data: {temperature: 19}}
  - alias: Party
    triggers: {trigger: event, event_type: party}
    actions:
      - {action: automation.turn_off, entity_id: automation.garage}
      - delay: 7200
      - {action: automation.turn_on, entity_id: automation.garage}
  - alias: Peak
    triggers: {trigger: event, event_type: peak}
    actions:
      - {action: switch.turn_off, entity_id: switch.freezer}
      - delay: 3600
      - {action: switch.turn_on, entity_id: switch.freezer}

  # These are sound.
  - alias: Garage
    triggers: {trigger: state, entity_id: device_tracker.van, from: not_home, to: home}
    actions: {action: cover.open_cover, entity_id: cover.garage}
  - alias: Kitchen
    triggers: {trigger: event, event_type: cook}
    actions:
      - {action: climate.turn_off, entity_id: climate.kitchen}
      - delay: 900
      - {action: climate.turn_on, entity_id: climate.kitchen}
  - alias: Kitchen at a start
    triggers: {trigger: homeassistant, event: start}
    actions: {action: climate.turn_on, entity_id: climate.kitchen}
"""
FOUND = [
    '"Towels" leaves switch.towel_heater on',
    '"Gate" with no real change: it calls cover.open_cover cover.gate',
    '"Window" with no real change: it calls climate.turn_off climate.lounge',
    '"Balcony" leaves climate.study off',
    '"Airing" leaves climate.bed off',
    '"Boost" leaves climate.bath on heat',
    '"Parcel" leaves alarm_control_panel.house disarmed',
    '"Arrival" with no real change: it calls lock.unlock lock.front',
    '"Leaving" with no real change: it calls alarm_control_panel.alarm_arm_away '
    "alarm_control_panel.flat",
    '"Vent" leaves cover.skylight open',
    '"Warmer" leaves climate.hall set to 26',
    '"Party" leaves automation.garage off',
    '"Peak" leaves switch.freezer off',
]


def test_each_is_found_with_a_test_that_fails(tmp_path, warm):
    write(tmp_path, {"configuration.yaml": HOME, "hassay.toml": f'ha_version = "{LATEST}"'})
    run = hassay("stress", tmp_path, "--format", "json", "--save-tests", "-j", "1")
    messages = [finding["message"] for finding in run.json["findings"]]
    assert sorted(text[text.index('"') :] for text in messages) == sorted(FOUND)
    assert "start a timer" in next(
        f["hint"] for f in run.json["findings"] if "Peak" in f["message"]
    )
    assert [test.outcome for test in warm.test(tmp_path).tests] == ["failed"] * len(FOUND)
