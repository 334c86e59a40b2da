"""The CSV file that the History panel downloads."""

import csv
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TextIO

from hassay.base.errors import CannotRun
from hassay.ha.domains import ENTITY_ID
from hassay.replay.history import Change

COLUMNS = ("entity_id", "state", "last_changed")
_HEADER_WITHIN = 20  # lines
_LONGEST_ROW = 100_000
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]\d\d?)?")


def read_export(path: Path) -> Iterator[Change]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            skipped, delimiter, header = _header(path, file)
            lines = _Lines(file)
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                for row in rows:
                    lines.length = 0
                    cells = [cell.strip() for cell in row]
                    if any(cells) and _as_header(cells) != header:
                        yield _change(header, cells, delimiter)
            except UnicodeDecodeError:
                raise
            except (ValueError, csv.Error) as error:
                raise CannotRun(f"{path}:{skipped + lines.number}: {error}") from None
    except UnicodeDecodeError:
        raise CannotRun(
            f"{path}: this is no recorder database, backup or UTF-8 text; save a CSV file as UTF-8"
        ) from None


class _Lines:
    """Stops a row at the limit, over however many lines it runs."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.number = 0
        self.length = 0  # of the row so far

    def __iter__(self) -> Iterator[str]:
        while line := self._file.readline(_LONGEST_ROW + 1):
            self.number += 1
            self.length += len(line)
            if self.length > _LONGEST_ROW:
                raise ValueError(f"the row is too long: the limit is {_LONGEST_ROW:,} characters")
            yield line


def _header(path: Path, file: TextIO) -> tuple[int, str, list[str]]:
    """Its line, what separates its cells, and its names."""
    lines = iter(lambda: file.readline(_LONGEST_ROW), "")
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            names = _as_header(line.split(delimiter))
            if set(names) >= set(COLUMNS):
                return number, delimiter, names
    raise CannotRun(
        f"{path}: this is no recorder database or backup, and as a CSV file it lacks the "
        f"History panel's header: {', '.join(COLUMNS)}"
    )


def _as_header(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().strip('"').strip().lower()) for cell in cells]


def _change(header: list[str], cells: list[str], delimiter: str) -> Change:
    """Further columns, as a thermostat has, are attributes."""
    if any(cells[len(header) :]):
        raise ValueError("the row has more cells than the header; quote a state that has a comma")
    if delimiter != ",":
        cells = [c.replace(",", ".") if _DECIMAL_COMMA.fullmatch(c) else c for c in cells]
    # Thermostats and water heaters each get columns of their own, under the same names.
    row = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
    entity_id, state, written = (row.pop(column, "") for column in COLUMNS)
    if not ENTITY_ID.fullmatch(entity_id := entity_id.lower()):
        raise ValueError(f"{entity_id[:60]!r} is not an entity id")
    try:
        moment = datetime.fromisoformat(written.upper().replace(" UTC", "Z"))
    except ValueError:
        raise ValueError(f"{written[:60]!r} is not a time like 2026-06-15T18:05:00Z") from None
    if moment.tzinfo is None:
        raise ValueError(f"{written} may be in UTC or local time; end it with Z or an offset")
    if not 1971 <= moment.year <= 2200:
        raise ValueError(f"{written} is not between the years 1971 and 2200")
    attributes = {k: float(v) if _NUMBER.fullmatch(v) else v for k, v in row.items()}
    return Change(moment.timestamp(), entity_id, state, attributes)
