"""One page, for any command's report."""

from collections import defaultdict
from datetime import datetime

from hassay.report.model import Report
from hassay.report.page import findings, shell, timelines
from hassay.report.page.automations import automations_of
from hassay.report.page.coverage import Drawing
from hassay.report.page.excerpts import Excerpts
from hassay.report.page.verdict import not_checked, summary_of, verdict_of


def render(report: Report, prefix: str) -> str:
    project = None if report.error else report.project  # reading it may be what failed
    excerpts = Excerpts(report.project)
    rules = findings.by_rule(report, excerpts)
    by_owner = defaultdict(list)
    for shown in (shown for group in rules for shown in group.findings):
        by_owner[shown.finding.owner].append(shown)
    automations = automations_of(project) if project else []
    return shell.render(
        shell.TEMPLATES / "report.html.jinja",
        script=(shell.TEMPLATES / "report.js").read_text("utf-8"),
        report=report,
        verdict=verdict_of(report),
        summary=summary_of(report),
        not_checked=not_checked(report),
        rules=rules,
        tones=findings.TONES,
        automations=automations,
        findings_of=by_owner,
        owners={one.owner: one.link for one in automations if one.owner},
        coverage=project and report.coverage and Drawing(report.coverage, project, excerpts),
        axis=report.period and timelines.Axis(report.period, report.effects),
        rows_of=timelines.rows_of,
        when=lambda time, shape: datetime.fromisoformat(time).strftime(shape),
    )
