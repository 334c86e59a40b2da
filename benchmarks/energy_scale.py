"""Processor time and memory of `bench generate` and `run`, from 1,000 scenarios to 10,000."""

import tempfile
from pathlib import Path

from measuring import HASSAY, measure
from targets import judged

SIZES = (1_000, 10_000)


def run() -> bool:
    costs = {"generate": [], "run": []}
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            options = {"generate": ("--count", str(size), "--hours", "24"), "run": ()}
            for name, measured in costs.items():
                measured.append(
                    cost := measure([*HASSAY, "bench", name, *options[name]], Path(folder))
                )
                assert not cost.status, cost.output[-3000:]
                print(f"{name:9}{size:7,}{cost.processor:8.1f} s{cost.megabytes:7.1f} MB")
    verdicts = []
    for name, (small, large) in costs.items():
        verdicts.append(judged(f"{name}, time", large.processor / small.processor, most=12))
        verdicts.append(judged(f"{name}, memory", large.megabytes / small.megabytes, most=1.25))
    return all(verdicts)
