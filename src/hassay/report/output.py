"""Writes to the standard streams, which may be full, closed or no longer read."""

import os
import sys
import traceback
from typing import TextIO

import click

from hassay.base.errors import CannotRun

_LOST = "standard output cannot be written: {}"


def echo(text: str, err: bool = False) -> None:
    """Raises CannotRun if the result is lost. A reader such as `head` may leave early."""
    stream = sys.stderr if err else sys.stdout
    if stream is None and not err:
        raise CannotRun(_LOST.format("it is closed"))
    try:
        if not err:  # standard error already replaces what it cannot encode
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
        click.echo(text, err=err)
    except OSError as error:
        _discard(stream)
        if not (err or isinstance(error, BrokenPipeError)):
            raise CannotRun(_LOST.format(error.strerror)) from None


def output_failure(error: Exception) -> str | None:
    """The message, if it was a write to standard output that failed, as that of `--help` can."""
    frames = traceback.walk_tb(error.__traceback__)
    if isinstance(error, OSError) and any(f.f_code is click.echo.__code__ for f, _ in frames):
        _discard(sys.stdout)
        return _LOST.format(error.strerror)
    return None


def _discard(stream: TextIO) -> None:
    """Or Python would try what is left again as it exits, and change the status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
