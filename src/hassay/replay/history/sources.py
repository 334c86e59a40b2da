"""Opens a history, by what the file holds rather than by its name."""

import posixpath
import re
import shutil
import tarfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE
from hassay.base.wording import lasting
from hassay.live.home import LiveHome
from hassay.replay.history import DAY, History
from hassay.replay.history.exported import read_export
from hassay.replay.history.from_live import LiveHistory
from hassay.replay.history.recorder import open_recorder
from hassay.replay.history.spool import Spool
from hassay.snapshot.reading.backup import backup_key, inside_backup

DATABASE = "home-assistant_v2.db"
LIVE_DAYS = 7
_SERVER = re.compile(rb"^[^#\n]*\b(mysql|mariadb|postgres(ql)?)(\+\w+)?://", re.MULTILINE)
_USE_URL = "history in MariaDB or PostgreSQL is read from the running home, with --url"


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
            made, names_server = _unpack_database(path, Path(folder))
            with open_recorder(Path(folder, DATABASE), f"{path}: {DATABASE}", days) as recorder:
                if made and made - recorder.end > DAY:
                    age = lasting((made - recorder.end) // DAY * DAY)
                    recorder.doubt = f"its {DATABASE} ends {age} before it was made; {_USE_URL}"
                    if names_server:  # the file is left over from before the move
                        raise CannotRun(f"{path}: {recorder.doubt}")
                yield recorder
    else:
        with closing(Spool(str(path))) as spool:
            spool.add(read_export(path))
            spool.cover_all(days)
            yield spool


def _unpack_database(path: Path, folder: Path) -> tuple[float | None, bool]:
    """Gives the time of the backup, and whether its YAML names a database server."""
    names_server = False
    with inside_backup(path, backup_key()) as (about, archive):
        for member in archive:
            parent, name = posixpath.split(posixpath.normpath(member.name))
            is_wanted = parent == "data" and name in (DATABASE, f"{DATABASE}-wal")
            if is_wanted and member.isfile() and (content := archive.extractfile(member)):
                if member.size > shutil.disk_usage(folder).free:
                    raise CannotRun(f"{path}: {folder.parent} has no room for {name}; set TMPDIR")
                with (folder / name).open("wb") as copy:
                    shutil.copyfileobj(content, copy)
            elif name.endswith(".yaml") and "custom_components" not in parent and member.isfile():
                text = archive.extractfile(member)
                names_server |= bool(text and _SERVER.search(text.read(MEGABYTE)))
    if not (folder / DATABASE).exists():
        is_left_out = (about.get("homeassistant") or {}).get("exclude_database")
        what = "was made without history" if is_left_out else f"holds no {DATABASE}"
        raise CannotRun(f"{path}: this backup {what}; {_USE_URL}")
    try:
        made = datetime.fromisoformat(str(about.get("date")))
    except ValueError:
        return None, names_server
    return made.replace(tzinfo=made.tzinfo or UTC).timestamp(), names_server
