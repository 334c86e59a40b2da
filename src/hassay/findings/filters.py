"""From everything that the rules noticed to findings: each fault once, at its own severity."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from hassay.findings.blueprints import blueprint_users
from hassay.findings.identity import Owners
from hassay.findings.messages import used_by
from hassay.findings.model import Finding, Impact, Related
from hassay.findings.spans import span_of
from hassay.privacy.masking import mask_report
from hassay.project.project import Project
from hassay.source.nodes import Location, Node
from hassay.source.problems import Problem, Severity

_IGNORE = re.compile(r"#\s*hassay:\s*ignore(?:\[([^\]]*)\])?(?![\w\[-])")


class Rule(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def tier(self) -> int: ...
    @property
    def severity(self) -> Severity: ...
    @property
    def impact(self) -> Impact: ...
    @property
    def needs_engine(self) -> bool: ...


def filter_findings(
    project: Project, noticed: Iterable[tuple[Rule, Problem]]
) -> tuple[list[Finding], int]:
    """The findings in file order, and how many more an ignore comment silenced."""
    findings = []
    shown: set[tuple[Location, str]] = set()
    silenced: set[tuple[Location, str]] = set()
    for rule, problem, severity in _unexplained(project, noticed):
        key = (problem.location, problem.subject or f"{rule.id} {problem.message}")
        # Two rules that say the same of one place have found one fault.
        saying = (problem.location, problem.message)
        if key in shown or saying in silenced:
            continue
        finding = finding_of(project, rule, problem, severity)
        start = Location(finding.file, finding.line, finding.column)
        if any(_is_ignored(project, rule, place) for place in {start, problem.location}):
            silenced.add(saying)
            continue
        shown.add(key)
        findings.append(mask_report(finding))
    findings.sort(key=lambda f: (f.file, f.line, f.column, f.rule, f.message))
    return findings, len(silenced)


def finding_of(
    project: Project, rule: Rule, problem: Problem, severity: Severity | None = None
) -> Finding:
    owners = Owners.of_project(project)
    start, end = span_of(project.sources, problem)
    users = blueprint_users(project, problem) if rule.impact != "housekeeping" else []
    related = [Related(*_location(at), text) for at, text in problem.related]
    related += [Related(*user.heading.location, f"used by {user.name}") for user in users]
    return Finding(
        rule.id,
        rule.tier,
        severity or problem.severity or rule.severity,
        *start,
        problem.message + used_by([user.name for user in users]),
        problem.hint,
        source=project.sources.line(start.file, start.line),
        end_line=end.line,
        end_column=end.column,
        related=related,
        owner=owners.of(problem),
        fingerprint=owners.fingerprint(rule.id, problem),
        cause=problem.cause,
        impact=rule.impact,
    )


def _unexplained(
    project: Project, noticed: Iterable[tuple[Rule, Problem]]
) -> list[tuple[Rule, Problem, Severity]]:
    """Leaves out what only follows from another tier's error, or from a file that is withheld."""
    errors: dict[Location, int | None] = dict.fromkeys(project.sources.withheld)

    def is_explained(rule: Rule, problem: Problem) -> bool:
        nodes = (node for cause in problem.explained_by for node in _with_keys(cause))
        return any(errors.get(node.location, rule.tier) != rule.tier for node in nodes)

    kept = []
    # The static tiers go first: where both see a fault, they explain it better than the engine.
    for rule, problem in sorted(noticed, key=lambda n: (n[0].needs_engine, n[0].tier)):
        setting = project.settings.rules.get(rule.id)
        if setting == "off" or is_explained(rule, problem):
            continue
        severity = setting or problem.severity or rule.severity
        if severity == "error" and rule.impact != "housekeeping":
            place = problem.location
            # A macro file is one node, wherever in it the fault is.
            errors.setdefault(
                Location(place.file) if place.file.endswith(".jinja") else place, rule.tier
            )
        kept.append((rule, problem, severity))
    # What only the engine could find may in turn explain what the static tiers saw.
    return [one for one in kept if one[0].needs_engine or not is_explained(*one[:2])]


def _location(at: Node | Location) -> Location:
    return at.location if isinstance(at, Node) else at


def _with_keys(top: Node) -> Iterator[Node]:
    for node in top.walk():
        yield node
        yield from (node.keys or {}).values()


def _is_ignored(project: Project, rule: Rule, location: Location) -> bool:
    """The comment is on the line, or alone on the line above."""
    line = project.sources.line(location.file, location.line)
    above = project.sources.line(location.file, location.line - 1).lstrip()
    comments = _IGNORE.finditer(f"{line}\n{above}" if above.startswith(("#", "{#")) else line)
    return any(
        match[1] is None or rule.id in map(str.strip, match[1].split(",")) for match in comments
    )
