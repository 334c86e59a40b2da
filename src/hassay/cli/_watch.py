"""`--watch`: runs a command again each time that a file of the repository is saved."""

from __future__ import annotations

import gc
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from hassay.cli import common

if TYPE_CHECKING:
    from hassay.workspace import Workspace

_ENDINGS = (".yaml", ".yml", ".json", ".jinja", ".toml", ".txt", ".py", ".yamllint", ".HA_VERSION")
# Large, and seldom read. The second lot are Home Assistant's, beside configuration.yaml.
_TOOLS_FOLDERS = frozenset({"node_modules", "__pycache__"})
_DATA_FOLDERS = frozenset({"deps", "www", "tts", "media", "backups"})
_POLL_SECONDS = 0.03

Stamps = dict[str, tuple[int, int]]


def run(workspace: Workspace, is_watching: bool, command: Callable[[], int]) -> NoReturn:
    """Once or, if watching, until interrupted, with the same engines throughout."""
    root, read = workspace.root, workspace.files_read
    with workspace:
        while is_watching:
            before = stamps(root, known := read())
            command()
            if not gc.get_freeze_count():
                gc.freeze()  # what has been imported, which pytest's collections would walk over
            # A save during the run still counts, though the run may have read other files.
            before = stamps(root, read()) if stamps(root, known) == before else {}
            common.say("\nWatching for changes; Ctrl-C stops.\n", err=True)
            wait_for_change(root, read(), before)
        sys.exit(command())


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
