"""Shows a run's events on the terminal."""

import os
import sys

import click

from hassay.base.progress import Advance, Event, Notice, Output
from hassay.base.wording import count
from hassay.report.text import printable


def show(event: Event) -> None:
    match event:
        case Output(text):
            echo(printable(text))
        case Notice(text):
            echo(f"hassay: {printable(text)}", err=True)
        case Advance(verb, done, total, noun) if sys.stderr.isatty():
            echo(f"hassay: {verb} {done:,} of {count(total, noun)}", err=True)


def echo(text: str, err: bool = False) -> None:
    stream = sys.stderr if err else sys.stdout
    if not err:  # standard error already replaces what it cannot encode
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        click.echo(text, err=err)
    except BrokenPipeError:  # a reader such as `head` has gone; the work and its status stand
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
