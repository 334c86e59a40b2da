"""The engine in Home Assistant's official image."""

import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from hassay.base.cache import cache_folder, digest
from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.environments import releases
from hassay.environments.building import build_once, uv
from hassay.environments.launcher import ENGINE_VARIABLES, PACKAGE, TIME_MACHINE, Launch

IMAGE = "homeassistant/home-assistant"
_CONFINED = ("--rm", "--network", "none", "--cap-drop", "ALL", "--read-only")
# The mounts are the user's files: a strict umask or SELinux would keep the image's root from them.
_READS_PACKAGE = (
    *("--cap-add", "DAC_OVERRIDE", "--security-opt", "label=disable"),
    *("--volume", f"{PACKAGE}:/opt/hassay:ro"),
)
_SCRIPT = "/opt/hassay/engine/launch.py"
_UNSEEN = "unseen"
_DESCRIBE = (
    "import os, platform; print(platform.python_version(), platform.machine()) "
    f"if os.path.exists('{_SCRIPT}') else print('{_UNSEEN}')"
)


def has_docker() -> bool:
    return shutil.which("docker") is not None and _docker("info").returncode == 0


class Container:
    def __init__(self, version: str) -> None:
        releases.require_supported(version)
        self._image = _find_image(version)
        self.folder = cache_folder() / "docker" / digest(self._image, TIME_MACHINE)
        self._clock = build_once(self.folder, "time_machine", self._fetch_clock)

    def launch(self) -> Launch:
        name = f"hassay-{uuid.uuid4().hex}"
        variables = {**ENGINE_VARIABLES, "PYTHONPATH": "/opt/clock"}
        command = [
            *("docker", "run", "--interactive", "--name", name, *_CONFINED, "--tmpfs", "/tmp"),
            *(*_READS_PACKAGE, "--volume", f"{self._clock}:/opt/clock:ro"),
            *(word for key, value in variables.items() for word in ("--env", f"{key}={value}")),
            *("--entrypoint", "python3", self._image, "-P", _SCRIPT),
        ]
        return Launch(command, None, stop=["docker", "rm", "--force", name])

    def install(self, requirements: list[str]) -> None:
        """The image already holds the packages of every built-in integration."""

    def _fetch_clock(self, folder: Path) -> None:
        """The image lacks time-machine, so a build for its Python and musl is mounted in."""
        command = ("--entrypoint", "python3", self._image, "-c", _DESCRIBE)
        asked = _docker("run", *_CONFINED, *_READS_PACKAGE, *command)
        if asked.returncode:
            raise CannotRun(f"{self._image} did not start: {asked.stderr.strip()}")
        if asked.stdout.strip() == _UNSEEN:
            raise CannotRun(
                f"Docker's containers cannot see {PACKAGE}, as when Docker runs on another host "
                'or hassay is itself in a container; set runner = "local" in hassay.toml'
            )
        python, machine = asked.stdout.split()
        target = ("--python-version", python, "--python-platform", f"{machine}-unknown-linux-musl")
        uv("pip", "install", "--python", sys.executable, "--target", folder, *target, TIME_MACHINE)


def _find_image(version: str) -> str:
    exact, minor = f"{IMAGE}:{version}", f"{IMAGE}:{version.rpartition('.')[0]}"
    for image in (exact, minor):
        if image == minor:
            emit(Notice(f"{exact} is not available; using {minor}"))
        if _docker("image", "inspect", image).returncode == 0:
            return image
        emit(Notice(f"pulling {image}"))
        if (pull := _docker("pull", image)).returncode == 0:
            return image
    raise CannotRun(f"neither {exact} nor {minor} could be pulled: {pull.stderr.strip()}")


def _docker(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["docker", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
