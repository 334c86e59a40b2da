"""Where the marks go on a chart's axes."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo

_TICK_MINUTES = (5, 15, 30, 60, 120, 180, 360, 720, 1440)


def round_values(low: float, high: float, most: int) -> list[float]:
    """From at or below `low` to at or above `high`, in about `most` steps."""
    if high - low <= 1e-9 * max(1, abs(high)):
        high = low + max(1, abs(low))
    power = 10 ** math.floor(math.log10((high - low) / most))
    step = next(m * power for m in (1, 2, 2.5, 5, 10) if m * power * (most + 1) >= high - low)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [multiple * step for multiple in range(first, last + 1)]


def round_times(start: datetime, end: datetime, zone: tzinfo, most: int) -> Iterator[datetime]:
    """Those that are round on the zone's clock."""
    least = (end - start) / timedelta(minutes=most)
    step = next((m for m in _TICK_MINUTES if m >= least), 1440 * math.ceil(least / 1440))
    local = start.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
    while (moment := local.astimezone(UTC)) <= end:
        if moment >= start:
            yield moment
        local += timedelta(minutes=step)
