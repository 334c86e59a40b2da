"""Copies of a home to edit, and Home Assistant's check_config as the peer on them."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import NO_NETWORK, VERSION, Cost, expecting, measure

from hassay.base.cache import cache_folder
from hassay.environments.building import build_once, uv
from hassay.environments.environment import Environment
from hassay.project.project import Project

# The script as shipped, less its attempts to install packages, which could only slow it.
CHECK_CONFIG = """
import sys
import homeassistant.requirements as requirements
from homeassistant.scripts import check_config
async def installed(*arguments): pass
requirements.RequirementsManager._async_process_integration = installed
sys.argv = ["hass", "--script", "check_config", "--config", sys.argv[1]]
check_config.run(sys.argv[3:])
print("check_config finished")
"""


@contextmanager
def copied(source: Path) -> Iterator[Path]:
    """check_config needs a secrets file, so the copy has the values that hassay would use."""
    with TemporaryDirectory() as folder:
        home = Path(shutil.copytree(source, Path(folder, "home"), copy_function=shutil.copyfile))
        home.chmod(0o755)
        project = Project(home)
        nodes = [n for top in (*project.dashboards, project.configuration.root) for n in top.walk()]
        values = {node.secret: node.value for node in nodes if node.secret}
        (home / "secrets.yaml").write_text(json.dumps(values))
        yield home


def edit(home: Path, number: int) -> None:
    """Changes a template in the largest file of automations, or else adds a comment to it."""
    project = Project(home)
    files = {r.heading.location.file for r in project.routines if r.domain == "automation"}
    path = home / max(files or {"configuration.yaml"}, key=lambda n: len(project.sources.texts[n]))
    text = path.read_text().replace("{{ ", "{{  ", 1)
    path.write_text(f"{text}\n# edit {number}\n")


def check_config(home: Path) -> Cost:
    python = Environment(VERSION).python
    extras = build_once(
        cache_folder() / "peers" / f"check-config-{VERSION}",
        "colorlog",
        lambda folder: uv("pip", "install", "--python", python, "--target", folder, "colorlog"),
    )
    cost = measure([*NO_NETWORK, python, "-c", CHECK_CONFIG, home], PYTHONPATH=str(extras))
    assert "Fatal" not in cost.output, cost.output
    return expecting("check_config finished", cost)
