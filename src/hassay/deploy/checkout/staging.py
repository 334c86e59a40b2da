"""A private copy of the tracked files and the tests. The gate judges it, and it is what is sent."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from hassay.base.cache import cache_folder, digest
from hassay.base.errors import CannotRun
from hassay.deploy.checkout.repository import Repository
from hassay.deploy.checkout.staged_tests import copy_tests
from hassay.deploy.target.folder import Target
from hassay.deploy.target.stores import config_entries_of
from hassay.environments.building import locked
from hassay.live.home import LiveHome
from hassay.project.origins import with_origins
from hassay.project.project import CONFIGURATION_FILE, Project
from hassay.project.settings import SETTINGS_FILE, Settings
from hassay.project.vocabulary import words_in
from hassay.snapshot.reading.capture import capture
from hassay.snapshot.refresh import keeping_readings, with_history
from hassay.snapshot.sanitise import sanitise
from hassay.snapshot.writing import write_snapshot


class Stage:
    def __init__(self, repository: Repository, settings: Settings, folder: Path) -> None:
        self._repository, self._folder = repository, folder
        self.root = folder / "new"
        paths = settings.paths
        for path in (paths.config, paths.snapshot, paths.entities):
            if Path(path).is_absolute() or ".." in Path(path).parts:
                raise CannotRun(f"{SETTINGS_FILE}: to deploy, {path} must be inside the repository")
        self.batch = self._copy(repository)
        copy_tests(repository.root, self.root, paths)
        for name in (SETTINGS_FILE, os.path.normpath(f"{paths.config}/{CONFIGURATION_FILE}")):
            if (repository.root / name).exists() and not (self.root / name).exists():
                raise CannotRun(f"{name}: git does not track it; `git add` what is to be deployed")
        if not (self.root / paths.config / CONFIGURATION_FILE).exists():
            Project(repository.root)  # raises, naming the user's folder rather than this one
        self.project = Project(self.root)

    def take_inventory(
        self, home: LiveHome, deployed: str | None, target: Target | None = None
    ) -> None:
        """What exists now comes from the home. Tests still start from the committed states.

        `deployed` is the revision that the home runs, which tells what the change removes.
        """
        paths, committed = self.project.settings.paths, self.project.recorded
        stored = []
        with suppress(CannotRun):  # then helpers are as the API shows them
            stored = config_entries_of(target) if target else []
        raw = capture(home, stored)
        old = committed.model_dump(exclude_none=True) if committed else {}
        fresh = sanitise(raw, words_in(self.root, paths)).snapshot
        root, revisions = self._repository.root, [deployed or "HEAD~1"]
        fresh = with_origins(root, paths, raw, old, fresh, revisions=revisions, may_lag=False)
        merged = keeping_readings(old, with_history(old, fresh))
        write_snapshot(merged, self.root / paths.snapshot, self.root / paths.entities)
        self.project = Project(self.root)

    def as_it_was(self, live: Mapping[str, bytes | None]) -> Project | None:
        """The configuration with the target's files in place of the new ones, if it loads."""
        root = self._folder / "old"
        shutil.copytree(self.root, root, symlinks=True)
        for name, content in live.items():
            path = root / self.project.settings.paths.config / name
            path.unlink(missing_ok=True)
            if content is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        try:
            return Project(root)
        except CannotRun:
            return None

    def _copy(self, repository: Repository) -> str:
        """Gives a digest of all that was copied."""
        everything = hashlib.sha256()
        self.root.mkdir()
        for name in repository.tracked:
            source, copy = repository.root / name, self.root / name
            if ".storage" in Path(name).parts or not source.exists():
                continue
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_symlink():  # to a copy, so that nothing untracked comes in by a link
                inside = self.root / os.path.relpath(source.resolve(), repository.root)
                if source.resolve().is_relative_to(repository.root):
                    copy.symlink_to(os.path.relpath(inside, copy.parent))
            elif source.is_file():
                shutil.copy(source, copy)
                everything.update(os.fsencode(name) + hashlib.sha256(copy.read_bytes()).digest())
        return everything.hexdigest()


@contextmanager
def staged(repository: Repository, settings: Settings) -> Iterator[Stage]:
    # Always the same place, so cached results apply and what a killed run left is cleared.
    folder = cache_folder().resolve() / "staging" / digest(str(repository.root))
    with locked(folder):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        try:
            yield Stage(repository, settings, folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
