"""The process in which one planner runs, so that a hang or a crash costs one scenario."""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from hassay.base.cache import digest
from hassay.base.disk import full_disk_behind
from hassay.base.errors import CannotRun, Crash
from hassay.base.progress import sent_to
from hassay.energy.job import Job
from hassay.energy.plan import PlannerFailed
from hassay.energy.plan_series import PlanSeries
from hassay.energy.planners import open_planner
from hassay.energy.planners.base import Planner
from hassay.energy.scenario import DispatchProblem
from hassay.energy.scoring import Scoring
from hassay.report.progress import show

_opened = ExitStack()


def _end(*_: object) -> None:
    """Closes the planner, then ends this process with whatever the planner left running."""
    try:
        _opened.close()
    finally:
        os.killpg(0, signal.SIGKILL)


def _unless_interrupted(event: Any) -> None:
    if not isinstance(event.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(event)


def _follow(parent: int) -> None:
    """A run that is killed outright leaves no planner behind."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(2)
    os.killpg(0, signal.SIGKILL)


def _version(planner: Planner) -> str:
    stamps = []
    for path in [*sorted(Path(__file__).parents[1].rglob("*.py")), *planner.files()]:
        with suppress(OSError):
            if path.is_file():
                stamps.append(f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}")
    return digest(*stamps)


def _describe(error: BaseException, job: Job) -> str:
    if isinstance(error, PlannerFailed | CannotRun):
        return job.masked(str(error))
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return job.masked(f"{type(error).__name__}: {error} ({place})")


def _score(planner: Planner, problem: DispatchProblem, send: Callable[[Any], None]) -> None:
    planned = planner.plan(problem)
    send(None)  # the time limit is for planning alone
    scoring = Scoring(problem, planned, planner.job.time_limit)
    page = None
    if planner.job.full_debug:
        from hassay.energy.reports.plan_page import plan_page

        page = plan_page(scoring, planner.job.label)
    series = PlanSeries.of(scoring).model_dump(mode="json")
    send(({**scoring.figures, "plan_series": series}, page))


def _serve(connection: Connection) -> None:
    job: Job = connection.recv()
    try:
        planner = open_planner(job)
    except Exception as error:
        connection.send(error if isinstance(error, Crash) else CannotRun(_describe(error, job)))
        return
    with _opened:
        _opened.callback(planner.close)
        signal.signal(signal.SIGTERM, _end)
        signal.signal(signal.SIGINT, _end)
        connection.send(_version(planner))
        while True:
            problem, profile = connection.recv()
            try:
                if profile:
                    planner.profile(problem, profile)
                    connection.send(None)
                else:
                    _score(planner, problem, connection.send)
            except Crash as crash:
                connection.send(crash)
            except (Exception, SystemExit) as error:
                if full := isinstance(error, OSError) and full_disk_behind(error):
                    connection.send(CannotRun(full))
                elif profile and isinstance(error, CannotRun):
                    connection.send(error)
                else:
                    connection.send(PlannerFailed(_describe(error, job)))


if __name__ == "__main__":
    descriptor, parent = map(int, sys.argv[1:])
    os.set_inheritable(descriptor, False)
    # Until the planner is open, only unwinding can close what it has started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.unraisablehook = _unless_interrupted
    try:
        threading.Thread(target=_follow, args=[parent], daemon=True).start()
        with suppress(EOFError, OSError, KeyboardInterrupt), sent_to(show):
            _serve(Connection(descriptor))
    except BaseException:
        traceback.print_exc()
    finally:
        _end()
