"""The engine in Home Assistant's official image."""

import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from hassay.base.cache import cache_folder, digest
from hassay.base.errors import CannotRun
from hassay.environments import releases
from hassay.environments.building import build_once, progress, uv
from hassay.environments.launcher import ENGINE_VARIABLES, PACKAGE, TIME_MACHINE, Launch

IMAGE = "homeassistant/home-assistant"
_CONFINED = ("--rm", "--network", "none", "--cap-drop", "ALL", "--read-only")
_DESCRIBE = "import platform; print(platform.python_version(), platform.machine())"


def has_docker() -> bool:
    return shutil.which("docker") is not None and _docker("info").returncode == 0


class Container:
    def __init__(self, version: str) -> None:
        releases.require_supported(version)
        self._image = _find_image(version)
        folder = cache_folder() / "docker" / digest(self._image, TIME_MACHINE)
        self._clock = build_once(folder, "time_machine", self._fetch_clock)

    def launch(self) -> Launch:
        name = f"hassay-{uuid.uuid4().hex}"
        variables = {**ENGINE_VARIABLES, "PYTHONPATH": "/opt/clock"}
        command = [
            *("docker", "run", "--interactive", "--name", name, *_CONFINED, "--tmpfs", "/tmp"),
            *("--volume", f"{PACKAGE}:/opt/hassay:ro", "--volume", f"{self._clock}:/opt/clock:ro"),
            *(word for key, value in variables.items() for word in ("--env", f"{key}={value}")),
            *("--entrypoint", "python3", self._image, "-P", "/opt/hassay/engine/launch.py"),
        ]
        return Launch(command, None, stop=["docker", "rm", "--force", name])

    def install(self, requirements: list[str]) -> None:
        """The image already holds the packages of every built-in integration."""

    def _fetch_clock(self, folder: Path) -> None:
        """The image lacks time-machine, so a build for its Python and musl is mounted in."""
        asked = _docker("run", *_CONFINED, "--entrypoint", "python3", self._image, "-c", _DESCRIBE)
        if asked.returncode:
            raise CannotRun(f"{self._image} did not start: {asked.stderr.strip()}")
        python, machine = asked.stdout.split()
        target = ("--python-version", python, "--python-platform", f"{machine}-unknown-linux-musl")
        uv("pip", "install", "--python", sys.executable, "--target", folder, *target, TIME_MACHINE)


def _find_image(version: str) -> str:
    exact, minor = f"{IMAGE}:{version}", f"{IMAGE}:{version.rpartition('.')[0]}"
    for image in (exact, minor):
        if image == minor:
            progress(f"{exact} is not available; using {minor}")
        if _docker("image", "inspect", image).returncode == 0:
            return image
        progress(f"pulling {image}")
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
