"""Changes that only a particular situation shows, and what is said where none does."""

import pytest
from diff_support import compared, sentences

HARD = """
timer: {wait: }
input_datetime: {wake: {has_time: true}}
sensor: {platform: time_date, display_options: [time]}
script:
  dim:
    fields: {lamp: {example: light.a}}
    sequence:
      {action: notify.a, data: {message: "{{ state_attr(lamp, 'level') | int(0) < «40¦44» }}"}}
  queue: {sequence: {wait_for_trigger: {trigger: event, event_type: free}}}
  warm_up: {sequence: {delay: «5¦10»}}
  run_fan: {sequence: {delay: 120}}
  play: {sequence: [{action: script.warm_up}, {action: notify.a}]}
  say: {sequence: {action: notify.a, data: {message: "{{ state_attr('sensor.x', 'level') + 1 }}"}}}
  scene_day: {sequence: {action: notify.day}}
  scene_night: {sequence: {action: notify.night}}
automation:
  - alias: Chosen
    triggers: {trigger: event, event_type: choose}
    actions:
      - variables: {part: «day¦night»}
      - action: "script.scene_{{ part }}"
  - alias: Button
    triggers: {trigger: device, domain: deconz, device_id: abc, type: press, subtype: one}
    variables: {data: "{{ trigger.event.data }}"}
    conditions: "{{ data.event == «1002¦1003» }}"
    actions: {action: light.toggle, entity_id: light.a}
  - alias: Waits
    triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
    actions:
      - wait_for_trigger: {trigger: state, entity_id: binary_sensor.door, to: "off", for: 30}
      - {wait_template: "{{ is_state('lock.door', 'unlocked') }}", timeout: 60}
      - condition: "{{ not wait.completed }}"
      - {condition: state, entity_id: binary_sensor.door, state: "off"}
      - {action: light.turn_off, entity_id: light.«a¦b»}
  - alias: Count
    triggers: {trigger: event, event_type: count}
    conditions: >
      {{ ['fan.a', 'fan.b', 'fan.c', 'fan.d'] | select('is_state', 'on') | list | count > «2¦3» }}
    actions: {action: notify.a}
  - alias: Gap
    triggers: {trigger: event, event_type: gap}
    conditions: "{{ states('sensor.in') | float - states('sensor.out') | float > «30¦33» }}"
    actions: {action: notify.a}
  - alias: Chain
    triggers: {trigger: event, event_type: chain}
    variables:
      busy: "{{ is_state('fan.a', 'on') and is_state('fan.b', '«on¦off»') }}"
      scene: >
        {{ 'off' if is_state('fan.c', 'off') else 'loud' if busy else 'calm' }}
    conditions: "{{ scene == 'loud' and is_state('fan.d', 'on') }}"
    actions: {action: notify.a}
  - alias: From
    triggers: {trigger: state, entity_id: sensor.washer}
    conditions: "{{ trigger.from_state.state == 'spin' and trigger.to_state.state == 'done' }}"
    actions: {action: notify.«a¦b»}
  - alias: Stale
    triggers: {trigger: event, event_type: stale}
    conditions: "{{ now() - states('sensor.seen') | as_datetime > timedelta(minutes=«10¦12») }}"
    actions: {action: notify.a}
  - alias: Timer
    triggers: {trigger: event, event_type: timer}
    conditions: «{condition: state, entity_id: timer.wait, state: idle}¦[]»
    actions: {action: notify.a}
  - alias: Alarm
    triggers:
      trigger: template
      value_template: "{{ states('sensor.time') == states('input_datetime.wake')[:5] }}"
    actions:
      - {if: "{{ is_state('fan.a', 'off') }}", then: {stop: Idle}}
      - wait_for_trigger: {trigger: time, at: "04:00"}
      - action: notify.«a¦b»
  - alias: Asked
    triggers: {trigger: state, entity_id: event.bell}
    actions:
      - variables: {open: "OPEN_{{ context.id }}"}
      - {action: notify.a, data: {data: {actions: [{action: No}, {action: "{{ open }}"}]}}}
      - wait_for_trigger: {trigger: event, event_type: tap, event_data: {action: "{{ open }}"}}
      - {action: lock.«lock¦unlock», entity_id: lock.door}
  - alias: Device
    triggers: {trigger: state, entity_id: binary_sensor.door}
    actions: {domain: zha, device_id: abc, type: «warn¦squawk»}
  - alias: Bins
    triggers: {trigger: calendar, entity_id: calendar.a, event: start}
    conditions: "{{ 'Glass' in trigger.calendar_event.summary }}"
    actions: {action: notify.«a¦b»}
  - alias: Queued
    triggers: {trigger: event, event_type: log}
    conditions: "{{ trigger.event.data.text is search('No reply') }}"
    actions: {action: script.turn_on, entity_id: script.queue, data: {variables: {say: «a¦b»}}}
  - alias: Rested
    triggers: {trigger: event, event_type: «a¦b»}
    conditions: "{{ as_timestamp(state_attr('automation.rested', 'last_triggered')) > 0 }}"
    actions: {action: notify.a}
  - alias: Late
    triggers: {trigger: event, event_type: leave}
    actions:
      - wait_for_trigger: {trigger: event, event_type: shut}
        timeout: «60¦120»
        continue_on_timeout: false
      - action: notify.a
  - alias: Loop
    triggers: {trigger: event, event_type: poll}
    actions:
      - repeat: {while: "{{ is_state('fan.a', 'on') }}", sequence: {delay: «30¦60»}}
      - action: notify.a
  - alias: Unknown data
    triggers: {trigger: event, event_type: say}
    conditions: {condition: state, entity_id: fan.a, state: "«on¦off»"}
    actions: {action: script.say}
  - alias: Either way
    triggers: {trigger: state, entity_id: binary_sensor.call, to: ["on", "off"]}
    actions:
      if: {condition: state, entity_id: binary_sensor.call, state: "on"}
      then: {action: light.turn_on, entity_id: light.a}
      else: {action: light.turn_off, entity_id: light.«a¦b»}
  - alias: Zones
    triggers: {trigger: state, entity_id: [binary_sensor.z1, binary_sensor.«z2¦z3»], to: "on"}
    conditions: "{{ trigger.to_state.attributes.alarm == 'raised' }}"
    actions: {action: notify.a}
  - alias: Back
    triggers: {trigger: numeric_state, entity_id: sensor.brush, below: 60}
    conditions: «"{{ trigger.from_state.state != 'unavailable' }}"¦[]»
    actions: {action: notify.a}
  - alias: Paused
    triggers: {trigger: event, event_type: resume}
    conditions: {condition: state, entity_id: timer.wait, state: paused}
    actions: {action: notify.«a¦b»}
  - alias: Enable
    triggers: {trigger: event, event_type: enable}
    actions: {action: automation.turn_on, entity_id: automation.«day¦night»}
  - {alias: Day, triggers: {trigger: event, event_type: day}, actions: []}
  - {alias: Night, triggers: {trigger: event, event_type: night}, actions: []}
  - alias: Afternoon
    triggers: {trigger: event, event_type: nap}
    conditions: "{{ '12:00' < states('sensor.clock') < '15:00' }}"
    actions: {action: notify.«a¦b»}
  - alias: Held up
    triggers: {trigger: event, event_type: shower}
    actions:
      - action: script.run_fan
      - wait_for_trigger: {trigger: event, event_type: dry}
      - action: notify.«a¦b»
"""
UNSHOWN = """
template:
  - binary_sensor: {name: Coded, state: "{{ states('sensor.code') | md5 == '«aa¦bb»' }}"}
automation:
  - alias: Never met
    triggers: {trigger: event, event_type: a}
    actions:
      - {if: "{{ now().year == «1990¦1991» }}", then: []}
      - action: notify.a
  - alias: Never failed
    triggers: {trigger: event, event_type: b}
    conditions: «"{{ now().year > 1990 }}"¦[]»
    actions: {action: notify.a}
  - alias: In a text
    triggers: {trigger: event, event_type: c}
    actions: {action: notify.a, data: {message: "{{ now().year > «1990¦1991» }}"}}
  - alias: Mode
    mode: «single¦queued»
    triggers: {trigger: event, event_type: d}
    actions: {action: notify.a}
"""


@pytest.fixture(scope="module")
def hard(pool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hard")
    return sentences(compared(pool, folder, {"configuration.yaml": HARD}, is_thorough=False))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Chosen", "notify.night"),
        ("Button", 'fires with {"event": {"data": {"event": 100'),
        ("Waits", "light.b now goes off in place of light.a"),
        ("Count", "fan.a is on, fan.b is on and fan.c is on, notify.a used to be called"),
        ("Gap", "sensor.out is 20"),
        ("Chain", "fan.c is on"),
        ("From", "sensor.washer goes from spin to done"),
        ("Stale", "sensor.seen is 2026-06-15T11:49:58"),
        ("Timer", "is active"),
        ("Alarm", "notify.a used to be called"),
        ("dim", "the level of light.a is 4"),
        ("play", "notify.a is now called 5 seconds later"),
        ("Asked", "when event.bell fires, and 1 second later the event tap comes"),
        ("Device", "zha.squawk is now called"),
        ("Bins", "Glass in calendar.a is from 12:00 to 13:00"),
        ("Queued", "script.queue is now called with say b (it was a)"),
        ("Rested", "notify.a is now called"),
        ("Late", "1 minute 1 second later the event shut comes"),
        ("Loop", "notify.a is now called 30 seconds later"),
        ("Unknown data", "script.say"),
        ("Either way", "binary_sensor.call turns off, light.b now goes off"),
        ("Zones", "binary_sensor.z3 turns on with alarm raised"),
        ("Back", "sensor.brush goes from unavailable to 59, notify.a is now called"),
        ("Paused", "is paused"),
        ("Enable", "Night used to be off, and is now on"),
        ("Afternoon", "sensor.clock is 12:01"),
        ("Held up", "2 minutes 1 second later the event dry comes"),
    ],
)
def test_the_situation_is_found(hard, name, words):
    assert words in hard[name][0]


def test_a_change_that_showed_nothing_is_listed_with_the_reason(pool, tmp_path):
    report = compared(pool, tmp_path, {"configuration.yaml": UNSHOWN})
    assert {skip.what.split('"')[1]: skip.why for skip in report.skipped} == {
        "binary_sensor.coded": "no situation showed what comes of its changed definition",
        "Never met": "no situation met its changed condition at configuration.yaml:8",
        "Never failed": "no situation failed its removed condition at configuration.yaml:12",
        "In a text": "no situation showed what comes of its changed step at configuration.yaml:16",
        "Mode": "no situation showed what comes of its changed settings",
    }
    assert not report.effects and not any("the same" in line for line in report.summary)


def test_a_new_release_is_left_to_upgrade(pool, tmp_path):
    files = {"configuration.yaml": "sun:", "hassay.toml": 'ha_version = "«2026.1.1¦2026.6.1»"'}
    (skip,) = compared(pool, tmp_path, files).skipped
    assert "`hassay upgrade --ha-version 2026.1.1 --to 2026.6.1`" in skip.why
