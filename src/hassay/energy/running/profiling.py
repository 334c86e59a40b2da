"""Where a planner spends its time on one scenario."""

import io
import pstats
import tempfile
from pathlib import Path

from hassay.base.files import write_whole
from hassay.energy.job import Job
from hassay.energy.running import pool
from hassay.energy.scenario import DispatchProblem


def profile(job: Job, problem: DispatchProblem, sort: str, lines: int, output: Path | None) -> str:
    """The table of top functions. A planner's failure raises PlannerFailed."""
    with tempfile.TemporaryDirectory(prefix="hassay-") as folder:
        recorded = Path(folder, "planner.prof")
        try:
            with pool.borrowed(job) as worker:
                worker.profile(problem, recorded)
        finally:
            pool.close_workers(job)
        table = io.StringIO()
        stats = pstats.Stats(str(recorded), stream=table)
        stats.files = []  # type: ignore[attr-defined]  # or it heads the table with this path
        stats.strip_dirs().sort_stats(sort).print_stats(lines)
        if output:
            write_whole(output.resolve(), recorded.read_bytes(), output)
    return table.getvalue().strip("\n")
