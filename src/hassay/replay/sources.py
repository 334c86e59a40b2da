"""Opens a history, by what the file holds rather than by its name."""

import os
import posixpath
import shutil
import tarfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hassay.base.errors import CannotRun
from hassay.live.home import LiveHome
from hassay.replay.exported import read_export
from hassay.replay.from_live import LiveHistory
from hassay.replay.history import History
from hassay.replay.recorder import open_recorder
from hassay.replay.spool import Spool
from hassay.snapshot.backup import inside_backup

DATABASE = "home-assistant_v2.db"
LIVE_DAYS = 7


@dataclass(frozen=True)
class Source:
    place: Path | LiveHome
    days: float | None = None


@contextmanager
def open_history(source: Source) -> Iterator[History]:
    path, days = source.place, source.days
    if isinstance(path, LiveHome):
        with closing(LiveHistory(path, days or LIVE_DAYS)) as live:
            yield live
        return
    path = path / DATABASE if path.is_dir() else path
    if not path.is_file():
        raise CannotRun(f"{path}: there is no such file")
    try:
        with path.open("rb") as file:
            opening = file.read(tarfile.BLOCKSIZE)
    except OSError as error:
        raise CannotRun(f"{path}: {error.strerror}") from None
    if opening.startswith(b"SQLite format 3"):
        with open_recorder(path, str(path), days) as recorder:
            yield recorder
    elif opening[257:262] == b"ustar":
        with TemporaryDirectory(prefix="hassay-") as folder:
            _unpack_database(path, Path(folder))
            with open_recorder(Path(folder, DATABASE), f"{path}: {DATABASE}", days) as recorder:
                yield recorder
    else:
        with closing(Spool(str(path))) as spool:
            spool.add(read_export(path))
            spool.cover_all(days)
            yield spool


def _unpack_database(path: Path, folder: Path) -> None:
    with inside_backup(path, os.environ.get("HA_BACKUP_KEY", "").strip()) as (_, archive):
        for member in archive:
            parent, name = posixpath.split(posixpath.normpath(member.name))
            is_wanted = parent == "data" and name in (DATABASE, f"{DATABASE}-wal")
            if is_wanted and member.isfile() and (content := archive.extractfile(member)):
                if member.size > shutil.disk_usage(folder).free:
                    raise CannotRun(f"{path}: {folder.parent} has no room for {name}; set TMPDIR")
                with (folder / name).open("wb") as copy:
                    shutil.copyfileobj(content, copy)
    if not (folder / DATABASE).exists():
        raise CannotRun(f"{path}: this backup was made without history")
