"""From 2026.1.1 to the latest release, on changes that Home Assistant really made."""

import pytest
from stored_home import back_up, contents, entity, stored_home

from hassay.base.errors import CannotRun
from hassay.client.frozen import Integration
from hassay.client.pool import Pool
from hassay.environments import releases
from hassay.report.formats import render
from hassay.upgrade.custom import Importer
from hassay.upgrade.release import Release
from hassay.upgrade.run import upgrade
from support import LATEST, hassay, write

OLD = "2026.1.1"

BREAKING = """\
sensor:
  - platform: etherscan
    address: "0x0"
automation:
  - alias: Evening
    id: evening
    triggers:
      - trigger: state
        entity_id: media_player.tv
        to: standby
      - trigger: numeric_state
        entity_id: vacuum.robot
        attribute: battery_level
        below: 20
    actions:
      - action: velux.reboot_gateway
      - action: device_tracker.see
        data: {dev_id: phone}
      - action: mired_lamp.flash
      - action: light.turn_on
        target: {entity_id: light.misspelt}
script:
  warm:
    sequence:
      - condition: "{{ state_attr('light.hall', 'color_temp') | int(0) < 400 }}"
      - action: light.turn_on
        target: {entity_id: light.hall}
        data: {color_temp: 400}
"""
TESTS = """\
tests:
  - name: warm
    given: {light.hall: "off"}
    steps:
      - call: {action: script.warm}
      - expect: {light.hall: "on"}
  - name: always wrong
    given: {light.hall: "off"}
    steps:
      - expect: {light.hall: "on"}
"""
ACCEPTED = """\
automation:
  - alias: Hall
    id: hall
    triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
    conditions: "{{ state_attr('light.hall', 'color_temp_kelvin') != 2700 }}"
    actions:
      - action: light.turn_on
        target: {entity_id: light.hall}
        data: {color_temp_kelvin: 2700}
"""


def custom(domain, modules, **more):
    manifest = {"domain": domain, "name": domain, "version": "1.0.0", **more}
    files = {"manifest.json": manifest, "__init__.py": "", **modules}
    return {f"custom_components/{domain}/{name}": text for name, text in files.items()}


def stores(*entries):
    listed = [{"entry_id": f"E{n}", "domain": d, **more} for n, (d, more) in enumerate(entries)]
    return {"core.config_entries": {"entries": listed}}


@pytest.fixture(scope="module")
def pool():
    with Pool() as pool:
        yield pool


@pytest.fixture(scope="module")
def broken(tmp_path_factory, pool):
    """The report on a backup, and the file that a custom integration tries to write."""
    folder = tmp_path_factory.mktemp("broken")
    outside = folder / "written"
    mireds = "import os\nfrom homeassistant.components.light import ATTR_COLOR_TEMP\n"
    files = {
        "configuration.yaml": BREAKING,
        "tests/warm.test.yaml": TESTS,
        **custom("mired_lamp", {"deep/units.py": mireds, "light.py": "from .deep import units"}),
        **custom("ageing", {"sensor.py": "from homeassistant.const import ATTR_CONNECTIONS"}),
        **custom("writer", {"__init__.py": f"open({str(outside)!r}, 'w')"}),
        **custom("quitter", {"__init__.py": "import os\nos._exit(0)"}),
    }
    entities = [
        entity("light.hall", "hue", capabilities={"supported_color_modes": ["color_temp"]}),
        entity("media_player.tv", "androidtv"),
        entity("vacuum.robot", "roomba"),
    ]
    entries = stores(
        ("duke_energy", {}), ("flipr", {}), ("velux", {}), ("volvooncall", {"source": "ignore"})
    )
    home = stored_home(folder / "home", entities, stores=entries, files=files)
    return upgrade(back_up(home, folder / "backup.tar"), LATEST, OLD, pool=pool), outside


def test_each_removal_is_found_once_at_its_place_and_nothing_else(broken):
    report, _ = broken
    assert [(f.severity, f.rule, f.file, f.line) for f in report.findings] == [
        ("error", "removed-integration", "Settings > Devices & services > duke_energy", 1),
        ("error", "removed-integration", "Settings > Devices & services > flipr", 1),
        ("error", "removed-integration", "configuration.yaml", 2),
        ("error", "broken-integration", "custom_components/mired_lamp/deep/units.py", 2),
        ("error", "removed-state", "configuration.yaml", 10),
        ("error", "removed-attribute", "configuration.yaml", 13),
        ("error", "removed-action", "configuration.yaml", 16),
        ("error", "removed-attribute", "configuration.yaml", 25),
        ("error", "removed-field", "configuration.yaml", 28),
        ("warning", "deprecated-use", "configuration.yaml", 17),
        ("warning", "deprecated-use", "custom_components/ageing/sensor.py", 1),
    ]
    assert "2027.5" in report.findings[-2].message
    assert "2027.12" in report.findings[-1].message
    assert render(report, "terminal").splitlines()[-1].count("Not safe to upgrade") == 1
    assert report.exit_status == 1


def test_a_broken_integration_names_its_cause_and_what_depends_on_it(broken):
    (finding,) = (f for f in broken[0].findings if f.rule == "broken-integration")
    assert "in 2 modules: ImportError: cannot import name 'ATTR_COLOR_TEMP'" in finding.message
    assert [one.message for one in finding.related] == ["Evening depends on it"]


def test_custom_code_is_isolated_and_what_fails_on_both_is_a_skip(broken):
    report, outside = broken
    why = {skip.what: skip.why for skip in report.skipped}
    assert "lets nothing leave" in why["the custom integration writer"]
    assert "ends the process" in why["the custom integration quitter"]
    assert not outside.exists()


def test_only_a_test_that_newly_fails_counts(broken):
    report, _ = broken
    assert [(test.name, test.outcome) for test in report.tests] == [("warm", "failed")]
    assert ("always wrong", f"the test fails on {OLD} too") in [
        (skip.what, skip.why) for skip in report.skipped
    ]


def test_a_home_that_both_accept_is_safe_and_is_left_as_it_was(tmp_path, pool):
    files = {
        ".HA_VERSION": OLD,
        "configuration.yaml": ACCEPTED,
        "history.csv": """\
            entity_id,state,last_changed
            binary_sensor.door,off,2026-03-01T10:00:00Z
            binary_sensor.door,on,2026-03-01T11:00:00Z
            """,
        **custom("fine", {"light.py": "from homeassistant.components.light import LightEntity"}),
    }
    lamp = entity("light.hall", "hue", capabilities={"supported_color_modes": ["color_temp"]})
    entities = [lamp, entity("binary_sensor.door", "hue")]
    before = contents(stored_home(tmp_path, entities, stores=stores(("hue", {})), files=files))
    report = upgrade(tmp_path, LATEST, history=tmp_path / "history.csv", pool=pool)
    assert (report.findings, report.effects, report.exit_status) == ([], [], 0)
    assert report.verdict.startswith(f"Safe to upgrade from {OLD} to {LATEST}")
    said = " ".join(report.summary)
    assert "Imported 1 custom integration" in said
    assert "situation" in said
    assert "1 call the same" in said
    assert contents(tmp_path) == before


def test_a_requirement_that_conflicts_fails_and_one_with_no_wheel_is_not_built(tmp_path):
    importer = Importer(Release(LATEST, None))
    (failure,) = importer.outcome(Integration("a", tmp_path, ("aiohttp==3.13.3",)))
    assert "conflict with the release's: Because you require aiohttp==3.13.3" in failure["message"]
    skip = importer.outcome(Integration("a", tmp_path, ("docopt==0.6.2",)))
    assert "docopt==0.6.2 has no usable wheels" in skip


def test_a_release_is_read_for_deadlines():
    new = Release(LATEST, None)
    assert new.deprecation("netatmo.register_webhook") == "2027.2"
    assert new.deprecation("zwave_js.ping") == "2027.6"
    assert new.deprecation("light.turn_on") is None


def test_a_beta_has_the_removals_of_its_month():
    beta = Release(LATEST, None)
    beta.version = "2026.3.0b1"  # its facts need no environment of its own
    assert "color_temp" in beta.facts.removed_attributes("light")


def test_there_is_nothing_to_do_on_the_latest_release(tmp_path):
    write(tmp_path, {"configuration.yaml": "sun:", ".HA_VERSION": releases.latest()})
    run = hassay("upgrade", tmp_path, "--to", "latest", "--format", "json")
    assert run.status == 0
    assert run.json["verdict"].startswith("Nothing to upgrade to")


@pytest.mark.parametrize(
    ("start", "to", "why"),
    [
        (None, LATEST, "no Home Assistant version is pinned"),
        (LATEST, LATEST, "already"),
        (LATEST, "2026.12.0b3", "which is later than"),
        ("2025.6.0", LATEST, "too old"),
    ],
)
def test_versions_that_make_no_upgrade_are_refused(tmp_path, start, to, why):
    with pytest.raises(CannotRun, match=why):
        upgrade(write(tmp_path, {"configuration.yaml": "sun:"}), to, start)
