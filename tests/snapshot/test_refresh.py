"""What a refresh says has changed underneath, and what it keeps."""

import json

from stored_home import entity, helper, stored_home

from hassay.project.project import Project
from hassay.snapshot.refresh import refresh
from support import findings, hassay, write

SNAPSHOT = "tests/fixtures/snapshot.json"
CONFIGURATION = """\
automation:
  - id: a
    alias: A
    triggers:
      - {trigger: numeric_state, entity_id: sensor.heat, above: 25}
      - {trigger: state, entity_id: sensor.heat}
      - {trigger: state, entity_id: sensor.washer, to: Rinse}
      - {trigger: state, entity_id: sensor.washer, to: Spin}
    conditions: "{{ states('sensor.heat') | float(0) > 18 }}"
    actions: [{action: light.turn_on, target: {entity_id: light.porch}}]
"""


def saved(entity_id, value, **attributes):
    return {"state": {"entity_id": entity_id, "state": value, "attributes": attributes}}


def take(folder, heat, unit, options, kind, light):
    entities = [entity("sensor.heat"), entity("sensor.washer"), entity("light.porch")]
    entities[-1]["entity_id"] = light
    states = [
        saved("sensor.heat", heat, unit_of_measurement=unit),
        saved("sensor.washer", options[0], options=options, device_class=kind),
    ]
    warm = helper("binary_sensor.warm", "threshold", entity_id="sensor.heat", upper=21)
    stored_home(folder / "live", entities, [warm], {"core.restore_state": states})
    return hassay("snapshot", folder / "home", "--storage", folder / "live").out.splitlines()


def test_changes_of_meaning_are_named_with_what_they_affect(tmp_path):
    home = write(tmp_path / "home", {"configuration.yaml": CONFIGURATION})
    first = take(tmp_path, "19.5", "°C", ["Rinse", "Spin"], None, "light.porch")
    assert first[:2] == ["Entities: 2 sensor, 1 binary_sensor, 1 light", "Also: 1 UI helper"]
    assert take(tmp_path, "67.1", "°F", ["Spin", "Dry"], "enum", "light.step")[:-2] == [
        "renamed light.porch -> light.step",
        "changed sensor.heat: unit °C -> °F",
        "  affects Settings > Helpers > Warm: the threshold upper 21",
        "  affects configuration.yaml:5: the threshold above 25",
        "  affects configuration.yaml:9: a template",
        "changed sensor.washer: device class none -> enum",
        "changed sensor.washer: options lost Rinse; gained Dry",
        "  affects configuration.yaml:7: the state Rinse",
    ]
    assert Project(home).inventory.states["sensor.heat"]["state"] == "67.1"
    take(tmp_path, "70.0", "°F", ["Spin", "Dry"], "enum", "light.outside")
    assert Project(home).inventory.states["sensor.heat"]["state"] == "67.1"
    (renamed,) = (f for f in findings(home) if f.rule == "unknown-entity")
    assert renamed.message == "light.porch does not exist: it was renamed to light.outside"


def live(folder, states, **parts):
    empty = {part: [] for part in ("entities", "devices", "areas", "floors", "labels")}
    states = [one["state"] for one in states]
    raw = {**empty, "source": "api", "config": {}, "services": {}, "helpers": {}, "states": states}
    write(folder, {"configuration.yaml": "sun:\n"})
    lines = refresh(folder, SNAPSHOT, "tests/fixtures/entities.txt", raw | parts, (), False)
    return lines, Project(folder)


def test_a_thermostats_reading_goes_with_the_homes_unit(tmp_path):
    for unit, reading in (("°C", 19.5), ("°F", 67)):
        config = {"unit_system": {"temperature": unit}}
        lines, project = live(
            tmp_path, [saved("climate.a", "heat", temperature=reading)], config=config
        )
    assert "changed climate.a: unit °C -> °F" in lines
    assert project.inventory.attributes("climate.a") == {"temperature": 67}


def test_what_an_earlier_release_kept_is_cleaned_again(tmp_path):
    states = [
        saved("input_boolean.nobody_home", "on"),
        saved("input_datetime.spain", "2027-07-14"),
        saved("climate.a", "heat", preset_mode="away", preset_modes=["away", "home"]),
        saved("sensor.power", "5", unit_of_measurement="W"),
    ]
    write(
        tmp_path, {SNAPSHOT: {"format": 1, "services": {}, "states": [s["state"] for s in states]}}
    )
    states[-1] = saved("sensor.power", "9", unit_of_measurement="W")
    inventory = live(tmp_path, states)[1].inventory
    assert [state["state"] for state in inventory.states.values()] == [
        "heat",
        "off",
        "unknown",
        "5",
    ]
    assert inventory.attributes("climate.a")["preset_mode"] == "home"


def test_attributes_keep_their_names_and_shapes_and_are_known_to_be_made_up(tmp_path):
    hour = {"start": "2027-03-04T05:00:00+01:00", "value": 0.31}
    attributes = {
        "today": [0.31, 0.2],
        "raw": [hour],
        "area": "Planted",
        "low": True,
        "tomorrow": [],
    }
    attributes |= {"by_day": {"2027-03-04": 7}, "unit_of_measurement": "EUR"}
    project = live(tmp_path, [saved("sensor.price", "0.31", **attributes)])[1]
    assert project.made_up_attributes("sensor.price") == {
        "area": "text",
        "by_day": {"2026-01-01": 1},
        "low": False,
        "raw": [{"start": "2026-01-01T00:00:00+00:00", "value": 1.0}],
        "today": [1.0, 1.0],
        "tomorrow": [],
    }
    assert project.attribute_names("sensor.price") == attributes.keys()
    assert project.inventory.attributes("sensor.price") == {"unit_of_measurement": "EUR"}
    moved = saved("sensor.price", "0.5", **attributes | {"today": [], "low": False})
    assert live(tmp_path, [moved])[0][0].startswith("Nothing changed")
    assert live(tmp_path, [saved("sensor.price", "unavailable", unit_of_measurement="EUR")])[0][
        0
    ].startswith("Nothing changed")


def test_a_helpers_variables_stay_in_their_order(tmp_path):
    press = [{"variables": {"b": 1, "a": "{{ b }}"}}]
    entry, own = helper("button.a", "template", template_type="button", press=press)
    project = live(tmp_path, [], entities=[own], config_entries=[entry])[1]
    assert list(project.made_in_ui.entries[0]["options"]["press"].plain()[0]["variables"]) == [
        "b",
        "a",
    ]


def test_only_an_entity_whose_integration_is_running_is_orphaned(tmp_path):
    entities = [
        entity(f"light.{state}", config_entry_id=state) for state in ("loaded", "setup_retry")
    ]
    entries = [{"entry_id": s, "domain": "hub", "state": s} for s in ("loaded", "setup_retry")]
    states = [saved(one["entity_id"], "unavailable", restored=True) for one in entities]
    live(tmp_path, states, entities=entities, config_entries=entries)
    kept = json.loads((tmp_path / SNAPSHOT).read_text())["entities"]
    assert [one["entity_id"] for one in kept if one.get("orphaned")] == ["light.loaded"]
