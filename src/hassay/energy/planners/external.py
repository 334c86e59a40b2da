"""Planners of the user's own: a Python function, or any program."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.energy.job import Job
from hassay.energy.plan import PlannerFailed, read_plan
from hassay.energy.planners.base import Planned, Planner, Stopwatch
from hassay.energy.scenario import DispatchProblem


class Function(Planner):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        module, _, name = job.planner.removeprefix("python:").rpartition(":")
        if not module or not name:
            raise CannotRun(f"{job.planner}: write python:MODULE:FUNCTION")
        folder = Path.cwd()
        if module.endswith(".py"):
            folder, module = (folder / module).parent, Path(module).stem
        sys.path.insert(0, str(folder))
        before = set(sys.modules)
        try:
            self._function = getattr(import_module(module), name)
        except (Exception, SystemExit) as error:
            raise CannotRun(f"{job.planner}: {type(error).__name__}: {error}") from None
        if not callable(self._function):
            raise CannotRun(f"{job.planner}: {name} is not a function")
        self._modules = [sys.modules[name] for name in sorted(set(sys.modules) - before)]

    def plan(self, problem: DispatchProblem) -> Planned:
        message = problem.as_message()
        with Stopwatch() as watch:
            reply = self._function(message)
        return Planned(read_plan(reply, problem.steps), watch.seconds)

    def files(self) -> Iterable[Path]:
        names = (getattr(module, "__dict__", {}).get("__file__") for module in self._modules)
        return [Path(name) for name in names if name]


class Program(Planner):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        try:
            self._words = shlex.split(job.planner.removeprefix("command:"))
        except ValueError as error:
            raise CannotRun(f"the planner's command cannot be read: {error}") from None
        if not self._words:
            raise CannotRun("command: write the program after the colon")
        if not (program := shutil.which(self._words[0])):
            raise CannotRun(f"{self._words[0]}: there is no such program, or it is not executable")
        self._program = Path(program)

    def plan(self, problem: DispatchProblem) -> Planned:
        return self._run(self._words, problem)

    def profile(self, problem: DispatchProblem, output: Path) -> None:
        python, *arguments = self._words
        is_script = arguments and (arguments[0] == "-m" or not arguments[0].startswith("-"))
        if not (self._program.name.startswith("python") and is_script):
            raise CannotRun(
                "only a Python command can be profiled: "
                "write command:python SCRIPT or command:python -m MODULE"
            )
        self._run([python, "-m", "cProfile", "-o", str(output), *arguments], problem)

    def files(self) -> Iterable[Path]:
        return [self._program, *map(Path, self._words[1:])]

    def _run(self, words: list[str], problem: DispatchProblem) -> Planned:
        request = json.dumps(problem.as_message()).encode() + b"\n"
        with Stopwatch() as watch:
            done = subprocess.run(words, input=request, capture_output=True, check=False)
        if done.returncode:
            last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise PlannerFailed(f"the command exited with {done.returncode}: {last_words}")
        try:
            reply = json.loads(done.stdout)
        except ValueError as error:
            raise PlannerFailed(f"the command's standard output is not JSON: {error}") from None
        seconds = watch.seconds
        if isinstance(reply, dict):
            if error_text := reply.pop("error", None):
                raise PlannerFailed(str(error_text))
            claimed = reply.pop("runtime_s", None)
            if isinstance(claimed, int | float) and 0 <= claimed < seconds:
                seconds = claimed
        return Planned(read_plan(reply, problem.steps), seconds)
