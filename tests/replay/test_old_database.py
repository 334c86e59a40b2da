"""A database as it is after weeks of use: purged, filtered, and with a restart in the middle."""

import sqlite3
from contextlib import closing

import pytest
from recordings import START, database

from hassay.base.errors import CannotRun
from hassay.diff.changes.counterparts import counterparts
from hassay.project.checkout import checked_out
from hassay.project.project import Project
from hassay.replay.history.sources import Source, open_history
from hassay.replay.run import Options, replay
from hassay.report.formats import render
from site_under_test import commit
from support import LATEST, write

CHIME = {"domain": "script", "service": "chime"}
STATES = [
    (0, "sensor.power", "1"),
    (1, "binary_sensor.door", "on", -500),  # only an attribute changes
    (2, "binary_sensor.door", "off"),
    (3, "binary_sensor.door", "on"),
    (4, "input_text.door_pin", "80412"),
    (5.02, "input_boolean.away", "on"),  # on for weeks, and written again by the restart
    (7, "binary_sensor.door", "off"),
    (8, "sensor.power", "2"),
]
EVENTS = [
    (1.5, "call_service", CHIME, None),  # an automation's, which the recorder leaves out
    (2.5, "call_service", CHIME, b"a person"),
    (5, "homeassistant_stop", {}, None),
    (5.05, "homeassistant_started", {}, None),
]
HOME = """
homeassistant: {time_zone: UTC}
input_boolean: {away: }
input_text: {door_pin: }
input_number: {level: {min: 0, max: 50}}
script:
  chime: {sequence: {action: notify.phone, data: {message: OLD chime}}}
automation:
  - triggers: {trigger: time, at: "01:30:00"}
    actions: {action: script.chime}
  - triggers: {trigger: state, entity_id: binary_sensor.door, to: "on"}
    conditions: {condition: state, entity_id: input_boolean.away, state: "on"}
    actions: {action: notify.phone, data: {message: OLD door}}
  - triggers: {trigger: time, at: "02:00:00"}
    actions: {action: notify.phone, data: {message: "{{ 'broken all along' | float }}"}}
  - alias: Tell
    triggers: {trigger: state, entity_id: input_text.door_pin}
    actions: {action: notify.phone, data: {message: "OLD {{ trigger.to_state.state }} opens it"}}
  - alias: Level
    triggers: [{trigger: time, at: "06:00:00"}]
    actions: {action: input_number.set_value, data: {entity_id: input_number.level, value: 20}}
  - alias: Late
    triggers: {trigger: state, entity_id: binary_sensor.door, to: "off"}
    conditions: "{{ now().hour == 7 }}"
    actions: [{delay: "00:30:00"}, {action: light.turn_off, entity_id: light.hall}]
"""
CHANGED = "# A line that moves all the others\n" + (
    HOME.replace("OLD", "NEW")
    .replace("value: 20", "value: 20.0")
    .replace('"06:00:00"}]', '"06:00:00"}, {trigger: event, event_type: never}]')
    .replace("00:30:00", "03:30:00")
)


def project(folder, configuration):
    return Project(write(folder, {"configuration.yaml": configuration}), LATEST)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    history = database(folder / "h.db", STATES, EVENTS, runs=(-700, 5.01))
    sides = project(folder / "base", HOME), project(folder / "head", CHANGED)
    return replay(*sides, Options(Source(history), "both"))


def told(report, word):
    """When the head sent this, and the base did not."""
    sent = (one for one in report.differences if one.side == "head")
    return [one.time[11:16] for one in sent if word in one.data.get("message", "")]


def test_the_days_before_the_first_restart_are_replayed(report):
    assert report.period == ("2026-06-15T00:00:00+00:00", "2026-06-15T08:00:00+00:00")


def test_a_state_that_is_older_than_the_purge_holds_from_the_start(report):
    assert told(report, "door") == ["03:00"]


def test_a_call_of_an_unrecorded_automation_is_not_replayed_as_a_persons(report):
    assert told(report, "chime") == ["01:30", "02:30"]


def test_automations_with_no_id_or_alias_are_kept_apart_and_keep_their_old_errors(report):
    assert report.findings == []
    unnamed = [effect.place for effect in report.effects if effect.name.startswith("the auto")]
    assert unnamed == ["configuration.yaml:10", "configuration.yaml:12"]


def test_a_call_put_off_for_hours_past_the_end_has_moved_and_20_is_20_point_0(report):
    sentences = {effect.name: effect.sentence for effect in report.effects}
    assert sentences["Late"] == "1 call, 3 hours later"
    assert "Level" not in sentences


def test_a_changed_trigger_that_never_fired_is_listed(report):
    (skip,) = (skip for skip in report.skipped if "configuration.yaml" in skip.what)
    assert skip.why == "the history never reached its changed trigger at configuration.yaml:21"


def test_a_code_that_a_helper_holds_is_masked(report):
    assert told(report, "NEW *** opens it") == ["04:00"]
    assert "80412" not in render(report, "json")


def test_a_history_that_stirs_nothing_is_no_pass(tmp_path):
    """Every database holds events, and changes of devices, that nothing listens to."""
    states = [(0, "light.other", "on"), (1, "light.other", "off")]
    history = database(tmp_path / "h.db", states, [(0.5, "themes_updated", {}, None)])
    write(tmp_path, {"tests/fixtures/entities.txt": "light.other"})
    sides = [project(tmp_path, HOME.partition("automation:")[0]) for _ in range(2)]
    with pytest.raises(CannotRun, match="nothing to replay: no entity that the home reads"):
        replay(*sides, Options(Source(history), "both"))


def test_the_log_is_found_through_a_link_to_the_database(tmp_path):
    with closing(sqlite3.connect(database(tmp_path / "h.db", STATES))) as live:
        live.execute("PRAGMA journal_mode = WAL")
        live.execute("UPDATE states SET last_updated_ts = last_updated_ts + 60")
        live.commit()
        (tmp_path / "link").symlink_to(tmp_path / "h.db")
        with open_history(Source(tmp_path / "link")) as history:
            assert history.start == START + 60


def test_an_automation_is_known_through_a_new_id_a_new_alias_or_a_new_place(tmp_path):
    def routines(name, *entries):
        return project(tmp_path / name, {"automation": entries}).routines

    old = routines(
        "a", {"alias": "A", "mode": 1}, {"alias": "B", "mode": 2}, {"mode": 3}, {"id": 1}
    )
    new = routines(
        "b", {"mode": 4}, {"mode": 3}, {"alias": "C", "mode": 2}, {"id": 2, "alias": "A"}
    )
    found = counterparts(old, new)
    assert [found.get(routine) for routine in old] == [new[3], new[2], new[1], None]


def test_the_base_meets_the_working_trees_devices_and_interpreter(tmp_path):
    files = {"configuration.yaml": "sun:", "hassay.toml": 'python = "env/bin/python"'}
    commit(tmp_path, {**files, "tests/fixtures/entities.txt": "light.old"})
    (tmp_path / "tests/fixtures/entities.txt").unlink()
    with checked_out(Project(tmp_path), "HEAD", None) as base:
        assert not base.inventory.exists("light.old")
        assert base.root / base.settings.python == tmp_path / "env/bin/python"
