"""Virtual time behaves as a live system's does, on each version."""

from support import assert_all_pass, small_home, write

LONDON = "homeassistant: {time_zone: Europe/London, latitude: 51.5, longitude: -0.12}\n"


def automations(**by_name):
    """Each sends its own name, with the local time, when its trigger fires."""
    text = "automation:\n"
    for name, (trigger, *steps) in by_name.items():
        say = "{action: notify.log, data: {message: %s, title: \"at {{ now().strftime('%%H:%%M:%%S%%z') }}\"}}"  # noqa: E501
        text += f"  - {{id: {name}, alias: {name}, triggers: [{trigger}], "
        text += f"actions: [{', '.join([*steps, say % name])}]}}\n"
    return text


def heard(home):
    return [(call["data"]["message"], call["data"]["title"][3:]) for call in home.calls]


def test_one_long_wait_fires_everything_due_in_order(tmp_path, warm, version):
    start = "{trigger: event, event_type: go}"
    text = automations(
        alarm=["{trigger: time, at: '06:30:00'}"],
        pattern=["{trigger: time_pattern, hours: /4}"],
        sunrise=["{trigger: sun, event: sunrise}"],
        held=["{trigger: state, entity_id: switch.a, to: 'on', for: '02:00:00'}"],
        delayed=[start, "{delay: '00:10:00'}", "{delay: '00:20:00'}"],
        timed_out=[start, "{wait_template: '{{ false }}', timeout: '07:00:00'}"],
        timer=["{trigger: event, event_type: timer.finished}"],
        schedule=["{trigger: state, entity_id: schedule.early, to: 'on'}"],
        template=["{trigger: template, value_template: '{{ now().hour == 7 }}'}"],
        too_late=["{trigger: time, at: '08:00:01'}"],
    )
    text += "timer: {tea: {duration: '03:15:00'}}\n"
    text += "schedule: {early: {name: Early, tuesday: [{from: '05:15:00', to: '06:00:00'}]}}\n"
    write(tmp_path, {"configuration.yaml": LONDON + text})
    given = {"switch.a": {"state": "off"}}
    with (
        warm.engines(tmp_path, version).take() as engine,
        engine.open("2026-06-15 23:00:00", given) as home,
    ):
        home.set({"switch.a": {"state": "on"}})
        home.fire("go", {})
        home.call("timer.start", {"entity_id": "timer.tea"}, {})
        home.wait(9 * 3600)
    assert [(name, time[:5]) for name, time in heard(home)] == [
        ("delayed", "23:30"),
        ("pattern", "00:00"),
        ("held", "01:00"),
        ("timer", "02:15"),
        ("pattern", "04:00"),
        ("sunrise", "04:43"),
        ("schedule", "05:15"),
        ("timed_out", "06:00"),
        ("alarm", "06:30"),
        ("template", "07:00"),
        ("pattern", "08:00"),
    ]


def test_half_past_one_is_skipped_in_march_and_doubled_in_october(tmp_path, warm, version):
    text = automations(night=["{trigger: time, at: '01:30:00'}"])
    write(tmp_path, {"configuration.yaml": LONDON + text})
    fired = {}
    with warm.engines(tmp_path, version).take() as engine:
        for day in ("2026-03-29", "2026-10-25"):
            with engine.open(f"{day} 00:10:00") as home:
                home.wait(6 * 3600)
            fired[day] = [time for _, time in heard(home)]
    assert fired == {"2026-03-29": [], "2026-10-25": ["01:30:00+0100", "01:30:00+0000"]}


def test_a_two_part_duration_is_hours_unless_yaml_made_it_a_number(tmp_path, warm, version):
    text = LONDON + "automation:\n"
    for name, written in {"quoted": '"5:00"', "padded": "05:00", "bare": "5:00"}.items():
        text += (
            f"  - triggers:\n      - trigger: state\n        entity_id: switch.a\n"
            f"        to: 'on'\n        for: {written}\n"
            f"    actions: {{action: notify.log, data: {{message: {name}}}}}\n"
        )
    write(tmp_path, {"configuration.yaml": text})
    with warm.engines(tmp_path, version).take() as engine, engine.open() as home:
        home.set({"switch.a": {"state": "on"}})
        home.wait(6 * 3600)
    assert [(call["data"]["message"], call["time"][11:16]) for call in home.calls] == [
        ("bare", "12:05"),
        ("quoted", "17:00"),
        ("padded", "17:00"),
    ]


SURPRISES = """
input_boolean: {pump: }
template:
  - sensor:
      - {name: Careless, unit_of_measurement: kWh, state: "{{ states('sensor.meter') | float(0) }}"}
      - name: Careful
        unit_of_measurement: kWh
        availability: "{{ has_value('sensor.meter') }}"
        state: "{{ states('sensor.meter') | float(0) }}"
utility_meter:
  careless_total: {source: sensor.careless}
  careful_total: {source: sensor.careful}
notify:
  - {platform: group, name: all, services: [{action: mobile_app_old_phone}]}
automation:
  - id: water
    alias: Water
    triggers: {trigger: state, entity_id: input_boolean.pump, to: ["on", "off"]}
    actions:
      - if: "{{ trigger.to_state.state == 'on' }}"
        then:
          - {action: switch.turn_on, entity_id: switch.kettle}
          - {action: input_boolean.turn_off, entity_id: input_boolean.pump}
          - delay: 5
        else: {action: switch.turn_off, entity_id: switch.kettle}
  - id: tell
    alias: Tell
    triggers: {trigger: event, event_type: tell}
    actions: {action: notify.all, data: {message: Hello}}
"""


def test_behaviour_that_surprises_users(tmp_path, warm, version):
    tests = """
    tests:
      - name: coming back from unavailable fires a trigger though nothing changed
        steps:
          - set: {binary_sensor.hall_motion: unavailable}
          - set: {binary_sensor.hall_motion: off}
          - wait: 5m
          - expect_calls: [{action: light.turn_off, entity_id: light.hall}]
      - name: a restart loses a pending for
        given: {binary_sensor.hall_motion: on, light.hall: on}
        steps:
          - set: {binary_sensor.hall_motion: off}
          - wait: 2m
          - restart: {down: 1m}
          - wait: 1h
          - expect_calls: []
          - expect: {light.hall: on}
      - name: float(0) makes a meter count the whole total again
        given: {sensor.meter: 1000}
        steps:
          - set: {sensor.meter: 1001}
          - set: {sensor.meter: unavailable}
          - set: {sensor.meter: 1002}
          - expect_template: "{{ states('sensor.careless_total') | float > 1000 }}"
          - expect_template: "{{ states('sensor.careful_total') | float < 3 }}"
      - name: an automation that triggers itself in single mode drops the closing run
        steps:
          - set: {input_boolean.pump: on}
          - wait: 1m
          - expect: {input_boolean.pump: off, switch.kettle: on}
      - name: a notify group keeps a renamed phone's old action
        steps:
          - fire: {event_type: tell}
          - expect_calls: []
    """
    files = {"packages/surprises.yaml": SURPRISES, "tests/a.test.yaml": tests}
    small_home(tmp_path, {**files, "tests/fixtures/entities_allow.txt": "sensor.meter"})
    assert_all_pass(warm.test(tmp_path, version))


def test_boundaries_of_a_wait(tmp_path, warm):
    text = automations(
        fixed=["{trigger: time, at: '07:00:00'}"], often=["{trigger: time_pattern, minutes: /5}"]
    )
    write(tmp_path, {"configuration.yaml": LONDON + text})
    with warm.engines(tmp_path).take() as engine, engine.open("2026-06-15 07:00:00") as home:
        assert home.calls == []
        home.wait(3600)
    assert heard(home)[0] == ("fixed", "07:00:00+0100")
    assert heard(home)[1:] == [
        ("often", f"{7 + minute // 60:02}:{minute % 60:02}:00+0100") for minute in range(5, 61, 5)
    ]


def test_restart_keeps_only_what_home_assistant_restores(tmp_path, warm, version):
    configuration = LONDON + automations(
        started=["{trigger: homeassistant, event: start}"],
        slow=["{trigger: event, event_type: go}", "{delay: '00:10:00'}"],
    )
    configuration += "input_boolean: {kept: , reset: {initial: off}}\n"
    configuration += "timer: {lost: {duration: 600}, kept: {duration: 600, restore: true}}\n"
    tests = """
    tests:
      - name: restart
        steps:
          - expect_calls: []
          - set: {input_boolean.kept: on, input_boolean.reset: on}
          - call: {action: timer.start, target: {entity_id: [timer.lost, timer.kept]}}
          - fire: {event_type: go}
          - restart: {down: 2m}
          - expect: {input_boolean.kept: on, input_boolean.reset: off}
          - expect: {timer.kept: active, timer.lost: idle}
          - wait: 1h
          - expect_calls: [{action: notify.log, data: {message: started, title: at 12:02:00+0100}}]
    """
    write(tmp_path, {"configuration.yaml": configuration, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path, version))


def test_a_state_given_to_a_computed_entity_outlasts_a_restart(tmp_path, warm, version):
    configuration = """
    input_number: {level: {min: 0, max: 9, initial: 1}}
    template:
      - sensor:
          - {name: Mode, state: "{{ states('sensor.source') }}"}
          - {name: Level, state: "{{ states('input_number.level') | int }}"}
    automation:
      - triggers: {trigger: homeassistant, event: start}
        actions: {action: notify.log, data: {message: "{{ states('sensor.mode') }}"}}
    """
    tests = """
    tests:
      - name: restart
        given: {sensor.mode: away, input_number.level: 2}
        steps:
          - set: {sensor.level: 7}
          - restart: {}
          - expect_calls: [{action: notify.log, data: {message: away}}]
          - expect: {sensor.mode: away, sensor.level: 1}  # the restart has reset its source
          - set: {sensor.source: home}
          - expect: {sensor.mode: home}
    """
    write(tmp_path, {"configuration.yaml": configuration, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path, version))


def test_history_helpers_see_the_run_so_far(tmp_path, warm, version):
    configuration = """
    sensor:
      - {platform: history_stats, name: Boiled, entity_id: switch.kettle, state: "on", type: time,
         start: "{{ today_at() }}", end: "{{ now() }}"}
      - {platform: statistics, name: Mean, entity_id: sensor.house_power,
         state_characteristic: mean, sampling_size: 2}
    """
    tests = """
    tests:
      - name: history
        steps:
          - set: {switch.kettle: on, sensor.house_power: 100}
          - wait: 30m
          - set: {switch.kettle: off, sensor.house_power: 300}
          - wait: 2m
          - expect: {sensor.boiled: 0.5, sensor.mean: 200}
            tolerance: 0.01
    """
    small_home(tmp_path, {"packages/history.yaml": configuration, "tests/a.test.yaml": tests})
    assert_all_pass(warm.test(tmp_path, version))


def test_a_calendar_event_that_ends_as_its_trigger_polls_fires_once(tmp_path, warm, version):
    text = automations(ended=["{trigger: calendar, entity_id: calendar.bins, event: end}"])
    write(tmp_path, {"configuration.yaml": LONDON + text})
    times = {"start_time": "2026-06-15 12:10:00", "end_time": "2026-06-15 12:30:00"}
    given = {"calendar.bins": {"state": "off", "attributes": {"message": "Bins", **times}}}
    with warm.engines(tmp_path, version).take() as engine, engine.open(given=given) as home:
        home.wait(3600)
    assert heard(home) == [("ended", "12:30:00+0100")]
