"""A snapshot is the same whether or not anyone is in."""

import json

from hassay.project.project import Project
from hassay.project.ui.flows import flows_in
from hassay.snapshot.sanitise import sanitise
from support import write

CONFIGURATION = """
input_boolean: {eco: , lamp: }
input_number: {copy: {min: 0, max: 9999, unit_of_measurement: W}}
template:
  - binary_sensor:
      - {name: Calm, unique_id: a, state: "{{ is_state('device_tracker.phone', 'not_home') }}"}
      - {name: Calmer, state: "{{ is_state('binary_sensor.renamed', 'on') }}"}
      - {name: Anyone home, state: "{{ states('zone.home') | int(0) > 0 }}"}
      - {name: Warm, unique_id: b, state: "{{ states('sensor.hall') | float(0) > 20 }}"}
    sensor:
      - name: Heads
        state: "{{ states.person | selectattr('state', 'eq', 'home') | list | count }}"
automation:
  - triggers: [{trigger: state, entity_id: binary_sensor.calmer}]
    actions: [{action: script.save}]
  - triggers: [{trigger: state, entity_id: sensor.hall}]
    actions:
      - {action: input_boolean.turn_on, target: {entity_id: input_boolean.lamp}}
      - {action: input_number.set_value, entity_id: input_number.copy, data: {value: !secret pin}}
script:
  save: {sequence: [{action: input_boolean.toggle, target: {entity_id: input_boolean.eco}}]}
"""
PRESETS = {"preset_modes": ["away", "comfort", "none"]}
# By entity: its state with people in, its state with nobody in, and what a snapshot says.
STATES = {
    "device_tracker.phone": ("home", "not_home", "home"),
    "zone.home": ("2", "0", "0"),
    "binary_sensor.renamed": ("off", "on", "unknown"),
    "binary_sensor.calmer": ("off", "on", "unknown"),
    "binary_sensor.anyone_home": ("on", "off", "on"),
    "binary_sensor.made_in_the_ui": ("on", "off", "unknown"),
    "binary_sensor.unexplained": ("on", "off", "unknown"),
    "binary_sensor.phone_charging": ("on", "off", "unknown"),
    "sensor.heads": ("2", "0", "0"),
    "input_boolean.eco": ("off", "on", "off"),
    "switch.vacation": ("off", "on", "off"),
    "calendar.family": ("off", "on", "off"),
    "input_select.mode": ("Home", "On holiday", "Home"),
    "input_datetime.spain": ("2026-01-01", "2027-02-13", "unknown"),
    "sensor.car_north": ("51.123456", "48.858412", "unknown"),
    "input_number.copy": ("1.0", "4821.0", "unknown"),
    "climate.house": ("heat", "heat", "heat"),
    "binary_sensor.warm": ("on", "on", "on"),
    "input_boolean.lamp": ("on", "on", "on"),
    "input_datetime.wake": ("07:00:00", "07:00:00", "07:00:00"),
    "input_number.away_temperature": ("16.0", "16.0", "16.0"),
    "sensor.hall": ("21.333333", "21.333333", "21.3"),
    "sensor.price": ("0.2456", "0.2456", "0.2456"),
}
UNITS = {"car_north": "deg", "copy": "W", "away_temperature": "°C", "hall": "°C", "price": "£/kWh"}
ENTRIES = [
    {"entity_id": "binary_sensor.renamed", "platform": "template", "unique_id": "a"},
    {"entity_id": "binary_sensor.warm", "platform": "template", "unique_id": "b"},
    {"entity_id": "binary_sensor.unexplained", "platform": "template", "unique_id": "c"},
    {"entity_id": "binary_sensor.phone_charging", "platform": "mobile_app"},
    {"entity_id": "binary_sensor.made_in_the_ui", "platform": "threshold", "config_entry_id": "E"},
]


def taken(project, is_empty):
    def attributes(name):
        special = {
            "climate.house": {**PRESETS, "preset_mode": "away" if is_empty else "none"},
            "input_select.mode": {"options": ["On holiday", "Home"]},
        }
        return special.get(name, {"unit_of_measurement": UNITS.get(name.partition(".")[2])})

    spain = {"id": "spain", "has_date": True, "initial": STATES["input_datetime.spain"][is_empty]}
    raw = {
        **{part: [] for part in ("devices", "areas", "floors", "labels")},
        "config": {},
        "entities": ENTRIES,
        "config_entries": [
            {"entry_id": "E", "domain": "threshold", "options": {"entity_id": "sensor.heads"}}
        ],
        "helpers": {"input_datetime": [spain]},
        "states": [
            {"entity_id": name, "state": states[is_empty], "attributes": attributes(name)}
            for name, states in STATES.items()
        ],
    }
    return sanitise({**raw, "flows": flows_in(project, raw)}).snapshot


def test_an_empty_house_gives_the_same_snapshot(tmp_path):
    files = {"configuration.yaml": CONFIGURATION, "secrets.yaml": "pin: 4821"}
    project = Project(write(tmp_path, files))
    occupied, empty = taken(project, False), taken(project, True)
    assert {one["entity_id"]: one["state"] for one in empty["states"]} == {
        name: states[2] for name, states in STATES.items()
    }
    assert json.dumps(occupied) == json.dumps(empty)
