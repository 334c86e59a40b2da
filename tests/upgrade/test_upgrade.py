"""From 2026.1.1 to the latest release, on changes that Home Assistant really made."""

import re

import pytest
from local_packages import publish, use_as_index
from stored_home import back_up, contents, entity, helper, stored_home

from hassay.base.errors import CannotRun
from hassay.client.pool import Pool
from hassay.environments import releases
from hassay.project.project import Project
from hassay.report.formats import render
from hassay.upgrade.custom import CustomIntegrations
from hassay.upgrade.importer import Importer
from hassay.upgrade.release import Release
from hassay.upgrade.run import upgrade
from hassay.upgrade.usage import Usage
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
      - condition: "{{ is_state('media_player.box', 'standby') }}"
notify:
  - {platform: msteams, name: office, url: "http://localhost"}
http: {server_port: 8124}
binary_sensor:
  - {platform: template, sensors: {legacy: {value_template: "{{ true }}"}}}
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
LAZY = """\
from homeassistant.components import light
def warm(hass):
    hass.states.async_set("light.a", "on", {light.ATTR_COLOR_TEMP: 400})
def for_any_release():
    try:
        from homeassistant.components.light import ATTR_COLOR_TEMP
    except ImportError:
        return light.ATTR_KELVIN if hasattr(light, "ATTR_KELVIN") else light.NEVER_THERE
def with_its_own(light_, hass):
    return light.NEVER_THERE, hass.never_there, light_.ATTR_COLOR_TEMP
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
      # It prints an address, which differs from one process to the next.
      - action: persistent_notification.create
        data: {message: "{{ now().time }}"}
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
        **custom("lazy", {"light.py": LAZY}),
        **custom("left_over", {"light.py": mireds}),
        **custom("writer", {"__init__.py": f"open({str(outside)!r}, 'w')"}),
        **custom("quitter", {"__init__.py": "import os\nos._exit(0)"}),
    }
    entities = [
        entity("light.hall", "hue", capabilities={"supported_color_modes": ["color_temp"]}),
        entity("media_player.tv", "enigma2"),
        entity("media_player.box", "cast"),
        entity("vacuum.robot", "roomba"),
    ]
    entries = stores(
        *((domain, {}) for domain in ("duke_energy", "flipr", "velux", "lazy")),
        ("volvooncall", {"source": "ignore"}),
    )
    home = stored_home(folder / "home", entities, stores=entries, files=files)
    return upgrade(back_up(home, folder / "backup.tar"), LATEST, OLD, pool=pool), outside


def test_each_removal_is_found_once_at_its_place_and_nothing_else(broken):
    report, _ = broken
    assert [(f.severity, f.rule, f.file, f.line) for f in report.findings] == [
        ("error", "removed-integration", "Settings > Devices & services > duke_energy", 1),
        ("error", "removed-integration", "Settings > Devices & services > flipr", 1),
        ("error", "removed-integration", "configuration.yaml", 2),
        ("error", "removed-integration", "configuration.yaml", 31),
        ("error", "broken-integration", "custom_components/mired_lamp/deep/units.py", 2),
        ("error", "removed-state", "configuration.yaml", 10),
        ("error", "removed-attribute", "configuration.yaml", 13),
        ("error", "removed-action", "configuration.yaml", 16),
        ("error", "removed-attribute", "configuration.yaml", 25),
        ("error", "removed-field", "configuration.yaml", 28),
        ("error", "removed-option", "configuration.yaml", 34),
        ("warning", "broken-integration", "custom_components/lazy/light.py", 3),
        ("warning", "broken-integration", "custom_components/left_over/light.py", 2),
        ("warning", "deprecated-use", "configuration.yaml", 17),
        ("warning", "removed-state", "configuration.yaml", 29),
        ("warning", "deprecated-use", "configuration.yaml", 32),
        ("warning", "deprecated-use", "custom_components/ageing/sensor.py", 1),
    ]
    deprecated = (f.message for f in report.findings if f.rule == "deprecated-use")
    assert [re.findall(r"2027\.\d+", one) for one in deprecated] == [
        ["2027.5"],
        ["2027.2"],
        ["2027.12"],
    ]
    assert render(report, "terminal").splitlines()[-1].count("Not safe to upgrade") == 1
    assert report.exit_status == 1


def test_a_broken_integration_names_its_cause_and_what_depends_on_it(broken):
    finding, lazy, left_over = (f for f in broken[0].findings if f.rule == "broken-integration")
    assert "light.ATTR_COLOR_TEMP is gone, so this line raises if it runs" in lazy.message
    assert left_over.message.endswith("the home has not set it up")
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
    # As the latest release stores it, which the old one cannot load.
    state = "{{ is_state('binary_sensor.door', 'on') }}"
    entry, own = helper(
        "binary_sensor.ajar", "template", template_type="binary_sensor", state=state
    )
    entries = stores(("hue", {}), ("template", entry | {"version": 2}))
    home = stored_home(tmp_path, [*entities, own], stores=entries, files=files)
    before = contents(home)
    report = upgrade(tmp_path, LATEST, history=tmp_path / "history.csv", pool=pool)
    assert (report.findings, report.effects, report.differences) == ([], [], [])
    assert report.exit_status == 0
    assert report.verdict.startswith(f"Safe to upgrade from {OLD} to {LATEST}")
    said = " ".join(report.summary)
    assert "Imported 1 custom integration" in said
    assert "situation" in said
    assert "2 calls the same" in said
    assert "the behaviour of the helper Ajar" in [skip.what for skip in report.skipped]
    assert contents(tmp_path) == before


@pytest.fixture
def index(tmp_path, monkeypatch):
    return use_as_index(tmp_path / "index", monkeypatch)


def test_requirements_come_from_wheels_and_without_them_the_source_is_still_read(
    tmp_path, index, monkeypatch
):
    publish(index, "lamp_driver", "1.0", has_wheel=True, code={"lamp_driver.py": ""})
    publish(index, "old_driver", "1.0", has_wheel=False)
    mireds = "from homeassistant.components.light import ATTR_COLOR_TEMP"
    needs = {
        "wheeled": ("import lamp_driver", "lamp_driver==1.0"),
        "unbuilt": (f"import old_driver\n{mireds}", "old_driver==1.0"),
        "pinned": ("", "aiohttp==3.13.3"),
        # Neither it nor this environment has the packages of the one that it builds on.
        "borrower": ("import homeassistant.components.roomba.const, homeassistant.components.nut",),
    }
    files = {"configuration.yaml": "sun:"}
    for domain, (code, *requirements) in needs.items():
        files |= custom(domain, {"__init__.py": code}, requirements=requirements)
    project, sides = Project(write(tmp_path / "home", files)), []
    for version in (OLD, LATEST):
        sides.append(Release(version, None))
        sides[-1].environment.folder = tmp_path / version  # what is installed goes here
    monkeypatch.setattr(Importer, "install", lambda *_: None)
    integrations = CustomIntegrations(project, Usage(project), *sides)
    pinned, unbuilt = (problem for _, problem in integrations.compare())
    assert "conflict with the release's: Because you require aiohttp==3.13.3" in pinned.message
    assert "homeassistant.components.light.ATTR_COLOR_TEMP is gone" in unbuilt.message
    assert (unbuilt.location.line, unbuilt.severity) == (2, None)
    assert {"borrower", "wheeled"} <= set(integrations.compared)
    (skip,) = (skip for skip in integrations.skipped if "unbuilt" in skip.what)
    assert "has no usable wheels" in skip.why


def test_a_release_is_read_for_deadlines():
    new = Release(LATEST, None)
    assert new.deprecation("netatmo.register_webhook") == "2027.2"
    assert new.deprecation("zwave_js.ping") == "2027.6"
    assert new.deprecation("izone.airflow_min") == "2027.6"
    assert new.deprecation("light.turn_on") is None
    assert re.fullmatch(r"2027\.\d+", new.yaml_deprecation("folder"))  # given by a constant
    assert new.yaml_deprecation("template") is None


def test_an_integration_that_is_only_left_in_name_does_not_work():
    old, new = Release(OLD, None), Release(LATEST, None)
    for domain in ("fitbit", "telegram", "gitter", "pilight"):
        assert (old.has_working(domain), new.has(domain), new.has_working(domain)) == (1, 1, 0)


def test_a_beta_has_the_removals_of_its_month():
    beta = Release(LATEST, None)
    beta.version = "2026.3.0b1"  # its facts need no environment of its own
    assert "color_temp" in beta.facts.removed_attributes("light")


def test_latest_is_no_beta_and_on_it_there_is_nothing_to_do(tmp_path, index):
    for version in ("2026.9.4", "2026.10.0b1", "2026.10.2", "2026.11.0b2", "2026.11.0b10"):
        publish(index, "homeassistant", version, has_wheel=True)
    assert (releases.latest(), releases.latest(betas_too=True)) == ("2026.10.2", "2026.11.0b10")
    write(tmp_path, {"configuration.yaml": "sun:", ".HA_VERSION": "2026.11.0b10"})
    run = hassay("upgrade", tmp_path, "--to", "latest", "--format", "json")
    assert run.status == 0
    assert run.json["verdict"].startswith("Nothing to upgrade to")
    assert upgrade(tmp_path, "beta").verdict.endswith("the newest is 2026.11.0b10.")


@pytest.mark.parametrize(
    ("start", "to", "why"),
    [
        (None, LATEST, "no Home Assistant version is pinned"),
        (LATEST, LATEST, "already"),
        (LATEST, "2026.12.0b3", "which is later than"),
        ("2026.10.0b10", "2026.10.0b2", "which is later than"),
        ("2025.6.0", LATEST, "too old"),
    ],
)
def test_versions_that_make_no_upgrade_are_refused(tmp_path, start, to, why):
    with pytest.raises(CannotRun, match=why):
        upgrade(write(tmp_path, {"configuration.yaml": "sun:"}), to, start)
