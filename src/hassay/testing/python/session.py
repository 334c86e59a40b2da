"""Runs a repository's Python tests through pytest, in this process, on the engines already warm."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Generator
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from hassay.base.errors import CannotRun
from hassay.client.engines import Engines
from hassay.report.model import TestResult
from hassay.report.of_tests import Failure
from hassay.report.pytest_support import ENDED_BY
from hassay.source.problems import Skip
from hassay.testing import plugin
from hassay.testing.python.homes import homes_of

if TYPE_CHECKING:
    from hassay.testing.run import TestRun


def run_python_tests(
    engines: Engines, files: list[Path], is_selected: Callable[[str, str], bool], outcome: TestRun
) -> None:
    root = engines.project.root
    options = [
        *("--rootdir", str(root), "--confcutdir", str(root), "--override-ini", "addopts="),
        *("-p", "no:cacheprovider", "--continue-on-collection-errors", "--tb=short", "--color=no"),
        *("-W", "ignore::pytest.PytestAssertRewriteWarning", "--no-header"),
    ]
    modules, path, wrote_bytecode = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # the user's folder is never written
    listener = _Listener(engines, is_selected, outcome)
    try:
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
            status = pytest.main([*options, *map(str, files)], [listener])
    finally:
        sys.path[:], sys.dont_write_bytecode = path, wrote_bytecode
        for name in set(sys.modules) - modules:  # so that the next run sees edits
            if _is_the_users(sys.modules[name], root):
                del sys.modules[name]
    if isinstance(listener.stop, KeyboardInterrupt):
        raise KeyboardInterrupt
    if listener.ended_by:
        raise listener.ended_by
    if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        raise CannotRun(
            f"pytest could not run the Python tests\n{output.getvalue()[-2000:]}".strip()
        )
    if listener.stop or not listener.has_finished:
        raise CannotRun(f"the Python tests were stopped early\n{output.getvalue()[-2000:]}".strip())


def _is_the_users(module: object, root: Path) -> bool:
    file = Path(getattr(module, "__file__", None) or "/")
    return file.is_relative_to(root) and "site-packages" not in file.parts


class _Listener:
    def __init__(
        self, engines: Engines, is_selected: Callable[[str, str], bool], outcome: TestRun
    ) -> None:
        self._engines = engines
        self._is_selected = is_selected
        self._outcome = outcome
        self._results: dict[str, TestResult] = {}
        self._failures: dict[str, Failure] = {}
        self.stop: BaseException | None = None
        self.ended_by: Exception | None = None
        self.has_finished = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None]:
        homes_of(early_config).lend(self._engines, self._outcome.covered)
        early_config.stash[ENDED_BY] = None
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        if not config.pluginmanager.is_registered(plugin):
            config.pluginmanager.register(plugin)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if self._is_selected(*_name_and_file(item.nodeid))]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._record(report, 1)

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> None:
        failure = call.excinfo and getattr(call.excinfo.value, "failure", None)
        if isinstance(failure, Failure):
            self._failures[item.nodeid] = failure

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            self._record(report, (report.location[1] or 0) + 1)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        home = (getattr(item, "funcargs", None) or {}).get("home")
        yield
        if getattr(home, "is_reused", False):
            self._outcome.reused.add(_name_and_file(item.nodeid))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.stop = excinfo.value  # Ctrl-C, or `pytest.exit`

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.ended_by = session.config.stash.get(ENDED_BY, None)
        self.has_finished = True
        self._outcome.results += self._results.values()

    def _record(self, report: pytest.TestReport | pytest.CollectReport, line: int) -> None:
        name, file = _name_and_file(report.nodeid)
        if report.skipped:
            why = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
            self._outcome.skipped.append(Skip(f"{file}: {name}", why.removeprefix("Skipped: ")))
        elif report.failed:
            self._results[report.nodeid] = TestResult(
                name, file, "failed", report.longreprtext, line, self._failures.get(report.nodeid)
            )
        else:
            self._results[report.nodeid] = TestResult(name, file, "passed", None, line)


def _name_and_file(node_id: str) -> tuple[str, str]:
    file, _, name = node_id.partition("::")
    return name or file, file
