"""Where the knowledge of the live home comes from: a snapshot, or else its own stored files."""

from pathlib import Path
from typing import NamedTuple

from hassay.privacy.documents import private_values_in_data
from hassay.privacy.masking import remember
from hassay.project.settings import Paths
from hassay.project.unpacking import backup_behind
from hassay.snapshot.model import Snapshot, load_snapshot
from hassay.snapshot.reading.stored import holds_stores, read_stores
from hassay.snapshot.sanitise import for_this_run
from hassay.source.sources import Sources


class Found(NamedTuple):
    snapshot: Snapshot | None
    source: str | None  # for the summary


def find_snapshot(sources: Sources, folder: Path, paths: Paths) -> Found:
    """`folder` holds configuration.yaml."""
    backup, storage = backup_behind(sources.root), folder / ".storage"
    name = f"the backup {backup[0]}" if backup else sources.name(storage)
    is_stored = bool(backup) or holds_stores(storage)
    if (committed := sources.root / paths.snapshot).exists():
        source = f"the snapshot {paths.snapshot}" + f", which comes before {name}" * is_stored
        return Found(load_snapshot(committed, paths.snapshot), source)
    if not is_stored or "snapshot" in paths.model_fields_set:
        return Found(None, None)
    raw = backup[1] if backup else read_stores(storage, name)
    remember(private_values_in_data(raw))
    return Found(for_this_run(raw, name), name)
