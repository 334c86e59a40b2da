"""Small recorder databases, written by hand."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

START, HOUR = datetime(2026, 6, 15, tzinfo=UTC).timestamp(), 3600
# The columns that are read, under the recorder's names. test_recorded.py has the real thing.
SCHEMA = """
CREATE TABLE states_meta (metadata_id, entity_id, UNIQUE (entity_id));
CREATE TABLE state_attributes (attributes_id, shared_attrs);
CREATE TABLE states (state_id INTEGER PRIMARY KEY, metadata_id, state, last_updated_ts,
    last_changed_ts, attributes_id, context_id_bin, context_user_id_bin);
CREATE TABLE event_types (event_type_id, event_type);
CREATE TABLE event_data (data_id, shared_data);
CREATE TABLE events (event_id, event_type_id, data_id, time_fired_ts, context_id_bin,
    context_user_id_bin, context_parent_id_bin);
CREATE TABLE recorder_runs (start);
"""


def database(path, states, events=(), runs=()):
    """Times are hours from the start.

    A state's fourth value is its attributes, or when it last changed. Events at one time share a
    context, and an event's fifth value is the time of the one that caused it.
    """
    names = sorted({name for _, name, *_ in states})
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        db.executemany("INSERT INTO states_meta VALUES (?, ?)", enumerate(names))
        for n, (hour, name, state, *rest) in enumerate(states):
            attributes = rest.pop() if rest and isinstance(rest[0], dict) else {}
            changed = START + rest[0] * HOUR if rest else None
            db.execute("INSERT INTO state_attributes VALUES (?, ?)", (n, json.dumps(attributes)))
            row = (names.index(name), state, START + hour * HOUR, changed, n)
            db.execute("INSERT INTO states VALUES (NULL, ?, ?, ?, ?, ?, NULL, NULL)", row)
        for n, (hour, kind, data, user, *cause) in enumerate(events):
            db.execute("INSERT INTO event_types VALUES (?, ?)", (n, kind))
            db.execute("INSERT INTO event_data VALUES (?, ?)", (n, json.dumps(data)))
            parent = str(cause[0]).encode() if cause else None
            row = (n, n, n, START + hour * HOUR, str(hour).encode(), user, parent)
            db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        for hour in runs:
            begun = datetime.fromtimestamp(START + hour * HOUR, UTC)
            db.execute("INSERT INTO recorder_runs VALUES (?)", (f"{begun:%F %T.%f}",))
    return path
