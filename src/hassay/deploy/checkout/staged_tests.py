"""Gives the gate every test that `hassay test` would run, whatever git knows of it."""

import os
import shutil
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.deploy.checkout.payload import BY_CONVENTION
from hassay.project.settings import SETTINGS_FILE, Paths
from hassay.scenarios import folders as scenarios
from hassay.testing.discovery import find_tests, walk

_OF_TOOLS = (".git", "__pycache__", "node_modules")


def copy_tests(root: Path, stage: Path, paths: Paths) -> None:
    """`stage` holds the tracked files of `root` already."""
    if Path(paths.tests).is_absolute():  # the gate reads them where they are
        return
    if ".." in Path(paths.tests).parts:
        raise CannotRun(f"{SETTINGS_FILE}: to deploy, {paths.tests} must be inside the repository")
    copy = _Copy(root, stage, paths)
    try:
        if (root / paths.config).is_relative_to(root / paths.tests):
            for path in _among_the_configuration(root / paths.tests, root / paths.config):
                copy.add(path)
        elif any(walk(root / paths.tests)):
            copy.add(root / paths.tests)
    except OSError as error:
        raise CannotRun(f"{error.filename}: {error.strerror}") from None


def _among_the_configuration(tests: Path, config: Path) -> list[Path]:
    """Here, any other file that git does not track would be loaded and sent."""
    sent = [config / name for name in BY_CONVENTION]
    found = find_tests(tests)
    python = (path for path in walk(tests) if path.suffix == ".py")
    everything = [*found.yaml, *found.refused, *python, *scenarios.find(tests)]
    return [path for path in everything if not any(map(path.is_relative_to, sent))]


class _Copy:
    def __init__(self, root: Path, stage: Path, paths: Paths) -> None:
        self._root, self._stage = root, stage
        self._tests = root / paths.tests
        # They excuse findings, which only what is committed may do.
        self._only_if_tracked = {root / paths.allowlist, root / paths.baseline}
        # A deploy writes the first two, which through a link would change the user's own.
        fixtures = (root / paths.snapshot, root / paths.entities, *self._only_if_tracked)
        self._never_links = {self._tests, *fixtures, *(p for f in fixtures for p in f.parents)}

    def add(self, source: Path) -> None:
        name = source.relative_to(self._root)
        if source in self._only_if_tracked or source.name in _OF_TOOLS:
            return
        if source.is_dir() and (source / "pyvenv.cfg").exists():
            return
        copy = self._stage / name
        was_linked = copy.is_symlink()
        linked_to = copy.resolve()
        if was_linked:
            copy.unlink()
        if not copy.parent.resolve().is_relative_to(self._stage):  # it is there through a link
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink() and source not in self._never_links:
            if not copy.exists():
                copy.symlink_to(self._place_of(source))
        elif source.is_dir():
            if was_linked and linked_to.is_dir():  # for the files that count only if tracked
                shutil.copytree(linked_to, copy, ignore=_links)
            copy.mkdir(exist_ok=True)
            for child in source.iterdir():
                self.add(child)
        elif source.is_file() and not copy.exists():
            shutil.copy(source, copy)

    def _place_of(self, link: Path) -> Path:
        """A link stays one, so that tests are found through it just as in the working tree."""
        real, tests = Path(os.path.realpath(link)), self._tests.resolve()
        if real.is_relative_to(tests):
            return self._stage / self._tests.relative_to(self._root) / real.relative_to(tests)
        if tests.is_relative_to(real) and real.is_relative_to(self._root):
            return self._stage / real.relative_to(self._root)
        return real


def _links(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(folder, name).is_symlink()]
