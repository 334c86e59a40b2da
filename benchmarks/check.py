"""`hassay check` after an edit to one file, beside Home Assistant's check_config.

Usage: python benchmarks/check.py HOME
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import HASSAY, NO_NETWORK, measure, typical

from hassay.cache import cache_folder
from hassay.project.project import Project
from hassay.runtime.building import build_once, uv
from hassay.runtime.environment import Environment

VERSION = "2026.12.2"
ROUNDS = 5
# The script as shipped, less its attempts to install packages, which could only slow it.
CHECK_CONFIG = """
import sys
import homeassistant.requirements as requirements
from homeassistant.scripts import check_config
async def installed(*arguments): pass
requirements.RequirementsManager._async_process_integration = installed
sys.argv = ["hass", "--script", "check_config", "--config", sys.argv[1]]
check_config.run(sys.argv[3:])
"""


def add_secrets(home: Path) -> None:
    """check_config needs a secrets file, so both get the values that hassay makes up."""
    nodes = Project(home).configuration.root.walk()
    values = {node.secret: node.value for node in nodes if node.secret}
    dashboards = (node for top in Project(home).dashboards for node in top.walk())
    others = {node.secret: "made_up" for node in dashboards if node.secret}
    (home / "secrets.yaml").write_text(json.dumps(others | values))


def main(source: Path) -> None:
    python = Environment(VERSION).python
    extras = build_once(
        cache_folder() / "peers" / f"check-config-{VERSION}",
        "colorlog",
        lambda folder: uv("pip", "install", "--python", python, "--target", folder, "colorlog"),
    )
    with tempfile.TemporaryDirectory() as folder:
        home = Path(shutil.copytree(source, Path(folder, "home"), copy_function=shutil.copyfile))
        home.chmod(0o755)
        add_secrets(home)
        texts = Project(home).sources.texts
        edited = home / max(
            (name for name in texts if "automation" in name), key=lambda n: len(texts[n])
        )
        check = [*HASSAY, "check", home, "--ha-version", VERSION]
        commands = {
            "all five tiers": (check, {}, "Checked"),
            "tiers 0, 2 and 3": ([*check, "--tier", "0,2,3"], {}, "Checked"),
            "check_config": (
                [*NO_NETWORK, python, "-c", CHECK_CONFIG, home],
                {"PYTHONPATH": str(extras)},
                "Testing configuration",
            ),
        }
        costs = {name: [] for name in commands}
        for number in range(ROUNDS + 1):
            for name, (command, variables, sign) in commands.items():
                with edited.open("a") as file:
                    file.write(f"\n# edit {number} before {name}\n")
                costs[name].append(cost := measure(command, **variables))
                assert sign in cost.output and "Fatal" not in cost.output, cost.output
    peer = typical(costs["check_config"][1:])
    print(f"{source.name}, editing {edited.name}; median of {ROUNDS} after one to warm up")
    for name, measured in costs.items():
        cost = typical(measured[1:])
        ratio = cost.seconds / peer.seconds
        print(f"{name:18}{cost.seconds:6.2f} s{ratio:6.2f} of check_config{cost.megabytes:6.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
