"""With a snapshot that does not say which entities YAML made, git does."""

from hassay.project.project import Project
from site_under_test import commit
from support import write

YAML = """
template: [{binary_sensor: [{name: Flooding, state: "{{ false }}"}]}]
mqtt:
  sensor:
    - {name: Tank, state_topic: tank}
    - {name: Well, state_topic: well, unique_id: the_well}
    - {name: Found, state_topic: found, unique_id: never_deployed}
rest: [{resource: "http://example.com", sensor: [{name: Power}]}]
"""
GONE = {"binary_sensor.flooding", "sensor.tank", "sensor.well"}
LOOSE = ["binary_sensor.flooding", "sensor.tank", "sensor.power", "sensor.power_2", "sensor.other"]
SNAPSHOT = {
    "format": 1,
    "states": [{"entity_id": name, "state": "on"} for name in LOOSE],
    "entities": [
        {"entity_id": name, "platform": "mqtt", "unique_id": own, "config_entry_id": "entry"}
        for name, own in (("sensor.well", "the_well"), ("sensor.found", "discovered"))
    ],
}


def removed(folder):
    return Project(folder).inventory.removed


def test_an_entity_goes_with_its_yaml_before_and_after_the_commit(tmp_path):
    files = {"configuration.yaml": YAML, "tests/fixtures/snapshot.json": SNAPSHOT}
    commit(write(tmp_path, files), {})
    assert removed(tmp_path) == set()
    assert removed(write(tmp_path, {"configuration.yaml": YAML + "sun:"})) == set()
    assert removed(write(tmp_path, {"configuration.yaml": "sun:"})) == GONE
    commit(tmp_path, {})
    assert removed(tmp_path) == GONE


def test_without_git_nothing_is_taken_to_be_gone(tmp_path):
    files = {"configuration.yaml": "sun:", "tests/fixtures/snapshot.json": SNAPSHOT}
    assert removed(write(tmp_path, files)) == set()
