"""Powers must be in kW, and both prices in one unit for a kWh. Anything else is refused."""

import re
from collections.abc import Collection, Mapping, Sequence
from statistics import median

from hassay.base.errors import CannotRun
from hassay.energy.series.cells import Cell
from hassay.energy.site import Site

_PRICES = ("import_price", "export_price")
_NOT_KW = re.compile(r"(?i)\b([mg]?w|[kmg]?wh|k?va|(mega)?watts?|\w*watt\W*(hour|stunde)\w*)\b")
_NOT_A_KWH = re.compile(r"(?i)\b([mg]?wh|mega\w+)\b")
_CENTS = re.compile(r"(?i)\b(p|c|ct|gbx|pence|penny|\w*cents?|[öø]re|rp|rappen|gr)\b|¢|GB(?-i:p)")
_LARGEST_HOME_KW = 100
# Pence beside pounds are out by 100. Tariffs pay less for export, so the two limits differ.
_MOST_TIMES_DEARER = {"import_price": 75, "export_price": 10}


def check_stated_units(where: str, units: Mapping[str, str]) -> bool:
    """Of a row of units. Gives whether it says that prices are in cents."""
    for name, unit in units.items():
        if name.endswith("_kw") and _NOT_KW.search(unit):
            raise CannotRun(f"{where}: {name} is in {unit}; it must be mean power in kW")
        if name in _PRICES and _NOT_A_KWH.search(unit):
            raise CannotRun(f"{where}: {name} is in {unit}; it must be for a kWh")
    stated = [units[name] for name in _PRICES if units.get(name)]
    in_cents = {bool(_CENTS.search(unit)) for unit in stated}
    if len(in_cents) > 1:
        raise CannotRun(
            f"{where}: import_price is in {stated[0]} and export_price is in {stated[1]}; "
            "they must be in one unit"
        )
    return any(in_cents)


def refuse_unlikely(
    file: str,
    cells: Mapping[str, list[Cell]],
    series: Mapping[str, list[float]],
    stated: Collection[str],
    site: Site,
) -> None:
    """Numbers whose size gives another unit away. A column with a `stated` unit is believed."""
    for name in series:
        if name.endswith("_kw") and name not in stated:
            _refuse_watts(cells[name], series[name], site)
    bought, sold = _PRICES
    _refuse_mixed_signs(cells[bought] + cells[sold], series[bought] + series[sold])
    if bought not in stated or sold not in stated:
        _refuse_mixed_prices(file, series)


def _refuse_watts(cells: Sequence[Cell], values: Sequence[float], site: Site) -> None:
    """A power that neither a home nor this site could have."""
    limits = (site.grid.import_kw, site.grid.export_kw, site.inverter.limit_kw)
    most = max(_LARGEST_HOME_KW, 10 * site.battery.capacity_kwh, *(kw or 0 for kw in limits))
    if (peak := max(values)) > most:
        raise cells[values.index(peak)].fault(
            "looks like watts or watt-hours, and must be mean power in kW. If the site is "
            "this large, say so with a row of units, or with its battery in --template"
        )


def _refuse_mixed_signs(cells: Sequence[Cell], values: Sequence[float]) -> None:
    """Of all the prices: two currencies, or bare pence among amounts that have a sign."""
    groups: dict[str, list[int]] = {}
    for row, cell in enumerate(cells):
        if values[row]:
            groups.setdefault("".join(set(cell.text) & set("£$€")), []).append(row)
    bare = groups.pop("", [])
    if len(groups) > 1:
        first, second, *_ = groups
        raise cells[groups[second][0]].fault(f"is in another currency than the prices in {first}")
    for sign, rows in groups.items():
        usual = _size([values[row] for row in rows])
        if bare and _size([values[row] for row in bare]) > 10 * usual:
            cell = cells[max(bare, key=values.__getitem__)]
            raise cell.fault(f"looks like pence or cents, beside prices in {sign}; use one unit")


def _refuse_mixed_prices(where: str, series: Mapping[str, Sequence[float]]) -> None:
    sizes = {name: _size(series[name]) for name in _PRICES}
    low, high = sorted(sizes, key=sizes.__getitem__)
    if 0 < sizes[low] < 1 < sizes[high] and sizes[high] > _MOST_TIMES_DEARER[high] * sizes[low]:
        raise CannotRun(
            f"{where}: {high} is about {sizes[high]:g} and {low} is about {sizes[low]:g}, which "
            "looks like pence or cents beside pounds or euros. Use one unit; if they are in "
            "one, say which in a row of units"
        )


def _size(values: Sequence[float]) -> float:
    return median([abs(value) for value in values if value] or [0])
