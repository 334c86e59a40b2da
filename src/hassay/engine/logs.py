"""Home Assistant's log, as records to inspect rather than text to print."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hassay.engine.errors import note_if_own


class _Listener(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.hear: Callable[[logging.LogRecord], None] = lambda record: None

    def emit(self, record: logging.LogRecord) -> None:
        note_if_own(record.exc_info[1] if record.exc_info else None)
        self.hear(record)


_LISTENER = _Listener()
logging.getLogger().addHandler(_LISTENER)


def listen(hear: Callable[[logging.LogRecord], None]) -> None:
    _LISTENER.hear = hear


@contextmanager
def captured() -> Iterator[list[logging.LogRecord]]:
    records: list[logging.LogRecord] = []
    before, _LISTENER.hear = _LISTENER.hear, records.append
    try:
        yield records
    finally:
        _LISTENER.hear = before
