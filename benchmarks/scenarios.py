"""hassay against HAEO's own `pytest -m scenario`, on HAEO's folders, pictures included.

The checkout of hass-energy/haeo needs its `.venv` synced and its card built. Its runner redraws
the pictures there. Both sides are timed as whole commands, in turns. It is spared collecting the
rest of its suite, and its time limit, which a busy machine would trip.
"""

import shutil
import tempfile
from pathlib import Path

from measuring import HASSAY, NO_NETWORK, expecting, measure, typical
from targets import judged

ROUNDS = 3


def run(haeo: Path) -> bool:
    # HAEO's runner leaves out a folder that has no outputs.
    folders = [file.parent for file in haeo.glob("tests/scenarios/scenario*/outputs.json")]
    with tempfile.TemporaryDirectory() as copies:
        for folder in folders:
            ignored = shutil.ignore_patterns("visualizations")
            shutil.copytree(folder, Path(copies, folder.name), ignore=ignored)
        Path(copies, "no_time_limit.py").write_text("def pytest_timeout_set_timer(): return True")
        commands = {
            "HAEO": [
                *NO_NETWORK,
                *("env", f"PYTHONPATH={copies}", ".venv/bin/python", "-m", "pytest"),
                *("-p", "no_time_limit", "-m", "scenario", "tests/scenarios"),
            ],
            "hassay": [
                *(*HASSAY, "scenario", "run", copies),
                *("--integration", "custom_components/haeo", "--ha-version", "2026.1.1"),
            ],
        }
        signs = {"HAEO": f"{len(folders)} passed", "hassay": "Passed"}
        runs = [
            {name: expecting(signs[name], measure(commands[name], haeo)) for name in commands}
            for _ in range(ROUNDS)
        ]
    each = {name: typical([run[name] for run in runs]).seconds / len(folders) for name in commands}
    print(*(f"{name} {seconds:.2f} s a scenario;" for name, seconds in each.items()))
    return judged("of HAEO's own time", each["hassay"] / each["HAEO"], most=0.5)
