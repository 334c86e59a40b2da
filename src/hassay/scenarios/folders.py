"""Finding scenarios on disk, and reading and writing their files."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hassay.base.documents import read_json
from hassay.base.errors import CannotRun
from hassay.base.files import MEGABYTE, write_whole
from hassay.base.wording import some
from hassay.scenarios.model import PARTS, Scenario, parse

DOWNLOAD = "scenario.json"
MAX_BYTES = 50 * MEGABYTE
_FILES = frozenset(f"{part}.json" for part in PARTS)


def find(root: Path) -> Iterator[Path]:
    """Scenario folders at or below `root`, and downloads lying loose among them."""
    if root.is_file():
        yield root.parent if root.name in (DOWNLOAD, *_FILES) else root
    for parent, folders, names in os.walk(root):
        folder = Path(parent)
        folders[:] = sorted(n for n in folders if n[0] != "." and n != "node_modules")
        if is_scenario(folder):
            folders.clear()
            yield folder
        else:
            yield from (folder / n for n in sorted(names) if is_loose_download(folder / n))
            # A link is followed to a scenario and no further, so that there can be no loop.
            links = (folder / name for name in folders if (folder / name).is_symlink())
            yield from filter(is_scenario, links)


def only_one(path: Path) -> Path:
    found = list(find(path))
    if len(found) != 1:
        names = f", and it holds {some(one.name for one in found)}" if found else ""
        raise CannotRun(f"{path}: expected one scenario's folder or a download{names}")
    return found[0]


def is_scenario(folder: Path) -> bool:
    """One with a file missing counts too, so that it is reported rather than left out."""
    present = sum((folder / name).exists() for name in _FILES)
    enough = 1 if folder.absolute().parent.name == "scenarios" else 2
    return present >= enough or (folder / DOWNLOAD).exists()


def is_loose_download(file: Path) -> bool:
    """Other tests keep diagnostics too, so one counts only among scenarios."""
    name, folder = file.name, file.absolute().parent
    if not (name.endswith(".json") and (name.startswith("config_entry-") or "diagnostics" in name)):
        return False
    return "scenarios" in (folder.name, folder.parent.name) or any(
        map(is_scenario, folder.iterdir())
    )


def shown(path: Path, root: Path) -> str:
    absolute = Path(os.path.normpath(path.absolute()))
    return str(absolute.relative_to(root) if absolute.is_relative_to(root) else absolute)


def read_folder(folder: Path, root: Path, *, with_outputs: bool = True) -> Scenario:
    files = {part: shown(folder / f"{part}.json", root) for part in PARTS}
    has_outputs = with_outputs and os.path.lexists(folder / "outputs.json")
    wanted = PARTS if has_outputs else PARTS[:-1]
    parts = {part: read_json(folder / f"{part}.json", files[part], MAX_BYTES) for part in wanted}
    return parse(folder, parts, files)


def text_of(part: str, value: Any) -> str:
    """The order within config and an input's attributes is kept, since it can change a result."""
    is_sorted = part in ("environment", "outputs")
    if part == "inputs":
        value = sorted(value, key=lambda state: state["entity_id"])
    text = json.dumps(value, indent=2, sort_keys=is_sorted, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace").decode()


def write_part(folder: Path, part: str, value: Any) -> None:
    """Returns once the file is whole and on the disk."""
    path = folder / f"{part}.json"
    write_whole(path, text_of(part, value), shown(path, Path.cwd()))
