"""What a run found, whichever command ran it and however it is printed."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from hassay.findings.model import Finding
from hassay.project.project import Project
from hassay.report.of_tests import Coverage, Failure
from hassay.source.problems import Skip


@dataclass(frozen=True)
class TestResult:
    __test__ = False  # pytest would take the name for a test class

    name: str
    file: str
    outcome: Literal["passed", "failed"]
    message: str | None = None
    line: int = 1
    failure: Failure | None = None  # the message in parts, where a home was running


@dataclass(frozen=True)
class Difference:
    """A call that only one side of a replay made."""

    time: str
    side: Literal["base", "head"]
    action: str
    entity_id: list[str]
    source: str | None
    data: dict[str, Any]

    @property
    def call(self) -> str:
        return " ".join([self.action, ", ".join(self.entity_id)]).strip()


@dataclass(frozen=True)
class Moment:
    """A line of a difference's timeline: an input, or what one version or both did."""

    time: str
    side: Literal["both", "base", "head"]
    kind: Literal["input", "call", "state"]
    text: str
    differs: bool = False  # it is one of those that the effect's sentence is about


@dataclass(frozen=True)
class Effect:
    """What a change does to one automation."""

    name: str
    place: str  # empty where the head has no such automation
    sentence: str
    differences: list[Difference]
    timeline: list[Moment] = field(default_factory=list)
    count: int = 1  # of differences; a call that moved is one, though each side has its own


@dataclass(frozen=True)
class NotReached:
    """Steps that follow one another, and to which the rehearsal found no way."""

    owner: str
    file: str
    line: int  # of the first
    steps: int


@dataclass(frozen=True)
class Rehearsed:
    """How much of a home the rehearsal ran."""

    steps: int
    steps_rehearsed: int
    steps_assumed: int  # of those, behind a condition on unknown data that was taken to hold
    triggers: int
    triggers_fired: int
    entities: int
    not_reached: list[NotReached]

    @property
    def share(self) -> float:
        return self.steps_rehearsed / self.steps if self.steps else 1


@dataclass
class Report:
    command: str = ""
    # A page quotes its files and shows its logic. Masking a report does not reach into it.
    project: Project | None = field(default=None, compare=False, repr=False)

    findings: list[Finding] = field(default_factory=list)
    tests: list[TestResult] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    # Lines for the end of the output: what was checked, and what was let through.
    summary: list[str] = field(default_factory=list)
    tiers: dict[int, str] = field(default_factory=dict)  # those that ran, with their names
    pages: dict[str, str] = field(default_factory=dict)  # by rule
    strict: bool = False
    shortfalls: list[str] = field(default_factory=list)  # targets missed, such as coverage
    error: str | None = None  # why the run could not be made
    verdict: str | None = None  # the answer in a sentence, from a command that asks a question

    rehearsed: Rehearsed | None = None
    coverage: Coverage | None = None

    effects: list[Effect] = field(default_factory=list)
    is_diff: bool = False  # the effects are of generated situations, not of history
    period: tuple[str, str] | None = None  # what a replay covered
    fidelity: dict[str, Any] | None = None
    # Recorded calls that the base did not make, by automation.
    not_reproduced: list[Effect] = field(default_factory=list)
    shows_times: bool = False  # in Markdown, which is made to be posted

    @property
    def differences(self) -> list[Difference]:
        every = (difference for effect in self.effects for difference in effect.differences)
        return sorted(every, key=lambda one: (datetime.fromisoformat(one.time), one.side))

    @property
    def difference_count(self) -> int:
        return sum(effect.count for effect in self.effects)

    def blocks(self, finding: Finding) -> bool:
        return finding.severity == "error" or (self.strict and finding.severity == "warning")

    @property
    def exit_status(self) -> int:
        if self.error:
            return 2
        return int(
            any(map(self.blocks, self.findings))
            or any(test.outcome == "failed" for test in self.tests)
            or bool(self.shortfalls or (self.strict and self.skipped))
        )
