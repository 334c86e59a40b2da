"""Worker processes, as the threads of a run or of a Dask worker use them."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from hassay.base.errors import CannotRun
from hassay.energy.job import Job
from hassay.energy.plan import PlannerFailed
from hassay.energy.scenario import DispatchProblem
from hassay.energy.scoring import failure

_BUILD_SECONDS = 1800
_IMPORT_SECONDS = 120
_GRACE_SECONDS = 2


class Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._connection, theirs = Pipe()
        arguments = [str(theirs.fileno()), str(os.getpid())]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "hassay.energy.running.worker", *arguments],
                cwd=job.folder if job.folder.is_dir() else None,
                stdin=subprocess.DEVNULL,
                stdout=2,  # what a planner prints stays out of the progress lines
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.version = ""

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def set_up(self) -> None:
        is_import = self._job.planner.startswith("python:")
        limit = max(self._job.timeout, _IMPORT_SECONDS if is_import else _BUILD_SECONDS)
        try:
            self.version = self._ask(self._job, limit)
        except PlannerFailed as error:
            raise CannotRun(f"{self._job.label} could not be set up: {error}") from None

    def score(self, problem: DispatchProblem) -> tuple[dict[str, Any], str | None]:
        """The figures, and the plan's page if it was asked for."""
        try:
            self._ask((problem, None), self._planning_limit)
            answer: tuple[dict[str, Any], str | None] = self._receive(None)
        except PlannerFailed as error:
            return failure(str(error)), None
        return answer

    def profile(self, problem: DispatchProblem, output: Path) -> None:
        self._ask((problem, output), self._planning_limit)

    def close(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    @property
    def _planning_limit(self) -> float | None:
        return None if self._job.planner == "optimal" else self._job.timeout  # it has its own

    def _ask(self, request: object, limit: float | None) -> Any:
        with suppress(ConnectionError):  # its death shows in the answer
            self._connection.send(request)
        return self._receive(limit)

    def _receive(self, limit: float | None) -> Any:
        if not self._connection.poll(limit):
            self.close()
            raise PlannerFailed(f"timed out: no answer after {limit:g} s; --timeout allows more")
        try:
            answer = self._connection.recv()
        except (EOFError, ConnectionError):
            self.close()
            status = self._process.returncode
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise PlannerFailed(f"the planner's process died: {how}") from None
        if isinstance(answer, Exception):
            raise answer
        return answer


class _Pool:
    def __init__(self) -> None:
        self.idle: list[Worker] = []
        self.started: set[Worker] = set()
        self.is_closed = False


_pools: dict[Job, _Pool] = {}
_lock = threading.Lock()


@contextmanager
def borrowed(job: Job) -> Iterator[Worker]:
    with _lock:
        pool = _pools.setdefault(job, _Pool())
        if pool.is_closed:
            raise CannotRun("the run has ended")
        worker = pool.idle.pop() if pool.idle else Worker(job)
        pool.started.add(worker)
    if not worker.version:
        worker.set_up()
    yield worker
    with _lock:
        if worker.is_alive:
            pool.idle.append(worker)
        else:
            pool.started.discard(worker)


def planner_version(job: Job) -> str:
    with borrowed(job) as worker:
        return worker.version


def score(job: Job, problem: DispatchProblem) -> tuple[dict[str, Any], str | None]:
    with borrowed(job) as worker:
        return worker.score(problem)


def close_workers(job: Job) -> None:
    with _lock:
        pool = _pools.setdefault(job, _Pool())
        workers, pool.started, pool.idle, pool.is_closed = pool.started, set(), [], True
    for worker in workers:
        worker.close()
