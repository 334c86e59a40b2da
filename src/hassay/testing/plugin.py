"""The pytest plugin: a `home` fixture, and *.test.yaml files collected as tests.

pytest loads this in every project of its environment, so the rest is imported only on use.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from hassay.client.engines import Engines
    from hassay.testing.files import Case
    from hassay.testing.tested_home import TestedHome

_ENGINES = pytest.StashKey[dict[Path, "Engines"]]()
_COVERED = pytest.StashKey[set[tuple[int, str]]]()
_HOME = pytest.StashKey["TestedHome"]()
_VERSION = "--ha-version"


def lend(config: pytest.Config, engines: Engines, covered: set[tuple[int, str]]) -> None:
    """`hassay test` shares its engines, and gathers coverage."""
    config.stash[_ENGINES] = {engines.project.root: engines}
    config.stash[_COVERED] = covered


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Generator[None]:
    """An integration's conftest.py may own this option, so it is added last, if it is free."""
    yield
    if parser.parse_known_and_unknown_args([f"{_VERSION}=0"])[1]:
        parser.getgroup("hassay").addoption(
            _VERSION, help="use this Home Assistant version instead of the pinned one"
        )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "home(at, given): how the `home` fixture starts")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name.endswith((".test.yaml", ".test.yml")) and _is_in_a_home(file_path):
        return YamlFile.from_parent(parent, path=file_path)
    return None


@pytest.fixture
def home(request: pytest.FixtureRequest) -> Iterator[TestedHome]:
    """A fresh home on a virtual clock, running the configuration that this test belongs to."""
    _refuse_misspelt_markers(request.node)
    tested = request.node.stash[_HOME] = _new_home(request.config, request.path)
    for marker in reversed(list(request.node.iter_markers("home"))):
        tested.start_with(*marker.args, **marker.kwargs)
    yield tested
    tested.close()
    request.config.stash.get(_COVERED, set()).update(tested.covered)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    __tracebackhide__ = True
    yield
    if tested := item.stash.get(_HOME, None):
        tested.raise_errors()  # of the last step


class YamlFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from hassay.testing.files import read_cases

        for case in read_cases(_root_of(self.path) or self.path.parent, self.path):
            yield YamlTest.from_parent(self, name=case.name, case=case)


class YamlTest(pytest.Item):
    def __init__(self, *, case: Case, **options: Any) -> None:
        super().__init__(**options)
        self._case = case

    def runtest(self) -> None:
        from hassay.testing.run import run_case

        tested = _new_home(self.config, self.path)
        try:
            result = run_case(tested, self._case)
        finally:
            tested.close()
        if result.outcome == "failed":
            pytest.fail(f"{result.file}:{result.line}\n{result.message}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._case.location.line - 1, self.name


def _root_of(path: Path) -> Path | None:
    marks = ("hassay.toml", "configuration.yaml")
    return next((f for f in path.resolve().parents if any((f / m).is_file() for m in marks)), None)


def _is_in_a_home(path: Path) -> bool:
    """Other tools have a configuration.yaml too, and tests with names like these."""
    from hassay.ha.domains import LOGIC

    if (root := _root_of(path)) is None or (root / "hassay.toml").is_file():
        return root is not None
    keys = "|".join(("default_config", *LOGIC)).encode()
    text = (root / "configuration.yaml").read_bytes()
    return bool(re.search(rb"""(?m)^(\xef\xbb\xbf)?[ {"']*(%b)\b.*:""" % keys, text))


def _refuse_misspelt_markers(test: pytest.Item) -> None:
    """The test would start at another time or state than it says. Other markers are let be."""
    from hassay.base.wording import nearest

    known = {re.split("[:(]", line)[0].strip() for line in test.config.getini("markers")}
    for marker in test.iter_markers():
        is_alike = nearest(marker.name, ("home", "hassay", "at", "given"), 0.75)
        if marker.name not in known and (is_alike or marker.kwargs.keys() & {"at", "given"}):
            advice = "write @pytest.mark.home(at=..., given=...), or register it with pytest"
            pytest.fail(f"there is no marker called {marker.name}; {advice}", pytrace=False)


def _new_home(config: pytest.Config, test_file: Path) -> TestedHome:
    from hassay.base.errors import CannotRun
    from hassay.client.engines import Engines
    from hassay.project.project import Project
    from hassay.testing.tested_home import TestedHome

    root = _root_of(test_file)
    if root is None:
        pytest.fail("no folder above this test holds configuration.yaml or hassay.toml", False)
    by_root = config.stash.setdefault(_ENGINES, {})
    if root not in by_root:
        try:
            project = Project(root, config.getoption(_VERSION, None))
            project.require_loaded()
        except CannotRun as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        by_root[root] = Engines(project)
        config.add_cleanup(by_root[root].close)
    return TestedHome(by_root[root])
