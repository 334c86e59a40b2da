"""Output files, which never replace an input."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TextIO

from hassay.base.errors import CannotRun
from hassay.base.files import writing_whole


def refuse_to_replace(output: Path, *inputs: Path | None) -> None:
    if output.exists() and not output.is_file():
        raise CannotRun(f"{output}: this is not an ordinary file")
    if any(path and path.resolve() == output.resolve() for path in inputs):
        raise CannotRun(f"{output}: this file is an input; write to another one")


def writing_output(path: Path) -> AbstractContextManager[TextIO]:
    """The user named this file, so a link is followed."""
    refuse_to_replace(path)
    return writing_whole(path.resolve(), path)
