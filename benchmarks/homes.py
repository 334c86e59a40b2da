"""Copies of a home to edit, and Home Assistant's check_config as the peer on them."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from edits import Edit, changes
from measuring import NO_NETWORK, VERSION, Cost, expecting, measure

from hassay.base.cache import cache_folder
from hassay.environments.building import build_once, uv
from hassay.environments.environment import Environment
from hassay.logic.routines import Routine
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


def edits_to(source: Path, number: int) -> list[Callable[[Path], None]]:
    """For a copy of it. Each changes a threshold, operator, state, target or delay at random.

    Each is in another automation. Where there are too few, the rest add one.
    """
    project, chance = Project(source), Random(0)
    found = [
        edit
        for edit in changes(project, chance)
        if isinstance(edit.owner, Routine) and edit.owner.domain == "automation"
        if edit.node.last_line == edit.node.location.line and edit.kind != "removed condition"
        if project.sources.line(*edit.node.location[:2])[edit.node.location.column - 1] != "&"
    ]
    chance.shuffle(found)
    chosen = list({edit.owner: edit for edit in found}.values())[:number]
    added = (partial(_add_automation, at) for at in range(len(chosen), number))
    return [*(partial(_write, edit) for edit in chosen), *added]


def _write(edit: Edit, home: Path) -> None:
    file, line, column = edit.node.location
    lines = (home / file).read_text().split("\n")
    text = lines[line - 1]
    lines[line - 1] = text[: column - 1] + json.dumps(edit.value) + text[edit.node.end_column - 1 :]
    (home / file).write_text("\n".join(lines))


def _add_automation(number: int, home: Path) -> None:
    body = {"id": f"new_{number}", "alias": f"New {number}", "actions": {"delay": number}}
    body["triggers"] = {"trigger": "state", "entity_id": "sun.sun"}
    with (home / "configuration.yaml").open("a") as file:
        file.write(f"\nautomation new_{number}: {json.dumps(body)}\n")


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
