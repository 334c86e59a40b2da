"""The stores and the YAML inside a backup, plain or encrypted, read into memory."""

import json
import os
import posixpath
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from nacl.exceptions import CryptoError
from securetar import InvalidPasswordError, SecureTarError, SecureTarFile

from hassay.base.disk import says_disk_is_full
from hassay.base.errors import CannotRun
from hassay.base.files import MAX_FILE_BYTES, MEGABYTE
from hassay.ha.domains import names
from hassay.snapshot.reading.stored import (
    DASHBOARD_STORE,
    MAX_STORE_BYTES,
    STORES,
    from_stores,
    is_configuration,
)

_DAMAGE = (tarfile.TarError, SecureTarError, CryptoError, EOFError, ValueError, zlib.error, OSError)
_CUSTOM = re.compile(r"data/custom_components/([^/]+)/manifest\.json")
_ACTIONS = re.compile(r"data/custom_components/[^/]+/services\.yaml")
_UNPACKED_ENDINGS = names(".yaml .yml .json .jinja .j2 .txt .toml .py")
_UNPACKED_NAMES = names(".HA_VERSION .gitignore .yamllint")
# Other programs' folders. They can be huge, and some hold keys of their own.
_NOT_UNPACKED = names("backups deps esphome media node_modules tts www zigbee2mqtt")
MAX_UNPACKED_BYTES = 500 * MEGABYTE


def backup_key() -> str:
    return os.environ.get("HA_BACKUP_KEY", "").strip()


def read_backup(path: Path, key: str | None, into: Path | None = None) -> dict[str, Any]:
    """`into` is given the files that a configuration and its tests can be made of."""
    with inside_backup(path, key) as (about, archive):
        texts, custom, files = _stores(path, archive, into)
    version = (about.get("homeassistant") or {}).get("version")
    described = [name for name in files if name.startswith("custom_components/")]
    actions = {name.split("/")[1]: files.pop(name) for name in described}
    raw = from_stores(f"{path}: data/.storage", texts, version, custom)
    return raw | {"files": files, "custom_actions": actions}


@contextmanager
def inside_backup(path: Path, key: str | None) -> Iterator[tuple[dict[str, Any], tarfile.TarFile]]:
    """Its backup.json, and Home Assistant's own archive, to be read once from the start."""
    if not path.is_file():
        raise CannotRun(f"{path}: there is no such file")
    try:
        with tarfile.open(path) as outer:
            members = {posixpath.normpath(m.name): m for m in outer.getmembers() if m.isfile()}
            if "backup.json" not in members:
                raise CannotRun(f"{path}: it has no backup.json, so it is cut off or no backup")
            about = json.loads(_read(path, outer, members["backup.json"]))
            is_compressed = about.get("compressed", True)
            member = members.get("homeassistant.tar" + ".gz" * is_compressed)
            inner = outer.extractfile(member) if member else None
            if inner is None:
                raise CannotRun(
                    f"{path}: Home Assistant's settings are not in this backup; "
                    "it is cut off, or holds only add-ons and folders"
                )
            key = _checked_key(path, inner, is_compressed, key) if about.get("protected") else None
            with SecureTarFile(fileobj=inner, gzip=is_compressed, password=key) as archive:
                yield about, archive
    except _DAMAGE as error:
        if says_disk_is_full(str(error)):
            raise
        raise CannotRun(f"{path}: this is cut off, damaged, or no Home Assistant backup") from None


def _checked_key(path: Path, inner: IO[bytes], is_compressed: bool, key: str | None) -> str:
    if not key:
        raise CannotRun(f"{path}: it is encrypted; put its encryption key in HA_BACKUP_KEY")
    try:
        opens = SecureTarFile(fileobj=inner, gzip=is_compressed, password=key).validate_password()
    except InvalidPasswordError:
        opens = False
    if not opens:
        raise CannotRun(f"{path}: HA_BACKUP_KEY is not this backup's encryption key")
    inner.seek(0)
    return key


def _stores(
    path: Path, archive: tarfile.TarFile, into: Path | None
) -> tuple[dict[str, bytes], list[str], dict[str, bytes]]:
    texts, custom, files = {}, [], {}
    room, links = MAX_UNPACKED_BYTES, []
    for member in archive:
        name = posixpath.normpath(member.name)
        folder, store = posixpath.split(name)
        if folder == "data/.storage" and (store in STORES or DASHBOARD_STORE.fullmatch(store)):
            texts[store] = _read(path, archive, member)
        if match := _CUSTOM.fullmatch(name):
            custom.append(match[1])
        if into and _is_unpacked(name, member):
            if (room := room - member.size - tarfile.RECORDSIZE) < 0:
                limit = MAX_UNPACKED_BYTES // MEGABYTE
                raise CannotRun(f"{path}: its configuration files are over {limit} MB in all")
            if member.isfile():
                file = into / name.removeprefix("data/")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(_read(path, archive, member))
            elif member.issym() or member.islnk():
                links.append(member)  # made last, so that no file is written through one
        elif into:
            continue
        elif _is_kept(name) and member.size <= MAX_FILE_BYTES:
            files[name.removeprefix("data/")] = _read(path, archive, member)
    # tarfile takes a cut between two members for the end. A true end is followed by more zeros.
    source: Any = archive.fileobj
    if source.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError
    while source.read(MEGABYTE):  # to gzip's checksum
        pass
    if into:
        _link(links, into)
    return texts, custom, files


def _is_kept(name: str) -> bool:
    return bool(_ACTIONS.fullmatch(name)) or (name.startswith("data/") and is_configuration(name))


def _is_unpacked(name: str, member: tarfile.TarInfo) -> bool:
    path = PurePosixPath(name)
    top, *folders = path.parts[:-1] or ("",)
    if top != "data" or any(step[0] == "." for step in folders) or member.size > MAX_STORE_BYTES:
        return False
    if folders and folders[0] == "custom_components":
        return len(folders) == 2 and path.name in ("manifest.json", "services.yaml")
    is_wanted = path.suffix in _UNPACKED_ENDINGS or path.name in _UNPACKED_NAMES or member.issym()
    return is_wanted and not _NOT_UNPACKED.intersection(folders[:1]) and not member.isdir()


def _link(links: list[tarfile.TarInfo], into: Path) -> None:
    """One that leads out of the configuration is left out, and is then reported as missing."""
    made = []
    for member in links:
        name = posixpath.normpath(member.name)
        path = into / name.removeprefix("data/")
        if Path(os.path.realpath(path.parent)).is_relative_to(into) and not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            is_hard = member.islnk()  # its target is named from the archive's top
            own = posixpath.normpath(member.linkname).removeprefix("data/")
            path.symlink_to(into / own if is_hard else member.linkname)
            made.append(path)
    for path in [p for p in made if not Path(os.path.realpath(p)).is_relative_to(into)]:
        path.unlink()


def _read(path: Path, archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    if member.size > MAX_STORE_BYTES:
        raise CannotRun(f"{path}: {member.name} is over {MAX_STORE_BYTES // MEGABYTE} MB")
    file = archive.extractfile(member) if member.isfile() else None
    return file.read() if file else b""
