"""Runs a command again each time that a file of the repository is saved."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from hassay.project.project import Project
    from hassay.runtime.engine import Engines

_ENDINGS = (".yaml", ".yml", ".json", ".jinja", ".toml", ".txt", ".py", ".yamllint", ".HA_VERSION")
# Large, and read by no check.
_PASSED_OVER = frozenset({"node_modules", "deps", "www", "tts", "media", "backups", "__pycache__"})
_POLL_SECONDS = 0.03

Stamps = dict[str, tuple[int, int]]


class Session:
    """Runs once or, if watching, until interrupted, with the same engines throughout."""

    def __init__(self, root: Path, is_watching: bool) -> None:
        self._root = root
        self._is_watching = is_watching
        self._engines: Engines | None = None

    def engines(self, project: Project) -> Engines:
        from hassay.runtime.engine import Engines

        self._engines = self._engines or Engines(project)
        self._engines.switch_to(project)
        return self._engines

    def run(self, command: Callable[[], int]) -> NoReturn:
        try:
            while self._is_watching:
                before = stamps(self._root)
                command()
                print("\nWatching for changes; Ctrl-C stops.\n", file=sys.stderr, flush=True)
                wait_for_change(self._root, before)
            sys.exit(command())
        finally:
            if self._engines:
                self._engines.close()


def stamps(root: Path) -> Stamps:
    found = {}
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name not in _PASSED_OVER]
        for path in (Path(parent, name) for name in names if name.endswith(_ENDINGS)):
            try:
                status = path.stat()
            except OSError:
                continue  # an editor is replacing it
            found[str(path)] = (status.st_mtime_ns, status.st_size)
    return found


def wait_for_change(root: Path, before: Stamps) -> None:
    """Returns once the files differ from `before` and have stopped changing."""
    latest, started = before, time.process_time()
    while (now := stamps(root)) == before or now != latest:
        # A large repository is looked at less often, so that watching it stays cheap.
        time.sleep(max(_POLL_SECONDS, 10 * (time.process_time() - started)))
        latest, started = now, time.process_time()
