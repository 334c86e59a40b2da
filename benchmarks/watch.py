"""`--watch` on the example home, from a save to its results, beside check_config.

Each of the home's automations is edited in turn, so some edits bear on one test and some on all.
"""

import signal
import subprocess
import time
from pathlib import Path
from statistics import median

from homes import check_config, copied
from measuring import EXAMPLE, HASSAY, VARIABLES
from targets import WATCH, judged

from hassay.project.project import Project

_PAUSE = 0.5  # between one verdict and the next save


def run() -> bool:
    with copied(EXAMPLE) as home:
        peer = median(check_config(home).seconds for _ in range(3))
        _, checks = _waits("check", home, every=3)
    with copied(EXAMPLE) as home:
        tests, ends = _waits("test", home)
    print(f"check_config {peer:.2f} s")
    for what, waits in {
        "check --watch": checks,
        "test --watch, to the tests' results": tests,
        "test --watch, to the end of its checks": ends,
    }.items():
        spread = f"median {median(waits):.2f} s, longest {max(waits):.2f} s"
        print(f"{what}: {spread}, of {len(waits)} edits")
    verdicts = [
        judged("check --watch, to the verdict", median(checks) / peer, most=WATCH.most),
        WATCH.judge("test --watch, to the tests' results", median(tests) / peer),
    ]
    return all(verdicts)


def _edit(home: Path, position: int) -> None:
    """Gives an automation a variable, which changes its runs and no verdict."""
    automations = [routine for routine in Project(home).routines if routine.domain == "automation"]
    file, line, column = automations[position].source.key("alias").location
    lines = (home / file).read_text().splitlines(keepends=True)
    lines.insert(line, " " * (column - 1) + "variables: {edited: true}\n")
    (home / file).write_text("".join(lines))


def _waits(command: str, home: Path, every: int = 1) -> tuple[list[float], list[float]]:
    """For each save, the seconds to the line that counts the tests, and to the verdict."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    automations = sum(routine.domain == "automation" for routine in Project(home).routines)
    with subprocess.Popen([*HASSAY, command, home, "--watch"], env=VARIABLES, **pipes) as process:

        def round_from(saved: float) -> tuple[float, float]:
            to_tests = 0.0
            for line in process.stdout:
                if line.startswith("hassay: ") and line.endswith(" tests passed\n"):
                    to_tests = time.perf_counter() - saved
                elif line.startswith(("Passed", "Failed")):
                    assert line.startswith("Passed") and (to_tests or command == "check"), line
                    return to_tests, time.perf_counter() - saved
            raise AssertionError(f"{command} --watch ended")

        rounds = []
        try:
            round_from(time.perf_counter())
            for position in range(0, automations, every):
                time.sleep(_PAUSE)
                _edit(home, position)
                rounds.append(round_from(time.perf_counter()))
        finally:
            process.send_signal(signal.SIGINT)
    return [first for first, _ in rounds], [last for _, last in rounds]
