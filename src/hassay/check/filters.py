"""From everything that the rules noticed to findings: each fault once, at its own severity."""

import re
from collections.abc import Iterable, Iterator

from hassay.privacy.redact import Redactor
from hassay.project.project import Project
from hassay.report.model import Finding
from hassay.rules.base import ENGINE_TIERS, Rule
from hassay.source.nodes import Location, Node
from hassay.source.problems import Problem, Severity

_IGNORE = re.compile(r"#\s*hassay:\s*ignore(?:\[([^\]]*)\])?(?![\w\[-])")


def filter_findings(
    project: Project, noticed: Iterable[tuple[Rule, Problem]]
) -> tuple[list[Finding], int]:
    """The findings in file order, and how many more an ignore comment silenced."""
    redactor = Redactor(project.secrets)
    findings, ignored = [], 0
    for rule, problem, severity in _once_each(project, noticed):
        location = problem.location
        if isinstance(problem.at, Node) and problem.subject:
            location = project.sources.find(problem.at, problem.subject)
        if any(_is_ignored(project, rule, place) for place in {location, problem.location}):
            ignored += 1
            continue
        source = redactor.source_line(project.sources.line(location.file, location.line))
        finding = Finding(
            rule.id, rule.tier, severity, *location, problem.message, problem.hint, source
        )
        findings.append(redactor.everything_in(finding))
    return sorted(findings, key=lambda f: (f.file, f.line, f.column, f.rule, f.message)), ignored


def _once_each(
    project: Project, noticed: Iterable[tuple[Rule, Problem]]
) -> Iterator[tuple[Rule, Problem, Severity]]:
    seen: set[tuple[Location, str]] = set()
    errors: dict[Location, int] = {}
    # The static tiers go first: where both see a fault, they explain it better than the engine.
    for rule, problem in sorted(noticed, key=lambda n: (n[0].tier in ENGINE_TIERS, n[0].tier)):
        key = (problem.location, problem.subject or f"{rule.id} {problem.message}")
        setting = project.settings.rules.get(rule.id)
        is_explained = any(
            errors.get(node.location, rule.tier) != rule.tier
            for cause in problem.explained_by
            for node in _with_keys(cause)
        )
        is_repeat = key in seen
        seen.add(key)
        if is_repeat or is_explained or setting == "off":
            continue
        severity = setting or problem.severity or rule.severity
        if severity == "error":
            errors.setdefault(problem.location, rule.tier)
        yield rule, problem, severity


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
