"""Which of a home's entities its YAML made, worked out while a snapshot is taken.

Home Assistant does not say so of an MQTT entity, nor keep anything of one with no unique id.
"""

import io
import tarfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from hassay.base.errors import CannotRun
from hassay.base.git import git
from hassay.project.definitions import Definition
from hassay.project.inventory import Inventory
from hassay.project.project import Project
from hassay.project.settings import Paths, Settings
from hassay.snapshot.model import Snapshot
from hassay.snapshot.stored import is_configuration
from hassay.snapshot.writing import Data, entity_ids

# Their YAML entities belong to a config entry. Others' were imported, and outlive their YAML.
_UNDER_AN_ENTRY = ("knx", "mqtt")
_PATTERNS = ("*.yaml", "*.yml")
_NO_FILE = ".no-such-file"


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
        return {n for n in listed & defined.keys() if _is_of(defined[n], n, registry, raw)}

    now = _inventory(root, paths.config, snapshot)
    live = _inventory_of(raw.get("files", {}), ".", snapshot)
    was, before, after = old.get("origins") or {}, _identities(old), _identities(new)
    kept = {name for name in was.keys() & listed if _is_same(before.get(name), after[name])}
    own = {name for name in kept if was[name] == "repository"}
    for files in _earlier(root, paths, revisions):
        own |= made_by(_inventory_of(files, paths.config, snapshot))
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


def _is_of(definition: Definition, name: str, registry: Data, raw: Data) -> bool:
    """Whether the live entity is this one, and no other that has the id that it would like."""
    if (entry := registry.get(name)) is None:
        source = raw["sources"].get(name, {}).get("domain") if "sources" in raw else None
        is_alike = source == definition.platform or "sources" not in raw
        return is_alike and definition.unique_id is None
    if entry["platform"] != definition.platform:
        return False
    if not entry.get("config_entry_id"):
        return True
    return (
        definition.platform in _UNDER_AN_ENTRY
        and bool(entry.get("device_id")) == ("device" in definition.node)
        and (definition.platform == "knx" or entry.get("unique_id") == definition.unique_id)
    )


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


def _earlier(root: Path, paths: Paths, revisions: Collection[str]) -> Iterator[dict[str, bytes]]:
    """The configuration at revisions that the home may still run, where it is not today's."""
    with suppress(CannotRun):  # there is no git
        refreshed = git(root, "log", "-1", "--format=%H", "--", paths.snapshot).stdout.decode()
        seen = []
        for revision in dict.fromkeys(filter(None, ("HEAD", refreshed.strip(), *revisions))):
            compare = ("diff", "--quiet", "--end-of-options", revision, "--", *_PATTERNS)
            is_todays = git(root, "--no-literal-pathspecs", *compare).returncode == 0
            files = {} if is_todays else _files_at(root, revision)
            if files and files not in seen:
                seen.append(files)
                yield files


def _files_at(root: Path, revision: str) -> dict[str, bytes]:
    listed = git(root, "ls-tree", "-r", "-z", "--name-only", "--end-of-options", revision)
    endings = {Path(name).suffix for name in listed.stdout.decode(errors="replace").split("\0")}
    if not (present := [pattern for pattern in _PATTERNS if pattern[1:] in endings]):
        return {}
    done = git(root, "--no-literal-pathspecs", "archive", revision, "--", *present)
    if done.returncode:
        return {}
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        members = (m for m in archive if m.isfile() and is_configuration(m.name))
        return {m.name: file.read() for m in members if (file := archive.extractfile(m))}


def _inventory_of(files: Mapping[str, bytes], config: str, snapshot: Snapshot) -> Inventory | None:
    with TemporaryDirectory(prefix="hassay-") as folder:
        for name, content in files.items():
            path = Path(folder, *PurePosixPath(name).parts)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return _inventory(Path(folder), config, snapshot)


def _inventory(root: Path, config: str, snapshot: Snapshot) -> Inventory | None:
    """None where there is no configuration, since a snapshot may come first."""
    paths = Paths(
        config=config,
        snapshot=_NO_FILE,
        entities=_NO_FILE,
        allowlist=_NO_FILE,
        lovelace=[],
        grafana=[],
    )
    try:
        project = Project(root, settings=Settings(paths=paths))
    except CannotRun:
        return None
    return Inventory(project.configuration, project.routines, snapshot, (), {})
