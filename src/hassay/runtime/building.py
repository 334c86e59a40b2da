"""Building things once in the cache, safely: with uv, and a Python from conda-forge."""

import asyncio
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from uv import find_uv_bin

from hassay.cache import cache_folder
from hassay.credentials import mask_credentials
from hassay.errors import CannotRun

_READY = ".hassay-ready"


class InstallFailed(CannotRun):
    def __init__(self, output: str) -> None:
        self.output = mask_credentials(output.strip())
        super().__init__(f"installing packages failed:\n{self.output}")

    @property
    def is_offline(self) -> bool:
        signs = ("Failed to fetch", "error sending request", "network", "Network")
        return any(sign in self.output for sign in signs)


def progress(message: str) -> None:
    print(f"hassay: {message}", file=sys.stderr, flush=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.with_name(f"{folder.name}.lock"))
        try:
            lock.acquire(timeout=2)
        except Timeout:
            progress(f"waiting for another run that is building {folder.name}")
            lock.acquire()
    except OSError as error:
        raise CannotRun(
            f"{folder.parent}: {error.strerror}; HASSAY_CACHE moves the cache"
        ) from None
    try:
        yield
    finally:
        lock.release()


def build_once(folder: Path, essential: str, build: Callable[[Path], None]) -> Path:
    """The marker is written last, so an interrupted build is started afresh.

    `essential` is a path inside the folder; without it, the folder is built again.
    """

    def is_whole() -> bool:
        return (folder / _READY).exists() and (folder / essential).exists()

    if not is_whole():
        with locked(folder):
            if not is_whole():
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    build(folder)
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                (folder / _READY).touch()
    return folder


def uv(*arguments: str | Path, stdin: str = "") -> str:
    folder = cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    done = subprocess.run(
        [
            find_uv_bin(),
            "--no-progress",
            "--color",
            "never",
            "--cache-dir",
            folder / "uv",
            *arguments,
        ],
        cwd=folder,  # away from any uv settings of the user's repository
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise InstallFailed(done.stderr)
    return done.stdout


def conda_python(minimum: str) -> Path:
    """An interpreter of the same minor version as `minimum`, such as 3.14.2."""
    minor = ".".join(minimum.split(".")[:2])

    def build(folder: Path) -> None:
        progress(f"fetching Python {minor}")
        spec = f"python >={minimum},{minor}.* *_cp{minor.replace('.', '')}"
        try:
            asyncio.run(_install_conda(spec, folder))
        except Exception as error:
            raise CannotRun(
                f"Python {minor} could not be fetched from conda-forge: {error}\n"
                "Set `python` in hassay.toml to use an interpreter that is already installed."
            ) from None

    return build_once(cache_folder() / "python" / minimum, "bin/python", build) / "bin/python"


async def _install_conda(spec: str, folder: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = cache_folder() / "conda"
    gateway = Gateway(cache_dir=downloads / "index")
    virtual = VirtualPackage.detect()
    records = await solve(["conda-forge"], [spec], gateway=gateway, virtual_packages=virtual)
    await install(records, folder, cache_dir=downloads / "packages", show_progress=False)
