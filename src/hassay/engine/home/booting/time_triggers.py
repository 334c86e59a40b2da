"""Time triggers fire on the second, so that a wait which ends on that second includes them.

A live system adds a random fraction of a second, only to spread its load.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from hassay.engine import patches

patches.replace(".helpers.event:RANDOM_MICROSECOND_MIN", 0)
patches.replace(".helpers.event:RANDOM_MICROSECOND_MAX", 0)
_NEXT_TIME = ".helpers.event:_TrackUTCTimeChange._calculate_next"
_next_time = patches.original(_NEXT_TIME)


@contextmanager
def kept_out_of_start_up(is_restart: bool) -> Iterator[None]:
    """What falls due at the very instant of start-up must not vanish into it.

    A fixed time of day fires in the first wait. A pattern begins with its next match, so that
    an hour of `minutes: /5` is twelve runs.
    """

    def next_time(tracker: Any, now: datetime) -> datetime:
        due = _next_time(tracker, now)
        if due > now:
            return due
        if is_restart or any(len(values) > 1 for values in tracker.time_match_expression):
            return _next_time(tracker, now + timedelta(seconds=1))
        return now + timedelta(milliseconds=1)

    with patches.wrapped(_NEXT_TIME, lambda _: next_time):
        yield
