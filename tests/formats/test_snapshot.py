"""Every release opens the snapshots that earlier ones wrote."""

import shutil
from pathlib import Path

import pytest

from hassay.base.errors import CannotRun
from hassay.project.project import Project
from hassay.snapshot.refresh import refresh
from support import write

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def repository(tmp_path):
    shutil.copytree(SAMPLES / "snapshot-1", tmp_path / "tests/fixtures")
    return write(tmp_path, {"configuration.yaml": "sun:"})


def test_format_1(repository):
    project = Project(repository)
    inventory = project.inventory
    assert (project.ha_version, project.time_zone) == ("2026.12.2", "Europe/London")
    assert len(project.listed) == 15 and inventory.live == project.listed.keys()
    assert inventory.states["input_select.meal"]["state"] == "Lunch"
    assert inventory.attributes("input_select.meal")["options"] == ["Lunch", "Dinner"]
    lamp = inventory.registry["input_boolean.lamp"]
    assert (lamp["area_id"], lamp["labels"], lamp["unique_id"]) == ("hall", ["night"], "lamp")
    assert inventory.places("area")["hall"] == "Hall"
    assert inventory.places("floor") == {"ground": "Ground"}
    assert inventory.places("label") == {"night": "Night"}
    assert [*inventory.places("device").values()] == ["Backup"]
    assert "reload" in project.snapshot.services["automation"]
    assert project.snapshot.helpers["input_select"][0]["name"] == "Meal"


def test_a_later_format_is_neither_read_nor_written_over(repository):
    path = repository / "tests/fixtures/snapshot.json"
    path.write_text(later := path.read_text().replace('"format": 1', '"format": 3'))
    message = r"snapshot\.json: format is 3, and this hassay reads 2"
    with pytest.raises(CannotRun, match=message):
        Project(repository)
    empty = {part: [] for part in ("entities", "devices", "areas", "floors", "labels")}
    states = [{"entity_id": "sun.sun", "state": "above_horizon"}]
    raw = {**empty, "config": {}, "helpers": {}, "states": states}
    with pytest.raises(CannotRun, match=message):
        refresh(path.parent, "snapshot.json", "entities.txt", raw, (), readings=False)
    assert path.read_text() == later


def test_format_2(tmp_path):
    shutil.copytree(SAMPLES / "snapshot-2", tmp_path / "tests/fixtures")
    project = Project(write(tmp_path, {"configuration.yaml": "sun:"}))
    inventory, made = project.inventory, project.made_in_ui
    assert inventory.live == project.listed.keys()
    assert [entry["partial"].value for entry in made.entries] == [None, True]
    assert project.graph.upstream(["binary_sensor.dear"]) == ["binary_sensor.dear", "sensor.price"]
    assert project.graph.upstream(["sensor.far"]) == ["sensor.far", "sensor.price"]
    assert project.graph.upstream(["person.sam"]) == ["person.sam", "device_tracker.phone"]
    assert made.dashboards[0]["views"].value[0].location.file.endswith("Wall > Hall")
    assert made.energy[0].plain() == {"device_consumption": [{"stat_consumption": "sensor.price"}]}
    assert project.made_up_attributes("sensor.price") == {"today": [1.0, 1.0]}
    assert project.attribute_names("device_tracker.phone") is None
    assert project.described_actions("bell") == {"chime": {"fields": {"tone": {"required": True}}}}
    assert (inventory.renamed, inventory.deleted) == (
        {"sensor.cost": "sensor.price"},
        {"light.old"},
    )
    assert inventory.registry["light.lost"]["orphaned"] and inventory.may_be_unlisted("lock.shed")
