"""Runs a command and measures it. Linux only."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HASSAY = [sys.executable, "-m", "hassay"]
# A Home Assistant that is not inside hassay's engine gets no network.
NO_NETWORK = ["unshare", "--map-root-user", "--net"]


@dataclass
class Cost:
    seconds: float
    megabytes: float  # the peak of its largest process
    output: str = ""


def measure(command: list[str | Path], cwd: Path | None = None, **variables: str) -> Cost:
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **variables}
    started = time.perf_counter()
    process = subprocess.Popen(
        command,
        cwd=cwd,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    output = process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1000, output)


def typical(costs: list[Cost]) -> Cost:
    return Cost(median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
