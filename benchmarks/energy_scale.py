"""Time and memory of `generate` and `run`, from 1,000 scenarios to 10,000.

    python benchmarks/energy_scale.py [HOURS]

CPU time includes the worker processes. Memory is the peak of the largest process.
"""

import os
import subprocess
import sys
import tempfile

SIZES = (1_000, 10_000)
MOST_TIME_GROWTH = 12
MOST_MEMORY_GROWTH = 1.25


def measure(folder: str, *arguments: str) -> tuple[float, float]:
    command = [sys.executable, "-m", "hassay", "bench", *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"hassay bench {arguments[0]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return usage.ru_utime + usage.ru_stime, megabytes


def main(hours: str) -> bool:
    figures: dict[str, list[tuple[float, float]]] = {"generate": [], "run": []}
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            options = {"generate": ("--count", str(size), "--hours", hours), "run": ()}
            for name, measured in figures.items():
                seconds, megabytes = measure(folder, name, *options[name])
                measured.append((seconds, megabytes))
                print(f"{name:9}{size:7,}{seconds:8.1f} s CPU{megabytes:7.1f} MB", flush=True)
    passes = True
    for name, (small, large) in figures.items():
        time, memory = large[0] / small[0], large[1] / small[1]
        print(f"{name}: {time:.1f}x the time and {memory:.2f}x the memory")
        passes &= time <= MOST_TIME_GROWTH and memory <= MOST_MEMORY_GROWTH
    return passes


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1] if sys.argv[1:] else "48"))
