"""Lines of the home's files as a page shows them: masked, numbered and marked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from hassay.findings.model import Finding
from hassay.privacy.whole_files import masked_lines
from hassay.project.project import Project
from hassay.source.sources import Sources

_AROUND = 2
_MOST_OF_A_SPAN = 8
_WIDEST = 400
_KEY = re.compile(r"[- ]*([\w.]+):(?= |$)")


@dataclass
class Line:
    number: int
    text: str
    tone: str = ""
    notes: list[str] = field(default_factory=list)
    span: tuple[int, int] = (0, 0)  # the characters at fault

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """Its text after the indent, each stretch with the tag that it goes in, if any."""
        key = match.span(1) if (match := _KEY.match(self.text)) else (0, 0)
        first = max(self.indent, self.span[0] - _WIDEST // 2)
        last = min(len(self.text), first + _WIDEST)
        cuts = sorted({first, last, *(at for at in (*key, *self.span) if first < at < last)})
        pieces = [("", "\N{HORIZONTAL ELLIPSIS}")] * (first > self.indent)
        for start, end in pairwise(cuts):
            tag = "mark" if start in range(*self.span) else "b" if start in range(*key) else ""
            pieces.append((tag, self.text[start:end]))
        return pieces + [("", "\N{HORIZONTAL ELLIPSIS}")] * (last < len(self.text))


class Excerpts:
    """The only way by which a file's text gets onto a page."""

    def __init__(self, project: Project | None) -> None:
        self._sources = project.sources if project else Sources(Path())
        self._files: dict[str, list[str]] = {}

    def lines(self, file: str, numbers: Iterable[int]) -> list[Line]:
        """Those that are not blank."""
        if file not in self._files:
            path = Path(file)
            is_shown = path.suffix in (".yaml", ".yml", ".json") and "secret" not in path.stem
            self._files[file] = masked_lines(self._sources.texts.get(file, "")) if is_shown else []
        texts = self._files[file]
        return [Line(n, texts[n - 1]) for n in numbers if 0 < n <= len(texts) and texts[n - 1]]

    def around(self, finding: Finding, tone: str) -> list[Line]:
        """Of a file that cannot be masked as a whole, only the line that the terminal shows."""
        first = finding.line
        last = min(finding.end_line or first, first + _MOST_OF_A_SPAN - 1)
        lines = self.lines(finding.file, range(first - _AROUND, last + _AROUND + 1))
        written = self._sources.line(finding.file, first)
        own = next((line for line in lines if line.number == first), None)
        is_in_comment = own and written.startswith(own.text) and finding.column > len(own.text)
        if own is None or is_in_comment:
            own = Line(first, finding.source.rstrip())
            lines = [own] if own.text else []
        for line in lines:
            if first <= line.number <= last:
                line.tone = tone
        end = (finding.end_column or 0) - 1
        # Masking moves what follows it.
        if finding.end_line == first and own.text[:end] == written[:end]:
            own.span = finding.column - 1, end
        return lines
