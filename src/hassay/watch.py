"""Waits for a file of the repository to be saved."""

import os
import time
from pathlib import Path

_ENDINGS = (".yaml", ".yml", ".json", ".jinja", ".toml", ".txt", ".py", ".yamllint", ".HA_VERSION")
# Large, and read by no check.
_PASSED_OVER = frozenset({"node_modules", "deps", "www", "tts", "media", "backups", "__pycache__"})
_POLL_SECONDS = 0.1

Stamps = dict[str, tuple[int, int]]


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
    latest = before
    while (now := stamps(root)) == before or now != latest:
        latest = now
        time.sleep(_POLL_SECONDS)
