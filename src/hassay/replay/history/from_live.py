"""History fetched from a running home, for the entities that a replay turns out to need."""

import time
from collections.abc import Collection, Iterator
from datetime import UTC, datetime

from hassay.base.errors import CannotRun
from hassay.live.home import ApiError, LiveHome
from hassay.replay.history import DAY, Change
from hassay.replay.history.spool import Spool

_ENTITIES_A_REQUEST = 25  # and a day of them, so that no reply strains the home


class LiveHistory(Spool):
    def __init__(self, home: LiveHome, days: float) -> None:
        super().__init__(home.url)
        self._home = home
        self._fetched: set[str] = set()
        now = time.time()
        self.cover(now - days * DAY, now, days)
        self.entity_ids = {state["entity_id"] for state in home.ask("get_states")}

    def opening(self, wanted: Collection[str]) -> list[Change]:
        missing = sorted(set(wanted) - self._fetched)
        for first in range(0, len(missing), _ENTITIES_A_REQUEST):
            self.add(self._fetch(missing[first : first + _ENTITIES_A_REQUEST]))
        self.entity_ids -= set(missing) - self.recorded()  # the recorder leaves these out
        if missing and not self._fetched:
            # The recorder may not reach as far back as was asked.
            self.cover(self.span()[0], self.end, None)
        self._fetched.update(missing)
        return super().opening(wanted)

    def _fetch(self, entity_ids: list[str]) -> Iterator[Change]:
        start = self.start
        while start < self.end:
            end = min(start + DAY, self.end)
            try:
                reply = self._home.ask(
                    "history/history_during_period",
                    start_time=datetime.fromtimestamp(start, UTC).isoformat(),
                    end_time=datetime.fromtimestamp(end, UTC).isoformat(),
                    entity_ids=entity_ids,
                    significant_changes_only=False,
                )
            except ApiError as refusal:
                if refusal.code == "unknown_command":
                    raise CannotRun(f"{self.name} does not run the history integration") from None
                raise
            for entity_id, rows in reply.items():
                for row in (row for row in rows if row["s"] is not None):  # None is a removal
                    yield Change(row["lu"], entity_id, row["s"], row.get("a") or {})
            start = end
