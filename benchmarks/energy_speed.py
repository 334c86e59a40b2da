"""`optimal` against EMHASS, on the same scenarios in the same run.

The two take turns, scenario by scenario, and the figures are CPU time without start-up.
`optimal` solves two futures to a proof in its time, and EMHASS solves one to a 0.1% gap.
"""

import time
from contextlib import closing
from statistics import median

import psutil
from targets import judged

from hassay.energy.inputs.generator import generate
from hassay.energy.job import Job
from hassay.energy.planners import open_planner
from hassay.energy.scenario import EnergyScenario, pose
from hassay.energy.site import Site

SCENARIOS = 50


def run() -> bool:
    ours: list[float] = []
    theirs: list[float] = []
    optimal = open_planner(Job("optimal"))
    with closing(open_planner(Job("emhass"))) as emhass:
        (process,) = psutil.Process().children()
        turns = [
            (optimal, ours, time.process_time),
            (emhass, theirs, lambda: sum(process.cpu_times()[:2])),
        ]
        for seed in range(SCENARIOS):
            problem = pose(EnergyScenario.model_validate(generate(seed, seed)), Site())
            for planner, times, clock in turns:
                started = clock()
                planner.plan(problem)
                times.append(clock() - started)
    print(f"{SCENARIOS} scenarios, CPU time\n{'':8}{'total':>10}{'median':>10}{'slowest':>10}")
    for name, times in (("optimal", ours), ("emhass", theirs)):
        print(f"{name:8}{sum(times):9.2f}s{median(times):9.3f}s{max(times):9.3f}s")
    return judged("times EMHASS's speed", sum(theirs) / sum(ours), least=10)
