"""History that arrives entity by entity, put in order of time on disk."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator

from hassay.ha.domains import REPORTING, domain_of
from hassay.replay.history import Change, Event, History


class Spool(History):
    def __init__(self, name: str) -> None:
        self.name = name
        self._db = sqlite3.connect("")  # a temporary file, which goes with the connection
        self._db.execute("CREATE TABLE changes (time, is_commanded, entity_id, state, attributes)")

    def close(self) -> None:
        self._db.close()

    def add(self, changes: Iterable[Change]) -> None:
        # Within one instant, what is sensed comes before what may be an answer to it.
        rows = (
            (time, domain_of(name) not in REPORTING, name, state, json.dumps(attributes))
            for time, name, state, attributes, *_ in changes
        )
        self._db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)

    def span(self) -> tuple[float | None, float | None]:
        first, last = self._db.execute("SELECT min(time), max(time) FROM changes").fetchone()
        return first, last

    def cover_all(self, days: float | None) -> None:
        self.cover(*self.span(), days)
        self.entity_ids = self.recorded()

    def recorded(self) -> set[str]:
        return {row[0] for row in self._db.execute("SELECT DISTINCT entity_id FROM changes")}

    def opening(self, wanted: Collection[str]) -> list[Change]:
        query = "SELECT max(time), entity_id, state, attributes FROM changes WHERE time <= ?"
        return list(self._read(f"{query} GROUP BY entity_id", self.start))

    def records(self, wanted: Collection[str]) -> Iterator[Change | Event]:
        query = """
            SELECT time, entity_id, state, attributes FROM changes
            WHERE time > ? AND entity_id IN (SELECT value FROM json_each(?))
            ORDER BY time, is_commanded, rowid"""
        return self._read(query, self.start, json.dumps(list(wanted)))

    def _read(self, query: str, *values: object) -> Iterator[Change]:
        for time, entity_id, state, attributes in self._db.execute(query, values):
            yield Change(time, entity_id, state, json.loads(attributes))
