"""A cached Python environment that holds one Home Assistant version."""

import os
import re
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from hassay.base.cache import cache_folder, digest
from hassay.base.errors import CannotRun
from hassay.base.files import write_whole
from hassay.base.progress import Notice, emit
from hassay.base.versions import note_release
from hassay.environments import releases
from hassay.environments.building import READY, build_once, conda_python, locked, uv
from hassay.environments.installer import InstallFailed
from hassay.environments.launcher import ENGINE_SCRIPT, ENGINE_VARIABLES, TIME_MACHINE, Launch

# Pins of early 2026 that would need a compiler, and the ones that later releases moved to.
_WITH_A_WHEEL = {"lru-dict==1.3.0": "lru-dict==1.4.1"}
_RETRY_AFTER_SECONDS = 24 * 3600
_NO_WHEEL = re.compile(r"Wheels are required for `([\w.-]+)`")


def is_built(version: str) -> bool:
    return os.path.exists(_folder(version, None) / READY)  # noqa: PTH110 - false for a bad name


def _folder(version: str, python: str | None) -> Path:
    return cache_folder() / "homeassistant" / f"{version}-{digest(TIME_MACHINE, python or '')[:8]}"


class Environment:
    def __init__(self, version: str, python: str | None = None) -> None:
        releases.require_supported(version)
        note_release(version)
        self._version = version
        self._base = python
        self._is_offline = False
        self.folder = _folder(version, python)
        self.python = self.folder / "bin" / "python"
        self._constraints = self.folder / "constraints.txt"
        self._overrides = self.folder / "overrides.txt"
        self._unfinished = self.folder / "unfinished.txt"
        build_once(self.folder, "bin/python", self._build)
        if self._unfinished.exists():
            self._repair()

    def launch(self) -> Launch:
        # It makes forks cheaper. A Python that was built without it would refuse to start.
        allocator = {} if self._base or sys.platform != "linux" else {"PYTHONMALLOC": "mimalloc"}
        command = [str(self.python), "-s", "-P", str(ENGINE_SCRIPT)]
        return Launch(command, ENGINE_VARIABLES | allocator)

    def install(self, requirements: list[str], wheels_only: bool = False) -> None:
        """Adds an integration's packages if it can. Without them, the integration is skipped."""
        record = self.folder / "requirements" / digest(*sorted(requirements))
        failed = record.with_suffix(".no-wheel" if wheels_only else ".failed")
        if self._is_offline or self._was_tried(record, failed):
            return
        with locked(self.folder):
            if self._was_tried(record, failed):
                return
            emit(Notice(f"installing {', '.join(requirements)}"))
            write_whole(self._unfinished, "\n".join(requirements))
            try:
                self._pip(*requirements, wheels_only=wheels_only)
                write_whole(record, "")
            except InstallFailed as error:
                self._is_offline = error.is_offline
                if not error.is_offline:
                    write_whole(failed, error.output)
            self._unfinished.unlink()

    def overlay(self, requirements: tuple[str, ...], preferred: list[str]) -> Path:
        """A custom integration's packages, kept apart so that its pins change no other run.

        `preferred` pins are followed wherever the requirements and Home Assistant allow, but not
        where only another version has a wheel: a solver takes minutes to compile.
        """

        def build(folder: Path) -> None:
            emit(Notice(f"installing {', '.join(requirements)}"))
            folder.mkdir()
            pins = folder / "pins.txt"
            pins.write_text("\n".join(preferred), encoding="utf-8")
            self._pip(*self._resolve(requirements, pins), target=folder)

        name = digest(*sorted(requirements), "preferred", *preferred)
        return build_once(self.folder / "overlays" / name, "pins.txt", build)

    def wheels(self, requirements: tuple[str, ...]) -> Path:
        """An overlay for which nothing is built, so that no package's own code runs to make it."""

        def build(folder: Path) -> None:
            emit(Notice(f"installing {', '.join(requirements)}"))
            folder.mkdir()
            self._pip(*requirements, target=folder, wheels_only=True)

        return build_once(self.folder / "overlays" / digest(*sorted(requirements)), ".", build)

    def _resolve(self, requirements: tuple[str, ...], pins: Path) -> list[str]:
        """With wheels alone, but for each package that turns out to have none."""
        options = ["--python", str(self.python), "--constraint", self._constraints.as_uri()]
        options += ["--no-header", "--no-annotate", "--output-file", str(pins)]
        from_source: set[str] = set()
        while True:
            kinds = ["--only-binary=:all:", *(f"--no-binary={name}" for name in from_source)]
            try:
                chosen = uv("pip", "compile", "-", *options, *kinds, stdin="\n".join(requirements))
            except InstallFailed as error:
                if not (
                    more := set(_NO_WHEEL.findall(" ".join(error.output.split()))) - from_source
                ):
                    raise
                from_source |= more
            else:
                return chosen.splitlines()

    def _repair(self) -> None:
        """An interrupted install can leave a package half written."""
        with locked(self.folder):
            if self._unfinished.exists():
                requirements = self._unfinished.read_text(encoding="utf-8").splitlines()
                emit(Notice("finishing an install that was interrupted"))
                with suppress(InstallFailed):
                    self._pip(*requirements, reinstall=True)
                self._unfinished.unlink()

    @staticmethod
    def _was_tried(record: Path, failed: Path) -> bool:
        if failed.exists() and time.time() - failed.stat().st_mtime < _RETRY_AFTER_SECONDS:
            return True
        return record.exists()

    def _build(self, folder: Path) -> None:
        emit(Notice(f"setting up Home Assistant {self._version}, once, in {folder}"))
        unpacked = folder / "unpacked"
        releases.unpack(self._version, unpacked)
        metadata = next(unpacked.glob("homeassistant-*/METADATA")).read_text(encoding="utf-8")
        minimum = re.findall(r"^Requires-Python: *>= *([\d.]+)", metadata, re.MULTILINE)[0]
        pins = (unpacked / "homeassistant" / "package_constraints.txt").read_text(encoding="utf-8")
        lines = pins.splitlines()
        self._constraints.write_text(
            "".join(f"{_WITH_A_WHEEL.get(line, line)}\n" for line in lines), encoding="utf-8"
        )
        if replaced := [_WITH_A_WHEEL[line] for line in lines if line in _WITH_A_WHEEL]:
            self._overrides.write_text("\n".join(replaced), encoding="utf-8")
        shutil.rmtree(unpacked)
        base = self._base or conda_python(minimum)
        try:
            uv("venv", "--allow-existing", "--no-python-downloads", "--python", base, folder)
        except InstallFailed as error:
            raise CannotRun(f"hassay.toml: python: {error.output}") from None
        emit(Notice("installing and compiling its packages, which takes about a minute"))
        self._pip(f"homeassistant=={self._version}", TIME_MACHINE)

    def _pip(
        self,
        *requirements: str,
        reinstall: bool = False,
        target: Path | None = None,
        wheels_only: bool = False,
    ) -> None:
        # As a URI, since uv splits this option's value at spaces.
        options = ["--compile-bytecode", "--constraint", self._constraints.as_uri()]
        options += ["--override", self._overrides.as_uri()] if self._overrides.exists() else []
        options += ["--reinstall"] if reinstall else []
        options += ["--only-binary=:all:"] if wheels_only else []
        options += ["--target", str(target)] if target else []
        uv("pip", "install", "--python", self.python, *options, "--", *requirements)
