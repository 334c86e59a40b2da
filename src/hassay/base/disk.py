"""Knows a full disk by whatever error it caused, so that it is taken for no fault of anyone's."""

import errno
import os
import shutil
import tempfile
from contextlib import suppress

from hassay.base.errors import Crash

# As the system, SQLite and `tempfile` say it. Another process passes on only the words.
_SIGNS = (
    *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
    "database or disk is full",
    "No usable temporary directory",
)
_LEAST_FREE_BYTES = 64_000


def says_disk_is_full(output: str) -> bool:
    return any(sign in output for sign in _SIGNS)


def full_disk_behind(error: BaseException) -> str | None:
    """The message for an error that is no CannotRun, if a full disk caused it."""
    if isinstance(error, OSError) and error.filename and says_disk_is_full(str(error)):
        return f"{error.filename2 or error.filename}: cannot be written: {error.strerror}"
    folder = tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp"
    advice = f"free some space in {folder}, or set TMPDIR to another folder"
    said = f"{error} {error.details}" if isinstance(error, Crash) else str(error)
    if says_disk_is_full(said):
        return f"a file cannot be written: {os.strerror(errno.ENOSPC)}; {advice}"
    with suppress(OSError):  # an engine that dies of it has no room for its last words
        if isinstance(error, Crash) and shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
            return f"{error}: {os.strerror(errno.ENOSPC)}; {advice}"
    return None
