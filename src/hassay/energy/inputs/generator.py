"""Synthetic homes from integer seeds.

A seed must give the same bytes everywhere. So every draw comes from `Random.random`, the one
sequence that Python promises to keep, and the arithmetic avoids the platform's maths library.
Each feature draws from a stream of its own name: a new feature takes a new name, and leaves
every old seed alone.
"""

from collections.abc import Sequence
from math import fsum
from random import Random
from typing import Any, TypeVar

MAX_STEPS_IN_ALL = 40_000_000  # what fits in a file that can be read back
TICK = 5  # minutes; a longer step is the mean of its ticks, so it is the same home
_DAY = 1440 // TICK
_HALF_HOUR = 30 // TICK
_HOURS = [(tick + 0.5) * TICK / 60 for tick in range(_DAY)]
_SLOTS = [slot / 2 for slot in range(48)]
_DAYLIGHT_HOURS = (8.5, 10, 12, 14, 15.5, 16.5, 16, 14.5, 12.5, 10.5, 9, 8)

IMPORT_TARIFFS = ("flat", "two-rate", "three-rate", "half-hourly", "negative")
EXPORT_TARIFFS = ("flat", "two-rate", "three-rate", "half-hourly", "above-import")

Option = TypeVar("Option")


class _Stream:
    def __init__(self, seed: int, feature: str) -> None:
        self.random = Random(f"{seed}/{feature}").random

    def between(self, low: float, high: float, digits: int = 2) -> float:
        return round(low + (high - low) * self.random(), digits)

    def choice(self, options: Sequence[Option]) -> Option:
        return options[int(self.random() * len(options))]


def generate(identifier: int, seed: int, hours: int = 48, step_minutes: int = 30) -> dict[str, Any]:
    days = -(-hours // 24)
    calendar = _Stream(seed, "calendar")
    # Mid-month, away from the clock changes.
    month, day = calendar.choice(range(1, 13)), calendar.choice(range(15, 21))
    clear = _clear_sky(_Stream(seed, "pv"), month) * days
    sky, low_sky = _clouds(_Stream(seed, "clouds"), days)
    import_kind, imports = _import_prices(_Stream(seed, "import"), days)
    export_kind, exports = _export_prices(_Stream(seed, "export"), imports)
    ticks = {
        "load_kw": _load(_Stream(seed, "load"), days),
        "pv_kw": [sun * share for sun, share in zip(clear, sky, strict=True)],
        "pv10_kw": [sun * share for sun, share in zip(clear, low_sky, strict=True)],
        "import_price": _held(imports),
        "export_price": _held(exports),
        "carbon_g_kwh": _held(_carbon(_Stream(seed, "carbon"), days)),
    }
    width, end = step_minutes // TICK, hours * 60 // TICK
    return {
        "id": identifier,
        "seed": seed,
        "labels": {"import": import_kind, "export": export_kind},
        "start": f"2026-{month:02}-{day}T00:00:00",
        "step_minutes": step_minutes,
        "prices_in_cents": True,
        "battery": _battery(_Stream(seed, "battery")),
        **_limits(_Stream(seed, "inverter")),
        "series": {
            name: [round(fsum(values[at : at + width]) / width, 3) for at in range(0, end, width)]
            for name, values in ticks.items()
        },
    }


def _battery(draw: _Stream) -> dict[str, float]:
    capacity = draw.choice((2.6, 5.2, 8.2, 10.0, 13.5, 16.0, 20.0))
    fastest = min(6.0, capacity * 0.6)
    return {
        "capacity_kwh": capacity,
        "initial_kwh": round(capacity * draw.between(0.1, 1), 3),
        "charge_kw": draw.between(1, fastest, 1),
        "discharge_kw": draw.between(1, fastest, 1),
    }


def _limits(draw: _Stream) -> dict[str, Any]:
    limit = draw.choice((3.0, 3.68, 5.0, 6.0, 8.0, 10.0))
    return {
        "inverter": {"limit_kw": limit, "hybrid": draw.random() < 0.6},
        "grid": {"export_kw": draw.choice((0.0, 2.0, 3.68, 3.68, limit, limit, limit, limit))},
    }


def _bump(hour: float, centre: float, half_width: float) -> float:
    """1 at the centre, falling smoothly to 0."""
    distance = (hour - centre) / half_width
    height = max(0.0, 1 - distance * distance)
    return height * height


def _held(half_hours: list[float]) -> list[float]:
    return [value for value in half_hours for _ in range(_HALF_HOUR)]


def _load(draw: _Stream, days: int) -> list[float]:
    base, morning, evening = draw.between(0.1, 0.5), draw.between(0.2, 1.5), draw.between(0.5, 3)
    load = []
    for _ in range(days):
        rise, supper = draw.between(6.5, 9), draw.between(17, 20)
        day = [
            base * (0.7 + 0.6 * draw.random())
            + morning * _bump(hour, rise, 2)
            + evening * _bump(hour, supper, 3.5)
            for hour in _HOURS
        ]
        for _ in range(draw.choice(range(1, 5))):  # a kettle, an oven, a wash
            start, power = draw.choice(range(_DAY // 4, _DAY - 24)), draw.between(1, 3)
            for tick in range(start, start + draw.choice(range(1, 19))):
                day[tick] += power
        load += day
    return load


def _clear_sky(draw: _Stream, month: int) -> list[float]:
    daylight = _DAYLIGHT_HOURS[month - 1]
    peak = draw.choice((0, 2, 3, 4, 5, 6, 8, 10)) * daylight / 17.5
    noon = draw.between(12, 13.5)
    return [peak * _bump(hour, noon, daylight / 2) for hour in _HOURS]


def _clouds(draw: _Stream, days: int) -> tuple[list[float], list[float]]:
    """The share of the sun that gets through: as forecast, and in the low case."""
    shares, low_shares = [], []
    drift = 0.0
    for _ in range(days):
        cover, low = draw.between(0, 0.8), draw.between(0.35, 0.8)
        for _ in range(_DAY):
            drift = 0.92 * drift + 0.3 * (draw.random() - 0.5)
            share = min(1.0, max(0.08, 1 - cover + drift * (0.3 + cover)))
            shares.append(share)
            low_shares.append(share * low)
    return shares, low_shares


def _banded(draw: _Stream, night: float, day: float, peak: float) -> list[float]:
    """One day of half hours."""
    dusk, dawn = draw.choice((23.5, 0, 0.5)), draw.choice((4.5, 5.5, 6, 7))
    rush = draw.choice((16, 16.5, 17))
    is_night = [(hour - dusk) % 24 < (dawn - dusk) % 24 for hour in _SLOTS]
    return [
        night if dark else peak if rush <= hour < rush + 3 else day
        for hour, dark in zip(_SLOTS, is_night, strict=True)
    ]


def _import_prices(draw: _Stream, days: int) -> tuple[str, list[float]]:
    """In minor units, such as pence, a half hour."""
    kind = draw.choice(IMPORT_TARIFFS)
    night, day, peak = draw.between(7, 16), draw.between(20, 33), draw.between(35, 50)
    if kind == "flat":
        return kind, [day] * 48 * days
    if kind in ("two-rate", "three-rate"):
        return kind, _banded(draw, night, day, peak if kind == "three-rate" else day) * days
    prices = []
    for _ in range(days):
        level, trough = day * draw.between(0.7, 1), draw.choice((3, 13))
        lowest = draw.between(-12, -3) if kind == "negative" else night
        prices += [
            round(
                level
                + (lowest - level) * _bump(hour, trough, 4)
                + (peak - level) * _bump(hour, 17.5, 2.5)
                + draw.between(-1.5, 1.5),
                2,
            )
            for hour in _SLOTS
        ]
    return kind, prices


def _export_prices(draw: _Stream, imports: list[float]) -> tuple[str, list[float]]:
    kind = draw.choice(EXPORT_TARIFFS)
    days = len(imports) // 48
    night, day, peak = draw.between(1, 4), draw.between(4, 7), draw.between(12, 20)
    if kind == "flat":
        return kind, [day] * len(imports)
    if kind in ("two-rate", "three-rate"):
        dark = night if kind == "three-rate" else day
        return kind, _banded(draw, dark, day, peak) * days
    if kind == "half-hourly":  # follows the market, below zero too
        share = draw.between(0.4, 0.8)
        return kind, [round(price * share - draw.between(1, 4), 2) for price in imports]
    # A generous fixed rate, and an event on the first evening that pays more than any import.
    start = draw.choice(range(33, 38))
    event = round(max(imports[:48]) + draw.between(5, 40), 2)
    return kind, [event if start <= slot < start + 3 else peak for slot in range(len(imports))]


def _carbon(draw: _Stream, days: int) -> list[float]:
    intensity = []
    for _ in range(days):
        level = draw.between(60, 300)
        intensity += [
            round(level * (1 - 0.35 * _bump(hour, 13, 5) + 0.4 * _bump(hour, 18.5, 4)), 0)
            for hour in _SLOTS
        ]
    return intensity
