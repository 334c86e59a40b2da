"""Runs a repository's behaviour tests, each in a fresh home."""

from dataclasses import dataclass, field

from hassay.base.wording import count, some
from hassay.client.engines import Engines
from hassay.client.parallel import in_parallel, workers_for
from hassay.protocol import Reached
from hassay.report.model import TestResult
from hassay.source.problems import Skip
from hassay.testing.discovery import find_tests
from hassay.testing.files import Case, read_cases, refusal
from hassay.testing.tested_home import Failed, TestedHome

# Another engine takes seconds to start, which a few tests do not repay.
_TESTS_PER_ENGINE = 25


@dataclass
class TestRun:
    results: list[TestResult] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    covered: set[Reached] = field(default_factory=set)
    reused: set[tuple[str, str]] = field(default_factory=set)  # tests, by their name and file

    def at_a_glance(self) -> str:
        failed = [f'"{r.name}"' for r in self.results if r.outcome == "failed"]
        passed = f"{count(len(self.results) - len(failed), 'test')} passed"
        return f"{passed} and {len(failed):,} failed: {some(failed)}" if failed else passed

    def what_was_reused(self) -> list[str]:
        afresh = [f'"{r.name}"' for r in self.results if (r.name, r.file) not in self.reused]
        if not (reused := len(self.results) - len(afresh)):
            return []
        tests = f"{reused:,} of {count(len(self.results), 'test')}"
        lines = [f"Reused: the last run of {tests}, which this save cannot affect"]
        return lines + [f"Ran afresh: {some(afresh)}"] * bool(afresh)


def run_tests(
    engines: Engines,
    select: str | None = None,
    jobs: int | None = None,
    outcome: TestRun | None = None,
) -> TestRun:
    """`select` keeps the tests whose name or file holds that text.

    `outcome` is filled as tests finish, so that a crash leaves the caller the results so far.
    """
    project, outcome = engines.project, outcome or TestRun()
    folder = project.root / project.settings.paths.tests
    files = find_tests(folder)

    def is_selected(name: str, file: str) -> bool:
        return (select or "").casefold() in f"{file} {name}".casefold()

    cases = [
        case
        for path in files.yaml
        for case in read_cases(project.root, path, folder)
        # A file that does not parse may hold the test that was asked for.
        if is_selected(case.name, case.location.file) or case.name == case.location.file
    ]
    cases += (refusal(project.root, path, why) for path, why in files.refused.items())

    def run(case: Case) -> TestResult:
        home = TestedHome(engines)
        try:
            return run_case(home, case)
        finally:
            home.close()
            outcome.covered.update(home.covered)
            if home.is_reused:
                outcome.reused.add((case.name, case.location.file))

    workers = workers_for(1 + len(cases) // _TESTS_PER_ENGINE, jobs)
    if any(case.test for case in cases):
        engines.warm_up(workers)
    outcome.results += in_parallel(run, cases, workers)
    if files.python:
        from hassay.testing.python.session import run_python_tests

        run_python_tests(engines, files.python, is_selected, outcome)
    return outcome


def run_case(home: TestedHome, case: Case) -> TestResult:
    file, line, _ = case.location
    if case.test is None:
        return TestResult(case.name, file, "failed", case.error, line)
    try:
        home.share(case.set_up)
        home.start_with(case.test.at, case.test.given)
        for step_line, step in zip(case.step_lines, case.test.steps, strict=True):
            line = step_line
            home.perform(step)
        home.finish()
    except Failed as failure:
        line = line if home.is_booted else case.location.line  # its start is what failed
        return TestResult(case.name, file, "failed", str(failure), line, failure.failure)
    return TestResult(case.name, file, "passed", None, case.location.line)
