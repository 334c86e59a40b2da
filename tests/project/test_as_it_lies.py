"""A configuration folder or a backup is checked with no set-up, and is left as it was."""

import json
import os
import subprocess
import sys

import pytest
from stored_home import back_up, contents, entity, stored_home

from hassay.base.errors import CannotRun
from hassay.project.project import Project
from realhome import eventually
from support import SHARED, findings, hassay, needs_shared, places, write

STATIC = ("--tier", "0,2,3")
SECRET = "planted-9f3kq7"
ENTITIES = [
    entity("light.porch"),
    entity("sensor.cellar", original_name="Humidity", device_id="d1"),
    entity("sensor.attic"),
]
STORES = {
    "core.device_registry": {"devices": [{"id": "d1", "name": "Probe"}]},
    "core.restore_state": [
        {
            "state": {"entity_id": "sensor.loft", "state": "1"},
            "entity_registry_id": ENTITIES[2]["id"],
        }
    ],
}


def using(*names):
    steps = [{"condition": "state", "entity_id": name, "state": "unknown"} for name in names]
    script = {"script": {"a": {"alias": "A", "sequence": steps}}}
    return {"configuration.yaml": json.dumps(script, indent=1) + "\n"}


def test_an_absence_is_an_error_only_where_it_is_proven_or_a_slip(tmp_path):
    expected = {
        "light.porhc": ("error", "did you mean light.porch?"),
        "light.gone": ("error", "it was removed"),
        "input_boolean.guests": ("error", "does not exist"),
        "lihgt.porch": ("error", "did you mean light.porch?"),
        "sensor.loft": ("error", "it was renamed to sensor.attic"),
        "sensor.probe_humidity": ("error", "did you mean sensor.cellar?"),
        "lock.no_unique_id": ("warning", "not in the home's stored files"),
    }
    files = using("light.porch", *expected)
    home = stored_home(tmp_path, ENTITIES, stores=STORES, files=files, deleted=["light.gone"])
    found = {finding.cause: finding for finding in findings(home)}
    assert {n: f.severity for n, f in found.items()} == {n: s for n, (s, _) in expected.items()}
    for name, (_, words) in expected.items():
        assert words in f"{found[name].message} {found[name].hint}"
    assert Project(home).presumed == {"lock.no_unique_id"}


def test_a_snapshot_comes_first_and_the_summary_says_so(tmp_path):
    home = stored_home(tmp_path, ENTITIES, files=using("light.porch"))
    before = contents(home)
    run = hassay("check", home, *STATIC)
    assert run.status == 0 and "Read the home from .storage\n" in run.out
    assert contents(home) == before
    snapshot = {"format": 1, "entities": [entity("light.other")]}
    run = hassay("check", write(home, {"tests/fixtures/snapshot.json": snapshot}), *STATIC)
    assert run.status == 1 and "snapshot.json, which comes before .storage" in run.out


def test_no_other_store_is_opened(tmp_path):
    home = stored_home(tmp_path, ENTITIES)
    for name in ("auth", "auth_provider.homeassistant", "cloud", "http.auth", "lovelace.unlisted"):
        (home / ".storage" / name).mkdir()  # which could not be read
    assert "light.porch" in Project(home).inventory.entities


@pytest.mark.parametrize("data", [[], {"entries": 1}, {"entries": [1]}, {"entries": [{}]}])
def test_a_store_of_another_shape_is_named(tmp_path, data):
    with pytest.raises(CannotRun, match=r"\.storage/core\.config_entries: this is cut off"):
        Project(stored_home(tmp_path, ENTITIES, stores={"core.config_entries": data}))


def test_a_copy_of_some_stores_proves_nothing_of_the_others(tmp_path):
    entities = [entity("light.porch", config_entry_id="HUB"), entity("timer.tea", "timer")]
    script = "script: {a: {alias: A, sequence: [{action: timer.start, target: "
    script += "{entity_id: timer.tea, area_id: hall}}]}}"
    home = stored_home(tmp_path, entities, files={"configuration.yaml": script})
    (home / ".storage/core.config_entries").unlink()
    assert [f for f in findings(home) if f.tier] == []


def test_a_configuration_in_a_subfolder_brings_its_own_settings_and_tests(tmp_path):
    own = {"hassay.toml": '[rules]\nunknown-entity = "warning"', **using("light.porhc")}
    stored_home(tmp_path / "docker/ha", ENTITIES, files=own)
    write(tmp_path, {"zigbee2mqtt/configuration.yaml": "homeassistant: true"})
    (finding,) = findings(tmp_path)
    assert (finding.file, finding.severity) == ("docker/ha/configuration.yaml", "warning")
    assert Project(tmp_path).settings.paths.tests == "docker/ha/tests"
    stored_home(tmp_path / "docker/cabin", ENTITIES)
    with pytest.raises(CannotRun, match="docker/cabin, docker/ha each hold"):
        Project(tmp_path)


@pytest.fixture
def backup(tmp_path):
    files = {
        "configuration.yaml": "script: !include linked.yaml\nshelly: {password: !secret key}\n",
        "parts/scripts.yaml": "a: {alias: A, sequence: [{scene: light.porhc}]}\n",
        "secrets.yaml": f"key: {SECRET}\n",
        ".storage/auth": SECRET,
    }
    home = stored_home(tmp_path / "config", ENTITIES, files=files)
    (home / "linked.yaml").symlink_to("parts/scripts.yaml")
    (home / "outside.yaml").symlink_to("../../outside.yaml")
    (tmp_path / "temporary").mkdir()
    return back_up(home, tmp_path / "backup.tar", "KEY")


def apart(folder):
    return {"TMPDIR": str(folder / "temporary"), "HASSAY_CACHE": str(folder / "cache")}


def test_an_encrypted_backup_gives_what_its_folder_gives_and_leaves_nothing(tmp_path, backup):
    before, env = contents(tmp_path), apart(tmp_path) | {"HA_BACKUP_KEY": "KEY"}
    run = hassay("check", backup, *STATIC, "--format", "json", env=env)
    assert contents(tmp_path) == before
    found = [(f["rule"], f["file"], f["line"]) for f in run.json["findings"]]
    assert found == places(findings(tmp_path / "config")) == [("unknown-entity", "linked.yaml", 1)]
    assert "Read the home from the backup backup.tar" in run.json["summary"]
    for options, key, message in [
        ((), "", "put its encryption key in HA_BACKUP_KEY"),
        (("--update-baseline",), "KEY", "needs a folder and not a backup"),
    ]:
        run = hassay("check", backup, *STATIC, *options, env=env | {"HA_BACKUP_KEY": key})
        assert (run.status, message in run.err) == (2, True)
    assert contents(tmp_path / "temporary") == {}


def test_an_unpacked_backup_goes_even_if_hassay_is_killed(tmp_path, backup):
    code = "import sys, pathlib, hassay.project.unpacking as u\n"
    code += "print(u.unpacked(pathlib.Path(sys.argv[1])), flush=True); input()"
    env = os.environ | apart(tmp_path) | {"HA_BACKUP_KEY": "KEY"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, backup], env=env, **pipes) as process:
        process.stdout.readline()
        (folder,) = (tmp_path / "temporary").iterdir()
        assert folder.stat().st_mode & 0o077 == 0
        names = {path.name for path in folder.rglob("*")}
        assert "secrets.yaml" in names and not names & {".storage", "outside.yaml"}
        process.kill()
    eventually(lambda: not folder.exists())


@needs_shared
def test_a_home_made_in_the_ui_passes_its_tests_from_a_backup(tmp_path):
    (tmp_path / "temporary").mkdir()
    backup = back_up(SHARED / "ui-home", tmp_path / "backup.tar")
    run = hassay("test", backup, "--format", "json", env={"TMPDIR": str(tmp_path / "temporary")})
    assert (run.status, [test["outcome"] for test in run.json["tests"]]) == (0, ["passed"] * 5)
    assert contents(tmp_path / "temporary") == {}


def test_a_store_that_was_edited_by_hand_is_refused_at_its_line(tmp_path):
    home = stored_home(tmp_path, files={".storage/core.area_registry": '{"data":\n{"areas": [],}}'})
    run = hassay("check", home, "--tier", "3")
    assert run.status == 2
    assert "core.area_registry: this is cut off, or was edited" in run.err
    assert "(line 2)" in run.err
