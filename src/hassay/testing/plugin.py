"""The pytest plugin: a `home` fixture, *.test.yaml files as tests, and the rules of Python tests.

pytest loads this in every project of its environment. It acts only within a home, and imports
the rest only on use.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from hassay.base.errors import CannotRun, Crash
from hassay.report.pytest_support import add_option_if_given, end_with
from hassay.testing.python.homes import homes_of

if TYPE_CHECKING:
    from hassay.testing.files import Case
    from hassay.testing.python.time_limit import TimeLimit
    from hassay.testing.tested_home import TestedHome

_HOME = pytest.StashKey["TestedHome"]()
_LIMIT = pytest.StashKey["TimeLimit | None"]()

__tracebackhide__ = True


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    homes = homes_of(early_config)
    here = early_config.invocation_params.dir
    named = early_config.known_args_namespace.file_or_dir or ["tests"]
    paths = (here / name.partition("::")[0] / "conftest.py" for name in named)
    seconds = next(filter(None, map(homes.seconds_for, paths)), None)
    try:
        with _running(_new_limit(early_config, seconds)):
            yield
    except pytest.fail.Exception as failure:
        if seconds is None:
            raise
        raise pytest.UsageError(f"importing a conftest.py: {failure}") from None
    add_option_if_given(
        parser, args, "--ha-version", help="use this Home Assistant version, not the pinned one"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "home(at, given, setup, shared): how the `home` fixture starts"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    homes = homes_of(parent.config)
    if homes.is_lent or not homes.root_of(file_path):
        return None
    from hassay.testing.discovery import is_yaml_test, why_never_run

    if is_yaml_test(file_path):
        return YamlFile.from_parent(parent, path=file_path)
    folder = homes.tests_folder_of(file_path)
    is_python_test = any(map(file_path.match, parent.config.getini("python_files"))) or (
        file_path.suffix == ".py" and parent.session.isinitpath(file_path)
    )
    if folder and not is_python_test and (why := why_never_run(file_path, folder)):
        return RefusedFile.from_parent(parent, path=file_path, why=why)
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """A module is imported here, and a folder's conftest.py."""
    is_import = isinstance(collector, pytest.Module | pytest.Directory | pytest.Class)
    seconds = homes_of(collector.config).seconds_for(collector.path) if is_import else None
    if seconds is None:
        return (yield)
    try:
        with _running(_new_limit(collector.config, seconds)):
            report = yield
    except pytest.fail.Exception as failure:
        return pytest.CollectReport(collector.nodeid, "failed", str(failure), [])
    if report.passed and not report.result and (why := _why_empty(collector)):
        return pytest.CollectReport(collector.nodeid, "failed", why, [])
    return report


@pytest.fixture
def home(request: pytest.FixtureRequest) -> Iterator[TestedHome]:
    """A fresh home on a virtual clock, running the configuration that this test belongs to."""
    homes = homes_of(request.config)
    if not homes.root_of(request.path):
        yield _another_plugins_home(request)
        return
    _refuse_misspelt_markers(request.node)
    with _paused(request.node):  # starting an engine, or building one, is not the test's time
        tested = request.node.stash[_HOME] = homes.new_home(request.path)
    _start(tested, request.node)
    yield tested
    with _paused(request.node):
        tested.close()
    homes.covered.update(tested.covered)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    item.stash[_LIMIT] = _new_limit(item.config, _seconds_for(item))
    if item.stash[_LIMIT] or type(item).__module__.startswith("hassay."):
        homes_of(item.config).mask_output()
    with _running(item.stash[_LIMIT]):
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    watcher = None
    if limit := item.stash.get(_LIMIT, None):
        from hassay.testing.python.checks import CheckWatcher

        watcher = CheckWatcher()
    try:
        with _running(limit), watcher or nullcontext():
            yield
    except AssertionError as error:
        _add_timeline(item, error)
        raise
    if tested := item.stash.get(_HOME, None):
        tested.finish()
    if watcher:
        watcher.require_a_check()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None]:
    item.stash[_LIMIT] = _new_limit(item.config, _seconds_for(item))  # the test's may be spent
    with _running(item.stash[_LIMIT]):
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """A crash gets no report, so that it is neither a failure nor an expected one."""
    if not (item.stash.get(_LIMIT, None) or _HOME in item.stash):
        return
    error = call.excinfo and call.excinfo.value
    caught = item.stash[_HOME].crash if _HOME in item.stash else None  # by the test itself
    if crash := caught or _crash_behind(error):
        end_with(item.config, crash)


def pytest_enter_pdb(config: pytest.Config) -> None:
    if limit := config.stash.get(_LIMIT, None):
        limit.stop()


class YamlFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from hassay.testing.files import read_cases

        root, tests = homes_of(self.config).folders_of(self.path)
        try:
            cases = read_cases(root, self.path, tests)
        except CannotRun as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            yield YamlTest.from_parent(self, name=case.name, case=case)


class RefusedFile(pytest.File):
    def __init__(self, *, why: str, **options: Any) -> None:
        super().__init__(**options)
        self._why = why

    def collect(self) -> Iterator[pytest.Item]:
        from hassay.testing.files import refusal

        case = refusal(homes_of(self.config).root_of(self.path) or Path(), self.path, self._why)
        yield YamlTest.from_parent(self, name=case.name, case=case)


class YamlTest(pytest.Item):
    def __init__(self, *, case: Case, **options: Any) -> None:
        super().__init__(**options)
        self._case = case

    def runtest(self) -> None:
        from hassay.testing.run import run_case

        if self._case.test is None:
            pytest.fail(str(self._case.error), pytrace=False)
        try:
            tested = homes_of(self.config).new_home(self.path)
            try:
                result = run_case(tested, self._case)
            finally:
                tested.close()
        except CannotRun as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        except Exception as error:  # none of the user's Python has run
            end_with(self.config, error)
        if result.outcome == "failed":
            pytest.fail(f"{result.file}:{result.line}\n{result.message}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._case.location.line - 1, self.name


def _start(tested: TestedHome, test: pytest.Item) -> None:
    """From the farthest to the nearest: shared files, then the markers of its module and itself."""
    from hassay.testing.shared import set_up_above
    from hassay.testing.written import Invalid

    markers = list(reversed(list(test.iter_markers("home"))))
    if [True, *(m.kwargs["shared"] for m in markers if "shared" in m.kwargs)][-1]:
        try:
            tested.share(set_up_above(*homes_of(test.config).folders_of(test.path), test.path))
        except (Invalid, CannotRun) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
    for marker in markers:
        tested.start_with(*marker.args, **{k: v for k, v in marker.kwargs.items() if k != "shared"})


def _add_timeline(item: pytest.Item, error: AssertionError) -> None:
    """To a plain `assert`. The verbs' own failures have one."""
    tested = item.stash.get(_HOME, None)
    if tested and tested.is_booted and not hasattr(error, "failure"):
        from hassay.testing.failures import as_text

        failure = vars(error)["failure"] = tested.explain(str(error))
        error.add_note(as_text(replace(failure, what="")).strip())


def _why_empty(collector: pytest.Collector) -> str | None:
    """pytest passes over these with a warning at most."""
    from hassay.testing.discovery import has_misnamed_tests

    if isinstance(collector, pytest.Class):
        holds_tests = any(map(collector.funcnamefilter, vars(collector.obj)))
        if holds_tests and "__init__" in vars(collector.obj):
            return f"{collector.name} has an __init__, so pytest runs none of its tests"
    elif isinstance(collector, pytest.Module) and getattr(collector.obj, "__test__", True):
        folder = homes_of(collector.config).tests_folder_of(collector.path)
        if has_misnamed_tests(collector.path, folder or collector.path.parent):
            return "this file gives no test; the name of a test function must start with test_"
    return None


def _seconds_for(item: pytest.Item) -> float | None:
    """None for what is not one of a home's Python tests."""
    if not isinstance(item, pytest.Function):
        return None
    return homes_of(item.config).seconds_for(item.path, anywhere="home" in item.fixturenames)


def _new_limit(config: pytest.Config, seconds: float | None) -> TimeLimit | None:
    if seconds is None:
        return None
    from hassay.testing.python.time_limit import TimeLimit

    limit = config.stash[_LIMIT] = TimeLimit(seconds, config)  # the latest, for a debugger to stop
    return limit


def _running(limit: TimeLimit | None) -> AbstractContextManager[None]:
    return limit.running() if limit else nullcontext()


def _paused(item: pytest.Item) -> AbstractContextManager[None]:
    limit = item.stash.get(_LIMIT, None)
    return limit.paused() if limit else nullcontext()


def _crash_behind(error: BaseException | None) -> Crash | None:
    if error is None or isinstance(error, Crash):
        return error
    within = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    return next(filter(None, map(_crash_behind, (*within, error.__context__))), None)


def _another_plugins_home(request: pytest.FixtureRequest) -> Any:
    try:
        return request.getfixturevalue("home")  # the one that this fixture hides
    except pytest.FixtureLookupError:
        why = "no folder above this test holds hassay.toml or Home Assistant's configuration.yaml"
        raise pytest.fail.Exception(why, pytrace=False) from None


def _refuse_misspelt_markers(test: pytest.Item) -> None:
    """The test would start at another time or state than it says. Other markers are let be."""
    from hassay.base.wording import nearest

    known = {re.split("[:(]", line)[0].strip() for line in test.config.getini("markers")}
    for marker in test.iter_markers():
        is_alike = nearest(marker.name, ("home", "hassay", "at", "given"), 0.75)
        if marker.name not in known and (is_alike or marker.kwargs.keys() & {"at", "given"}):
            advice = "write @pytest.mark.home(at=..., given=...), or register it with pytest"
            pytest.fail(f"there is no marker called {marker.name}; {advice}", pytrace=False)
