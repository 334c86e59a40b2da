"""`hassay snapshot` of a real Home Assistant: live, from its folder, and from its own backup."""

import json

from made_by_flow import make_helper, remove_entry

from hassay.live import web
from realhome import URL, eventually
from site_under_test import AUTOMATIONS, commands_in, contents
from support import hassay

SNAPSHOT = "tests/fixtures/snapshot.json"
PLANTED = (
    "plantedText",
    "plantedToken",
    "52.123456",
    "4.654321",
    "192.168.7.23",
    "aa:bb:cc:dd:ee:0f",
    "739154",
)


def plant(home):
    home.api.ask("config/core/update", latitude=52.123456, longitude=4.654321)
    home.api.ask("input_text/create", name="Note", initial="plantedText")
    home.api.ask("input_number/create", name="Keypad", min=0, max=999999, initial=739154)
    home.api.ask("zone/create", name="Work", latitude=52.123456, longitude=4.654321)
    attributes = {"access_token": "plantedToken", "ip": "192.168.7.23", "mac": "aa:bb:cc:dd:ee:0f"}
    for entity_id, state in (("lock.door", "unlocked"), ("sensor.where", "plantedText")):
        web.request(
            URL, f"/api/states/{entity_id}", home.token, {"state": state, "attributes": attributes}
        )


def test_snapshot_then_check_from_every_source(site, home):
    def taken(*source, **variables):
        (site.repository / SNAPSHOT).unlink(missing_ok=True)
        site.hassay("snapshot", *source, **variables)
        text = (site.repository / SNAPSHOT).read_text()
        assert [value for value in (*PLANTED, home.token) if value in text] == []
        return json.loads(text)

    by_url, by_backup, by_folder = (each[0] for each in commands_in("snapshot.md", "snapshot"))
    plant(home)
    area = home.api.ask("config/area_registry/create", name="Hall")["area_id"]
    home.api.ask("config/entity_registry/update", entity_id="input_boolean.lamp", area_id=area)
    live = taken(by_url, URL, HA_URL="")
    shapes = dict.fromkeys(("access_token", "ip", "mac"), "text")
    lock = {"entity_id": "lock.door", "state": "locked", "attributes": shapes}
    assert lock | {"made_up": list(shapes)} in live["states"]
    assert live["helpers"]["input_text"][0]["name"] == "Note"
    report = json.loads(site.hassay("check", "--format", "json"))
    assert (report["findings"], report["skipped"]) == ([], [])

    home.api.restart(60)  # which writes every store
    home.wait()
    home.api.ask("backup/generate", agent_ids=["backup.local"], password="THE-KEY")
    backup = eventually(lambda: next(home.folder.glob("backups/*.tar"), None))
    eventually(lambda: home.api.ask("backup/info")["state"] == "idle")
    assert "HA_BACKUP_KEY is not" in site.hassay(
        "snapshot", "--backup", backup, status=2, HA_BACKUP_KEY="x"
    )
    checked = hassay("check", backup, "--tier", "3", env={"HA_BACKUP_KEY": "THE-KEY"})
    assert checked.status == 0 and "Checked 1 automation, 1 script" in checked.out, checked
    stored = taken(by_folder, home.folder / ".storage")
    assert taken(by_backup, backup, HA_BACKUP_KEY="THE-KEY")["entities"] == stored["entities"]
    for part in ("areas", "devices", "helpers"):
        assert stored[part] == live[part]
    for key in ("entity_id", "id", "unique_id", "area_id", "capabilities"):
        assert [e.get(key) for e in stored["entities"]] == [e.get(key) for e in live["entities"]]
    site.commit({"automations.yaml": AUTOMATIONS.replace("lamp", "lump")})
    assert "input_boolean.lump does not exist" in site.hassay("check", "--tier", "3", status=1)


def test_a_refresh(site, home):
    def rename(old, new):
        home.api.ask("config/entity_registry/update", entity_id=old, new_entity_id=new)

    site.hassay("snapshot")
    first = contents(site.repository)
    home.call("input_boolean.toggle", entity_id="input_boolean.fan")
    assert "Nothing changed" in site.hassay("snapshot")
    assert "did not accept HA_TOKEN" in site.hassay("snapshot", status=2, HA_TOKEN="wrong")
    assert "not be reached" in site.hassay("snapshot", "--url", "http://127.0.0.1:9", status=2)
    assert contents(site.repository) == first
    site.hassay("snapshot", "--readings")
    assert contents(site.repository) != first

    rename("input_boolean.fan", "input_boolean.blower")
    try:
        assert "renamed input_boolean.fan -> input_boolean.blower" in site.hassay("snapshot")
    finally:
        rename("input_boolean.blower", "input_boolean.fan")


def test_helpers_come_whole_over_ssh_and_in_part_through_the_api(site, home):
    def entries(**variables):
        (site.repository / SNAPSHOT).unlink(missing_ok=True)
        output = site.hassay("snapshot", **variables)
        return output, json.loads((site.repository / SNAPSHOT).read_text())["helper_entries"]

    dark = {"name": "Dark", "state": "{{ is_state('input_boolean.fan', 'off') }}"}
    meter = {"name": "Daily", "source": "sensor.used", "cycle": "daily"}
    made = [
        make_helper(home, "template", {"next_step_id": "binary_sensor"}, dark),
        make_helper(home, "utility_meter", meter),
    ]
    try:
        eventually(lambda: made[1] in home.stored("core.config_entries"))
        before = home.stored("core.config_entries")
        output, whole = entries()
        assert whole[1]["options"]["cycle"] == "daily" and "partly" not in output

        site.commit({"hassay.toml": ""})
        assert "partly" not in site.hassay("snapshot", HA_SSH="")  # it keeps what it knew
        output, shown = entries(HA_SSH="")
        assert "Only partly known, so tests use a stand-in: Daily" in output
        assert shown[0]["options"] == whole[0]["options"]
        assert shown[1]["options"]["source"] == "sensor.used"
        assert home.stored("core.config_entries") == before
        output, unseen = entries(HA_SSH="", HA_TOKEN=home.token_of_a_guest())
        assert [entry["partial"] for entry in unseen] == [True, True]
    finally:
        for entry_id in made:
            remove_entry(home, entry_id)
