"""A real Home Assistant is given one of each helper through its API. The engine must agree."""

import json
import re
import time
import urllib.request
from datetime import datetime
from urllib.error import HTTPError

import pytest
from conformance.helper_flows import FLOWS, HEAT, INPUTS, LEAD_IN, MADE_UP, QUESTIONS, STORED

import realhome
from hassay.client.engines import Engines
from hassay.ha.domains import FLOW_HELPERS
from hassay.project.project import Project
from hassay.snapshot.reading.capture import capture
from support import hassay, write

ZONES_AT = {"home": ["zone.home"], "Work": ["zone.work"], "not_home": []}
RENAMED = {
    "climate.decorative_lights_heating": "climate.heating",
    "sensor.outside_temperature_capped": "sensor.capped",
}
INTEGRAL = "sensor.power_consumption_used"
CORE = "homeassistant: {time_zone: Europe/London, unit_system: metric}\n"
# The two clocks differ by the time that a request takes, and ids are random.
A_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+[+-]\d\d:\d\d")
AN_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# A snapshot hides places, and a group's event types are in no order. A class is copied from a
# source at set-up, if that has loaded first.
NOT_COMPARED = {"latitude", "longitude", "gps_accuracy", "event_types", "device_class"}


class Live:
    def __init__(self, folder):
        self.repository = write(folder / "repository", {"configuration.yaml": CORE})
        files = {
            "configuration.yaml": f"{CORE}demo:\nrecorder: {{commit_interval: 0}}\nschedule:\n"
        }
        self.home = realhome.HomeAssistant(write(folder / "live", files))
        (self.package,) = self.home.environment.folder.glob("lib/*/site-packages/homeassistant")
        for domain in sorted({domain for domain, _ in FLOWS}):
            manifest = json.loads((self.package / f"components/{domain}/manifest.json").read_text())
            if manifest.get("requirements"):
                self.home.environment.install(manifest["requirements"])
        self.network = realhome.Network()

    def post(self, path, body):
        headers = {"Authorization": f"Bearer {self.home.token}"}
        request = urllib.request.Request(realhome.URL + path, json.dumps(body).encode(), headers)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with self.network.entered():
                return json.load(opener.open(request))
        except HTTPError as error:
            pytest.fail(f"{body}: {error.read()}")

    def ask(self, kind, **fields):
        with self.network.entered():
            return self.home.api.ask(kind, **fields)

    def states(self):
        return {state["entity_id"]: state for state in self.ask("get_states")}

    def make(self, domain, answers):
        flows = "/api/config/config_entries/flow"
        step = self.post(flows, {"handler": domain})
        for answer in answers:
            if "next_flow" in step:
                flows = "/api/config/config_entries/subentries/flow"
                step = {"flow_id": step["next_flow"][1]}
            step = self.post(f"{flows}/{step['flow_id']}", answer)
        assert step["type"] == "create_entry", (domain, step)

    def rename(self, old, new):
        self.ask("config/entity_registry/update", entity_id=old, new_entity_id=new)

    def call(self, action, data, **options):
        domain, service = action.split(".")
        return self.ask(
            "call_service", domain=domain, service=service, service_data=data, **options
        )

    def snapshot(self, *source):
        with self.network.entered():
            taken = hassay("snapshot", self.repository, *source, env={"HA_TOKEN": self.home.token})
        assert taken.status == 0, taken.err
        return taken


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    live = Live(tmp_path_factory.mktemp("helpers"))
    try:
        with live.network.entered():
            live.home.start()
        realhome.eventually(lambda: "weather.demo_weather_north" in live.states())
        for domain, answers in FLOWS:
            live.make(domain, answers)
        for old, new in RENAMED.items():
            live.rename(old, new)
        for domain, item in STORED.items():
            live.ask(f"{domain}/create", **item)
        with live.network.entered():
            live.home.restart()  # which writes all to `.storage`
        live.snapshot("--storage", live.home.folder / ".storage")
        yield live
    finally:
        live.home.stop()


def alike(value):
    text = re.sub(r"(?<=-\d\d) (?=[\d:.]+[+-]\d)", "T", json.dumps(value))
    return json.loads(AN_ID.sub("an id", A_TIME.sub("a time", text)))


def shown(state):
    attributes = {k: v for k, v in state["attributes"].items() if k not in NOT_COMPARED}
    return alike({**attributes, "state": state["state"]})


def paths(value, within=()):
    """Each key of a response with the kind of its value, less the entities that a command found."""
    yield *within, float if type(value) is int else type(value)
    if isinstance(value, dict):
        for key, child in value.items():
            yield from paths([] if key == "success" else child, (*within, key))
    elif isinstance(value, list):
        for child in value:
            yield from paths(child, within)


def is_close(one, other):
    try:
        return float(one) == pytest.approx(float(other), rel=1e-3, abs=1e-3)
    except (TypeError, ValueError):
        return one == other


class Both:
    """Gives each input to the real home, and then to the engine at the same time by its clock."""

    def __init__(self, live, home):
        self.live, self.home = live, home

    def take(self, given):
        if "action" in given:
            self.live.call(**given)
            self.home.call(given["action"], {}, given["data"])
            return
        before = self.live.states()
        for name, state in given.items():
            attributes = before[name]["attributes"]
            if name.startswith("device_tracker."):
                attributes = {"source_type": "gps", "in_zones": ZONES_AT[state]}
            real = self.live.post(f"/api/states/{name}", {"state": state, "attributes": attributes})
            ahead = datetime.fromisoformat(real["last_updated"]) - self.home.now
            self.home.wait(ahead.total_seconds())
            self.home.set({name: {"state": state}})

    def differences(self, names):
        """The real home is given time to finish."""
        own, deadline = self.home.states(names), time.monotonic() + 20
        while True:
            real = self.live.states()
            found = [
                (name, key, one.get(key), other.get(key))
                for name in names
                for one, other in [(shown(real[name]), shown(own[name]))]
                for key in sorted({*one, *other})
                if not is_close(one.get(key), other.get(key))
            ]
            if not found or time.monotonic() > deadline:
                return found
            time.sleep(0.05)


def test_there_is_a_flow_for_each_of_home_assistants_helpers(live):
    listed = json.loads((live.package / "generated/integrations.json").read_text())["helper"]
    made_by_flow = {domain for domain, about in listed.items() if about["config_flow"]}
    assert made_by_flow - FLOW_HELPERS == {"otp"}
    assert {domain for domain, _ in FLOWS} >= FLOW_HELPERS
    for domain in ("template", "group"):
        menu = live.post("/api/config/config_entries/flow", {"handler": domain})["menu_options"]
        assert set(menu) == {answers[0]["next_step_id"] for d, answers in FLOWS if d == domain}


def test_the_engine_gives_the_same_states_for_the_same_inputs(live):
    registry = live.ask("config/entity_registry/list")
    helpers = [e["entity_id"] for e in registry if e["platform"] in {*FLOW_HELPERS, *STORED}]
    helpers.remove("image.template_image")  # a snapshot hides its address
    # Stored files list no actions, so the engine has those that the configuration names.
    script = json.dumps({"ask": {"sequence": [{"action": one["action"]} for one in MADE_UP]}})
    write(live.repository, {"configuration.yaml": f"{CORE}script: {script}"})
    names = [*helpers, "todo.chores", "calendar.bins"]
    with Engines(Project(live.repository)) as engines, engines.take() as engine:
        assert set(helpers) - {"person.owner"} <= engines.world["computed"].keys()
        engine.prepare()
        # Stored files have the states of few devices.
        devices = {
            name: {"state": state["state"], "attributes": state["attributes"]}
            for name, state in live.states().items()
            if name in engines.world["stand_ins"]
        }
        with engine.open(datetime.now().astimezone().isoformat(), devices) as home:
            both = Both(live, home)
            for given in LEAD_IN:
                both.take(given)
            # The real integral has gone on since the snapshot.
            home.set({INTEGRAL: {"state": live.states()[INTEGRAL]["state"]}})
            seen = {name: set() for name in names}
            for given in INPUTS:
                both.take(given)
                assert both.differences(names) == [], given
                for name, state in home.states(names).items():
                    seen[name].add(state["state"])
            for asked in QUESTIONS:
                real = live.call(**asked, return_response=True)["response"]
                assert alike(home.call(asked["action"], {}, asked["data"])) == alike(real)
            for asked in MADE_UP:
                real = live.call(**asked, return_response=True)["response"]
                own = home.call(asked["action"], {}, asked["data"])
                assert set(paths(real)) <= set(paths(own)), asked
            assert home.errors == []

    # Nothing agrees for want of being moved.
    assert sorted(name for name, states in seen.items() if len(states) < 2) == [
        *("binary_sensor.all_day", "calendar.bins", "calendar.group_calendar", "person.owner"),
        *("schedule.comfort", "sensor.die"),
    ]


def test_what_the_api_shows_whole_is_what_is_stored(live):
    entries = json.loads(live.home.stored("core.config_entries"))["data"]["entries"]
    stored = {entry["entry_id"]: entry["options"] for entry in entries}
    with live.network.entered():
        shown = [e for e in capture(live.home.api)["config_entries"] if "partial" in e]
    assert {e["domain"] for e in shown if e["partial"]} == {
        *("bayesian", "compensation", "generic_thermostat", "integration", "trend"),
        "utility_meter",
    }
    whole = {e["entry_id"]: e["options"] for e in shown if not e["partial"]}
    assert whole == {entry_id: stored[entry_id] for entry_id in whole}


def test_a_rename_is_followed_to_every_place_that_it_breaks(live):
    automation = {"triggers": {"trigger": "state", "entity_id": HEAT}, "actions": {"event": "e"}}
    automation |= {"id": "a", "alias": "A"}
    write(live.repository, {"configuration.yaml": f"{CORE}automation: [{json.dumps(automation)}]"})

    def unknown():
        found = hassay("check", live.repository, "--format", "json").json["findings"]
        return [finding for finding in found if finding["severity"] == "error"]

    def naming(entity_id):
        entries = json.loads(live.home.stored("core.config_entries"))["data"]["entries"]
        return {e["title"] for e in entries if re.search(rf"{entity_id}\b", str(e["options"]))}

    assert unknown() == []
    live.rename(HEAT, "sensor.garden")
    # Home Assistant mends some kinds of helper itself, and leaves the rest.
    realhome.eventually(lambda: naming("sensor.garden"))
    taken = live.snapshot("--url", realhome.URL)
    broken = naming(HEAT)
    assert {"template sensor", "group sensor", "Most"} <= broken
    assert "Heating" in naming("sensor.garden")
    assert re.search(rf"{HEAT}\b.*sensor.garden", taken.out)

    found = unknown()
    assert {finding["file"] for finding in found} == {
        "configuration.yaml",
        *(f"Settings > Helpers > {title}" for title in broken),
    }
    assert all("sensor.garden" in json.dumps(finding) for finding in found)
