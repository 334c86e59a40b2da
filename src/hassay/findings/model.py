"""A finding, as every command reports it."""

from dataclasses import dataclass, field
from typing import Literal

from hassay.findings.edits import Edit
from hassay.source.nodes import UI
from hassay.source.problems import Severity

# What a fault costs, worst first: a file that does not load, wrong behaviour, or only untidiness.
Impact = Literal["loading", "behaviour", "housekeeping"]


@dataclass(frozen=True)
class Related:
    """Another place that bears on a finding."""

    file: str
    line: int
    column: int
    message: str

    @property
    def place(self) -> str:
        return _place(self.file, self.line, self.column)


@dataclass(frozen=True)
class Finding:
    rule: str
    tier: int
    severity: Severity
    file: str
    line: int
    column: int
    message: str
    hint: str | None
    source: str = ""  # the line's text
    # Just past the span's last character. A finding about a whole file has none.
    end_line: int | None = None
    end_column: int | None = None
    related: list[Related] = field(default_factory=list, hash=False)
    owner: str = ""  # the automation, script, entry or file that holds it
    fingerprint: str = ""  # its identity: the same whatever the wording, the release and the line
    cause: str | None = None  # shared by the places of one fault, such as a missing entity
    impact: Impact = "behaviour"
    edits: tuple[Edit, ...] = ()  # those that are certain to mend it, which `--fix` makes

    @property
    def place(self) -> str:
        return _place(self.file, self.line, self.column)

    @property
    def rank(self) -> tuple[bool, int, bool]:
        """What breaks the home sorts first."""
        severity = ("error", "warning", "note").index(self.severity)
        return self.impact == "housekeeping", severity, self.impact != "loading"

    @property
    def is_in_ui(self) -> bool:
        """Then `file` says where to click."""
        return self.file.startswith(UI)


@dataclass(frozen=True)
class Reproduced(Finding):
    """A finding with a behaviour test that fails until it is cured."""

    test: str = ""


def _place(file: str, line: int, column: int) -> str:
    return file if file.startswith(UI) else f"{file}:{line}:{column}"
