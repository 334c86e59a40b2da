"""The buttons of Zigbee remotes. ZHA takes them from a library that needs its own interpreter."""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from hassay.base.cache import cache_folder, digest
from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.environments.building import build_once, conda_python, uv
from hassay.environments.environment import Environment
from hassay.environments.launcher import Launcher
from hassay.protocol.history import Remote

_PACKAGES = ("zha-quirks==2.3.0", "zha==2.3.1", "zigpy==2.3.0")
_PYTHON = "3.14.2"
_TABLE = "buttons.json"
_PROGRAM = """
import json, sys
sys.path.insert(0, sys.argv[1])
import zha.quirks, zhaquirks
zhaquirks.setup()
remotes = []
for entry in zha.quirks.DEVICE_REGISTRY:
    quirk = getattr(entry.zha_device_factory, "quirk_definition", None)
    holder = quirk or getattr(next(iter(entry.zigpy_transforms), None), "device_cls", None)
    if triggers := getattr(holder, "device_automation_triggers", None):
        models = list(entry.device_match.applies_to)
        if quirk and (shown := quirk.friendly_name):
            models.append((shown.manufacturer, shown.model))
        buttons = [(*button, code) for button, code in triggers.items()]
        remotes.append({"models": models, "buttons": buttons})
with open(sys.argv[2], "w", encoding="utf-8") as file:
    json.dump(remotes, file, default=dict)
"""


def zha_remotes(launcher: Launcher) -> list[Remote]:
    """Read once, and kept in the cache."""

    def build(folder: Path) -> None:
        emit(Notice(f"reading the buttons of Zigbee remotes from {_PACKAGES[0]}, once"))
        python = launcher.python if isinstance(launcher, Environment) else conda_python(_PYTHON)
        folder.mkdir()
        with TemporaryDirectory(prefix="hassay-") as packages:
            uv("pip", "install", "--python", python, "--target", packages, *_PACKAGES)
            command = (python, "-I", "-S", "-B", "-c", _PROGRAM, packages, folder / _TABLE)
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise CannotRun(done.stderr.strip().rpartition("\n")[2])

    folder = build_once(cache_folder() / "zha" / digest(*_PACKAGES, _PROGRAM), _TABLE, build)
    remotes: list[Remote] = json.loads((folder / _TABLE).read_bytes())
    return remotes
