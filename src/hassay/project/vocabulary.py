"""The words that a repository's own files spell out."""

import os
import re
import shutil
from pathlib import Path

from hassay.base.files import MAX_FILE_BYTES
from hassay.base.git import git
from hassay.ha.domains import ENTITY_ID, names
from hassay.project.settings import Paths

_SUFFIXES = (".yaml", ".yml", ".json", ".jinja", ".py", ".toml", ".txt")
# In a live configuration folder, these are not the user's writing, or are not committed.
_NOT_OWN = names(
    """custom_components deps esphome node_modules www zigbee2mqtt ip_bans.yaml known_devices.yaml
    secrets.yaml"""
)


def words_in(root: Path, paths: Paths) -> set[str]:
    """In lower case. It needs no configuration that loads, since a snapshot may come first."""
    unread = {root / paths.snapshot, root / paths.entities, *_ignored(root)}
    words: set[str] = set()
    for parent, folders, files in os.walk(root):
        own = (name for name in folders if name[0] != "." and name not in _NOT_OWN)
        folders[:] = [name for name in own if Path(parent, name) not in unread]
        for path in {Path(parent, name) for name in files if name not in _NOT_OWN} - unread:
            is_text = path.suffix in _SUFFIXES and path.is_file()
            if is_text and path.stat().st_size <= MAX_FILE_BYTES:
                text = path.read_text(encoding="utf-8-sig", errors="replace").lower()
                words.update(re.findall(r"""[^\s"',\[\]{}]+""", text))
                words.update(re.findall(rf"(?<!\w)(?=({ENTITY_ID.pattern}))", text))
    return words


def _ignored(root: Path) -> set[Path]:
    """What git ignores is kept out of the repository, so its words are not public."""
    if not shutil.which("git"):
        return set()
    listed = git(
        root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return {root / os.fsdecode(name) for name in listed.stdout.split(b"\0") if name}
