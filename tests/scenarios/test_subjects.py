"""Custom and core integrations, and a repository's own configuration."""

import shutil

import pytest

from hassay.scenarios.run import Writes
from hassay.scenarios.subjects import Subjects
from scenario_support import contents, edit, read, run, scenario, state
from support import LATEST, write

PROBE = {
    "custom_components/probe/manifest.json": {
        "domain": "probe",
        "name": "Probe",
        "version": "1.0",
        "dependencies": ["http"],
        "requirements": ["inflection>=0.4"],
    },
    "uv.lock": '[[package]]\nname = "inflection"\nversion = "0.5.0"\n',
    "custom_components/probe/config_flow.py": """
        from homeassistant.config_entries import ConfigFlow
        class Flow(ConfigFlow, domain="probe"):
            VERSION = 3
        """,
    "custom_components/probe/__init__.py": """
        import os
        async def async_setup_entry(hass, entry):
            if entry.data.get("exit"):
                os._exit(1)
            if "password" in entry.data:
                raise ValueError(f"could not log in with {entry.data['password']}")
            await hass.config_entries.async_forward_entry_setups(entry, ["sensor"])
            return True
        """,
    "custom_components/probe/sensor.py": """
        import asyncio, logging, pathlib, socket, subprocess
        import inflection
        from homeassistant.components.sensor import SensorEntity
        from homeassistant.util import dt

        def refused(attempt):
            try:
                attempt()
            except PermissionError:
                return True
            return False

        def sensor(name, value, **more):
            fields = {"name": name, "native_value": value, "should_poll": False, **more}
            return type("Probe", (SensorEntity,), {f"_attr_{k}": v for k, v in fields.items()})()

        async def async_setup_entry(hass, entry, add):
            async def later():
                await asyncio.sleep(20)
                add([sensor("later", dt.now().isoformat())])

            async def standing():
                while True:
                    await asyncio.sleep(7)

            if "api_key" in entry.data:
                logging.getLogger(__name__).error("no reply for %s", entry.data["api_key"])
                add([sensor("link", f"https://host/{entry.data['api_key']}/now")])

            def blocking():
                return hass.states.entity_ids("light")[0]  # which asks the loop, and waits

            entry.async_create_background_task(hass, later(), "later")
            entry.async_create_background_task(hass, standing(), "standing")
            attempts = (
                lambda: socket.socket(socket.AF_UNIX).connect(entry.data["socket"]),
                lambda: subprocess.run(["true"]),
                pathlib.Path(__file__).with_name("written").touch,
            )
            add([
                sensor("package", inflection.__version__),
                sensor("version", entry.version),
                sensor("light", await hass.async_add_executor_job(blocking)),
                sensor("changed", hass.states.get("light.hall").last_changed.isoformat()),
                sensor("confined", all(map(refused, attempts))),
                sensor("off", 1, unique_id="off", entity_registry_enabled_default=False),
            ])
        """,
}


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    with Subjects() as subjects:
        yield write(tmp_path_factory.mktemp("probe"), PROBE), subjects


def probing(root, name, **config):
    light = {**state("light.hall", "on"), "last_changed": "2026-06-15T09:00:00+00:00"}
    return scenario(root / "tests" / name, {"socket": str(root / "socket"), **config}, [light])


def test_a_custom_integration_runs_frozen_and_confined_with_its_packages(probe):
    root, subjects = probe
    folder, code = probing(root, "sound"), contents(root / "custom_components")
    assert run(folder, subjects).failure is None
    assert {name: one["state"] for name, one in read(folder / "outputs.json").items()} == {
        "sensor.later": "2026-06-15T17:30:00+01:00",
        "sensor.package": "0.5.0",
        "sensor.version": "3",
        "sensor.light": "light.hall",
        "sensor.changed": "2026-06-15T09:00:00+00:00",
        "sensor.confined": "True",
    }
    assert contents(root / "custom_components") == code
    edit(
        folder / "outputs.json",
        lambda found: found.update({"sensor.off": state("sensor.off", "1")}),
    )
    result = run(folder, subjects)
    assert (result.failure, result.warnings[0][0]) == (None, "scenario-disabled")


@pytest.mark.parametrize("password", ["planted-word", "hunter2", 4711])
def test_a_failed_set_up_says_why_without_the_password(probe, password):
    root, subjects = probe
    failure = run(probing(root, "login", password=password), subjects).failure
    assert "ValueError: could not log in with **REDACTED**" in failure


def test_logged_errors_are_shown_and_the_entrys_key_is_neither_stored_nor_shown(probe):
    root, subjects = probe
    folder, logged = (
        probing(root, "noisy", api_key="planted-key"),
        "logged: no reply for **REDACTED**",
    )
    assert logged in dict(run(folder, subjects).warnings)["scenario-logged"]
    assert read(folder / "outputs.json")["sensor.link"]["state"] == "https://host/**REDACTED**/now"
    assert run(folder, subjects).failure is None
    edit(folder / "outputs.json", lambda found: found["sensor.version"].update(state="2"))
    assert logged in run(folder, subjects).failure


def test_an_integration_that_kills_the_engine_costs_one_scenario(probe):
    root, subjects = probe
    assert "the engine died" in run(probing(root, "fatal", exit=True), subjects).failure
    assert run(probing(root, "next"), subjects).failure is None


def test_a_core_integration_runs_from_its_entry(tmp_path, version):
    options = {"name": "Warmest", "entity_ids": ["sensor.a", "sensor.b"], "type": "max"}
    config = {"title": "Warmest", "data": {}, "options": {**options, "round_digits": 2}}
    inputs = [state("sensor.a", "18.5"), state("sensor.b", 21.25)]
    folder = scenario(tmp_path / "a", config, inputs, integration="min_max", ha_version=version)
    with Subjects() as subjects:
        assert run(folder, subjects).failure is None
    assert read(folder / "outputs.json")["sensor.warmest"]["state"] == "21.25"


HOME = {
    "hassay.toml": f'ha_version = "{LATEST}"',
    "secrets.yaml": "phrase: plantedPhrase",
    "configuration.yaml": """
        homeassistant:
          time_zone: Asia/Tokyo
        input_number:
          margin: {min: 0, max: 10}
        template:
          - sensor:
              - name: Cost
                state: >
                  {{ states('sensor.power') | float * states('input_number.margin') | float }}
                attributes:
                  clock: "{{ now().strftime('%H:%M:%S') }}"
                  phrase: !secret phrase
        automation:
          - triggers: {trigger: homeassistant, event: start}
            actions:
              - delay: 10
              - {action: switch.turn_on, target: {entity_id: switch.heater}}
        """,
}


@pytest.fixture
def evening(tmp_path):
    inputs = [state("sensor.power", "1.5"), state("input_number.margin", "3")]
    return scenario(write(tmp_path, HOME) / "tests" / "scenarios" / "evening", {}, inputs)


def test_a_configuration_is_a_subject_and_the_gate_needs_its_outputs(warm, evening, tmp_path):
    before = contents(tmp_path)
    (missing,) = warm.test(tmp_path).tests
    assert missing.outcome == "failed" and "outputs.json is missing" in missing.message
    assert contents(tmp_path) == before

    assert warm.test(tmp_path, writes=Writes.MISSING).exit_status == 0
    outputs = read(evening / "outputs.json")
    assert outputs.keys() == {"sensor.cost", "switch.heater"}
    assert (outputs["sensor.cost"]["state"], outputs["switch.heater"]["state"]) == ("4.5", "on")
    assert outputs["sensor.cost"]["attributes"]["clock"] == "17:30:00"
    assert outputs["sensor.cost"]["attributes"]["phrase"] == "***"
    assert warm.test(tmp_path).exit_status == 0

    file = tmp_path / "configuration.yaml"
    file.write_text(file.read_text().replace("float *", "float +").replace("turn_on", "turn_off"))
    assert "switch.heater: state: on -> off" in warm.test(tmp_path).tests[0].message


def test_what_a_configuration_does_as_it_starts_counts(warm, evening, tmp_path):
    file = tmp_path / "configuration.yaml"
    text = file.read_text()
    file.write_text(text.replace("- delay: 10", "- variables: {share: '{{ 1 / 0 }}'}"))
    (test,) = warm.test(tmp_path, writes=Writes.MISSING).tests
    assert "configuration.yaml:" in test.message and "division by zero" in test.message
    assert not (evening / "outputs.json").exists()

    file.write_text(text.replace("- delay: 10", ""))
    warm.test(tmp_path, writes=Writes.MISSING)
    assert read(evening / "outputs.json")["switch.heater"]["state"] == "on"


def test_one_scenarios_inputs_do_not_reach_the_next(warm, evening, tmp_path):
    later = shutil.copytree(evening, evening.with_name("later"))
    edit(later / "inputs.json", lambda inputs: inputs.pop())
    warm.test(tmp_path, writes=Writes.MISSING)
    assert read(later / "outputs.json")["sensor.cost"]["state"] == "0.0"


def test_outputs_that_match_nothing_are_refused(warm, evening, tmp_path):
    write(evening, {"config.json": {"outputs": ["sensor.cots"]}})
    (test,) = warm.test(tmp_path, writes=Writes.MISSING).tests
    assert "config.json: outputs: sensor.cots matches no entity" in test.message
