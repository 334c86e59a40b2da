"""Shows a run's events on the terminal."""

import sys

from hassay.base.progress import Advance, Event, Notice, Output
from hassay.base.wording import count
from hassay.report.output import echo
from hassay.report.text import printable


def _is_watched() -> bool:
    return bool(sys.stderr and sys.stderr.isatty())


def show(event: Event) -> None:
    from hassay.privacy.masking import mask

    match event:
        case Output(text):
            echo(printable(mask(text)))
        case Notice(text):
            echo(f"hassay: {printable(mask(text))}", err=True)
        case Advance(verb, done, total, noun, is_for_logs) if is_for_logs or _is_watched():
            echo(f"hassay: {verb} {done:,} of {count(total, noun)}", err=True)
