"""Nothing private survives, from any source, and what checks need does."""

import io
import json
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from securetar import SecureTarArchive

from hassay.base.errors import CannotRun
from hassay.snapshot.reading.backup import read_backup
from hassay.snapshot.reading.stored import read_storage
from hassay.snapshot.refresh import keeping_readings
from hassay.snapshot.sanitise import sanitise
from support import hassay, write

MAC, SERIAL, IP, CODE = "a4:cf:12:9b:07:e1", "SN4417X902", "192.168.7.23", "739154"
LATITUDE, LONGITUDE = 52.123456, 4.654321
PLANTED = ("planted", MAC, "a4cf129b07e1", "a4_cf_12", SERIAL, IP, "192_168", CODE, "52.12", "4.65")


def entity(entity_id, platform, unique_id, **more):
    registry_id = entity_id.encode().hex()[-32:]
    return {
        "entity_id": entity_id,
        "id": registry_id,
        "platform": platform,
        "unique_id": unique_id,
        **more,
    }


def state(entity_id, value, /, **attributes):
    return {"entity_id": entity_id, "state": value, "attributes": attributes}


ENTITIES = [
    entity("automation.wake", "automation", "1699999999999"),
    entity("light.hall", "shelly", f"{MAC}-relay", config_entry_id="E1", device_id="d1",
           options={"lock": {"default_code": CODE}}, aliases=["planted alias"],
           capabilities={"supported_color_modes": ["hs", "brightness"], "odd": "planted"}),
    entity("switch.plug_a4cf129b07e1", "shelly", "planted-id", config_entry_id="E1"),
    entity("sensor.inverter_sn4417x902_power", "solar", "planted-2", config_entry_id="E1"),
    entity("binary_sensor.192_168_7_23", "ping", IP, config_entry_id="E1"),
    entity("sensor.washer", "mqtt", "washer_status", config_entry_id="E2"),
    entity("sensor.found", "mqtt", "planted_discovery", config_entry_id="E2"),
    entity("sensor.tv", "samsungtv", "planted-uuid", name=f"TV at {IP}", disabled_by="user"),
]  # fmt: skip
STATES = [
    state("light.hall", "on", brightness=200, friendly_name="Hall", supported_features=4),
    state("camera.door", "idle", access_token="planted", entity_picture="/x?token=planted"),
    state("person.sam", "planted place", latitude=LATITUDE, longitude=LONGITUDE, id="planted"),
    state("device_tracker.phone", "not_home", mac=MAC, ip=IP, friendly_name=f"Phone {MAC}"),
    state("lock.front", "unlocked", changed_by="planted"),
    state("alarm_control_panel.house", "armed_away", code_format="number"),
    state("binary_sensor.back_door", "on", device_class="door"),
    state("group.family", "not_home", entity_id=["person.sam", "switch.plug_a4cf129b07e1"]),
    state("input_select.mode", "Away", options=["Night", "Home", "Away"]),
    state("input_text.note", "planted", pattern="planted", mode="text"),
    state("input_number.keypad", f"{CODE}.0", min=0, max=999999),
    state("sensor.address", "planted street 7"),
    state("sensor.car_north", str(LATITUDE), unit_of_measurement="°"),
    state("sensor.router", IP),
    state("sensor.power", "1520.5", unit_of_measurement="W"),
    state("select.server", IP, options=[IP, "none"]),
    state("zone.work", "1", latitude=LATITUDE, longitude=LONGITUDE, persons=["planted"]),
    state("geo_location.planted_fire", "3.1"),
]
DEVICE = {
    "id": "d1",
    "name": f"Relay {SERIAL}",
    "name_by_user": "Hall relay",
    "serial_number": SERIAL,
    "connections": [["mac", MAC]],
    "identifiers": [["shelly", "planted"]],
    "configuration_url": f"http://{IP}",
    "config_entry_id": "E1",
    "composite_device_id": "old1",
}
CONFIG = {
    "latitude": LATITUDE,
    "longitude": LONGITUDE,
    "time_zone": "Europe/Amsterdam",
    "location_name": "planted street",
    "external_url": "https://planted.example.com",
}
HELPERS = {
    "input_text": [{"id": "note", "name": "Note", "initial": "planted", "pattern": "planted"}],
    "input_number": [
        {"id": "keypad", "name": "Keypad", "min": 0, "max": 999999, "initial": 739154}
    ],
    "person": [{"id": "sam", "user_id": "planted", "picture": "/planted.png"}],
    "zone": [{"id": "work", "latitude": LATITUDE, "longitude": LONGITUDE, "radius": 50}],
    "schedule": [
        {"id": "heat", "monday": [{"from": "07:00", "to": "08:00", "data": {"a": "planted"}}]}
    ],
}
READS_POWER = "states('sensor.power')"
# Each of these settings has something private in it.
HIDDEN_SETTINGS = [
    {"state": f"{{{{ {READS_POWER} ~ 'http://{IP}/x' }}}}"},
    {"state": f"{{{{ distance({LATITUDE}, {LONGITUDE}) + {READS_POWER} | float }}}}"},
    {"state": f"{{{{ {READS_POWER} == '{CODE}' }}}}"},
    {"state": f"{{{{ {READS_POWER} if states('input_number.keypad') | int == {CODE} }}}}"},
    {"state": f"{{{{ {READS_POWER} ~ states('switch.plug_a4cf129b07e1') }}}}"},
    {"state": f"{{{{ {READS_POWER} ~ '{SERIAL}' }}}}"},
    {"press": [{"action": "lock.open", "entity_id": "sensor.power", "data": {"code": int(CODE)}}]},
    {"press": [{"action": "a.b", "entity_id": "sensor.power", "data": {"password": "planted"}}]},
]
KEPT_SETTINGS = {"name": "Cost", "state": f"{{{{ {READS_POWER} | float(0) / 1000 * 0.2345 }}}}"}
ENTRIES = [
    {"entry_id": "E1", "domain": "shelly", "title": "planted", "data": {"host": IP}},
    {"entry_id": "E2", "domain": "mqtt", "title": "a", "options": {"will": "planted"}},
    {"entry_id": "E3", "domain": "otp", "title": "a", "options": {"name": "planted"}},
    {"entry_id": "H", "domain": "template", "title": "Cost", "options": KEPT_SETTINGS},
    *(
        {"entry_id": f"H{n}", "domain": "template", "title": IP, "options": {"name": IP, **options}}
        | {"data": {"a": "planted"}, "unique_id": "planted"}
        for n, options in enumerate(HIDDEN_SETTINGS)
    ),
]
CARDS = [
    {"type": "markdown", "title": "planted", "content": f"Wi-Fi: planted {{{{ {READS_POWER} }}}}"},
    {"type": "iframe", "url": f"http://{IP}/planted", IP: 1},
    {"type": "map", "entities": ["switch.plug_a4cf129b07e1"], "center": [LATITUDE, LONGITUDE]},
    {"type": "button", "tap_action": {"action": "call-service", "data": {"value": int(CODE)}}},
    {"type": "conditional", "conditions": [{"entity": "person.sam", "state": "planted"}]},
]
WALL = {"url_path": "the-wall", "title": f"Wall {IP}", "config": {"views": [{"cards": CARDS}]}}
ENERGY = {"energy_sources": [{"stat_energy_from": f"grid:{SERIAL}", "stat_rate": "sensor.power"}]}
AREAS = [{"id": "hall", "area_id": "hall", "name": "Hall", "picture": "/planted.png"}]
LIVE = {
    "config": {**CONFIG, "version": "2026.12.2", "components": ["shelly", "light"]},
    "states": STATES,
    "services": {
        "light": {"turn_on": {"description": "planted"}},
        "esphome": {"a4cf129b07e1_x": {}},
    },
    "entities": ENTITIES,
    "devices": [DEVICE],
    "composites": {"old1": {"split_ids": ["d1"]}},
    "areas": AREAS,
    "floors": [],
    "labels": [{"label_id": "heavy", "name": "Heavy", "description": "planted"}],
    "helpers": HELPERS,
    "config_entries": ENTRIES,
    "dashboards": [WALL],
    "energy": ENERGY,
}
STORES = {
    f".storage/{name}": {"version": 1, "key": name, "data": data}
    for name, data in {
        "auth": {"refresh_tokens": [{"token": "planted"}]},
        "core.config": CONFIG,
        "core.config_entries": {"entries": ENTRIES},
        "lovelace_dashboards": {"items": [{"id": "wall", **WALL}]},
        "lovelace.wall": {"config": WALL["config"]},
        "energy": ENERGY,
        "core.entity_registry": {"entities": ENTITIES},
        "core.device_registry": {"devices": [DEVICE]},
        "core.area_registry": {"areas": AREAS},
        "core.restore_state": [{"state": each, "extra_data": {"a": "planted"}} for each in STATES],
        **{domain: {"items": items} for domain, items in HELPERS.items()},
    }.items()
}


def make_backup(path, key=None, version=None, gzip=True):
    def add(archive, name, value):
        content = json.dumps(value).encode()
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))

    about = {"protected": bool(key), "compressed": gzip, "homeassistant": {"version": "2026.12.2"}}
    with SecureTarArchive(path, "w", password=key, create_version=version) as outer:
        add(outer.tar, "./backup.json", about)
        with outer.create_tar("./homeassistant.tar" + ".gz" * gzip, gzip=gzip) as inner:
            for name, store in STORES.items():
                add(inner, f"data/{name}", store)
    return path


SOURCES = {
    "live": lambda folder: LIVE,
    "storage": lambda folder: read_storage(write(folder, STORES)),
    "backup": lambda folder: read_backup(make_backup(folder / "b.tar"), None),
    "uncompressed": lambda folder: read_backup(make_backup(folder / "b.tar", gzip=False), "unused"),
    "encrypted v2": lambda folder: read_backup(make_backup(folder / "b.tar", "KEY", 2), "KEY"),
    "encrypted v3": lambda folder: read_backup(make_backup(folder / "b.tar", "KEY", 3), "KEY"),
}


@pytest.mark.parametrize("source", SOURCES)
def test_planted_values_go_and_the_rest_stays(tmp_path, source):
    snapshot, withheld = sanitise(SOURCES[source](tmp_path), {"washer_status"})
    text = json.dumps(snapshot).lower()
    assert [value for value in PLANTED if value.lower() in text] == []
    assert withheld == ["binary_sensor.***", "sensor.inverter_***", "switch.plug_***"]

    states = {each["entity_id"]: each["state"] for each in snapshot["states"]}
    expected = {
        "person.sam": "home",
        "device_tracker.phone": "home",
        "group.family": "home",
        "input_select.mode": "Home",
        "lock.front": "locked",
        "alarm_control_panel.house": "disarmed",
        "binary_sensor.back_door": "off",
        "light.hall": "on",
        "sensor.power": "1520.5",
    }
    assert {name: states[name] for name in expected} == expected
    entries = {each["entity_id"]: each for each in snapshot["entities"]}
    assert entries["automation.wake"]["unique_id"] == "1699999999999"
    assert entries["sensor.washer"]["unique_id"] == "washer_status"
    assert entries["sensor.tv"]["disabled_by"] == "user"
    assert entries["light.hall"]["capabilities"] == {"supported_color_modes": ["brightness", "hs"]}
    assert [device["id"] for device in snapshot["devices"]] == ["d1", "old1"]
    assert (snapshot["config"]["latitude"], snapshot["config"]["longitude"]) == (52, 5)
    kept, *hidden = snapshot["helper_entries"]
    assert (kept["options"], "partial" in kept) == (KEPT_SETTINGS, False)
    assert [e["partial"] and "sensor.power" in e["mentions"] for e in hidden] == [True] * 8
    assert snapshot["helpers"]["schedule"][0]["partial"]
    (wall,) = snapshot["dashboards"]
    assert wall["config"]["views"][0]["cards"][0]["content"] == f"{{{{ {READS_POWER} }}}}"
    assert snapshot["energy"] == {"energy_sources": [{"stat_rate": "sensor.power"}]}


def test_an_id_with_an_address_is_kept_once_the_repository_names_it(tmp_path):
    write(tmp_path / "host", STORES)
    template = "{{ states.switch.plug_a4cf129b07e1.state }}"
    write(
        tmp_path / "repository",
        {"configuration.yaml": f'template: [sensor: [state: "{template}"]]'},
    )
    run = hassay("snapshot", tmp_path / "repository", "--storage", tmp_path / "host")
    assert "Left out 2 entities" in run.out and "binary_sensor.***, sensor.inverter_***" in run.out
    listed = (tmp_path / "repository/tests/fixtures/entities.txt").read_text().splitlines()
    assert "switch.plug_a4cf129b07e1" in listed and listed == sorted(listed)


@pytest.mark.parametrize(
    ("entity_id", "name"),
    [
        ("binary_sensor.203_0_113_7", "203.0.113.7"),
        ("calendar.sam_smith_example_org", "sam.smith@example.org"),
        ("sensor.smiths_duckdns_org_cert_expiry_2", "Certificate"),
        ("sensor.planted_example_com_cert_expiry", "Certificate"),  # the home's external URL
    ],
)
def test_an_id_made_from_an_address_is_left_out(entity_id, name):
    states = [state(entity_id, "on", friendly_name=name)]
    snapshot, withheld = sanitise({**LIVE, "states": states, "entities": []})
    assert (snapshot["states"], withheld) == ([], [f"{entity_id.partition('.')[0]}.***"])


def test_the_saved_state_of_an_entity_that_is_gone_does_not_bring_it_back(tmp_path):
    saved = [
        {"state": state(entity_id, value), "last_seen": f"2026-06-{day}T10:00:00+00:00"}
        for entity_id, value, day in [
            ("sensor.no_unique_id", "on", 15),
            ("light.hall", "on", 15),
            ("light.hall", "off", 12),  # an earlier holder of the id
            ("automation.wake", "off", 14),
            ("input_boolean.deleted", "on", 14),
        ]
    ]
    raw = read_storage(write(tmp_path, {**STORES, ".storage/core.restore_state": {"data": saved}}))
    states = {each["entity_id"]: each["state"] for each in raw["states"] if each["state"]}
    assert states == {"sensor.no_unique_id": "on", "light.hall": "on", "automation.wake": "off"}


@pytest.mark.parametrize(
    "entity_id",
    [
        "sensor.obis_1_0_1_8_0",
        "automation.at_07_30_00",
        "sensor.reading_20261231_1200",
        "light.facade_decade",
        "sensor.a1b2c3d4_0000_4000_8000_a1b2c3d4e5f6",
    ],
)
def test_ordinary_ids_are_kept(entity_id):
    states = [state(entity_id, "on", friendly_name="OBIS 1.0.1.8.0")]
    snapshot, _ = sanitise({**LIVE, "states": states, "entities": []})
    assert snapshot["states"][0]["entity_id"] == entity_id


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(["sensor", "text", "input_text", "select", "media_player", "event", "custom"]),
    st.text(max_size=8),
    st.sampled_from(
        ["source", "source_list", "media_title", "mode", "id", "min", "brightness", "x"]
    ),
)
def test_free_text_never_survives(domain, noise, attribute):
    text = f"{noise}Planted 1"
    raw = {**LIVE, "states": [state(f"{domain}.thing", text, **{attribute: text})]}
    assert "Planted" not in json.dumps(sanitise(raw).snapshot)


@pytest.mark.parametrize(("key", "version"), [(None, None), ("KEY", 2), ("KEY", 3)])
def test_a_backup_cut_off_anywhere_is_refused(tmp_path, key, version):
    path = make_backup(tmp_path / "b.tar", key, version)
    with tarfile.open(path) as archive:
        inner = archive.getmembers()[-1]
    whole, end = path.read_bytes(), inner.offset_data + inner.size
    for length in (0, 100, 512, inner.offset, inner.offset_data, end - 300, end - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(CannotRun, match=r"b\.tar: .*cut off"):
            read_backup(path, key)


def test_failures_leave_the_old_snapshot_whole(tmp_path):
    backup = make_backup(tmp_path / "b.tar", "KEY", 3)
    write(tmp_path, {"hassay.toml": '[paths]\nsnapshot = "known/home.json"'})
    assert (
        hassay("snapshot", tmp_path, "--backup", backup, env={"HA_BACKUP_KEY": "KEY\n"}).status == 0
    )
    before = (tmp_path / "known/home.json").read_bytes()
    write(tmp_path / "host", {**STORES, ".storage/core.device_registry": '{"data": {"dev'})
    for options, key, message in [
        (("--backup", backup), "", "it is encrypted"),
        (("--backup", backup), "other", "not this backup's encryption key"),
        (("--storage", tmp_path / "host"), "", "core.device_registry: this is cut off"),
        (("--storage", tmp_path / "known"), "", "no core.entity_registry"),
    ]:
        run = hassay("snapshot", tmp_path, *options, env={"HA_BACKUP_KEY": key})
        assert (run.status, message in run.err) == (2, True), run.err
    assert (tmp_path / "known/home.json").read_bytes() == before


def test_new_readings_and_outages_are_no_change():
    old = sanitise(LIVE).snapshot
    moved = {
        "light.hall": state("light.hall", "off", friendly_name="Hall", supported_features=4),
        "group.family": state("group.family", "unavailable"),
        "sensor.power": state("sensor.power", "7", unit_of_measurement="W"),
    }
    new = sanitise({**LIVE, "states": [moved.get(s["entity_id"], s) for s in STATES]}).snapshot
    assert new != old
    assert keeping_readings(old, new) == old


def test_a_kept_state_gives_way_when_its_option_is_gone():
    old = {"states": [state("select.a", "x", options=["x", "y"])]}
    new = {"states": [state("select.a", "y", options=["y", "z"])]}
    assert keeping_readings(old, new) == new
