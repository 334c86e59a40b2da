"""The times that a test names, as timestamps in the home's time zone."""

import math
import time
from datetime import UTC, datetime, timedelta
from datetime import time as time_of_day
from typing import Any

from homeassistant.helpers.sun import get_astral_event_next
from homeassistant.util import dt as dt_util

from hassay.engine.errors import RequestError


def timestamp_of(when: str) -> float:
    moment = datetime.fromisoformat(when)
    local = moment if moment.tzinfo else moment.replace(tzinfo=dt_util.get_default_time_zone())
    if not moment.tzinfo and local.astimezone(UTC).astimezone(local.tzinfo).hour != local.hour:
        raise RequestError(f"{when} does not exist in {local.tzinfo}: the clocks go forward")
    return local.timestamp()


def next_moment(hass: Any, when: str) -> float:
    """Of a time of day, a date and time, `sunrise` or `sunset`."""
    now = math.floor(time.time())
    if when in ("sunrise", "sunset"):
        goal = float(math.ceil(get_astral_event_next(hass, when).timestamp()))
    elif "-" in when:
        goal = timestamp_of(when)
    else:
        today, clock = dt_util.now(), time_of_day.fromisoformat(when)
        days = [datetime.combine(today + timedelta(days), clock, today.tzinfo) for days in (0, 1)]
        later = (day.replace(fold=fold).timestamp() for day in days for fold in (0, 1))
        goal = next(moment for moment in later if moment >= now)
    if goal < now:
        raise RequestError(f"{when} is in the past")
    return goal
