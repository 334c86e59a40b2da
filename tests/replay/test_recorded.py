"""A real Home Assistant records a short life, which is then replayed from each kind of source."""

import json
import time

from hassay.live import web
from hassay.replay.history.sources import Source, open_history
from realhome import URL, VERSION, HomeAssistant, Network, eventually
from site_under_test import commit
from support import hassay, write

CONFIGURATION = """\
homeassistant: {time_zone: Europe/London}
recorder: {commit_interval: 0, exclude: {entities: [input_boolean.unseen]}}
history:
input_boolean: {fan: , guest: , greeted: , unseen: }
counter: {boots: , rings: , chores: , presses: }
template:
  - sensor: {name: Twice, state: "{{ 2 * states('sensor.damp') | float(0) }}"}
script:
  chore:
    sequence: {action: counter.increment, entity_id: counter.chores}
automation:
  - alias: Fan on
    id: fan on
    triggers: {trigger: numeric_state, entity_id: sensor.twice, above: 140}
    actions: {action: input_boolean.turn_on, entity_id: input_boolean.fan}
  - alias: Fan off
    id: fan off
    triggers: {trigger: state, entity_id: input_boolean.fan, to: "on", for: 1}
    actions: {action: input_boolean.turn_off, entity_id: input_boolean.fan}
  - alias: Greet
    id: greet
    triggers: {trigger: state, entity_id: input_boolean.guest, to: "on"}
    actions:
      - {action: input_boolean.toggle, entity_id: input_boolean.greeted}
      - action: script.chore
  - alias: Bell
    id: bell
    triggers: {trigger: event, event_type: bell}
    actions: [{action: counter.increment, entity_id: counter.rings}, {event: rung}]
  - alias: Echo
    id: echo
    triggers: {trigger: event, event_type: rung}
    conditions: {condition: state, entity_id: input_boolean.unseen, state: "off"}
    actions: {action: persistent_notification.create, data: {message: Rung}}
  - alias: Press
    id: press
    triggers: {trigger: state, entity_id: sensor.action, to: single}
    actions: {action: counter.increment, entity_id: counter.presses}
  - alias: Boot
    id: boot
    triggers: {trigger: homeassistant, event: start}
    actions: {action: counter.increment, entity_id: counter.boots}
"""
# Boot 2, Fan on 3, Fan off 3, Greet 3, Bell 1, Echo 1, Press 3, and a script that a person ran 1.
CALLS = 17


def live_a_little(home):
    def damp(value):
        web.request(URL, "/api/states/sensor.damp", home.token, {"state": value})

    for peak in (75, 90, 72):
        damp(50)
        damp(peak)
        eventually(lambda: home.state("input_boolean.fan")["state"] == "off")
        time.sleep(1.5)
    home.call("input_boolean.turn_on", entity_id="input_boolean.guest")
    for state in 3 * ("", "single"):
        web.request(URL, "/api/states/sensor.action", home.token, {"state": state})
    home.call("script.chore")
    home.api.ask("fire_event", event_type="bell")
    eventually(lambda: home.state("counter.chores")["state"] == "2")
    damp(50)
    home.api.restart(120)
    home.wait()
    eventually(lambda: home.state("counter.boots")["state"] == "2")
    damp(50)
    web.request(URL, "/api/states/sensor.action", home.token, {"state": ""})


def test_a_real_recording_is_reproduced_from_each_source(tmp_path):
    live = write(tmp_path / "host/config", {"configuration.yaml": CONFIGURATION})
    settings = f'ha_version = "{VERSION}"\n[deploy]\nfolder = {json.dumps(str(live))}\n'
    repository = tmp_path / "repository"
    commit(repository, {"configuration.yaml": CONFIGURATION, "hassay.toml": settings})
    home, database = HomeAssistant(live), live / "home-assistant_v2.db"
    hassay("check", repository)  # fills the cache while there is a network

    def replay(*source, **variables):
        run = hassay("replay", repository, "--format", "json", *source, env=variables)
        assert run.status == 0, run.out + run.err
        return run.json

    def calls(report):
        return [(d["side"], d["action"], d["source"]) for d in report["differences"]]

    with Network().entered():
        try:
            home.start()
            live_a_little(home)
            home.api.ask("backup/generate", agent_ids=["backup.local"], password="KEY")
            backup = eventually(lambda: next(live.glob("backups/*.tar"), None))
            eventually(lambda: home.api.ask("backup/info")["state"] == "idle")

            unchanged = replay("--history", database)
            assert unchanged["differences"] == unchanged["findings"] == []
            assert "the two versions are the same" in unchanged["skipped"][0]["why"]
            assert set(unchanged["fidelity"].values()) == {CALLS}
            assert f"{CALLS} of {CALLS} recorded calls (100%)" in " ".join(unchanged["summary"])

            raised = {"configuration.yaml": CONFIGURATION.replace("above: 140", "above: 160")}
            write(repository, raised)
            expected = 2 * [
                ("base", "input_boolean.turn_on", "automation.fan_on"),
                ("base", "input_boolean.turn_off", "automation.fan_off"),
            ]
            assert calls(replay("--history", backup, HA_BACKUP_KEY="KEY")) == expected
            fetched = replay("--url", URL, "--days", "1", HA_TOKEN=home.token)
            assert calls(fetched) == expected
            assert "input_boolean.unseen" in [skip["what"] for skip in fetched["skipped"]]
            with open_history(Source(home.api, 1)) as history:
                rows = [*history.opening(["sensor.action"]), *history.changes(["sensor.action"])]
                assert [row.state for row in rows] == [*3 * ("", "single"), ""]

            commit(repository)
            variables = {"HA_URL": URL, "HA_TOKEN": home.token}
            dry = hassay("deploy", repository, "--dry-run", "--replay", env=variables)
            assert "Fan on: 2 calls no longer happen" in dry.out, dry.out + dry.err
            assert "above: 140" in (live / "configuration.yaml").read_text()

            renamed = tmp_path / "renamed"
            commit(renamed, {"configuration.yaml": CONFIGURATION, "hassay.toml": settings})
            for command in (["deploy", "--dry-run"], ["check", "--tier", "3"]):
                write(renamed, {"configuration.yaml": CONFIGURATION.replace("Twice", "Double")})
                run = hassay(*command, renamed, env=variables)
                assert run.status == 1 and "sensor.twice no longer exists" in run.out, run.out
                write(renamed, {"configuration.yaml": CONFIGURATION})
                assert hassay("snapshot", renamed, env=variables).status == 0

            home.api.ask("fire_event", event_type="bell")  # only the write-ahead log has this
            eventually(lambda: home.state("counter.rings")["state"] == "2")
            time.sleep(2)
        finally:
            home.stop()

    (live / "home-assistant_v2.db-shm").unlink()
    before = {path: path.read_bytes() for path in live.glob("home-assistant_v2.db*")}
    report = replay("--history", database, "--base", "HEAD~1")
    assert calls(report) == expected
    assert report["fidelity"]["reproduced"] == report["fidelity"]["recorded"] == CALLS + 2
    assert before == {path: path.read_bytes() for path in live.glob("home-assistant_v2.db*")}
