"""A folder on the target, and swaps of its files that stand only once they are confirmed."""

from __future__ import annotations

import base64
import hashlib
import io
import os
import posixpath
import tarfile
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files

from hassay.base.errors import CannotRun
from hassay.live.shell import ADD_ON_USER, Disconnected, Shell
from hassay.project.settings import Deploy

_SCRIPT = files(__package__).joinpath("target.sh").read_text(encoding="utf-8")
_ABSENT = "-"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class FileChange:
    path: str
    old: str | None  # the checksum that the target's file must have
    content: bytes | None  # None removes the file
    is_executable: bool = False


@dataclass(frozen=True)
class JournalEntry:
    """A line of the last swap's journal."""

    path: str
    old: str | None
    new: str | None
    backup: str
    was_executable: bool


class Target:
    """`part` names the state that hassay keeps in the folder, under .hassay."""

    def __init__(self, shell: Shell, folder: str, part: str, settings: Deploy) -> None:
        self.shell, self.folder, self.part, self.settings = shell, folder, part, settings
        self.state = f".hassay/{part}"
        # The Supervisor gives a start up to 25 minutes, and refuses a restart until it is over.
        self.restart_patience = 3 * settings.timeout

    def __str__(self) -> str:
        return f"{self.shell.host}:{self.folder}" if self.shell.host else self.folder

    def run(self, action: str, *arguments: str, stdin: bytes = b"") -> bytes:
        everything = (action, self.folder, self.part, *arguments)
        timeout = max(self.settings.timeout, 60)
        return self.shell.run(_SCRIPT, *everything, stdin=stdin, timeout=timeout)

    def status(self) -> set[str]:
        commands = (self.settings.check_command or "", self.settings.restart_command or "")
        return set(self.run("status", *commands).decode().split())

    def require_writable(self) -> None:
        if self.run("writable").strip() != b"yes":
            advice = f"\n{ADD_ON_USER}" if self.shell.host else ""
            raise CannotRun(f"{self}: this user may not write there.{advice}")

    def has(self, path: str) -> bool:
        return self._each("kinds", [path]).strip() != b"none"

    def checksums(self, paths: Iterable[str]) -> dict[str, str | None]:
        found: dict[str, str | None] = dict.fromkeys(paths)
        kinds = dict(zip(found, self._each("kinds", found).decode().split(), strict=True))
        for path, kind in kinds.items():
            if kind not in ("file", "none"):
                raise CannotRun(
                    f"{self}: {path} is a link or a folder there, which hassay does not replace; "
                    "remove it, or list it in deploy.exclude"
                )
        present = [path for path in found if kinds[path] == "file"]
        lines = self._each("checksums", present).split(b"\n")[:-1]
        sums = (line.lstrip(b"\\")[:64].decode() for line in lines)
        return found | dict(zip(present, sums, strict=True))

    def not_executable(self, paths: Iterable[str]) -> list[str]:
        wanted = list(paths)
        answers = self._each("executable", wanted).split()
        return [path for path, answer in zip(wanted, answers, strict=True) if answer == b"no"]

    def fetch(self, paths: Iterable[str]) -> dict[str, bytes | None]:
        wanted = list(paths)
        pieces = self._each("fetch", wanted).split(b".\n")[:-1]
        contents = (None if piece == b"-" else base64.b64decode(piece) for piece in pieces)
        return dict(zip(wanted, contents, strict=True))

    def yaml_files(self, folders: Iterable[str]) -> set[str]:
        names = self._each("list", list(folders)).split(b"\0")[:-1]
        return {posixpath.normpath(os.fsdecode(name)) for name in names}

    def read_state(self, name: str) -> bytes | None:
        (content,) = self.fetch([f"{self.state}/{name}"]).values()
        return content

    def write_state(self, name: str, content: bytes) -> None:
        self.run("put", name, checksum(content), stdin=content)

    def last_journal(self) -> Iterator[JournalEntry]:
        lines = os.fsdecode(self.read_state("last/journal") or b"").split("\n")
        executable = (self.read_state("last/executable") or b"").decode().split()
        for head, path in zip(lines[:-1:2], lines[1::2], strict=True):
            number, *sums, _ = head.split()
            old, new = (None if text == _ABSENT else text for text in sums)
            backup = f"{self.state}/last/old/{number}"
            yield JournalEntry(path.removeprefix("./"), old, new, backup, number in executable)

    @contextmanager
    def swapped(self, changes: Iterable[FileChange], about: bytes) -> Iterator[Swap]:
        """If this process ends or is cut off before `Swap.keep`, the target undoes the swap."""
        swap = Swap(self)
        restart = (self.settings.restart_command or "", str(self.restart_patience))
        arguments = (str(self.settings.confirm_within), *restart)
        archive = _archive(changes, {"about.json": about, f"pending.{swap.id}": b""})
        done = threading.Event()
        try:
            outcome = self.run("begin", swap.id, *arguments, stdin=archive).decode(errors="replace")
            if outcome.strip() != "swapped":
                raise CannotRun(f"{self}: {_explained(outcome)}")
            threading.Thread(target=self._beat, args=(done,), daemon=True).start()
            yield swap
        except Disconnected as error:
            raise Disconnected(
                f"{error}\nUnless the deploy was confirmed, the target undoes it within "
                f"{self.settings.confirm_within} s. --dry-run will show how it stands."
            ) from None
        finally:
            done.set()

    def release(self, *, is_activated: bool) -> None:
        """Ends a swap that has been kept or undone."""
        self.run("release", _word(is_activated))

    def _beat(self, done: threading.Event) -> None:
        while not done.wait(self.settings.confirm_within / 5):
            with suppress(CannotRun):
                self.run("beat")

    def _each(self, action: str, paths: Iterable[str]) -> bytes:
        lines = b"".join(_line(path) for path in paths)
        return self.run(action, stdin=lines) if lines else b""


class Swap:
    def __init__(self, target: Target) -> None:
        self._target = target
        self.id = uuid.uuid4().hex[:12]
        self.is_activating = False

    def begin_activation(self) -> None:
        """From here on, an undo must be followed by a reload or a restart."""
        self._target.run("activating", self.id)
        self.is_activating = True

    def keep(self, *, is_activated: bool) -> None:
        outcome = self._decide("keep", is_activated)
        if not outcome.startswith("kept"):
            raise CannotRun(f"{self._target}: not confirmed in time; {_explained(outcome)}")

    def undo(self) -> str:
        """What the user should know beyond the fact, if anything."""
        outcome = self._decide("undo", False)
        if not outcome.startswith("undone"):
            raise CannotRun(f"{self._target}: {_explained(outcome)}")
        return outcome.removeprefix("undone").strip()

    def _decide(self, verdict: str, is_activated: bool) -> str:
        reply = self._target.run("decide", self.id, verdict, _word(is_activated))
        return reply.decode(errors="replace")


def _word(is_activated: bool) -> str:
    return "activated" if is_activated else "not"


def _explained(outcome: str) -> str:
    verdict, _, detail = outcome.strip().partition(" ")
    if verdict == "undone":
        return f"the old files are in place. {detail}".strip()
    if verdict in ("stuck", "swapped", ""):
        return f"the swap broke off, and the next deploy or --rollback will undo it. {detail}"
    return outcome.strip()


def _line(path: str) -> bytes:
    if "\n" in path or path.startswith("/") or ".." in path.split("/"):
        raise CannotRun(f"{path!r}: hassay cannot deploy a file of this name")
    return os.fsencode(f"./{path}\n")


def _archive(changes: Iterable[FileChange], last: Mapping[str, bytes]) -> bytes:
    """Members are numbered, so no user's file name passes through tar."""
    members, journal = {"target.sh": _SCRIPT.encode()}, b""
    for number, change in enumerate(changes):
        new, mode = _ABSENT, "x" if change.is_executable else "-"
        if change.content is not None:
            members[f"new/{number}"], new = change.content, checksum(change.content)
        journal += f"{number} {change.old or _ABSENT} {new} {mode}\n".encode() + _line(change.path)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in {**members, "journal": journal, **last}.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()
