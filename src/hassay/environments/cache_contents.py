"""What hassay has put in the cache, and removing it without harm to any run or other file."""

import fcntl
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from hassay.base.errors import CannotRun
from hassay.environments.building import READY, is_hassays, lock_file

_DIGEST = "[0-9a-f]{32}"
# By folder: the names that hassay gives there, and what to call one. Interpreters come after
# the environments that run on them.
_BUILT = {
    "homeassistant": (r"(\d{4}\.\w+\.\w+)-[0-9a-f]{8}", "Home Assistant {}"),
    "emhass": ("[0-9a-f]{8}", "EMHASS"),
    "docker": (_DIGEST, "The clock for a Docker image"),
    "python": (r"(\d+(?:\.\d+)+)", "Python {} or later"),
    "staging": (_DIGEST, "A deploy's copy of a repository"),
    "zha": (_DIGEST, "The buttons of Zigbee remotes"),
}
_DOWNLOADS = {"uv": "Downloaded Python packages", "conda": "Downloaded interpreters"}
_REMOVING = ".hassay-removing-"
RESULTS = "Remembered results"
_KEPT = r"origins|sound-[\w.-]+|templates|unused-blueprints|yamllint"
_RESULT = rf"\.?({_KEPT}|(?:compiled|rehearsed|sections)-\d{{4}}\.\w+\.\w+)-{_DIGEST}\.json(\.\d+)?"
# The same for folders of small files.
_LOOSE = {"results": (_RESULT, RESULTS), "crashes": (r"\d{8}-\d{6}-\d+\.log", "Crash logs")}
LOOSE_KINDS = [what for _, what in _LOOSE.values()]


@dataclass
class Item:
    what: str
    path: Path
    is_built: bool = False  # under a lock of its own

    @cached_property
    def files(self) -> dict[tuple[int, int], int]:
        """Bytes by inode, since environments share files with the downloads."""
        below = (Path(top, name) for top, _, names in os.walk(self.path) for name in names)
        sizes = {}
        for path in below if self.path.is_dir() else [self.path]:
            with suppress(OSError):  # another run is at work
                status = path.lstat()
                sizes[status.st_dev, status.st_ino] = status.st_size
        return sizes

    @property
    def last_use(self) -> float:
        with suppress(OSError):
            return (self.path / READY).stat().st_mtime
        with suppress(OSError):
            status = self.path.stat()
            return max(status.st_mtime, status.st_atime if self.what == RESULTS else 0)
        return 0

    @property
    def is_useless(self) -> bool:
        """Left by a run that was killed, or without its interpreter. So it is never reused."""
        python = self.path / "bin" / "python"
        is_unfinished = self.is_built and not (self.path / READY).exists()
        is_orphan = python.is_symlink() and not python.exists()
        return is_unfinished or is_orphan or self.path.name.startswith(_REMOVING)

    @property
    def is_in_use(self) -> bool:
        with self.claimed() as is_free:
            return not is_free

    def dependants(self) -> list[Path]:
        """The environments that run on this interpreter."""
        if self.path.parent.name != "python":
            return []
        links = self.path.parent.parent.glob("*/*/pyvenv.cfg")
        folders = (link.parent for link in links if not link.parent.name.startswith(_REMOVING))
        inside = self.path.resolve()
        return [f for f in folders if (f / "bin" / "python").resolve().is_relative_to(inside)]

    @contextmanager
    def claimed(self) -> Iterator[bool]:
        """False if a run is building or using it. If true, none can start to."""
        with ExitStack() as stack:
            try:
                if self.is_built:
                    stack.enter_context(FileLock(lock_file(self.path), timeout=0))
                with suppress(FileNotFoundError, NotADirectoryError):
                    marker = stack.enter_context((self.path / READY).open("r+b"))
                    fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_free = True
            except (Timeout, BlockingIOError):
                is_free = False
            except OSError:  # read-only, so it cannot be removed either
                is_free = True
            yield is_free

    def remove(self) -> None:
        try:
            if self.path.is_dir():
                # Moved first, so that an interruption leaves no half of it under its own name.
                aside = self.path.rename(self.path.with_name(_REMOVING + uuid.uuid4().hex))
                shutil.rmtree(aside)
            else:
                self.path.unlink()
        except FileNotFoundError:
            pass  # another prune was first
        except OSError as error:
            raise CannotRun(f"{self.path} could not be removed: {error.strerror}") from None


def contents(cache: Path) -> list[Item]:
    """Only what hassay made, known by its name and by a mark of hassay's."""
    items = []
    for parent, (pattern, what) in _BUILT.items():
        for path in _folders(cache / parent):
            if (name := re.fullmatch(pattern, path.name)) and is_hassays(path):
                items.append(Item(what.format(*name.groups()), path, is_built=True))
    for path in _folders(cache):
        if path.name in _DOWNLOADS and (path / READY).is_file():
            items.append(Item(_DOWNLOADS[path.name], path))
    for path in (path for parent in ("", *_BUILT) for path in _folders(cache / parent)):
        if re.fullmatch(re.escape(_REMOVING) + _DIGEST, path.name):
            items.append(Item("The rest of an interrupted prune", path))
    for parent, (pattern, what) in _LOOSE.items():
        named = (path for path in _entries(cache / parent) if re.fullmatch(pattern, path.name))
        items += [Item(what, path) for path in named if path.is_file()]
    return items


def others(cache: Path, items: Iterable[Item]) -> list[Path]:
    """What else is in the folder."""
    parents = [cache / name for name in (*_BUILT, *_LOOSE)]
    known = {*parents, *(item.path for item in items)}
    inner = (path for parent in parents for path in _entries(parent) if path.suffix != ".lock")
    return [path for path in (*_entries(cache), *inner) if path not in known]


def prune(items: list[Item], days: float, dry_run: bool = False) -> Iterator[tuple[Item, str]]:
    """Removes what has not been used for so long. Gives each, with why it had to stay if it did."""
    latest, gone = time.time() - days * 86_400, set()
    for item in items:
        with item.claimed() as is_free:
            if days and item.last_use > latest and not item.is_useless:
                continue
            # Looked up under the claim: whoever is building on an interpreter holds it.
            needed_by = [path.name for path in item.dependants() if path not in gone]
            if not is_free:
                why = "it is in use"
            elif needed_by:
                why = f"{', '.join(sorted(needed_by))} cannot run without it"
            else:
                why = ""
                gone.add(item.path)
                if not dry_run:
                    item.remove()
        yield item, why


def size(items: Iterable[Item]) -> int:
    return sum({inode: n for item in items for inode, n in item.files.items()}.values())


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise CannotRun(f"{folder}: {error.strerror}") from None


def _folders(parent: Path) -> list[Path]:
    return [path for path in _entries(parent) if path.is_dir() and not path.is_symlink()]
