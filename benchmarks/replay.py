"""Replays a synthetic week, leaving out what nothing reads, against feeding the engine everything.

The larger database takes about a gigabyte in the temporary folder.
"""

import json
import random
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from measuring import HASSAY, Cost, measure
from targets import judged

START, WEEK = 1_781_478_000, 7 * 86_400
ROOMS, SENSORS = 20, 600
CHANGES = 1_000_000
# The recorder's tables and indexes, less the columns that it no longer uses.
SCHEMA = """
CREATE TABLE states_meta (metadata_id INTEGER PRIMARY KEY, entity_id);
CREATE TABLE state_attributes (attributes_id INTEGER PRIMARY KEY, shared_attrs);
CREATE TABLE states (state_id INTEGER PRIMARY KEY, metadata_id INTEGER, state,
    last_updated_ts FLOAT, last_changed_ts, attributes_id, context_id_bin, context_user_id_bin);
CREATE TABLE event_types (event_type_id INTEGER PRIMARY KEY, event_type);
CREATE TABLE event_data (data_id INTEGER PRIMARY KEY, shared_data);
CREATE TABLE events (event_id INTEGER PRIMARY KEY, event_type_id, data_id, time_fired_ts FLOAT,
    context_id_bin, context_user_id_bin, context_parent_id_bin);
INSERT INTO state_attributes VALUES (1, '{"unit_of_measurement": "W"}');
"""
INDEXES = """
CREATE INDEX by_time ON states (last_updated_ts);
CREATE INDEX by_entity ON states (metadata_id, last_updated_ts);
"""
NOISE = """
WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :count)
INSERT INTO states (metadata_id, state, last_updated_ts, attributes_id)
SELECT :first + n % :sensors, CAST(n / :sensors % 997 AS TEXT), :start + n * :step, 1 FROM numbers
"""
READ = [f"{kind}_{n}" for kind in ("binary_sensor.motion", "sensor.lux") for n in range(ROOMS)]
NAMES = [*READ, *(f"sensor.power_{n}" for n in range(SENSORS))]


def write_home(folder: Path, minutes: int) -> None:
    automations = []
    for room in range(ROOMS):
        motion = {"trigger": "state", "entity_id": f"binary_sensor.motion_{room}"}
        dark = {"condition": "numeric_state", "entity_id": f"sensor.lux_{room}", "below": 50}
        quiet = {"minutes": minutes if room == 0 else 5}
        for verb, trigger, conditions in (
            ("on", {**motion, "to": "on"}, [dark]),
            ("off", {**motion, "to": "off", "for": quiet}, []),
        ):
            action = {"action": f"light.turn_{verb}", "entity_id": f"light.room_{room}"}
            automations.append(
                {
                    "alias": f"Room {room} {verb}",
                    "triggers": [trigger],
                    "conditions": conditions,
                    "actions": [action],
                }
            )
    fixtures = folder / "tests" / "fixtures"
    fixtures.mkdir(parents=True, exist_ok=True)
    lights = (f"light.room_{room}" for room in range(ROOMS))
    (fixtures / "entities.txt").write_text("\n".join([*NAMES, *lights]))
    (folder / "hassay.toml").write_text('ha_version = "2026.12.2"\n')
    (folder / "configuration.yaml").write_text(json.dumps({"automation": automations}, indent=1))


def write_history(path: Path, changes: int) -> int:
    """Gives how many of the changes are of entities that the home reads."""
    chance, rows = random.Random(0), []
    for key, name in enumerate(READ):
        moments = sorted(START + chance.uniform(0, WEEK) for _ in range(changes // 2000))
        for index, moment in enumerate(moments):
            state = ("on", "off")[index % 2] if "motion" in name else str(chance.randrange(100))
            rows.append((key, state, moment))
    noise = changes - len(rows)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA journal_mode = OFF; {SCHEMA}")
        db.executemany("INSERT INTO states_meta VALUES (?, ?)", enumerate(NAMES))
        db.executemany(
            "INSERT INTO states (metadata_id, state, last_updated_ts) VALUES (?,?,?)", rows
        )
        sizes = {"count": noise, "first": len(READ), "sensors": SENSORS}
        db.execute(NOISE, {**sizes, "start": START, "step": WEEK / noise})
        db.executescript(INDEXES)
    return len(rows)


def replayed(label: str, folder: Path, history: Path, *options: str) -> tuple[object, Cost]:
    cost = measure([*HASSAY, "replay", folder, "--history", history, "--format", "json", *options])
    differences = json.loads(cost.output[cost.output.index("{") :])["differences"]
    assert differences, cost.output[-3000:]
    print(
        f"{label:22}{cost.seconds:7.1f} s{cost.megabytes:6.0f} MB{len(differences):6} differences"
    )
    return differences, cost


def run() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        folder, small, large = (Path(scratch, name) for name in ("home", "small.db", "large.db"))
        write_home(folder, 5)
        identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
        for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "Start")):
            subprocess.run(["git", *identity, *arguments], cwd=folder, check=True)
        write_home(folder, 10)
        measure([*HASSAY, "check", folder])
        read = write_history(small, CHANGES)
        print(f"{read:,} of {CHANGES:,} changes are of the {len(READ)} entities that it reads")
        differences, usual = replayed("what the home reads", folder, small)
        same, everything = replayed("everything", folder, small, "--feed-all")
        assert same == differences, "the results differ"
        write_history(large, CHANGES * 10)
        _, larger = replayed("ten times the changes", folder, large)
    is_fast = judged("times as fast as feeding all", everything.seconds / usual.seconds, least=3)
    return judged("memory at ten times", larger.megabytes / usual.megabytes, most=1.25) and is_fast
