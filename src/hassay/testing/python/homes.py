"""The homes that one pytest session meets, with their settings and engines."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from hassay.base.errors import CannotRun
from hassay.base.files import read_text
from hassay.ha.roots import home_above
from hassay.report.pytest_support import end_with

if TYPE_CHECKING:
    from hassay.client.engines import Engines
    from hassay.project.settings import Settings
    from hassay.protocol import Reached
    from hassay.testing.tested_home import TestedHome

_HOMES = pytest.StashKey["Homes"]()


def homes_of(config: pytest.Config) -> Homes:
    return config.stash.setdefault(_HOMES, Homes(config))


class Homes:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._roots: dict[Path, Path | None] = {}
        self._settings: dict[Path, Settings] = {}
        self._engines: dict[Path, Engines] = {}
        self._lent: Path | None = None
        self.covered: set[Reached] = set()

    @property
    def is_lent(self) -> bool:
        return self._lent is not None

    def lend(self, engines: Engines, covered: set[Reached]) -> None:
        """`hassay test` shares its engines and gathers coverage. All that it runs is the home's."""
        root = self._lent = engines.project.root
        self._engines[root], self._settings[root] = engines, engines.project.settings
        self.covered = covered
        self.mask_output()

    def mask_output(self) -> None:
        from hassay.testing.pytest_masking import mask_output_of

        mask_output_of(self._config)

    def root_of(self, path: Path) -> Path | None:
        if path.parent not in self._roots:
            self._roots[path.parent] = home_above(path)
        return self._roots[path.parent] or self._lent

    def tests_folder_of(self, path: Path) -> Path | None:
        """The one that holds `path`, in a home that says with a hassay.toml that it uses hassay."""
        root = self.root_of(path)
        if not (root and (root / "hassay.toml").is_file()):
            return None
        paths = self._settings_of(root).paths
        if not (root / paths.config / "configuration.yaml").is_file():  # an integration's own tests
            return None
        tests = (root / paths.tests).resolve()
        return next((folder for folder in (path, *path.parents) if folder.resolve() == tests), None)

    def folders_of(self, path: Path) -> tuple[Path, Path]:
        """The root of the home that `path` is in, and its tests folder."""
        root = self.root_of(path) or path.parent
        return root, root / self._settings_of(root).paths.tests

    def seconds_for(self, path: Path, anywhere: bool = False) -> float | None:
        """`test_timeout`, if `path` is among a home's tests, or `anywhere` in the home will do."""
        root = self.root_of(path)
        if root and (anywhere or self.is_lent or self.tests_folder_of(path)):
            return self._settings_of(root).test_timeout
        return None

    def new_home(self, test_file: Path) -> TestedHome:
        """With an engine ready for it."""
        from hassay.testing.tested_home import TestedHome

        try:
            engines = self._engines_for(test_file)
            with engines.take() as engine:
                engine.prepare()
        except CannotRun as error:
            if self.is_lent:
                end_with(self._config, error)
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        return TestedHome(engines)

    def _engines_for(self, test_file: Path) -> Engines:
        from hassay.client.engines import Engines
        from hassay.project.project import Project

        self.mask_output()
        root = self.root_of(test_file)
        assert root
        if root not in self._engines:
            project = Project(root, self._config.getoption("--ha-version", None))
            project.require_loaded()
            self._engines[root] = Engines(project)
            self._config.add_cleanup(self._engines[root].close)
        return self._engines[root]

    def _settings_of(self, root: Path) -> Settings:
        from hassay.project.settings import SETTINGS_FILE, Settings, parse_settings

        if root not in self._settings:
            try:
                text = read_text(root / SETTINGS_FILE, SETTINGS_FILE)
                self._settings[root] = parse_settings(root, text)
            except CannotRun:  # there is none, or the first test to need a home reports it
                self._settings[root] = Settings()
        return self._settings[root]
