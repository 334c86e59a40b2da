"""The real EMHASS, in a cached environment of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hassay.base.cache import cache_folder, digest
from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.energy.job import Job
from hassay.energy.plan import PlannerFailed, read_plan
from hassay.energy.planners.base import Planned, Planner
from hassay.energy.scenario import DispatchProblem
from hassay.environments.building import build_once, conda_python, uv

# The adapter calls an internal API, and the solver's version decides between equal plans.
PINS = ("emhass==0.18.7", "cvxpy==1.7.5", "highspy==1.16.1")
_ADAPTER = Path(__file__).with_name("emhass_adapter.py")


def _build(folder: Path) -> None:
    emit(Notice(f"setting up EMHASS, once, in {folder}; it takes about 850 MB"))
    # Its pinned NumPy has no wheels for a newer Python.
    base = sys.executable if sys.version_info < (3, 14) else conda_python("3.13.0")
    uv("venv", "--no-python-downloads", "--python", base, folder)
    uv("pip", "install", "--python", folder / "bin" / "python", *PINS)


class Emhass(Planner):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        folder = build_once(cache_folder() / "emhass" / digest(*PINS)[:8], "bin/python", _build)
        self._command = [str(folder / "bin" / "python"), "-I", str(_ADAPTER)]
        self._start()

    def plan(self, problem: DispatchProblem) -> Planned:
        reply = self._ask(problem, None)
        return Planned(read_plan(reply, problem.steps), reply["runtime_s"])

    def profile(self, problem: DispatchProblem, output: Path) -> None:
        self._ask(problem, str(output))

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._log.close()

    def _start(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the process
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log
        )
        assert self._process.stdout
        if not self._process.stdout.readline():
            self._log.seek(0)
            last_words = self._log.read()[-2000:].decode(errors="replace")
            raise CannotRun(f"EMHASS did not start:\n{last_words}")

    def _ask(self, problem: DispatchProblem, profile: str | None) -> Any:
        if self._process.poll() is not None:
            self.close()
            self._start()
        assert self._process.stdin and self._process.stdout
        request = {
            "problem": problem.as_message(),
            "buy": problem.buy.tolist(),
            "sell": problem.sell.tolist(),
            "time_limit": self.job.time_limit,
            "profile": profile,
        }
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        if not (line := self._process.stdout.readline()):
            raise PlannerFailed(f"EMHASS died with status {self._process.wait()}")
        reply = json.loads(line)
        if "error" in reply:
            raise PlannerFailed(reply["error"])
        return reply
