"""The one entry to a repository: load it, check it, test it. Progress comes as events.

What runs the engine is imported on use, so that the static tiers do not wait for it.
"""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from hassay.base.errors import CannotRun
from hassay.base.files import write_whole
from hassay.base.progress import Notice, emit
from hassay.project.project import Project
from hassay.report.model import Report
from hassay.report.of_tests import items_of, percent
from hassay.report.partial import kept_on_failure
from hassay.rules.base import ENGINE_TIERS, TIERS
from hassay.source.problems import Skip

if TYPE_CHECKING:
    from hassay.client.engines import Engines
    from hassay.client.reuse import Reuse
    from hassay.scenarios.run import Writes
    from hassay.testing.run import TestRun


@dataclass(frozen=True)
class CoverageWanted:
    xml: Path
    fail_under: float | None = None


class Workspace:
    """Its engines stay warm from one `load` to the next, until it is closed."""

    def __init__(self, root: Path, ha_version: str | None = None) -> None:
        self.root, self._ha_version = root.resolve(), ha_version
        self._named = root  # as the user gave it, for messages
        self._project: Project | None = None
        self._engines: Engines | None = None
        self._reuse: Reuse | None = None

    @classmethod
    def of(cls, project: Project, engines: Engines | None = None) -> Self:
        """Around what is already loaded."""
        workspace = cls(project.root, project.ha_version)
        workspace._project, workspace._engines = project, engines
        return workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._engines:
            self._engines.close()

    @property
    def project(self) -> Project:
        return self._project or self.load()

    @property
    def engines(self) -> Engines:
        from hassay.client.engines import Engines

        self._engines = self._engines or Engines(self.project)
        return self._engines

    def files_read(self) -> set[Path]:
        project = self._project
        return {project.root / name for name in project.sources.texts} if project else set()

    def load(self, *, for_engine: bool = False) -> Project:
        """Reads the files afresh. `for_engine` has Home Assistant imported meanwhile."""
        head_start = self._head_start if for_engine and not self._engines else None
        self._project = Project(self._named, self._ha_version, before_loading=head_start)
        if self._engines:
            self._engines.switch_to(self._project)
        return self._project

    def check(
        self,
        tiers: Collection[int] = TIERS,
        *,
        update_baseline: bool = False,
        tests_to: Path | None = None,
    ) -> Report:
        from hassay.check.run import check

        engines = self.engines if ENGINE_TIERS.intersection(tiers) else None
        if update_baseline:
            self.project.require_folder("--update-baseline")
        report = check(
            self.project, tiers, engines=engines, update_baseline=update_baseline, tests_to=tests_to
        )
        report.summary[1:1] = self.project.about_the_home()
        report.project = self.project
        return report

    def test(
        self,
        *,
        check: bool = True,
        select: str | None = None,
        jobs: int | None = None,
        coverage: CoverageWanted | None = None,
        writes: Writes | None = None,
        watching: bool = False,
    ) -> Report:
        """The checks, then the behaviour tests and scenarios: the gate that a change must pass.

        By default no scenario's file is written, and one without stored outputs fails.
        When `watching`, the tests come first, and reuse what they can of the last call's.
        """
        ahead = self._tests_ahead(select, jobs) if watching else None
        withheld = self.project.sources.withheld.values()  # the checks would name these
        report = self.check() if check else Report(project=self.project, skipped=list(withheld))
        if not check:
            report.summary += self.project.about_the_home()
        try:
            self.project.require_loaded()
        except CannotRun as error:
            if not report.exit_status:
                raise
            report.skipped.append(Skip("behaviour tests", str(error)))
            return report
        with kept_on_failure(lambda: report):
            outcome = self._run_tests(report, select, jobs, ahead)
            self._run_scenarios(report, select, writes)
        if not report.tests:
            folder = self.project.settings.paths.tests
            why = f"no test matches {select}" if select else f"{folder} holds no test that ran"
            if select or not check:
                raise CannotRun(f"nothing to run: {why}")
            report.skipped.append(Skip("behaviour tests", why))
        if coverage:
            with kept_on_failure(lambda: report):
                self._add_coverage(report, outcome, coverage)
        return report

    def _head_start(self, project: Project) -> None:
        from hassay.client.engines import Engines

        self._engines = Engines(project)
        self._engines.head_start()

    def _tests_ahead(self, select: str | None, jobs: int | None) -> TestRun | None:
        """None if they cannot run. The checks may say why, so the usual order is then kept."""
        from hassay.client.reuse import Reuse
        from hassay.testing.run import run_tests

        self._reuse = self._reuse or Reuse()
        with suppress(CannotRun), self.engines.reusing(self._reuse):
            self.project.require_loaded()
            outcome = run_tests(self.engines, select, jobs)
            if outcome.results:
                emit(Notice(outcome.at_a_glance()))
            return outcome
        return None

    def _run_tests(
        self, report: Report, select: str | None, jobs: int | None, ahead: TestRun | None
    ) -> TestRun:
        from hassay.testing.run import TestRun, run_tests

        outcome = ahead or TestRun()
        try:
            if not ahead:
                run_tests(self.engines, select, jobs, outcome)
            report.summary += outcome.what_was_reused()
        finally:
            report.tests += outcome.results
            report.skipped += outcome.skipped
        return outcome

    def _run_scenarios(self, report: Report, select: str | None, writes: Writes | None) -> None:
        from hassay.scenarios.run import Writes, add_to_report, run_all
        from hassay.scenarios.subjects import Subjects

        root, tests = self.project.root, self.project.settings.paths.tests
        with Subjects(ha_version=self.project.ha_version, lent=self.engines) as subjects:
            results = run_all([root / tests], root, subjects, writes or Writes.NOTHING, select)
            add_to_report(report, results)

    def _add_coverage(self, report: Report, outcome: TestRun, wanted: CoverageWanted) -> None:
        from hassay.testing.coverage import formats, measure

        coverage = report.coverage = measure(self.project, outcome.covered)
        write_whole(wanted.xml, formats.cobertura(coverage, self.project.root))
        report.summary += [*formats.table(coverage), f"Wrote {wanted.xml}"]
        if wanted.fail_under is not None and percent(items_of(coverage.own)) < wanted.fail_under:
            report.shortfalls.append(f"Coverage is under {wanted.fail_under:g}%")
