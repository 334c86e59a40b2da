"""The gate that a change must pass: the checks, then the behaviour tests and scenarios."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.files import write_whole
from hassay.check import run as checks
from hassay.client.engines import Engines
from hassay.project.project import Project
from hassay.report.model import Report
from hassay.scenarios.run import Writes, add_to_report, run_all
from hassay.scenarios.subjects import Subjects
from hassay.source.problems import Skip
from hassay.testing.coverage import Coverage
from hassay.testing.run import TestRun, run_tests


@dataclass(frozen=True)
class CoverageWanted:
    xml: Path
    fail_under: float | None = None


def run_gate(
    project: Project,
    *,
    check: bool = True,
    select: str | None = None,
    jobs: int | None = None,
    coverage: CoverageWanted | None = None,
    engines: Engines | None = None,
    writes: Writes = Writes.NOTHING,
) -> Report:
    """By default no scenario's file is written, and one without stored outputs fails."""
    with nullcontext(engines) if engines else Engines(project) as engines:
        report = checks.check(project, engines=engines) if check else Report()
        try:
            project.require_loaded()
        except CannotRun as error:
            if not report.exit_status:
                raise
            report.skipped.append(Skip("behaviour tests", str(error)))
            return report
        outcome = run_tests(engines, select, jobs)
        with Subjects(ha_version=project.ha_version, lent=engines) as subjects:
            tests = project.root / project.settings.paths.tests
            scenarios = run_all([tests], project.root, subjects, writes, select)
    report.tests, report.skipped = outcome.results, report.skipped + outcome.skipped
    add_to_report(report, scenarios)
    if not report.tests:
        folder = project.settings.paths.tests
        why = f"no test matches {select}" if select else f"{folder} holds no test that ran"
        if select or not check:
            raise CannotRun(f"nothing to run: {why}")
        report.skipped.append(Skip("behaviour tests", why))
    if coverage:
        _add_coverage(project, report, outcome, coverage)
    return report


def _add_coverage(
    project: Project, report: Report, outcome: TestRun, wanted: CoverageWanted
) -> None:
    coverage = Coverage(project, outcome.covered)
    write_whole(wanted.xml, coverage.cobertura())
    report.summary += [*coverage.table(), f"Wrote {wanted.xml}"]
    if wanted.fail_under is not None and coverage.percent < wanted.fail_under:
        report.shortfalls.append(f"Coverage is under {wanted.fail_under:g}%")
