"""Helpers, people and zones that were made in the UI. tests/conformance has one of each kind."""
# ruff: noqa: E501 - a step reads best on one line

import pytest

from support import LATEST, assert_all_pass, outcomes, write

SOURCE_ID = "5" * 32
ON = [{"action": "light.turn_on", "target": {"entity_id": "light.a"}}]
METER = {"source": "sensor.energy", "cycle": "daily", "offset": 0, "tariffs": []}
METER |= dict.fromkeys(("net_consumption", "delta_values"), False)
HEATING = {"heater": "switch.a", "target_sensor": "sensor.t", "ac_mode": False}
HEATING |= {"cold_tolerance": 0.3, "hot_tolerance": 0.3}


def template(kind, **options):
    return "template", {"template_type": kind, **options}, {}


# By entity id: the domain, the options, and the rest of the entry.
HELPERS = {
    "binary_sensor.dark": template("binary_sensor", state="{{ states('sensor.lux') | int < 30 }}"),
    "image.map": template("image", url="http://127.0.0.1/{{ states('sensor.lux') }}.png"),
    "button.lamp": template("button", press=ON),
    "binary_sensor.warm": (
        "threshold",
        {"entity_id": SOURCE_ID, "upper": 20, "lower": None, "hysteresis": 0},
        {},
    ),
    "binary_sensor.night": ("tod", {"after_time": "23:00:00", "before_time": "06:00:00"}, {}),
    "sensor.daily": ("utility_meter", METER, {"version": 1, "minor_version": 1}),
    "climate.den": ("generic_thermostat", HEATING, {}),
    "fan.b": ("switch_as_x", {"entity_id": "switch.b", "target_domain": "fan"}, {"version": 1}),
    "sensor.lit": (
        "history_stats",
        {"entity_id": "light.a", "state": ["on"], "type": "time"}
        | {"start": "{{ today_at() }}", "end": "{{ now() }}"},
        {},
    ),
    "sensor.partial": ("utility_meter", {"source": "sensor.energy"}, {"partial": True}),
    "sensor.newer": ("template", {"template_type": "sensor", "state": "1"}, {"version": 99}),
}
STATES = {
    "sensor.lux": "200",
    "sensor.t": "22",
    "sensor.energy": "100",
    "sensor.daily": "2.5",
    "light.a": "off",
    "switch.a": "off",
    "switch.b": "off",
    "climate.den": "heat",
    "sensor.partial": "7",
    "sensor.newer": "7",
    "device_tracker.phone": "home",
    "device_tracker.watch": "home",
    "device_tracker.silent": "unknown",
    **dict.fromkeys(("person.sam", "person.kim", "person.guest"), "home"),
    **dict.fromkeys(("zone.work", "zone.gym"), "0"),
    **dict.fromkeys(("schedule.heat", "schedule.hidden"), "off"),
}
ATTRIBUTES = {
    "climate.den": {"temperature": 19},
    **{f"device_tracker.{name}": {"source_type": "gps"} for name in ("phone", "watch")},
}
STORED = {
    "person": [
        {"id": "sam", "device_trackers": ["device_tracker.phone", "device_tracker.watch"]},
        {"id": "kim", "device_trackers": ["device_tracker.silent"]},
        {"id": "guest", "device_trackers": []},
    ],
    "zone": [{"id": "work", "name": "Work"}, {"id": "gym", "name": "Gym"}],
    "schedule": [
        {"id": "heat", "monday": [{"from": "13:00:00", "to": "14:00:00", "data": {"temp": 21}}]},
        {"id": "hidden", "partial": True},
    ],
}
CONFIGURATION = """
automation:
  - triggers: {trigger: state, entity_id: binary_sensor.dark, to: "on"}
    actions: {action: light.turn_on, entity_id: light.a}
  - triggers: {trigger: zone, entity_id: person.sam, zone: zone.work, event: enter}
    actions: {action: switch.turn_on, entity_id: switch.b}
"""
TESTS = """
tests:
  - name: a template follows its source, and what is given triggers nothing
    given: {sensor.lux: 5}
    steps:
      - expect: {binary_sensor.dark: on, light.a: off}
      - set: {sensor.lux: 50}
      - restart: {}
      - expect: {binary_sensor.dark: off}
      - set: {sensor.lux: 4}
      - expect_calls: [{action: light.turn_on, entity_id: light.a}]
  - name: an image is stamped when its address changes
    steps: [{wait: 1m}, {set: {sensor.lux: 50}}, {expect: {image.map: "2026-06-15T11:01:00+00:00"}}]
  - name: a helper can still be set
    given: {binary_sensor.warm: off}
    steps:
      - set: {binary_sensor.dark: on}
      - expect: {light.a: on, binary_sensor.warm: off}
  - name: a source may be named by its registry id
    steps: [{expect: {binary_sensor.warm: on}}, {set: {sensor.t: 19}}, {expect: {binary_sensor.warm: off}}]
  - name: times of day go by the test's clock
    at: "2026-06-15 22:59:00"
    steps: [{expect: {binary_sensor.night: off}}, {wait: 1m}, {expect: {binary_sensor.night: on}}]
  - name: an old meter is migrated, and counts on from the snapshot
    steps:
      - set: {sensor.energy: 101}
      - restart: {}
      - set: {sensor.energy: 103}
      - expect: {sensor.daily: 5.5}
      - wait: 13h
      - expect: {sensor.daily: 0}
  - name: a meter counts on from what is given
    given: {sensor.daily: 10}
    steps: [{set: {sensor.energy: 101}}, {expect: {sensor.daily: 11}}]
  - name: a thermostat has the snapshot's mode and target
    steps:
      - set: {sensor.t: 19}
      - expect_calls: []
      - set: {sensor.t: 18}
      - expect_calls: [{action: switch.turn_on, entity_id: switch.a}]
  - name: commands are passed on
    steps:
      - call: {action: fan.turn_on, target: {entity_id: fan.b}}
      - call: {action: button.press, target: {entity_id: button.lamp}}
      - expect_calls: [{action: switch.turn_on, entity_id: switch.b}, {action: light.turn_on}]
      - expect: {fan.b: on}
  - name: history is kept for a helper
    steps:
      - set: {light.a: on}
      - wait: 30m
      - set: {light.a: off}
      - restart: {}
      - wait: 2m
      - expect: {sensor.lit: 0.5}
  - name: a person follows the tracker that reported last, into a zone
    steps:
      - set: {device_tracker.watch: Work}
      - expect: {person.sam: Work, zone.work: 1, zone.gym: 0, switch.b: on}
      - set: {device_tracker.phone: Gym}
      - restart: {}
      - expect: {person.sam: Gym, zone.work: 0, zone.gym: 1}
  - name: a person can be set, until a tracker moves
    given: {person.sam: not_home}
    steps:
      - set: {person.sam: Work}
      - expect: {person.sam: Work, switch.b: on}
      - set: {device_tracker.phone: not_home}
      - expect: {person.sam: not_home}
  - name: with no tracker to go by, the snapshot's state stands
    steps:
      - expect: {person.kim: home, person.guest: home}
      - set: {device_tracker.silent: not_home}
      - expect: {person.kim: not_home}
  - name: a schedule shows its data
    steps: [{wait: 1h}, {expect: {schedule.heat: {state: on, attributes: {temp: 21}}}}]
  - name: what does not run can be given
    given: {sensor.partial: 1, sensor.newer: 2, schedule.hidden: on}
    steps: [{expect: {sensor.partial: 1, sensor.newer: 2, schedule.hidden: on}}]
"""
NOT_RUN = {"sensor.partial": "7", "sensor.newer": "7", "schedule.hidden": "off"}


def home(folder, helpers=HELPERS, **files):
    entities = [{"entity_id": "sensor.t", "platform": "demo", "id": SOURCE_ID}]
    entries = []
    for number, (entity_id, (domain, options, rest)) in enumerate(helpers.items()):
        entry_id, title = f"ENTRY{number}", f"Helper {entity_id.partition('.')[2]}"
        own = {"unique_id": entry_id, "config_entry_id": entry_id}
        entities.append({"entity_id": entity_id, "platform": domain, **own})
        entry = {"entry_id": entry_id, "domain": domain, "title": title}
        entries.append({**entry, "options": {"name": title, **options}, **rest})
    for domain, items in STORED.items():
        entities += [
            {"entity_id": f"{domain}.{item['id']}", "platform": domain, "unique_id": item["id"]}
            for item in items
        ]
    snapshot = {
        "format": 1,
        "config": {"time_zone": "Europe/London", "latitude": 51, "longitude": 0},
        "states": [
            {"entity_id": name, "state": state, "attributes": ATTRIBUTES.get(name, {})}
            for name, state in STATES.items()
        ],
        "entities": entities,
        "helpers": STORED,
        "helper_entries": entries,
    }
    own = {"configuration.yaml": CONFIGURATION, "tests/fixtures/snapshot.json": snapshot}
    return write(folder, own | {f"tests/{name}.test.yaml": text for name, text in files.items()})


@pytest.mark.parametrize("version", [LATEST, "2026.1.1"])
def test_they_run_for_real(tmp_path, warm, version):
    assert_all_pass(warm.test(home(tmp_path, a=TESTS), version))


def test_one_that_cannot_run_is_not_checked(tmp_path, warm):
    tests = [{"name": n, "steps": [{"expect": {n: state}}]} for n, state in NOT_RUN.items()]
    results = outcomes(warm.test(home(tmp_path, a={"tests": tests})))
    for name in NOT_RUN:
        assert results[name].startswith(f"not checked: {name} hangs on {name}, whose definition")
    assert warm.check(tmp_path, tiers=(1, 4)).findings == []


def test_an_error_is_located_at_the_helper(tmp_path, warm):
    helpers = {
        "sensor.fine": template("sensor", state="{{ 1 }}"),
        "sensor.divides": template("sensor", state="{{ 1 / (states('sensor.t') | int - 22) }}"),
        "sensor.worded": template("sensor", state="{{ 'warm' }}", unit_of_measurement="W"),
        "fan.gone": ("switch_as_x", {"entity_id": "6" * 32, "target_domain": "fan"}, {}),
        "light.broken": ("group", {"group_type": "light"}, {}),
    }
    found = warm.check(home(tmp_path, helpers), tiers=(4,)).findings
    assert sorted((finding.file, finding.rule) for finding in found) == [
        ("Settings > Helpers > Helper broken", "boot-error"),
        ("Settings > Helpers > Helper divides", "template-error"),
        ("Settings > Helpers > Helper gone", "boot-error"),
        ("Settings > Helpers > Helper worded", "boot-error"),
    ]
