"""Merges a file by its lines, or by its ids and keys where lines mislead."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

from hassay.base.git import git
from hassay.deploy.edits import yaml_values
from hassay.deploy.edits.yaml_layout import Document, rewrite

_MARKER = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)


@dataclass(frozen=True)
class Merge:
    """Both sides' changes, twice: with each conflict settled for one side, and for the other."""

    for_ours: bytes
    for_live: bytes

    @property
    def is_clean(self) -> bool:
        return self.for_ours == self.for_live

    def conflicts(self) -> list[tuple[bytes, bytes]]:
        return [(ours, live) for ours, live in self._stretches() if ours != live]

    def marked(self) -> bytes:
        if b"\0" in self.for_ours + self.for_live:
            return self.for_ours
        return b"".join(
            ours
            if ours == live
            else b"<<<<<<< repository\n%b=======\n%b>>>>>>> live\n" % (_ended(ours), _ended(live))
            for ours, live in self._stretches()
        )

    def _stretches(self) -> Iterator[tuple[bytes, bytes]]:
        if self.is_clean or b"\0" in self.for_ours + self.for_live:
            yield self.for_ours, self.for_live
            return
        ours, live = self.for_ours.splitlines(True), self.for_live.splitlines(True)
        for _, a, b, c, d in SequenceMatcher(None, ours, live).get_opcodes():
            yield b"".join(ours[a:b]), b"".join(live[c:d])


def has_markers(content: bytes) -> bool:
    return bool(_MARKER.search(content))


def merge(name: str, ours: bytes, base: bytes, live: bytes) -> Merge:
    by_lines = _by_lines(ours, base, live)
    if name.lower().endswith((".yaml", ".yml")):
        with suppress(yaml_values.Unmergeable):
            documents = Document(ours), Document(base), Document(live)
            return _best(by_lines, *documents)
    return by_lines


def merge_undeployed(ours: bytes, history: Iterable[bytes], live: bytes) -> Merge | None:
    """With no deploy to start from, only automations, scripts and scenes can be merged."""
    with suppress(yaml_values.Unmergeable):
        mine, theirs = Document(ours), Document(live)
        if yaml_values.holds_routines(mine.value, theirs.value):
            versions = [mine.value, *_values_of(history)]
            return _by_values(mine, yaml_values.likely_base(versions, theirs.value), theirs)
    return None


def _values_of(contents: Iterable[bytes]) -> Iterator[yaml_values.Value]:
    for content in contents:
        with suppress(yaml_values.Unmergeable):
            yield Document(content).value


def _best(by_lines: Merge, ours: Document, base: Document, live: Document) -> Merge:
    if not yaml_values.holds_routines(ours.value, base.value, live.value):
        if by_lines.is_clean:
            return by_lines
        by_values = _by_values(ours, base.value, live)
        return by_values if by_values.is_clean else by_lines
    by_values = _by_values(ours, base.value, live)
    # Home Assistant's editors drop every comment. With one left, the layout is a person's too.
    if by_lines.is_clean and by_values.is_clean and live.has_comments():
        with suppress(yaml_values.Unmergeable):
            if Document(by_lines.for_ours).value == Document(by_values.for_ours).value:
                return by_lines
    return by_values


def _by_values(ours: Document, base: yaml_values.Value, live: Document) -> Merge:
    sides = (ours.value, base, live.value)
    empty: yaml_values.Value = [] if any(isinstance(side, list) for side in sides) else {}
    mine, was, theirs = (side or empty for side in sides)
    one, other = (yaml_values.merged(mine, was, theirs, choice) for choice in (True, False))
    for_ours = rewrite(ours, one, live)
    return Merge(for_ours, for_ours if one == other else rewrite(ours, other, live))


def _by_lines(ours: bytes, base: bytes, live: bytes) -> Merge:
    if ours in (base, live):  # git merges no binary file, even then
        return Merge(live, live)
    with TemporaryDirectory() as folder:
        sides = {"repository": ours, "deployed": base, "live": live}
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        one, other = (
            git(Path(folder), "merge-file", "--stdout", side, *sides)
            for side in ("--ours", "--theirs")
        )
    return Merge(ours, live) if one.returncode else Merge(one.stdout, other.stdout)


def _ended(text: bytes) -> bytes:
    return text + b"\n" if text and not text.endswith(b"\n") else text
