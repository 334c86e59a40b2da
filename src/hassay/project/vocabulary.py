"""The words that a repository's own files spell out."""

import os
import re
from pathlib import Path

from hassay.domains import ENTITY_ID, names
from hassay.files import MAX_FILE_BYTES
from hassay.project.settings import Paths

_SUFFIXES = (".yaml", ".yml", ".json", ".jinja", ".py", ".toml", ".txt")
# In a live configuration folder, these are not the user's writing, or are not committed.
_NOT_OWN = names(
    """custom_components deps esphome node_modules www zigbee2mqtt ip_bans.yaml known_devices.yaml
    secrets.yaml"""
)


def words_in(root: Path, paths: Paths) -> set[str]:
    """In lower case. It needs no configuration that loads, since a snapshot may come first."""
    generated = {root / paths.snapshot, root / paths.entities}
    words: set[str] = set()
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_OWN]
        for path in {Path(parent, name) for name in files if name not in _NOT_OWN} - generated:
            is_text = path.suffix in _SUFFIXES and path.is_file()
            if is_text and path.stat().st_size <= MAX_FILE_BYTES:
                text = path.read_text(encoding="utf-8-sig", errors="replace").lower()
                words.update(re.findall(r"""[^\s"',\[\]{}]+""", text))
                words.update(re.findall(rf"(?<!\w)(?=({ENTITY_ID.pattern}))", text))
    return words
