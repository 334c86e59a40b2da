"""Home Assistant's log, as records to inspect rather than text to print."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from homeassistant.config_entries import ConfigEntryState, current_entry

from hassay.engine.errors import note_if_own


class _Listener(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.hear: Callable[[logging.LogRecord], None] = lambda record: None

    def emit(self, record: logging.LogRecord) -> None:
        note_if_own(record.exc_info[1] if record.exc_info else None)
        entry = current_entry.get()
        # Whatever an entry's timers set off has it in its context too.
        if entry and entry.state is ConfigEntryState.SETUP_IN_PROGRESS:
            record.entry_id = entry.entry_id
        self.hear(record)


_LISTENER, _NOBODY = _Listener(), logging.NullHandler()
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


@contextmanager
def silenced() -> Iterator[None]:
    """`logging.disable` would visit every logger, and each automation has its own."""
    root = logging.getLogger()
    handlers, root.handlers = root.handlers, [_NOBODY]
    try:
        yield
    finally:
        root.handlers = handlers
