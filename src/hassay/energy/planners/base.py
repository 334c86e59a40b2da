"""What every planner does."""

import cProfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hassay.energy.job import Job
from hassay.energy.optimum.solver import Solution
from hassay.energy.plan import Plan
from hassay.energy.scenario import DispatchProblem


@dataclass(frozen=True)
class Planned:
    plan: Plan
    runtime_s: float
    low_plan: Plan | None = None  # from a planner that gets to see which future came
    solutions: tuple[Solution, Solution] | None = None  # spares solving for the bound again


class Stopwatch:
    seconds = 0.0

    def __enter__(self) -> "Stopwatch":
        self._start = time.perf_counter()
        return self

    def __exit__(self, *exception: object) -> None:
        self.seconds += time.perf_counter() - self._start


class Planner(ABC):
    """Making one does the slow set-up, and raises CannotRun if no scenario could be planned."""

    def __init__(self, job: Job) -> None:
        self.job = job

    @abstractmethod
    def plan(self, problem: DispatchProblem) -> Planned: ...

    def profile(self, problem: DispatchProblem, output: Path) -> None:
        """A planner that runs in another process profiles itself there."""
        # From Python 3.12, tracing C calls unbalances the stack at each call into HiGHS.
        profiler = cProfile.Profile(builtins=False)
        profiler.runcall(self.plan, problem)
        profiler.dump_stats(output)

    def files(self) -> Iterable[Path]:
        """A change to any of these makes an interrupted run's results stale."""
        return ()

    def close(self) -> None:
        return
