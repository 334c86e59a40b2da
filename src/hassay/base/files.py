"""Reading the text files that users keep, within stated limits, and writing them whole."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import get_native_id
from typing import TextIO

from hassay.base.errors import CannotRun

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 10 * MEGABYTE
MAX_DEPTH = 100
TOO_DEEP = f"nested too deeply: the limit is {MAX_DEPTH} levels"


class NotText(CannotRun):
    def __init__(self, name: str, line: int) -> None:
        super().__init__(f"{name}:{line}: this is not UTF-8 text; save the file as UTF-8")
        self.line = line


def pasted_character(text: str) -> str | None:
    """Advice on what a web page or a word processor leaves in text that then does not parse."""
    if "\N{NO-BREAK SPACE}" in text:
        return "replace the no-break space with an ordinary one"
    if {"\N{LEFT DOUBLE QUOTATION MARK}", "\N{RIGHT DOUBLE QUOTATION MARK}"} & set(text):
        return "replace the curly quotes with straight ones"
    return None


def require_within(path: Path, name: object, limit: int) -> None:
    if (size := path.stat().st_size) > limit:
        raise CannotRun(
            f"{name}: the file is too large: {size / MEGABYTE:,.1f} MB, "
            f"and the limit is {limit // MEGABYTE:,} MB"
        )


def read_text(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> str:
    """The file's text with plain line ends. `name` is what messages call the file."""
    try:
        require_within(path, name, limit)
        if not path.is_file():
            raise CannotRun(f"{name}: this is not an ordinary file")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise NotText(name, error.object.count(b"\n", 0, error.start) + 1) from None
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None


@contextmanager
def writing_whole(path: Path, name: object = None) -> Iterator[TextIO]:
    """Readers see the old file until the block ends well. A link is replaced, not followed."""
    with _beside(path, name) as partial:
        with _opened(partial, path) as file:
            yield file
        partial.replace(path)


def write_whole(path: Path, content: str | bytes, name: object = None) -> None:
    with writing_whole(path, name) as file:
        _write(file, content)


def write_unsynced(path: Path, text: str) -> None:
    """For what may be lost in a power cut, and is not worth a wait for the disk."""
    with _beside(path, None) as partial:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)


def write_together(contents: Mapping[Path, str | bytes]) -> None:
    """For files that must agree: none is replaced until the disk holds them all."""
    with ExitStack() as stack:
        partials = {}
        for path, content in contents.items():
            partials[path] = stack.enter_context(_beside(path, None))
            with _opened(partials[path], path) as file:
                _write(file, content)
        for path, partial in partials.items():
            partial.replace(path)


def _write(file: TextIO, content: str | bytes) -> None:
    if isinstance(content, str):
        file.write(content)
    else:
        file.buffer.write(content)


@contextmanager
def _beside(path: Path, name: object) -> Iterator[Path]:
    partial = path.with_name(f".{path.name[:60]}.{get_native_id()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    except OSError as error:
        raise CannotRun(f"{name or path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


@contextmanager
def _opened(partial: Path, path: Path) -> Iterator[TextIO]:
    with partial.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        with suppress(OSError):  # a private file stays private, and a script can still be run
            partial.chmod((old := path.stat()).st_mode)
            os.chown(partial, old.st_uid, old.st_gid)  # under sudo, its owner keeps it
        yield file
        file.flush()
        os.fsync(file.fileno())
