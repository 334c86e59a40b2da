"""Which of a home's entities its YAML made, worked out while a snapshot is taken.

Home Assistant does not say so of an MQTT entity, nor keep anything of one with no unique id.
"""

from collections.abc import Collection
from pathlib import Path

from hassay.project.inventory import Inventory
from hassay.project.project import Project
from hassay.project.revisions import Revisions, is_of
from hassay.project.settings import Paths
from hassay.snapshot.model import Snapshot
from hassay.snapshot.writing import Data, entity_ids


def with_origins(
    root: Path,
    paths: Paths,
    raw: Data,
    old: Data,
    new: Data,
    *,
    revisions: Collection[str] = (),
    may_lag: bool = True,
) -> Data:
    """`raw` is the capture that `new` was made of, and `old` the snapshot that it replaces.

    With `may_lag`, what the home's YAML has gained and the repository never had is not removed.
    """
    listed, registry = entity_ids(new), _registry(raw)
    if "sources" in raw:
        loose = sorted(listed & raw["sources"].keys() - registry.keys())
        new = {**new, "sources": {name: raw["sources"][name]["domain"] for name in loose}}
    snapshot = Snapshot.model_construct(**new)

    def made_by(inventory: Inventory | None) -> set[str]:
        defined = inventory.defined if inventory else {}
        return {n for n in listed & defined.keys() if is_of(defined[n], n, registry, raw)}

    history = Revisions(root, paths, snapshot, Project)
    now = history.inventory_in(root, paths.config)
    live = history.inventory_of(raw.get("files", {}), ".")
    was, before, after = old.get("origins") or {}, _identities(old), _identities(new)
    kept = {name for name in was.keys() & listed if _is_same(before.get(name), after[name])}
    own = {name for name in kept if was[name] == "repository"}
    for commit in history.earlier(revisions):
        own |= made_by(history.inventory_at(commit))
    if live and live.is_whole:  # the rest has left the home's YAML, for discovery perhaps
        own = own & made_by(live) if now else made_by(live)
    own |= made_by(now)
    elsewhere = {name for name in kept if was[name] == "elsewhere"}
    if now and now.is_whole:
        provided = now.removed & (raw["sources"].keys() if "sources" in raw else made_by(live))
        elsewhere |= provided - before.keys() if may_lag else set()
        elsewhere &= provided
    origins = dict.fromkeys(elsewhere, "elsewhere") | dict.fromkeys(own, "repository")
    return {**new, "origins": origins}


def _registry(snapshot: Data) -> Data:
    return {entry["entity_id"]: entry for entry in snapshot.get("entities", ())}


def _identities(snapshot: Data) -> dict[str, tuple[object, ...]]:
    """Each entity's integration, if that is known, and then its place in the registries."""
    sources, registry = snapshot.get("sources") or {}, _registry(snapshot)
    keys = ("platform", "id", "config_entry_id", "device_id")
    return {
        name: tuple(map(registry.get(name, {"platform": sources.get(name)}).get, keys))
        for name in entity_ids(snapshot)
    }


def _is_same(old: tuple[object, ...] | None, new: tuple[object, ...]) -> bool:
    return old is not None and old[1:] == new[1:] and (old[0] == new[0] or None in (old[0], new[0]))
