"""What hassay remembers on the target about the deploys that it made."""

import json
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel

from hassay.base.documents import require_format
from hassay.base.errors import CannotRun
from hassay.deploy.target.folder import Target

FORMAT = 1
RECORD = "record.json"
CONFLICTS = "conflicts.json"
ABOUT = "last/about.json"


class Stored(BaseModel):
    format: int = FORMAT

    def encoded(self) -> bytes:
        return json.dumps(self.model_dump(), indent=1).encode()


class Record(Stored):
    """The checksum of each file or dashboard as it was last deployed."""

    revision: str | None = None
    checksums: dict[str, str] = {}


class About(Stored):
    """One part's latest deploy. Parts deployed from the same bytes share a `batch`."""

    batch: str
    time: float
    is_rollback: bool = False
    reloads: list[str] = []
    restarts: bool = False


class DashboardRecord(Record):
    about: About | None = None
    before: Record = Record()
    # What each changed dashboard held. It is written first, so an unfinished deploy can be undone.
    replaced: dict[str, dict[str, Any] | None] = {}
    created: list[str] = []
    is_finished: bool = True


class Conflict(BaseModel):
    """How a pull left a file. It is kept on the target, since another checkout may deploy."""

    live: str  # checksum
    sides: str  # checksum of the lines in conflict
    took_in_more: bool  # than those lines
    revision: str | None


class Conflicts(Stored):
    by_name: dict[str, Conflict] = {}


_S = TypeVar("_S", bound=Stored)


def load(target: Target, name: str, kind: type[_S]) -> _S | None:
    content = target.read_state(name)
    if content is None:
        return None
    place = f"{target}/{target.state}/{name}"
    with suppress(ValueError, KeyError, TypeError):
        require_format(data := json.loads(content), FORMAT, place)
        if data["format"] == FORMAT:
            return kind.model_validate(data)
    raise CannotRun(f"{place} is damaged; remove it to start as on a first deploy")
