"""`hassay check`, without the command line."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hassay.base.errors import CannotRun
from hassay.base.wording import count
from hassay.check.fixing.certain import with_edits
from hassay.findings.baseline import Accepted, not_accepted, read_baseline, write_baseline
from hassay.findings.filters import filter_findings
from hassay.findings.identity import Owners
from hassay.findings.model import Finding
from hassay.project.project import NO_VERSION, Project
from hassay.report.model import Report
from hassay.report.partial import kept_on_failure
from hassay.rules.base import ENGINE_TIERS, TIERS, Rule
from hassay.rules.registry import all_rules
from hassay.source.nodes import Kind
from hassay.source.problems import Problem, Skip

if TYPE_CHECKING:
    from hassay.check.rehearsal.results import Results
    from hassay.client.engines import Engines


def check(
    project: Project,
    tiers: Collection[int] = TIERS,
    *,
    engines: Engines | None = None,
    update_baseline: bool = False,
    tests_to: Path | None = None,
) -> Report:
    """`tests_to` is a folder for a failing behaviour test of each finding that a run showed."""
    if ENGINE_TIERS.intersection(tiers) and not engines:
        from hassay.client.engines import Engines

        with Engines(project) as own:
            return check(
                project, tiers, engines=own, update_baseline=update_baseline, tests_to=tests_to
            )
    rules = all_rules(project.root, project.settings)
    report = Report(pages={rule.id: rule.page for rule in rules.values()})
    if (engine_tiers := ENGINE_TIERS.intersection(tiers)) and (why := obstacle_to_engine(project)):
        if why == NO_VERSION and len(engine_tiers) == len(tiers):
            raise CannotRun(f"nothing to check: {why}")
        report.skipped += [Skip(f"tier {tier}", why) for tier in sorted(engine_tiers)]
        tiers = set(tiers) - ENGINE_TIERS
    report.tiers = {tier: TIERS[tier] for tier in sorted(tiers)}

    noticed: list[tuple[Rule, Problem]] = []
    rehearsal = None
    if engines and 4 in tiers:
        from hassay.check.rehearsal.results import Results

        rehearsal = Results(engines, rules, tests_to)
    with kept_on_failure(lambda: _so_far(project, report, noticed)):
        for rule, result in _results(project, rules, tiers, engines, rehearsal):
            # Whatever tiers were asked for, they cannot vouch for a file that did not load.
            is_unread = rule.impact == "loading" and (
                isinstance(result, Skip) or not result.severity
            )
            if rule.tier not in tiers and not is_unread:
                continue
            if isinstance(result, Problem):
                noticed.append((rule, result))
            elif result not in report.skipped:
                report.skipped.append(result)
        if rehearsal:
            rehearsal.gather(report, noticed)
    found, ignored = filter_findings(project, noticed)

    report.summary.append(_what_was_checked(project, tiers))
    if project.allowed and 3 in tiers:
        report.summary.append("Allowlisted: " + ", ".join(sorted(project.allowed)))
    if ignored:
        report.summary.append(f"Ignored by comments: {count(ignored, 'finding')}")
    apply_baseline(project, report, found, update_baseline)
    report.findings = with_edits(project, report.findings)
    if rehearsal:
        rehearsal.finish(report)
    return report


def _so_far(project: Project, report: Report, noticed: list[tuple[Rule, Problem]]) -> Report:
    """A run that was cut short writes no baseline, and cannot say what is no longer found."""
    found, _ = filter_findings(project, noticed)
    accepted = read_baseline(project.root, project.settings.paths.baseline)
    return replace(report, findings=_new(project, found, accepted))


def obstacle_to_engine(project: Project) -> str | None:
    if project.configuration.root.kind is Kind.BROKEN:
        return "configuration.yaml does not load"
    return None if project.ha_version else NO_VERSION


def _results(
    project: Project,
    rules: dict[str, Rule],
    tiers: Collection[int],
    engines: Engines | None,
    rehearsal: Results | None,
) -> Iterator[tuple[Rule, Problem | Skip]]:
    engine_tiers = ENGINE_TIERS.intersection(tiers)
    if engines and engine_tiers:
        engines.warm_up()
    for name, results in list(project.sources.problems.items()):
        yield from ((rules[name], result) for result in results)
    for rule in rules.values():
        if rule.check and rule.tier in tiers and project.settings.rules.get(rule.id) != "off":
            yield from ((rule, result) for result in rule.check(project))
    if engines and engine_tiers:
        from hassay.check.engine_tiers import observe

        observed = observe(engines, engine_tiers, rehearsal.rehearse if rehearsal else None)
        yield from ((rules[name], result) for name, result in observed)


def apply_baseline(project: Project, report: Report, found: list[Finding], update: bool) -> None:
    name = project.settings.paths.baseline
    if update:
        acceptable = [finding for finding in found if not _is_unread(finding)]
        write_baseline(project.root, name, acceptable, report.tiers)
        report.summary.append(f"Wrote {name}, accepting {count(len(acceptable), 'finding')}")
        report.findings = list(filter(_is_unread, found))
        return
    accepted = read_baseline(project.root, name)
    report.findings = _new(project, found, accepted)
    if excused := len(found) - len(report.findings):
        report.summary.append(f"Accepted by the baseline: {count(excused, 'finding')}")
    if (fixed := sum(entry.tier in report.tiers for entry in accepted) - excused) > 0:
        gone = count(fixed, "finding")
        report.summary.append(f"No longer found: {gone} in the baseline; run --update-baseline")


def _new(project: Project, found: list[Finding], accepted: list[Accepted]) -> list[Finding]:
    new = set(not_accepted(found, accepted, Owners.of_project(project).exists))
    return [finding for finding in found if finding in new or _is_unread(finding)]


def _is_unread(finding: Finding) -> bool:
    """Accepting a file that does not load would pass everything in it unread."""
    return finding.impact == "loading" and finding.severity == "error"


def _what_was_checked(project: Project, tiers: Collection[int]) -> str:
    automations = sum(routine.domain == "automation" for routine in project.routines)
    scripts = sum(routine.domain == "script" for routine in project.routines)
    dashboards = len(project.dashboards) + len(project.grafana)
    version = f" on Home Assistant {project.ha_version}" if ENGINE_TIERS.intersection(tiers) else ""
    return (
        f"Checked {count(automations, 'automation')}, {count(scripts, 'script')} and "
        f"{count(dashboards, 'dashboard')}{version} "
        f"(tiers: {', '.join(map(str, sorted(tiers))) or 'none'})"
    )
