"""The recorder's SQLite database. It is only ever read, and may be in use."""

import heapq
import json
import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hassay.base.disk import says_disk_is_full
from hassay.base.errors import CannotRun
from hassay.ha.domains import ANY_ENTITYS_STATES
from hassay.replay.history import Change, Event, History

_STATES = """
    SELECT last_updated_ts, metadata_id, state, attributes_id, context_id_bin, context_user_id_bin
    FROM states WHERE {} ORDER BY last_updated_ts {}"""
_EVENTS = """
    SELECT time_fired_ts, types.event_type, shared_data, context_id_bin, context_parent_id_bin
    FROM events JOIN event_types types USING (event_type_id) LEFT JOIN event_data USING (data_id)
    WHERE {} ORDER BY time_fired_ts, event_id"""
_RUNS = (
    "SELECT (julianday(start) - 2440587.5) * 86400 AS time, '' FROM recorder_runs WHERE time > ?"
)
_FIRST_ROW_WITHIN = 600  # seconds from the recorder's start


@contextmanager
def open_recorder(path: Path, name: str, days: float | None) -> Iterator[History]:
    path = path.resolve()  # the log is beside the file, not beside a link to it
    log, index = (path.with_name(path.name + ending) for ending in ("-wal", "-shm"))
    try:
        with TemporaryDirectory(prefix="hassay-") as folder:
            # Even to read, SQLite would make whichever of those two files is missing.
            if log.exists() and not index.exists():
                path = _copy(name, Path(folder), log, path)
            mode = "mode=ro" if log.exists() else "immutable=1"
            with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as db:
                db.execute("BEGIN")  # one view of it, however long the replay takes
                yield Recorder(db, name, days)
    except sqlite3.Error as error:
        if says_disk_is_full(str(error)):
            raise
        why = "it is cut off or damaged; copy it with its -wal file, or from a backup"
        if str(error).startswith("no such"):
            why = "it is no recorder database of Home Assistant 2023.4 or later"
        raise CannotRun(f"{name}: {why} ({error})") from None


def _copy(name: str, folder: Path, log: Path, database: Path) -> Path:
    try:
        shutil.copyfile(log, folder / log.name)
        return Path(shutil.copyfile(database, folder / database.name))
    except OSError as error:
        raise CannotRun(f"{name}: it and its -wal file cannot be copied: {error}") from None


class Recorder(History):
    has_contexts = True

    def __init__(self, db: sqlite3.Connection, name: str, days: float | None) -> None:
        self.name, self._db = name, db
        self._names = dict(db.execute("SELECT metadata_id, entity_id FROM states_meta"))
        self.entity_ids = set(self._names.values())
        self._attributes = lru_cache(4096)(self._load_attributes)
        first, last = (
            self._one(f"SELECT {f}(last_updated_ts) FROM states") for f in ("min", "max")
        )
        self.cover(first, last and max(last, self._latest_event()), days)
        self.downtimes = [(down, up) for down, up in self._downtimes(first) if up >= self.start]
        if self.downtimes and self.downtimes[0][0] <= self.start:  # it opens with a start-up
            self.start = self.downtimes[0][1]
            self.downtimes[0] = (self.start, self.start)

    def opening(self, wanted: Collection[str]) -> list[Change]:
        query = _STATES.format("metadata_id = ? AND last_updated_ts <= ?", "DESC LIMIT 1")
        rows = (
            self._db.execute(query, (key, self.start)).fetchone() or self._held_all_along(key)
            for key in self._names
        )
        return list(self._changes(filter(None, rows)))

    def _held_all_along(self, key: int) -> Any:
        """A purge leaves no row of a state that has not changed since. A later row may show it:
        one in which only attributes change, or the one that a restart writes.
        """
        first, changed = self._db.execute(
            "SELECT min(last_updated_ts), last_changed_ts FROM states WHERE metadata_id = ?", (key,)
        ).fetchone()
        if changed and changed <= self.start:
            until = first
        else:
            until = next((up for down, up in self.downtimes if first and down <= first <= up), 0)
        where = "metadata_id = ? AND last_updated_ts <= ? AND state NOT IN (?, ?)"
        values = (key, until, *ANY_ENTITYS_STATES)
        return self._db.execute(_STATES.format(where, "LIMIT 1"), values).fetchone()

    def changes(self, wanted: Collection[str]) -> Iterator[Change]:
        keys = ",".join(str(int(key)) for key, name in self._names.items() if name in wanted)
        where = f"metadata_id IN ({keys}) AND last_updated_ts > ?"
        return self._changes(self._db.execute(_STATES.format(where, ", state_id"), (self.start,)))

    def holds_event(self, event_type: str) -> bool:
        return bool(self._one("SELECT 1 FROM event_types WHERE event_type = ?", event_type))

    def records(self, wanted: Collection[str]) -> Iterator[Change | Event]:
        where = "time_fired_ts > ?"
        if not self._has_automations():
            # Many recorders leave automations out. Their calls would pass for a person's.
            where += " AND (types.event_type != 'call_service' OR context_user_id_bin NOT NULL)"
        # What start-up automations call is recorded just before Home Assistant has started.
        events = self._db.execute(_EVENTS.format(where), (self._events_from,))
        parsed = (Event(time, kind, _parsed(data), *rest) for time, kind, data, *rest in events)
        return heapq.merge(parsed, self.changes(wanted), key=itemgetter(0))

    @property
    def _events_from(self) -> float:
        return self.start - ((self.start, self.start) in self.downtimes)

    def _changes(self, rows: Iterator[Any]) -> Iterator[Change]:
        for time, key, state, attributes, context, user in rows:
            if state is not None:  # an entity that is removed has none
                yield Change(
                    time, self._names[key], state, self._attributes(attributes), context, user
                )

    def _load_attributes(self, key: int | None) -> dict[str, Any]:
        query = "SELECT shared_attrs FROM state_attributes WHERE attributes_id = ?"
        return _parsed(self._one(query, key))

    def _has_automations(self) -> bool:
        has_run = self._one("SELECT 1 FROM event_types WHERE event_type = 'automation_triggered'")
        return has_run or any(name.startswith("automation.") for name in self.entity_ids)

    def _latest_event(self) -> float:
        return float(self._one("SELECT max(time_fired_ts) FROM events") or 0)

    def _downtimes(self, first: float) -> Iterator[tuple[float, float]]:
        """After a crash there is no stop, and the recorder's own start is the first sign."""
        marks = "types.event_type IN ('homeassistant_stop', 'homeassistant_started')"
        times = [(time, kind) for time, kind, *_ in self._db.execute(_EVENTS.format(marks))]
        if self._one("SELECT 1 FROM sqlite_master WHERE name = 'recorder_runs'"):
            # A purge keeps the run that it cuts into, but not the event that says it had started.
            times += self._db.execute(_RUNS, (first - _FIRST_ROW_WITHIN,))
        down = None
        for time, kind in sorted(times):
            down = down or time
            if kind == "homeassistant_started":
                yield down, time
                down = None

    def _one(self, query: str, *values: Any) -> Any:
        return (self._db.execute(query, values).fetchone() or [None])[0]


def _parsed(text: str | None) -> dict[str, Any]:
    try:
        value = json.loads(text or "{}")
    except ValueError:  # as the recorder itself takes it
        return {}
    return value if isinstance(value, dict) else {}
