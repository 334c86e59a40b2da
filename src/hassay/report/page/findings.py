"""A report's findings by rule, worst first, each with its source."""

from dataclasses import dataclass, field

from hassay.findings.model import Finding
from hassay.report.model import Report
from hassay.report.page.excerpts import Excerpts, Line

TONES = {"error": "bad", "warning": "doubt", "note": "info"}
_MOST_UNFOLDED = 20


@dataclass(frozen=True)
class Shown:
    anchor: str
    finding: Finding
    lines: list[Line]


@dataclass
class OfRule:
    rule: str
    severity: str
    explanation: list[str]  # in paragraphs
    faults: dict[object, list[Shown]] = field(default_factory=dict)  # the places of each cause
    is_open: bool = False

    @property
    def findings(self) -> list[Shown]:
        return [shown for places in self.faults.values() for shown in places]


def by_rule(report: Report, excerpts: Excerpts) -> list[OfRule]:
    groups: dict[tuple[str, str], OfRule] = {}
    for number, finding in enumerate(sorted(report.findings, key=lambda one: one.rank), 1):
        key = finding.rule, finding.severity
        if key not in groups:
            groups[key] = OfRule(*key, _explanation(report.pages.get(finding.rule, "")))
        lines = excerpts.around(finding, TONES[finding.severity])
        places = groups[key].faults.setdefault(finding.cause or number, [])
        places.append(Shown(f"finding-{number}", finding, lines))
    room = _MOST_UNFOLDED  # so that a large home opens as a list of rules
    for group in groups.values():
        group.is_open = len(group.faults) <= room
        room -= len(group.faults) * group.is_open
    return list(groups.values())


def _explanation(page: str) -> list[str]:
    """A rule's page, as far as its examples."""
    prose = page.partition("Faulty:")[0].partition("```")[0]
    return [" ".join(paragraph.split()) for paragraph in prose.split("\n\n") if paragraph.strip()]
