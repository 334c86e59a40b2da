"""hassay against HAEO's own `pytest -m scenario`, on HAEO's folders, pictures included.

    python benchmarks/scenarios.py CHECKOUT [ROUNDS]

CHECKOUT is hass-energy/haeo, with its `.venv` synced and its card built. Its runner redraws the
pictures there. Both sides are timed as whole commands, in turns. It is spared collecting the
rest of its suite, and its time limit, which a busy machine would trip.
"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median


def timed(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds on the wall and of the processor, child processes included."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(checkout: Path, rounds: int) -> None:
    # HAEO's runner leaves out a folder that has no outputs.
    folders = [file.parent for file in checkout.glob("tests/scenarios/scenario*/outputs.json")]
    with tempfile.TemporaryDirectory() as copies:
        for folder in folders:
            ignored = shutil.ignore_patterns("visualizations")
            shutil.copytree(folder, Path(copies, folder.name), ignore=ignored)
        Path(copies, "no_time_limit.py").write_text("def pytest_timeout_set_timer(): return True")
        commands = {
            "HAEO": [
                *("unshare", "-rn"),  # its Home Assistant is outside hassay's isolation
                *("env", f"PYTHONPATH={copies}", ".venv/bin/python", "-m", "pytest"),
                *("-p", "no_time_limit", "-m", "scenario", "tests/scenarios"),
            ],
            "hassay": [
                *(sys.executable, "-m", "hassay", "scenario", "run", copies),
                *("--integration", "custom_components/haeo", "--ha-version", "2026.1.1"),
            ],
        }
        runs = [{n: timed(c, checkout) for n, c in commands.items()} for _ in range(rounds)]
    each = {
        name: [median(run[name][kind] for run in runs) / len(folders) for kind in (0, 1)]
        for name in commands
    }
    print(f"{len(folders)} scenarios, median of {rounds}; seconds a scenario, and hassay's share")
    for name, (wall, processor) in each.items():
        shares = f"{each['hassay'][0] / wall:.2f} and {each['hassay'][1] / processor:.2f}"
        print(f"{name:8} wall {wall:5.2f}  processor {processor:5.2f}  {shares}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 3)
