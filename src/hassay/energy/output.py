"""Writing files that may be large, whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from hassay.errors import CannotRun


def refuse_to_replace(output: Path, *inputs: Path | None) -> None:
    if output.exists() and not output.is_file():
        raise CannotRun(f"{output}: this is not an ordinary file")
    if any(path and path.resolve() == output.resolve() for path in inputs):
        raise CannotRun(f"{output}: this file is an input; write to another one")


@contextmanager
def writing_whole(path: Path) -> Iterator[TextIO]:
    """The file replaces the old one only when the block ends well."""
    refuse_to_replace(path)
    target = path.resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()
