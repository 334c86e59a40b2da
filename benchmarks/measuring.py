"""Runs a command and measures it. Linux only."""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HASSAY = [str(Path(sys.executable).with_name("hassay"))]
VERSION = "2026.12.2"
EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "home"
# A Home Assistant that is not inside hassay's engine gets no network.
NO_NETWORK = ["unshare", "--map-root-user", "--net"]
# Users' Pythons keep their bytecode.
VARIABLES = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
_SET_CHILD_SUBREAPER = 36


@dataclass
class Cost:
    seconds: float
    processor: float  # seconds, of every process that it started
    megabytes: float  # the peak of its largest process
    status: int = 0
    output: str = ""


def measure(command: list[str | Path], cwd: Path | None = None, **variables: str) -> Cost:
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)  # so that orphans can be waited for
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        # Forked from a shell, since a child of this process would inherit its peak of memory.
        starter = ["sh", "-c", '"$@" >&2 & echo $!', "sh", *command]
        pipes = {"stdout": subprocess.PIPE, "stderr": output}
        pid = int(subprocess.run(starter, cwd=cwd, env=VARIABLES | variables, **pipes).stdout)
        _, status, usage = os.wait4(pid, 0)
        seconds, usages = time.perf_counter() - started, [usage]
        with suppress(ChildProcessError):
            while True:
                usages.append(os.wait3(0)[2])
        output.seek(0)
        processor = sum(usage.ru_utime + usage.ru_stime for usage in usages)
        megabytes = max(usage.ru_maxrss for usage in usages) / 1000
        return Cost(seconds, processor, megabytes, os.waitstatus_to_exitcode(status), output.read())


def expecting(sign: str, cost: Cost) -> Cost:
    """A run that did not do its work must not count as a fast one."""
    if sign not in cost.output:
        sys.exit(f"expected {sign!r} in:\n{cost.output[-3000:]}")
    return cost


def typical(costs: list[Cost]) -> Cost:
    return Cost(
        median(cost.seconds for cost in costs),
        median(cost.processor for cost in costs),
        max(cost.megabytes for cost in costs),
    )
