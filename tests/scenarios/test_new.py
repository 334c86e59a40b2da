"""`hassay scenario new`, against a real Home Assistant that runs the example integration."""

import shutil

import pytest

from energy_support import here
from hassay.live import web
from hassay.scenarios.run import Writes
from hassay.scenarios.subjects import Subjects
from realhome import URL, VERSION, HomeAssistant, Network
from scenario_support import INTEGRATION, SCENARIOS, contents, example, read, run
from support import hassay, write

FILES = {
    "hassay.toml": f'ha_version = "{VERSION}"',
    "configuration.yaml": """
        homeassistant:
          time_zone: Europe/London
          currency: GBP
        input_number:
          margin: {min: 0, max: 10}
        template:
          - sensor:
              - name: Offer
                state: >
                  {{ states('sensor.battery_level') | int(0)
                     + states('input_number.margin') | int }}
        """,
}


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """Gives a way to run the command where it can reach the home."""
    folder = write(tmp_path_factory.mktemp("live") / "config", FILES)
    shutil.copytree(INTEGRATION / "custom_components", folder / "custom_components")
    home, network = HomeAssistant(folder), Network()

    def post(path, body):
        status, reply = web.request(URL, f"/api/{path}", home.token, body)
        assert status < 300, reply
        return reply

    def capture(*arguments):
        with network.entered():
            return hassay(
                "scenario", "new", *arguments, env={"HA_URL": URL, "HA_TOKEN": home.token}
            )

    try:
        with network.entered():
            home.start()
            for state in read(SCENARIOS / "sunny_day" / "inputs.json"):
                state["attributes"]["access_token"] = "planted-token"
                post(f"states/{state['entity_id']}", state)
            home.call("input_number.set_value", entity_id="input_number.margin", value=3)
            flow = post("config/config_entries/flow", {"handler": "battery_plan"})["flow_id"]
            post(
                f"config/config_entries/flow/{flow}", read(SCENARIOS / "sunny_day" / "config.json")
            )
        yield capture
    finally:
        home.stop()


def test_captures_from_a_live_home_replay(live, subjects, tmp_path):
    """One test, so that one worker starts one home."""
    folder = example(tmp_path / "integration") / "today"
    done = live("today", tmp_path / "integration")
    assert done.status == 0 and "Removed 5 secrets" in done.out, done.err
    assert b"planted" not in b"".join(contents(folder).values())
    assert read(folder / "outputs.json")["sensor.plan_status"]["state"] == "success"
    assert run(folder, subjects, Writes.NOTHING).failure is None

    assert live("today", write(tmp_path / "home", FILES)).status == 0
    folder = tmp_path / "home" / "tests" / "scenarios" / "today"
    with Subjects() as own:
        assert run(folder, own).failure is None
    assert read(folder / "outputs.json")["sensor.offer"]["state"] == "23"

    absent = live("other", tmp_path / "home", "--integration", "hue")
    assert absent.status == 2 and "has no entry of hue" in absent.err
    assert not folder.with_name("other").exists()


def test_with_no_home_it_writes_a_skeleton_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("HA_URL", "")
    monkeypatch.chdir(tmp_path)
    folder = example(tmp_path) / "blank"
    assert here("scenario", "new", "blank").status == 0
    assert contents(folder).keys() == {"config.json", "environment.json", "inputs.json"}
    assert read(folder / "environment.json")["integration"] == "battery_plan"
    for name, refusal in (("blank", "exists already"), ("../out", "cannot name a scenario")):
        done = here("scenario", "new", name)
        assert done.status == 2 and refusal in done.err
    advice = "Next: hassay scenario run 'tests/scenarios/a b' --integration min_max"
    assert advice in here("scenario", "new", "a b", "--integration", "min_max").out
