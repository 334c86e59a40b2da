"""`--watch` on the example home, from a save to the verdict, beside check_config."""

import signal
import subprocess
import time
from pathlib import Path
from statistics import median

from homes import check_config, copied, edit
from measuring import EXAMPLE, HASSAY, VARIABLES, judged

ROUNDS = 7


def run() -> bool:
    with copied(EXAMPLE) as home:
        waits = {name: _waits(name, home) for name in ("check", "test")}
        peer = median(check_config(home).seconds for _ in range(3))
    print(*(f"{name} {wait:.2f} s;" for name, wait in waits.items()), f"check_config {peer:.2f} s")
    verdicts = [judged(f"{name} --watch", wait / peer, most=0.2) for name, wait in waits.items()]
    return all(verdicts)


def _waits(command: str, home: Path) -> float:
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*HASSAY, command, home, "--watch"], env=VARIABLES, **pipes) as process:

        def verdict() -> None:
            line = next(line for line in process.stdout if line.startswith(("Passed", "Failed")))
            assert line.startswith("Passed"), line

        waits = []
        try:
            verdict()
            for number in range(ROUNDS):
                time.sleep(2)  # as a person would
                edit(home, number)
                saved = time.perf_counter()
                verdict()
                waits.append(time.perf_counter() - saved)
        finally:
            process.send_signal(signal.SIGINT)
    return median(waits)
