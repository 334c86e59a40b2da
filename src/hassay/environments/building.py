"""Building things once in the cache, safely: with uv, and a Python from conda-forge."""

import asyncio
import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hassay.base.cache import cache_folder
from hassay.base.errors import CannotRun
from hassay.base.progress import Notice, emit
from hassay.environments.installer import run_uv

# In each folder that hassay made. A run that uses the folder holds a shared lock on this file,
# and sets its time, which is how `hassay cache` knows what it may remove.
READY = ".hassay-ready"
_held: dict[Path, int] = {}


def lock_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def is_hassays(folder: Path) -> bool:
    """Whether hassay built the folder, or began to. HASSAY_CACHE may hold other people's."""
    lock = lock_file(folder)
    was_begun = lock.is_file() and not lock.stat().st_size
    return not folder.is_symlink() and (was_begun or (folder / READY).is_file())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(lock_file(folder))
        try:
            lock.acquire(timeout=2)
        except Timeout:
            emit(Notice(f"waiting for another run that is building {folder.name}"))
            lock.acquire()
    except OSError as error:
        raise _unusable(folder.parent, error.strerror) from None
    try:
        yield
    finally:
        lock.release()


def build_once(folder: Path, essential: str, build: Callable[[Path], None]) -> Path:
    """The marker is written last, so an interrupted build is started afresh.

    `essential` is a path inside the folder; without it, the folder is built again.
    No prune removes the folder while this process lives.
    """

    def is_whole() -> bool:
        return _hold(folder) and (folder / essential).exists()

    if not is_whole():
        if os.path.lexists(folder) and not is_hassays(folder):
            raise _unusable(folder, "hassay needs this place, and did not make what is there")
        with locked(folder):
            if not is_whole():
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    build(folder)
                except BaseException:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                (folder / READY).touch()
                _hold(folder)
    return folder


def _hold(folder: Path) -> bool:
    """Marks a finished folder as in use, until the process ends. False if there is none."""
    marker = folder / READY
    try:
        descriptor = os.open(marker, os.O_RDONLY)
    except OSError:
        return False
    fcntl.flock(descriptor, fcntl.LOCK_SH)
    with suppress(OSError):  # a read-only cache
        os.utime(descriptor)
    with suppress(OSError):  # a prune may have taken the folder while this waited
        if os.path.samestat(os.fstat(descriptor), marker.stat()):
            earlier, _held[folder] = _held.pop(folder, None), descriptor
            if earlier is not None:
                os.close(earlier)
            return True
    os.close(descriptor)
    return False


def _downloads(name: str) -> Path:
    """One that was there before hassay, such as uv's own in ~/.cache, is used but not claimed."""
    folder = cache_folder() / name
    if not _hold(folder):
        try:
            with suppress(FileExistsError):
                folder.mkdir(parents=True, exist_ok=not os.environ.get("HASSAY_CACHE"))
                (folder / READY).touch()
        except OSError as error:
            raise _unusable(folder.parent, error.strerror) from None
        _hold(folder)
    return folder


def _unusable(folder: Path, why: str | None) -> CannotRun:
    return CannotRun(f"{folder}: {why}; HASSAY_CACHE moves the cache")


def uv(*arguments: str | Path, stdin: str = "") -> str:
    return run_uv(_downloads("uv"), arguments, stdin)


def conda_python(minimum: str) -> Path:
    """An interpreter of the same minor version as `minimum`, such as 3.14.2."""
    minor = ".".join(minimum.split(".")[:2])

    def build(folder: Path) -> None:
        emit(Notice(f"fetching Python {minor}"))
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

    downloads = _downloads("conda")
    gateway = Gateway(cache_dir=downloads / "index")
    virtual = VirtualPackage.detect()
    records = await solve(["conda-forge"], [spec], gateway=gateway, virtual_packages=virtual)
    await install(records, folder, cache_dir=downloads / "packages", show_progress=False)
