"""Runs a command again each time that a file of the repository is saved."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from hassay.client.engines import Engines
    from hassay.project.project import Project

_ENDINGS = (".yaml", ".yml", ".json", ".jinja", ".toml", ".txt", ".py", ".yamllint", ".HA_VERSION")
# Large, and seldom read. The second lot are Home Assistant's, beside configuration.yaml.
_TOOLS_FOLDERS = frozenset({"node_modules", "__pycache__"})
_DATA_FOLDERS = frozenset({"deps", "www", "tts", "media", "backups"})
_POLL_SECONDS = 0.03

Stamps = dict[str, tuple[int, int]]


class Session:
    """Runs once or, if watching, until interrupted, with the same engines throughout."""

    def __init__(self, root: Path, is_watching: bool) -> None:
        self._root = root.resolve()
        self._is_watching = is_watching
        self._engines: Engines | None = None
        self._project: Project | None = None

    def engines(self, project: Project) -> Engines:
        from hassay.client.engines import Engines

        self._project = project
        self._engines = self._engines or Engines(project)
        self._engines.switch_to(project)
        return self._engines

    def head_start(self, project: Project) -> None:
        """Home Assistant takes a second to import, in which the host can read the files."""
        from hassay.client.engines import Engines

        if not self._engines:
            self._engines = Engines(project)
            self._engines.head_start()

    def run(self, command: Callable[[], int]) -> NoReturn:
        try:
            while self._is_watching:
                before = stamps(self._root, read := self._read())
                command()
                before = self._since_the_run(before, read)
                print("\nWatching for changes; Ctrl-C stops.\n", file=sys.stderr, flush=True)
                wait_for_change(self._root, self._read(), before)
            sys.exit(command())
        finally:
            if self._engines:
                self._engines.close()

    def _since_the_run(self, before: Stamps, read: set[Path]) -> Stamps:
        """A save during the run still counts, though the run may have read other files."""
        is_saved = stamps(self._root, read) != before
        return {} if is_saved else stamps(self._root, self._read())

    def _read(self) -> set[Path]:
        names = self._project.sources.texts if self._project else ()
        return {self._root / name for name in names}


def stamps(root: Path, read: set[Path]) -> Stamps:
    """Of the files that were read, wherever they are, and of any that the next run might read."""
    paths, holders = set(read), {folder for path in read for folder in path.parents}
    for parent, folders, names in os.walk(root):
        passed = _TOOLS_FOLDERS | _DATA_FOLDERS if "configuration.yaml" in names else _TOOLS_FOLDERS
        folders[:] = [
            name
            for name in folders
            if (name[0] != "." and name not in passed) or Path(parent, name) in holders
        ]
        paths.update(Path(parent, name) for name in names if name.endswith(_ENDINGS))
    found = {}
    for path in paths:
        with suppress(OSError):  # an editor is replacing it
            status = path.stat()
            found[str(path)] = (status.st_mtime_ns, status.st_size)
    return found


def wait_for_change(root: Path, read: set[Path], before: Stamps) -> None:
    """Returns once the files differ from `before` and have stopped changing."""
    latest, started = before, time.process_time()
    while (now := stamps(root, read)) == before or now != latest:
        # A large repository is looked at less often, so that watching it stays cheap.
        time.sleep(max(_POLL_SECONDS, 10 * (time.process_time() - started)))
        latest, started = now, time.process_time()
