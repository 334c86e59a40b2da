"""`optimal` against EMHASS, on the same scenarios in the same run.

    python benchmarks/energy_speed.py [SCENARIOS]

The two take turns, scenario by scenario, so a busy machine slows both alike. `optimal` solves
two futures to a proof in its time, and EMHASS solves one to a 0.1% gap.
"""

import sys
from statistics import median

from hassay.energy import pool
from hassay.energy.generator import generate
from hassay.energy.job import Job
from hassay.energy.scenario import Scenario, pose
from hassay.energy.site import Site

TARGET = 10


def main(count: int) -> bool:
    jobs = [Job("optimal"), Job("emhass")]
    seconds: list[list[float]] = [[], []]
    try:
        for seed in range(count):
            problem = pose(Scenario.model_validate(generate(seed, seed)), Site())
            for job, times in zip(jobs, seconds, strict=True):
                figures, _ = pool.score(job, problem)
                if figures["failed"]:
                    sys.exit(f"{job.planner} failed on seed {seed}: {figures['error']}")
                times.append(figures["runtime_s"])
    finally:
        for job in jobs:
            pool.close_workers(job)
    print(f"{count} scenarios, planning time\n{'':8}{'total':>10}{'median':>10}{'slowest':>10}")
    for job, times in zip(jobs, seconds, strict=True):
        print(f"{job.planner:8}{sum(times):9.2f}s{median(times):9.3f}s{max(times):9.3f}s")
    ours, theirs = seconds
    ratio = sum(theirs) / sum(ours)
    print(f"{'ratio':8}{ratio:9.1f}x{median(theirs) / median(ours):9.1f}x")
    return ratio >= TARGET


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 100))
