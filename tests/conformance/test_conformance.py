"""Home Assistant's demo devices and their stand-ins are sent the same commands, and must agree."""

import json
import random
import re
import tomllib
from pathlib import Path

import pytest
from conformance.differences import ABSENT, STATED, Disagreement

import realhome
from hassay.client.engines import Engines
from hassay.project.project import Project
from support import ROOT, VERSIONS, hassay, write

HERE = Path(__file__).parent
COMMANDS = tomllib.loads((HERE / "commands.toml").read_text())
CORE = "homeassistant: {time_zone: Europe/London, unit_system: metric}\nscene:\n"
NOTE = "persistent_notification.create"
NOT_FOR_ENTITIES = {"persistent_notification"}
RESULT = {"state", "passed", "error"}
ONLY_READ = ("binary_sensor", "calendar", "camera", "event", "sensor", "weather")
ANSWERING = ("calendar", "todo", "weather")  # test_helpers.py tries these


def commands_for(entity_id, actions):
    """Every command in a seeded order, with a scene saved and later restored now and then."""
    domain, chance = entity_id.partition(".")[0], random.Random(entity_id)
    listed = [
        (f"{domain}.{name}", {"entity_id": entity_id, **data})
        for name, choices in COMMANDS[domain].items()
        for data in choices
        if name in actions[domain]
    ]
    commands = chance.sample(listed * 2, len(listed) * 2)
    for at in range(len(commands) - 3, 0, -8):
        commands.insert(at + 3, ("scene.turn_on", {"entity_id": "scene.saved"}))
        commands.insert(at, ("scene.create", {"scene_id": "saved", "snapshot_entities": entity_id}))
    return commands


def drive(api, calls):
    """What each call to `demo_driver` answers."""
    common = {"type": "call_service", "domain": "demo_driver", "return_response": True}
    asked = [{**common, "service": name, "service_data": data} for name, data in calls]
    return [reply["response"] for reply in api.ask_all(asked, 600)]


def record(home, repository):
    api = home.api
    realhome.eventually(lambda: home.state("water_heater.demo_water_heater"))
    home.call("light.turn_on", entity_id="all")  # only then does a light show what it remembers
    variables = {"HA_TOKEN": home.token}
    taken = hassay("snapshot", repository, "--url", realhome.URL, env=variables)
    assert taken.status == 0, taken.err
    first = {s["entity_id"]: s for s in api.ask("get_states") if ".sun_" not in s["entity_id"]}
    actions = api.ask("get_services")
    sent = [
        {"entity": name, "action": action, "data": data}
        for name in sorted(first)
        if name.partition(".")[0] in COMMANDS
        for action, data in commands_for(name, actions)
    ]
    results = drive(api, [("command", each) for each in sent])
    devices = [n for n in first if n.partition(".")[0] in (*COMMANDS, *ONLY_READ)]
    cut_off = drive(api, [("cut_off", {"entity": name}) for name in devices])
    return {
        "first": {name: first[name] for name in devices},
        "actions": actions,
        "commands": list(zip(sent, results, strict=True)),
        "cut_off": cut_off,
    }


@pytest.fixture(scope="module", params=VERSIONS)
def demo(request, tmp_path_factory):
    """A repository with the demo home's snapshot, and what the real devices did after it."""
    folder = tmp_path_factory.mktemp("demo")
    manifest = {"domain": "demo_driver", "name": "Driver", "version": "1", "dependencies": ["demo"]}
    files = {
        "configuration.yaml": f"{CORE}demo:\ndemo_driver:\n",
        "custom_components/demo_driver/manifest.json": manifest,
        "custom_components/demo_driver/__init__.py": (HERE / "demo_driver.py").read_bytes(),
    }
    settings = f'ha_version = "{request.param}"'
    repository = write(folder / "repository", {"configuration.yaml": CORE, "hassay.toml": settings})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(realhome, "VERSION", request.param)
        home = realhome.HomeAssistant(write(folder / "live", files))
    with realhome.Network().entered():
        try:
            home.start()
            real = record(home, repository)
        finally:
            home.stop()
    return repository, real


def differences(real, own):
    """What two states or results disagree on, as (the real value, the stand-in's) by name."""
    one, other = ({**each.pop("attributes"), **each} for each in (compared(real), compared(own)))
    pairs = {key: (one.get(key, ABSENT), other.get(key, ABSENT)) for key in {*one, *other}}
    return {key: pair for key, pair in sorted(pairs.items()) if pair[0] != pair[1]}


def compared(result):
    kept = {key: result[key] for key in result.keys() & {"attributes", *RESULT}}
    if result["entity_id"].startswith(("button.", "notify.")):  # the two clocks differ
        return json.loads(re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+\+00:00", "a time", json.dumps(kept)))
    return kept


class StandIns:
    def __init__(self, home):
        self.home = home

    def state(self, entity_id):
        return self.home.states([entity_id])[entity_id]

    def command(self, entity, action, data):
        home = self.home
        home.wait(1)
        home.calls.clear()
        home.errors.clear()
        home.call(action, {}, data)
        noted = [call["data"] for call in home.calls if call["action"] == NOTE]
        passed = [note["message"][1:] for note in noted if note["title"] == entity]
        error = home.errors[0]["text"].partition(" raised: ")[2] if home.errors else None
        return {**self.state(entity), "passed": passed, "error": error}

    def follow(self, real, own):
        """What differs. Attributes are compared in the real state, and then given too."""
        name, found = real["entity_id"], differences(real, own)
        if "state" in found:
            self.home.set({name: {"state": real["state"]}})
            found = differences(real, {**own, "attributes": self.state(name)["attributes"]})
        if given := {key: real["attributes"].get(key) for key in found.keys() - RESULT}:
            self.home.set({name: {"state": real["state"], "attributes": given}})
        return found


def disagreements(repository, real):
    changes = {"trigger": "state", "entity_id": list(real["first"]), "to": None}
    data = {"title": "{{ trigger.entity_id }}", "message": "={{ trigger.to_state.state }}"}
    watcher = {"mode": "queued", "triggers": changes, "actions": {"action": NOTE, "data": data}}
    write(repository, {"configuration.yaml": f"{CORE}automation: {json.dumps([watcher])}"})
    with Engines(Project(repository)) as engines, engines.take() as engine, engine.open() as home:
        own = StandIns(home)

        def follow(cause, result, own_result):
            for about, pair in own.follow(result, own_result).items():
                yield Disagreement(result["entity_id"], cause, about, *pair, result.get("error"))

        saved = engines.project.inventory.states
        for name, state in real["first"].items():
            assert own.state(name)["state"] == saved[name]["state"], name
            yield from follow("snapshot", state, own.state(name))
            yield from follow("set", state, own.state(name))
        for sent, result in real["commands"]:
            domain, _, action = sent["action"].partition(".")
            yield from follow("scene" if domain == "scene" else action, result, own.command(**sent))
        for state in real["cut_off"]:
            home.set({state["entity_id"]: {"state": "unavailable"}})
            yield from follow("unavailable", state, own.state(state["entity_id"]))


def test_stand_ins_agree_with_the_demo_devices(demo):
    repository, real = demo
    found = list(disagreements(repository, real))
    unstated = [each for each in found if not any(stated.covers(each) for stated in STATED)]
    assert not unstated, "\n".join(map(str, unstated))
    unseen = [stated for stated in STATED if not any(map(stated.covers, found))]
    assert [stated.why for stated in unseen if not stated.is_past] == []

    # Nothing passes for want of being tried.
    for domain in {name.partition(".")[0] for name in real["first"]} & COMMANDS.keys():
        sent = [each for each in real["commands"] if each[0]["action"].startswith(f"{domain}.")]
        assert {bool(result["error"]) for _, result in sent} == {True, False}, domain
        commands = {
            name for name, said in real["actions"][domain].items() if "response" not in said
        }
        assert commands - COMMANDS[domain].keys() <= NOT_FOR_ENTITIES, domain
    assert len(real["commands"]) > 2000


def test_every_domain_with_a_model_has_commands():
    source = (ROOT / "src/hassay/engine/stand_ins/models/__init__.py").read_text()
    assert set(re.findall(r'^    "(\w+)": ', source, re.MULTILINE)) == {*COMMANDS, *ANSWERING}
