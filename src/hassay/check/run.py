"""`hassay check`, without the command line."""

from collections.abc import Collection
from itertools import chain

from hassay.check.baseline import not_accepted, read_baseline, write_baseline
from hassay.check.sift import sift
from hassay.errors import CannotRun
from hassay.project.nodes import Kind
from hassay.project.problems import Problem, Skip
from hassay.project.project import NO_VERSION, Project
from hassay.report.model import Report
from hassay.rules.base import ENGINE_TIERS, TIERS, Rule
from hassay.rules.registry import all_rules
from hassay.wording import count

# Whatever tiers were asked for, they cannot vouch for a file that did not load.
_LOAD_FAILURES = ("yaml-syntax", "json-syntax", "file-encoding", "include-loop", "missing-include")


def check(
    project: Project, tiers: Collection[int] = TIERS, *, update_baseline: bool = False
) -> Report:
    rules = all_rules(project.root, project.settings)
    accepted = read_baseline(project.root, project.settings.paths.baseline)
    report = Report(pages={rule.id: rule.page for rule in rules.values()})
    engine_tiers = sorted(ENGINE_TIERS.intersection(tiers))
    if engine_tiers and (obstacle := _obstacle_to_engine(project)):
        if obstacle == NO_VERSION and len(engine_tiers) == len(tiers):
            raise CannotRun(f"nothing to check: {obstacle}")
        report.skipped += [Skip(f"tier {tier}", obstacle) for tier in engine_tiers]
        tiers, engine_tiers = set(tiers) - ENGINE_TIERS, []
    report.tiers = {tier: TIERS[tier] for tier in sorted(tiers)}
    observed = {name: list(problems) for name, problems in project.sources.problems.items()}
    if engine_tiers:
        from hassay.check.engine_tiers import observe

        for name, problem in observe(project, engine_tiers):
            observed.setdefault(name, []).append(problem)

    noticed: list[tuple[Rule, Problem]] = []
    for rule in rules.values():
        if rule.tier in tiers or rule.id in _LOAD_FAILURES:
            is_on = rule.tier in tiers and project.settings.rules.get(rule.id) != "off"
            checked = rule.check(project) if rule.check and is_on else ()
            for result in chain(observed.get(rule.id, ()), checked):
                if isinstance(result, Problem):
                    noticed.append((rule, result))
                elif is_on and result not in report.skipped:
                    report.skipped.append(result)
    found, ignored = sift(project, noticed)

    report.summary.append(_what_was_checked(project, report, bool(engine_tiers)))
    if project.allowed and 3 in tiers:
        report.summary.append("Allowlisted: " + ", ".join(sorted(project.allowed)))
    if ignored:
        report.summary.append(f"Ignored by comments: {count(ignored, 'finding')}")
    name = project.settings.paths.baseline
    if update_baseline:
        write_baseline(project.root, name, found, tiers)
        report.summary.append(f"Wrote {name}, accepting {count(len(found), 'finding')}")
        return report
    report.findings = not_accepted(found, accepted)
    excused = len(found) - len(report.findings)
    if excused:
        report.summary.append(f"Accepted by the baseline: {count(excused, 'finding')}")
    if (fixed := sum(entry.tier in tiers for entry in accepted) - excused) > 0:
        gone = count(fixed, "finding")
        report.summary.append(f"No longer found: {gone} in the baseline; run --update-baseline")
    return report


def _obstacle_to_engine(project: Project) -> str | None:
    if project.configuration.root.kind is Kind.BROKEN:
        return "configuration.yaml does not load"
    return None if project.ha_version else NO_VERSION


def _what_was_checked(project: Project, report: Report, used_engine: bool) -> str:
    automations = sum(routine.domain == "automation" for routine in project.routines)
    scripts = sum(routine.domain == "script" for routine in project.routines)
    dashboards = len(project.dashboards) + len(project.grafana)
    tiers = ", ".join(map(str, report.tiers)) or "none"
    return (
        f"Checked {count(automations, 'automation')}, {count(scripts, 'script')} and "
        f"{count(dashboards, 'dashboard')} (tiers: {tiers})"
        + (f" on Home Assistant {project.ha_version}" if used_engine else "")
    )
