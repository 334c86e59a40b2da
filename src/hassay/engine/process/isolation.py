"""Nothing leaves a run: no packet, name look-up or child process, and no write outside scratch.

An audit hook refuses these on every platform, and cannot be removed. Where the system offers a
network namespace, the process also moves into an empty one, which covers C libraries too.
"""

import ctypes
import os
import resource
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from hassay.engine import patches

MEMORY_LIMIT = 4 << 30

_REFUSED = frozenset(
    {
        *("socket.bind", "socket.connect", "socket.sendmsg", "socket.sendto"),
        *("socket.getaddrinfo", "socket.gethostbyaddr", "socket.gethostbyname"),
        *("socket.getnameinfo", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn"),
        *("os.spawn", "os.system", "os.kill", "os.killpg", "subprocess.Popen", "pty.spawn"),
        *("_posixsubprocess.fork_exec", "os.link", "os.symlink"),
    }
)
# Events that change files, with how many of their first arguments are paths.
_WRITES = {
    **dict.fromkeys(("os.chmod", "os.chown", "os.mkdir", "os.remove", "os.rmdir"), 1),
    **dict.fromkeys(("os.truncate", "os.utime", "sqlite3.connect", "open"), 1),
    "os.rename": 2,
}
_WATCHED = _REFUSED | _WRITES.keys()
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_PR_SET_PDEATHSIG = 1

_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
_forking = False


class Isolated(PermissionError):
    """An OSError, so that code which copes with having no network copes with this."""


def isolate() -> Path:
    """Gives the one folder that may be written."""
    scratch = Path(tempfile.mkdtemp(prefix="engine-")).resolve()
    tempfile.tempdir = str(scratch)
    os.environ["HOME"] = str(scratch)
    _leave_the_network()
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    _refuse_c_resolver()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _WATCHED or (event == "os.fork" and _forking):
            return
        if event == "open" and not arguments[2] & _WRITE_FLAGS:
            return
        paths = arguments[: _WRITES.get(event, 0)]
        if event in _REFUSED or not all(_may_write(path, scratch) for path in paths):
            raise Isolated(f"hassay lets nothing leave a run ({event})")

    sys.addaudithook(hook)
    return scratch


def fork() -> int:
    """The engine's own fork, whose child stays as isolated as its parent and dies with it."""
    global _forking
    _forking = True
    try:
        pid = os.fork()
    finally:
        _forking = False
    if pid == 0 and _prctl:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    return pid


def _may_write(path: Any, scratch: Path) -> bool:
    if isinstance(path, int) or path in (os.devnull, ":memory:"):
        return True
    return Path(os.path.realpath(os.fsdecode(path))).is_relative_to(scratch)


def _leave_the_network() -> None:
    if sys.platform != "linux" or sys.version_info < (3, 12):
        return
    user, group = os.getuid(), os.getgid()
    with suppress(OSError):
        os.unshare(os.CLONE_NEWNET)
        return
    with suppress(OSError):  # not root: a user namespace grants the right, where one is allowed
        os.unshare(os.CLONE_NEWUSER | os.CLONE_NEWNET)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def _refuse_c_resolver() -> None:
    """c-ares sends DNS queries from C, where no audit event is raised."""

    def refuse(*arguments: Any, **options: Any) -> None:
        raise Isolated("hassay lets nothing leave a run (name look-up)")

    patches.replace("pycares:Channel.__init__", refuse)
