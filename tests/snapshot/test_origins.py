"""An entity that YAML made is gone when its YAML is, and no other entity is."""

import json
from functools import partial

import pytest

from hassay.project.origins import with_origins
from hassay.project.project import Project
from hassay.project.settings import Paths
from hassay.project.vocabulary import words_in
from hassay.snapshot.reading.stored import read_storage
from hassay.snapshot.refresh import refresh
from site_under_test import commit
from support import LATEST, findings, write

YAML = """
template:
  - binary_sensor: [{name: Flooding, state: "{{ false }}"}]
  - sensor: [{name: Dew, unique_id: dew, state: 1}, {name: "{{ 'Odd' }}", state: 1}]
mqtt:
  sensor:
    - {name: Tank, state_topic: tank}
    - {name: Well, state_topic: well, unique_id: the_well}
command_line: [{sensor: {name: Load, command: uptime}}]
rest: [{resource: "http://example.com", sensor: [{name: Power}]}]
light: [{platform: group, name: All, entities: [light.hue]}]
sensor: [{platform: snmp, name: Toner, baseoid: "1.3"}]
group: {doors: {entities: [light.hue]}}
input_boolean: {pump: }
scene: [{name: Film, entities: {light.hue: "on"}}]
script: {soak: {sequence: []}}
automation: [{alias: Nameless, triggers: [], actions: []}]
"""
# An entity, its integration, and its unique id and config entry.
OF_YAML = [
    ("binary_sensor.flooding", "template"),
    ("sensor.dew", "template", "dew"),
    ("sensor.tank", "mqtt"),
    ("sensor.well", "mqtt", "the_well", "entry"),
    ("sensor.load", "command_line"),
    ("sensor.power_2", "rest"),
    ("light.all", "group"),
    ("sensor.toner", "snmp"),
    ("group.doors", "group"),
    ("input_boolean.pump", "input_boolean", "pump"),
    ("scene.film", "homeassistant"),
    ("script.soak", "script", "soak"),
    ("automation.nameless", "automation"),
]
ODD = ("sensor.odd", "template")
OTHERS = [
    ("light.hue", "hue", "a", "bridge"),
    ("sensor.power", "shelly", "b", "plug"),
    ("sensor.discovered", "mqtt", "c", "entry"),
    ("sensor.discovered_with_no_id", "mqtt"),
    ("sensor.made_in_ui", "template", "d", "helper"),
    ("sensor.set_by_a_program", None),
]
GONE = {name for name, *_ in OF_YAML}
PATHS = Paths()


def captured(entities):
    keys = ("entity_id", "platform", "unique_id", "config_entry_id")
    return {
        **{part: [] for part in ("devices", "areas", "floors", "labels")},
        **{part: {} for part in ("config", "helpers", "services")},
        "states": [{"entity_id": name, "state": "on"} for name, *_ in entities],
        "entities": [{"id": e[0], **dict(zip(keys, e, strict=False))} for e in entities if e[2:]],
        "sources": {name: {"domain": platform} for name, platform, *_ in entities if platform},
    }


LIVE = captured([*OF_YAML, ODD, *OTHERS])


def take(folder, raw=LIVE):
    annotated = partial(with_origins, folder, PATHS, raw)
    public = words_in(folder, PATHS)
    return refresh(folder, PATHS.snapshot, PATHS.entities, raw, public, False, annotated)


def removed(folder, configuration):
    return Project(write(folder, {"configuration.yaml": configuration})).inventory.removed


@pytest.fixture
def home(tmp_path):
    take(write(tmp_path, {"configuration.yaml": YAML}))
    return tmp_path


def test_what_yaml_made_goes_with_it_and_nothing_else_does(home):
    assert removed(home, YAML) == set()
    assert removed(home, "sun:") == {*GONE, ODD[0]}
    assert removed(home, YAML.replace("Tank", "Butt").replace("Dew", "Mist")) == {"sensor.tank"}


def test_a_use_of_the_old_name_is_an_error_and_a_test_cannot_give_it_a_state(home, warm):
    use = "{trigger: state, entity_id: binary_sensor.flooding}"
    changed = YAML.replace("Flooding", "Flood alarm").replace("triggers: []", f"triggers: [{use}]")
    write(home, {"configuration.yaml": changed})
    (error,) = (f for f in findings(home, (3,), LATEST) if f.severity == "error")
    assert error.message.startswith("binary_sensor.flooding no longer exists")
    assert "binary_sensor.flooding" not in warm.engines(home).world["stand_ins"]


def test_a_refresh_before_the_change_is_live_forgets_nothing(home):
    assert take(home) == ["Nothing changed; --readings takes new states"]
    removed(home, "sun:")
    take(home)
    assert removed(home, "sun:") == {*GONE, ODD[0]}


def test_a_first_snapshot_after_the_change_learns_from_git(tmp_path):
    commit(tmp_path, {"configuration.yaml": YAML})
    take(write(tmp_path, {"configuration.yaml": "sun:"}))
    assert removed(tmp_path, "sun:") == GONE


def test_a_snapshot_taken_before_there_is_a_configuration_knows_what_the_home_tells(tmp_path):
    take(tmp_path)
    assert removed(tmp_path, YAML) == set()
    unproven = {"sensor.tank", "sensor.well", "sensor.toner"}
    assert removed(tmp_path, "sun:") == {*GONE, ODD[0]} - unproven


def test_what_only_the_homes_yaml_has_gained_exists_and_an_orphan_does_not(home):
    gained = [("sensor.new", "rest"), ("switch.new", "template", "e")]
    raw = captured([*OF_YAML, *OTHERS, *gained, ("sensor.orphan", "template", "f")])
    del raw["sources"]["sensor.orphan"]
    for _ in range(2):
        assert take(home, raw)[-1].endswith("taken to exist: sensor.new, switch.new")
        assert removed(home, YAML) == {"sensor.orphan"}


def test_an_entity_that_has_moved_to_discovery_or_the_ui_exists(home):
    removed(home, "sun:")
    moved = [("sensor.tank", "mqtt", "g", "entry"), ("light.all", "group", "h", "helper")]
    take(home, captured([*moved, *OTHERS]))
    assert removed(home, "sun:") == set()


def test_stored_files_are_read_with_the_yaml_beside_them(tmp_path):
    saved = [{"state": state, "last_seen": "now"} for state in LIVE["states"]]
    stores = {"core.entity_registry": {"entities": LIVE["entities"]}, "core.restore_state": saved}
    owners = {entry.get("config_entry_id") for entry in LIVE["entities"]} - {None}
    stores["core.config_entries"] = {"entries": [{"entry_id": o, "domain": "x"} for o in owners]}
    files = {f".storage/{name}": json.dumps({"data": data}) for name, data in stores.items()}
    live = write(tmp_path / "live", {**files, "configuration.yaml": YAML})
    (repository := tmp_path / "repository").mkdir()
    take(repository, read_storage(live))
    assert removed(repository, YAML) == set()
    assert removed(repository, "sun:") == GONE
