"""One sim and one browser for all. Each test puts back the files that it changes."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from sim_support import running

from scenario_support import contents, state
from support import LATEST, write

CODE = "hunter2-7f3a9c"
LOVELACE = """
lovelace:
  resources:
    - {url: /local/here-card.js?v=1, type: module}
    - {url: /hacsfiles/gone/gone-card.js, type: module}
  dashboards:
    wall-panel: {mode: yaml, title: Wall, filename: wall.yaml}
    lost-panel: {mode: yaml, title: Lost, filename: lost.yaml}
"""
FILES = {
    "hassay.toml": f'ha_version = "{LATEST}"',
    "configuration.yaml": """
automation: !include automations.yaml
script: !include scripts.yaml
input_boolean:
  guests:
template:
  - sensor: [{name: Word, state: "{% from 'word.jinja' import word %}{{ word() }}"}]
frontend:
  themes: {pink: {primary-color: pink}}
rest_command:
  ping: {url: "http://example.invalid/"}
"""
    + LOVELACE,
    "custom_templates/word.jinja": "{% macro word() %}old{% endmacro %}",
    "secrets.yaml": f"gate_word: {CODE}",
    "automations.yaml": """\
        - id: motion
          alias: Motion
          triggers: [{trigger: state, entity_id: binary_sensor.hall, to: "on"}]
          actions:
            - action: notify.phone
              data: {message: Someone is here, title: !secret gate_word}
        - id: start
          alias: Start
          triggers: [{trigger: homeassistant, event: start}]
          actions: [{action: notify.phone, data: {message: Started}}]
        - id: slip
          alias: Slip
          triggers: [{trigger: event, event_type: slip}]
          actions: [{action: light.turn_on, target: {entity_id: light.porhc}}]
        """,
    "scripts.yaml": """\
        greet:
          sequence: [{action: notify.phone, data: {message: Hello}}]
        linger:
          sequence: [{delay: 3600}]
        fail:
          fields: {by: {}}
          sequence: [{action: notify.phone, data: {message: "{{ 1 / by }}"}}]
        """,
    "wall.yaml": """\
        views:
          - cards:
              - {type: tile, entity: light.porch}
              - {type: "custom:here-card"}
              - {type: "custom:gone-card"}
        """,
    "www/here-card.js": """customElements.define("here-card", class extends HTMLElement {
        setConfig() { this.textContent = "A card of my own" } })""",
    "tests/fixtures/snapshot.json": {
        "format": 1,
        "config": {"version": LATEST, "time_zone": "Europe/London"},
        "states": [
            state("light.porch", "off", friendly_name="Porch", supported_color_modes=["onoff"]),
            state("switch.kettle", "off", friendly_name="Kettle"),
            state("binary_sensor.hall", "off", friendly_name="Hall motion"),
        ],
        "entities": [
            {"entity_id": "light.porch", "platform": "hue", "area_id": "garden"}
            | {"config_entry_id": "bridge"},
            {"entity_id": "switch.kettle", "platform": "hue", "area_id": "kitchen"},
        ],
        "areas": [{"area_id": n.lower(), "name": n} for n in ("Garden", "Kitchen")],
        "services": {"notify": {"phone": {}}, "rest_command": {"ping": {}, "reload": {}}},
    },
}
YAML_PAGE = "/developer-tools/yaml"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("home"), FILES)


@pytest.fixture(scope="module")
def shared(chromium, folder, tmp_path_factory):
    before = contents(folder)
    with running(chromium, tmp_path_factory.mktemp("sim"), folder) as sim:
        sim.prints("light.porhc")
        sim.at_start = sim.printed
        yield sim
        sim.call("homeassistant.stop")
        assert sim.process.wait(60) == 0
    assert contents(folder) == before


@pytest.fixture
def sim(shared):
    shared.forget()
    return shared


@pytest.fixture
def edited(sim, folder):
    @contextmanager
    def edited(name, old, new):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
        try:
            yield
        finally:
            (folder / name).write_text(text)
        assert "context" in sim.call("script.reload")  # which waits until they are taken in

    return edited


def click(sim, name):
    sim.page.get_by_role("button", name=name, exact=True).last.click()


def test_errors_and_what_is_not_found_are_named_at_the_start(sim):
    assert "`hassay check` finds 2 errors:" in sim.at_start
    assert "automations.yaml:14:57: " in sim.at_start and "did you mean light.porch" in sim.at_start
    assert "dashboard not found: lost-panel: there is no lost.yaml" in sim.at_start
    assert "resources not found: www/community/gone/gone-card.js\n" in sim.at_start
    assert "custom cards not found: gone-card: " in sim.at_start


def test_a_dashboard_is_clicked_and_follows_its_file(sim, edited):
    sim.go("/wall-panel")
    expect(sim.page.get_by_text("A card of my own")).to_be_visible()
    tile = sim.page.locator("hui-tile-card")
    expect(tile).to_contain_text("Off")
    tile.locator("ha-tile-icon").click()
    sim.shows("light.porch", "on")
    sim.prints("light.turn_on light.porch")
    with edited("wall.yaml", "light.porch}", "light.porch, name: Lantern}"):
        sim.prints("reloaded the dashboard Wall")
        expect(tile).to_contain_text("Lantern")


def test_a_state_set_in_developer_tools_reaches_the_stand_in(sim):
    sim.go("/developer-tools/state")
    for entity_id in ("switch.kettle", "binary_sensor.hall"):
        sim.page.get_by_role("link", name=entity_id, exact=True).click()
        sim.page.locator(".state-input input").fill("on")
        sim.page.locator(".button-row").get_by_role("button", name="Set state").click()
        sim.shows(entity_id, "on")
    for attributes in ({"watts": 3}, {}):
        body = {"state": "on", "attributes": {"friendly_name": "Kettle", **attributes}}
        shown = sim.ask("hass.callApi('POST', 'states/switch.kettle', given)", body)["attributes"]
        assert shown.get("watts") == attributes.get("watts")
    sim.call("switch.toggle", entity_id="switch.kettle")
    sim.shows("switch.kettle", "off")
    assert sim.prints("Someone")[9:] == (
        'notify.phone {"message": "Someone is here", "title": "***"} '
        "by automation.motion, automations.yaml:5\n"
    )
    assert CODE not in "".join(sim.lines)


def test_an_error_in_a_run_is_printed_with_its_place(sim):
    sim.call("script.fail", by=0)
    assert "error: scripts.yaml:7: " in sim.prints("division by zero")


def test_a_saved_file_takes_effect_and_disturbs_nothing_else(sim, edited):
    sim.call("script.turn_on", entity_id="script.linger")
    with edited("scripts.yaml", "greet:\n", "\n\ngreet:\n  variables: {a: 1}\n"):
        sim.prints("reloaded script")
        sim.call("script.greet")
        assert sim.prints("Hello").endswith("by script.greet, scripts.yaml:5\n")
    sim.shows("script.linger", "on")
    assert "Started" not in sim.printed


def test_a_macro_and_a_theme_are_reloaded_too(sim, edited):
    with edited("custom_templates/word.jinja", "old", "new"):
        sim.shows("sensor.word", "new")
    with edited("configuration.yaml", "{pink:", "{rose:"):
        sim.holds("hass.themes.themes.rose")
    assert "restart" not in sim.printed


def test_reload_and_check_configuration_tell_the_truth(sim, edited):
    sim.go(YAML_PAGE)
    with edited("scripts.yaml", "Hello}}]", "Hello"):
        assert "scripts.yaml:" in sim.call("script.reload")
        assert "scripts.yaml:" in sim.call("homeassistant.restart")
        sim.prints("not loaded, so the home runs as it was")
        click(sim, "Check configuration")
        expect(sim.page.get_by_text("Configuration invalid")).to_be_visible()
        expect(sim.page.locator("ha-alert[alert-type=error]")).to_contain_text("[yaml-syntax]")
        sim.call("script.greet")
        sim.prints("Hello")


def test_a_valid_home_is_called_valid_and_reload_takes_effect(sim, edited):
    sim.go(YAML_PAGE)
    click(sim, "Check configuration")
    expect(sim.page.get_by_text("will not prevent Home Assistant")).to_be_visible()
    expect(sim.page.locator("ha-alert[alert-type=warning]")).to_contain_text("light.porhc")
    with edited("configuration.yaml", "  guests:", "  guests:\n  party:"):
        click(sim, "Input booleans")
        expect(sim.page.locator("ha-progress-button .progress .success, .result")).to_be_visible()
        assert sim.ask("hass.states['input_boolean.party'].state") == "off"


def test_the_editor_opens_an_automation_and_refuses_to_save_it(sim):
    sim.go("/config/automation/edit/start")
    editor = sim.page.locator("manual-automation-editor")
    expect(editor).to_contain_text("When Home Assistant is started")
    editor.evaluate(
        """editor => editor.dispatchEvent(new CustomEvent("value-changed",
        {detail: {value: {...editor.config, mode: "queued"}}}))"""
    )
    click(sim, "Save")
    expect(sim.page.get_by_text("Make this change in automations.yaml:7").first).to_be_visible()
    assert sim.ask("hass.states['automation.start'].attributes.mode") == "single"
    click(sim, "Undo")
    for method, path, place in (
        ("DELETE", "script/config/greet", "scripts.yaml:2"),
        ("POST", "scene/config/new", "scenes.yaml"),
    ):
        assert place in sim.ask("hass.callApi(...given)", [method, f"config/{path}", {}])


def test_what_cannot_take_effect_is_refused(sim):
    def http(method, path, **body):
        return sim.ask("hass.callApi(...given)", [method, f"config/config_entries/{path}", body])

    for answer in (
        sim.call("rest_command.reload"),
        sim.call("homeassistant.restart", safe_mode=True),
        sim.send("config/core/update", latitude=1),
        sim.send("blueprint/save", domain="script", path="a.yaml", yaml="a: 1"),
        sim.send("config/entity_registry/update", entity_id="light.porch", name="Other"),
        sim.send("config/entity_registry/update", entity_id="light.porch", new_entity_id="light.b"),
        sim.send("config_entries/disable", entry_id="bridge", disabled_by="user"),
        http("POST", "flow", handler="met"),
        http("POST", "options/flow", handler="bridge"),
        http("POST", "entry/bridge/reload"),
        http("DELETE", "entry/bridge"),
    ):
        assert str(answer).startswith("hassay sim: ")
    sim.prints("refused: Integrations do not run here")
    assert sim.page.request.post(f"{sim.origin}/api/states/light.porch", data={}).status == 401


def test_a_restart_keeps_the_devices_and_what_was_made_in_the_browser(sim):
    sim.call("input_boolean.turn_on", entity_id="input_boolean.guests")
    sim.call("switch.turn_on", entity_id="switch.kettle")
    sim.send("input_number/create", name="Made here", min=3, max=9)
    assert "not written to your files" in str(sim.send("persistent_notification/get"))
    sim.go(YAML_PAGE)
    click(sim, "Check configuration")  # an earlier verdict of invalid would bar the way
    with sim.restarting():
        click(sim, "Restart")
        sim.page.locator("ha-list-item-button", has_text="Interrupts all running").click()
        sim.page.locator("dialog-box").get_by_role("button", name="Restart").click()
    sim.prints("Started")
    states = {one["entity_id"]: one["state"] for one in sim.send("get_states")}
    kept = ("input_boolean.guests", "switch.kettle", "input_number.made_here", "script.linger")
    assert [states[name] for name in kept] == ["on", "on", "3.0", "off"]


def test_with_no_dashboard_the_home_is_shown_by_area(sim, folder):
    text = FILES["configuration.yaml"]
    try:
        with sim.restarting():
            write(folder, {"configuration.yaml": text.replace(LOVELACE, "")})
        sim.prints("restarting, for a change to the list of dashboards")
        sim.page.goto(sim.link)
        for area, entity in (("Garden", "Porch"), ("Kitchen", "Kettle")):
            expect(sim.page.locator("hui-entities-card", has_text=area)).to_contain_text(entity)
    finally:
        with sim.restarting():
            write(folder, {"configuration.yaml": text})
        sim.holds("hass.panels['wall-panel']")
