"""The pytest plugin's scenarios: collected in Home Assistant projects, and run only when asked for.

pytest loads this in every project of its environment, so the rest is imported only on use.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from hassay.base.progress import Event, sent_to
from hassay.report.pytest_support import add_option_if_given, end_with

if TYPE_CHECKING:
    from hassay.scenarios.subjects import Subjects

_SUBJECTS: pytest.StashKey[Subjects] = pytest.StashKey()
_NOTES = "hassay_scenario"
_UPDATE = "--snapshot-update"
# A folder is collected through the first of these that it holds.
_MARKS = ("scenario.json", "environment.json", "inputs.json", "config.json", "outputs.json")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("hassay").addoption(
        "--hassay-integration", metavar="DIR", help="the integration that scenarios run"
    )


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None]:
    yield
    add_option_if_given(
        parser, args, _UPDATE, action="store_true", help="store the outputs that scenarios now give"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "scenario: a scenario test; select them with -m scenario")
    stack = ExitStack()
    stack.enter_context(sent_to(_show))
    config.add_cleanup(stack.close)


def _show(event: Event) -> None:
    from hassay.report.progress import show

    show(event)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".json":
        return None
    folder = file_path.parent
    is_mark = file_path.name == next((m for m in _MARKS if (folder / m).exists()), None)
    if not (is_mark or re.search("^config_entry-|diagnostics", file_path.name)):
        return None
    from hassay.scenarios.claims import is_for_home_assistant

    if not (parent.config.getoption("--hassay-integration") or is_for_home_assistant(file_path)):
        return None
    from hassay.scenarios import folders

    if folders.is_scenario(folder):
        scenario = folder if is_mark else None
    else:
        scenario = file_path if folders.is_loose_download(file_path) else None
    return ScenarioFile.from_parent(parent, path=file_path, scenario=scenario) if scenario else None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if re.search(r"\bscenario\b", config.getoption("markexpr")):
        return
    if scenarios := [item for item in items if isinstance(item, ScenarioTest)]:
        items[:] = [item for item in items if not isinstance(item, ScenarioTest)]
        config.hook.pytest_deselected(items=scenarios)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = (r for kind in ("passed", "failed") for r in terminalreporter.stats.get(kind, ()))
    properties = (pair for report in reports for pair in getattr(report, "user_properties", ()))
    if notes := [note for name, note in properties if name == _NOTES]:
        terminalreporter.section("scenarios")
        for note in notes:
            terminalreporter.line(note)


class ScenarioFile(pytest.File):
    def __init__(self, *, scenario: Path, **options: Any) -> None:
        super().__init__(**options)
        self._scenario = scenario

    def collect(self) -> Iterator[pytest.Item]:
        name = self._scenario.name.removesuffix(".json")
        item = ScenarioTest.from_parent(self, name=name, scenario=self._scenario)
        item.add_marker("scenario")
        yield item


class ScenarioTest(pytest.Item):
    def __init__(self, *, scenario: Path, **options: Any) -> None:
        super().__init__(**options)
        self._scenario = scenario

    def runtest(self) -> None:
        from hassay.report.text import printable
        from hassay.scenarios.run import Writes, run_scenario
        from hassay.scenarios.subjects import Subjects

        config = self.config
        if _SUBJECTS not in config.stash:
            named = config.getoption("--hassay-integration")
            version = config.getoption("--ha-version", None)
            config.stash[_SUBJECTS] = Subjects(named, version)
            config.add_cleanup(config.stash[_SUBJECTS].close)
        writes = Writes.asked(bool(config.getoption(_UPDATE, False)))
        try:
            result = run_scenario(self._scenario, config.rootpath, config.stash[_SUBJECTS], writes)
        except Exception as error:  # what is wrong with a scenario is in its result
            end_with(config, error)
        notes = [*result.written, *(f"{self.name}: warning: {text}" for _, text in result.warnings)]
        self.user_properties += [(_NOTES, printable(note)) for note in notes]
        if result.failure:
            pytest.fail(printable(result.failure), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.name}"
