"""Reading the text files that users keep, within stated limits."""

from pathlib import Path

from hassay.errors import CannotRun

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 10 * MEGABYTE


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


def read_text(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> str:
    """The file's text with plain line ends. `name` is what messages call the file."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise CannotRun(f"{name}: this is not an ordinary file")
        if size > limit:
            raise CannotRun(
                f"{name}: the file is too large: {size / MEGABYTE:,.1f} MB, "
                f"and the limit is {limit // MEGABYTE} MB"
            )
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise NotText(name, error.object.count(b"\n", 0, error.start) + 1) from None
    except OSError as error:
        raise CannotRun(f"{name}: {error.strerror}") from None
