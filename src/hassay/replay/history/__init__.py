"""What every source of history gives, whatever it is stored as."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from hassay.base.errors import CannotRun

DAY = 86_400
MOST_DAYS = 366


class Change(NamedTuple):
    time: float
    entity_id: str
    state: str
    attributes: dict[str, Any]
    context: bytes | None = None
    user: bytes | None = None


class Event(NamedTuple):
    time: float
    event_type: str
    data: dict[str, Any]
    context: bytes | None
    parent: bytes | None


class History(ABC):
    """Times are timestamps. Records are streamed, and may be read more than once."""

    name: str
    start: float
    end: float
    entity_ids: set[str]
    has_contexts = False
    downtimes: Collection[tuple[float, float]] = ()  # from each stop until the next start
    doubt: str | None = None  # why it may not be the history that the user meant

    @abstractmethod
    def opening(self, wanted: Collection[str]) -> list[Change]:
        """The states at the start: of the wanted entities, and of others that cost nothing."""

    @abstractmethod
    def records(self, wanted: Collection[str]) -> Iterator[Change | Event]:
        """The events, and these entities' changes, after the start and in order of time."""

    def changes(self, wanted: Collection[str]) -> Iterator[Change]:
        return (record for record in self.records(wanted) if isinstance(record, Change))

    def holds_event(self, event_type: str) -> bool:
        return False

    def cover(self, first: float | None, last: float | None, days: float | None) -> None:
        if first is None or last is None or first == last:
            raise CannotRun(f"{self.name}: it holds no change of state, so there is none to replay")
        self.start, self.end = max(first, last - days * DAY) if days else first, last
        if (span := (self.end - self.start) / DAY) > MOST_DAYS:
            raise CannotRun(
                f"{self.name}: it spans {span:,.0f} days, and the limit is {MOST_DAYS}; "
                "--days takes the latest ones"
            )
