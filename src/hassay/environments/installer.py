"""Running uv: it says when it compiles, and neither it nor a compiler outlives the run."""

import errno
import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

from uv import find_uv_bin

from hassay.base.disk import says_disk_is_full
from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.privacy.credentials import mask_credentials

_BUILDING = re.compile(r"\s*Building ([\w.-]+)")
_COMPILER_ADVICE = (
    "A package has no wheel for this machine, and could not be compiled. Install the C or Rust "
    'compiler that it names, or set runner = "docker" in hassay.toml.'
)

_lock = threading.Lock()
_groups: dict[threading.Thread, subprocess.Popen[bytes]] = {}
_interrupted: WeakSet[threading.Thread] = WeakSet()


class InstallFailed(CannotRun):
    def __init__(self, output: str) -> None:
        self.output = mask_credentials(output.strip())
        advice = f"\n{_COMPILER_ADVICE}" if "Failed to build" in output else ""
        super().__init__(f"installing packages failed:\n{self.output}{advice}")

    @property
    def is_offline(self) -> bool:
        signs = ("Failed to fetch", "error sending request", "network", "Network")
        return any(sign in self.output for sign in signs)


def run_uv(downloads: Path, arguments: Sequence[str | Path], stdin: str) -> str:
    command = [find_uv_bin(), "--no-progress", "--color", "never", "--cache-dir", str(downloads)]
    said = []
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as given,
        tempfile.TemporaryFile("w+", encoding="utf-8") as printed,
    ):
        given.write(stdin)
        given.seek(0)
        with _process_group() as group:
            process = subprocess.Popen(
                [*command, *map(str, arguments)],
                cwd=downloads.parent,  # away from any uv settings of the user's repository
                env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},  # it cannot read the terminal
                stdin=given,
                stdout=printed,
                stderr=subprocess.PIPE,
                process_group=group,
                encoding="utf-8",
                errors="replace",
            )
            assert process.stderr
            with process.stderr:
                for line in process.stderr:
                    said.append(line)
                    if building := _BUILDING.match(line):
                        emit(Notice(f"building {building[1]} from source, as it has no wheel here"))
            process.wait()
        if process.returncode < 0:  # no InstallFailed, which would be remembered
            raise CannotRun("installing packages was interrupted")
        if process.returncode and says_disk_is_full("".join(said)):
            raise CannotRun(
                f"{downloads.parent}: packages cannot be installed: {os.strerror(errno.ENOSPC)}; "
                "free some space, or set HASSAY_CACHE"
            )
        if process.returncode:
            raise InstallFailed("".join(said))
        printed.seek(0)
        return printed.read()


def interrupt(thread: threading.Thread) -> None:
    """Ends what the thread is installing, and lets it start no more. Signals reach no thread."""
    with _lock:
        _interrupted.add(thread)
        if (leader := _groups.get(thread)) and leader.stdin:
            leader.stdin.close()


@contextmanager
def _process_group() -> Iterator[int]:
    """Its leader kills it once the pipe closes, which it does however this process ends."""
    thread = threading.current_thread()
    with _lock:
        if thread in _interrupted:
            raise CannotRun("the run has ended")
        leader = _groups[thread] = subprocess.Popen(
            ["/bin/sh", "-c", "read -r _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
    try:
        yield leader.pid
    finally:
        del _groups[thread]
        assert leader.stdin
        leader.stdin.close()
        leader.wait()
