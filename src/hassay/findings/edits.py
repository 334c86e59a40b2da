"""A change to a few characters of a file, which leaves every other byte as it is."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_BYTE_ORDER_MARK = "\ufeff"
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, order=True)
class Edit:
    """Within one line. Columns count characters from 1, and the end is just past the last."""

    file: str
    line: int
    column: int
    end_column: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """`text` may have a byte-order mark, which is in no column, and any kind of line end."""
    starts = [int(text.startswith(_BYTE_ORDER_MARK)), *(m.end() for m in _LINE_END.finditer(text))]
    pieces, done = [], 0
    for edit in sorted(set(edits)):
        before_line = starts[edit.line - 1] - 1
        assert before_line + edit.column >= done, "edits overlap"
        pieces += [text[done : before_line + edit.column], edit.text]
        done = before_line + edit.end_column
    return "".join([*pieces, text[done:]])
