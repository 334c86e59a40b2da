"""A backup, opened as a configuration folder for as long as the process lasts."""

import atexit
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hassay.base.errors import CannotRun

# It waits for its input to close, so the folder goes even if hassay is killed outright.
_SWEEPER = """\
import shutil, signal, sys
for name in ("SIGINT", "SIGTERM", "SIGHUP"):
    signal.signal(getattr(signal, name), signal.SIG_IGN)
sys.stdin.read()
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""

_folders: dict[tuple[Path, int], Path] = {}  # by the backup, and when it was last written
_contents: dict[Path, tuple[str, dict[str, Any]]] = {}


def unpacked(backup: Path) -> Path:
    """Its stores stay in memory. Only the configuration is written, where no one else can read."""
    from hassay.snapshot.reading.backup import backup_key, read_backup

    key = backup.resolve(), backup.stat().st_mtime_ns
    if key not in _folders:
        folder = _private_folder() / "config"
        folder.mkdir()
        raw = read_backup(backup, backup_key(), into=folder)
        if not (folder / "configuration.yaml").is_file():
            raise CannotRun(f"{backup}: there is no configuration.yaml in this backup")
        _folders[key], _contents[folder] = folder, (backup.name, raw)
    return _folders[key]


def backup_behind(folder: Path) -> tuple[str, dict[str, Any]] | None:
    """The name and the stores of the backup that was unpacked there, if one was."""
    return _contents.get(folder)


def _private_folder() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="hassay-backup-")).resolve()
    sweeper = subprocess.Popen(
        [sys.executable, "-IS", "-c", _SWEEPER, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={name: text for name, text in os.environ.items() if name == "LD_LIBRARY_PATH"},
        start_new_session=True,
    )
    atexit.register(sweeper.communicate)
    return folder
