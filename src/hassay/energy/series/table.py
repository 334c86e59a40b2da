"""A real series, from CSV, as one scenario."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from itertools import islice, pairwise
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from hassay.base.documents import checked
from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE, read_text
from hassay.base.timezones import known_zone
from hassay.base.wording import nearest, slip_of, some
from hassay.energy.inputs.template import SiteTemplate
from hassay.energy.scenario import MAX_STEPS, EnergyScenario, Series
from hassay.energy.series.cells import Cell, read_numbers
from hassay.energy.series.times import read_times
from hassay.energy.series.units import check_stated_units, refuse_unlikely
from hassay.energy.site import LARGEST

MAX_BYTES = 30 * MEGABYTE
_REQUIRED = ("time", "load_kw", "pv_kw", "import_price", "export_price")
_COLUMNS = ("time", *Series.model_fields)
_ALIASES = {"timestamp": "time", "datetime": "time", "date_time": "time"}
_ALIASES |= {"carbon_intensity": "carbon_g_kwh"}
_TITLE_ROWS = 30
_STANDBY_KW = 0.1


def import_series(
    path: Path,
    template: SiteTemplate,
    date_order: str | None = None,
    decimal: str | None = None,
    time_zone: str | None = None,
) -> dict[str, Any]:
    try:
        zone = ZoneInfo(known_zone(time_zone)) if time_zone else None
    except ValueError as error:
        raise CannotRun(f"--time-zone: {error}") from None
    text = unicodedata.normalize("NFKC", read_text(path, str(path), MAX_BYTES))
    try:
        delimiter, columns, units = _read_table(path, text)
    except csv.Error as error:
        raise CannotRun(f"{path}: invalid CSV: {error}") from None
    in_cents = bool(units) and check_stated_units(
        units["time"].where, {name: cell.text for name, cell in units.items()}
    )
    if len(columns["time"]) < 2:
        raise CannotRun(f"{path}: a series needs at least two rows, to show its step")
    times = read_times(columns["time"], date_order, zone)
    order = sorted(range(len(times)), key=times.__getitem__)
    clock = columns.pop("time")
    step = _even_step([times[row] for row in order], [clock[row] for row in order], zone)

    in_order = {name: [column[row] for row in order] for name, column in columns.items()}
    series = _read_series(in_order, delimiter, decimal)
    stated = {name for name, cell in units.items() if "kw" in cell.text.lower()}
    refuse_unlikely(str(path), in_order, series, stated, template.site)
    _refuse_negative(in_order, series)
    for row, sun in enumerate(series["pv_kw"]):
        if sun < 0:  # an inverter's own draw at night is load
            series["load_kw"][row], series["pv_kw"][row] = series["load_kw"][row] - sun, 0.0

    scenario = {
        "id": 0,
        "start": times[order[0]].isoformat(),
        "step_minutes": step / timedelta(minutes=1),
        **({"prices_in_cents": True} if in_cents else {}),
        **template.site.written(),
        "series": {name: series[name] for name in _COLUMNS if name in series},
    }
    if template.not_modelled:
        scenario["not_modelled"] = template.not_modelled
    checked(EnergyScenario, scenario, str(path))
    return scenario


def _read_series(
    columns: dict[str, list[Cell]], delimiter: str, decimal: str | None
) -> dict[str, list[float]]:
    cells = [cell for row in zip(*columns.values(), strict=True) for cell in row]
    numbers = read_numbers(cells, delimiter, decimal)
    for cell, number in zip(cells, numbers, strict=True):
        if abs(number) > LARGEST:
            raise cell.fault("is too large")
    return {name: numbers[at :: len(columns)] for at, name in enumerate(columns)}


def _refuse_negative(columns: dict[str, list[Cell]], series: dict[str, list[float]]) -> None:
    for name in (name for name in columns if "price" not in name):
        for cell, number in zip(columns[name], series[name], strict=True):
            if number < -_STANDBY_KW * (name == "pv_kw"):
                raise cell.fault("is negative")


def _name(heading: str) -> str:
    name = re.sub(r"\W+", "_", heading.lower()).strip("_")
    return _ALIASES.get(name, name)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for number, row in enumerate(reader, 1):
        if any(cells := [cell.strip() for cell in row]):
            yield number, cells


def _read_table(path: Path, text: str) -> tuple[str, dict[str, list[Cell]], dict[str, Cell]]:
    """The delimiter, the columns, and the row of units if there is one.

    The header is the early row, split by whichever delimiter, that names the most columns.
    """
    candidates = [
        (len({*map(_name, row)} & {*_REQUIRED}), len(row), -number, delimiter, row)
        for delimiter in ",;\t|"
        for number, row in islice(_rows(text[:100_000], delimiter), _TITLE_ROWS)
    ]
    if not candidates:
        raise CannotRun(f"{path}: the file is empty")
    _, _, header_row, delimiter, header = max(candidates)
    names = [_name(heading) for heading in header]
    _check_header(f"{path}: row {-header_row}", names)

    columns: dict[str, list[Cell]] = {name: [] for name in names if name in _COLUMNS}
    units: dict[str, Cell] = {}
    for number, row in _rows(text, delimiter):
        where = f"{path}: row {number}"
        is_comment = row[0].startswith("# ") or (
            row[0].startswith(("#", "```")) and not any(row[1:])
        )
        if number <= -header_row or row == header or is_comment:
            continue
        if any(row[len(names) :]):
            raise CannotRun(f"{where}: there are more cells than headings; is a comma unquoted?")
        cells = dict(zip(names, row, strict=False))
        if cells.get("time", "").lower().strip(":") in ("total", "totals", "sum"):
            continue
        has_digits = any(re.search(r"\d", cells.get(name, "")) for name in _REQUIRED[1:])
        if not (has_digits or units or columns["time"] or cells.get("time", "")[:1].isdigit()):
            units = {name: Cell(where, name, cells.get(name, "")) for name in columns}
            continue
        if len(columns["time"]) == MAX_STEPS:
            raise CannotRun(f"{path}: the series is too long: the limit is {MAX_STEPS:,} rows")
        if "date" in cells and re.match(r"\d\d?:", cells.get("time", "")):
            cells["time"] = f"{cells['date']} {cells['time']}"
        for name, column in columns.items():
            column.append(Cell(where, name, cells.get(name, "")))
    return delimiter, columns, units


def _check_header(where: str, names: list[str]) -> None:
    others = [name for name in names if name and name not in _COLUMNS]
    if missing := [name for name in _REQUIRED if name not in names]:
        near = nearest(missing[0], others)
        hint = f"is {near} meant to be {missing[0]}?" if near else f"found {some(names, 8)}"
        if near and re.search(r"_(m?w|[km]?wh|watts?|p|pence|ct?|cents?|kwh)$", near):
            hint += " Powers must be in kW, and both prices in one unit for a kWh"
        raise CannotRun(f"{where}: there is no column {', '.join(missing)}; {hint}")
    for name in names:
        if name in _COLUMNS and names.count(name) > 1:
            raise CannotRun(f"{where}: there are two columns called {name}")
    for name in others:
        if meant := slip_of(name, set(_COLUMNS) - set(names)):
            raise CannotRun(f"{where}: unknown column {name}; did you mean {meant}?")


def _even_step(times: list[datetime], cells: list[Cell], zone: tzinfo | None) -> timedelta:
    steps = [later - earlier for earlier, later in pairwise(times)]
    usual = Counter(filter(None, steps)).most_common(1)
    for (before, cell), step, time in zip(pairwise(cells), steps, times[1:], strict=True):
        if step and step == usual[0][0]:
            continue
        other = before.where.rpartition(": ")[2]
        could_be_clocks = not (zone or time.tzinfo) and time.hour <= 4
        advice = "; if the clocks changed, give --time-zone" if could_be_clocks else ""
        if not step:
            raise cell.fault(f"repeats the time of {other}{advice}")
        minutes, expected = (span / timedelta(minutes=1) for span in (step, usual[0][0]))
        kind = "follows a gap" if minutes > expected else "is out of step"
        raise cell.fault(
            f"{kind}: it is {minutes:g} minutes after {other}, and the step is {expected:g}{advice}"
        )
    return usual[0][0]
