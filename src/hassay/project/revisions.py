"""What the configuration defined at the revisions that the live home may still run."""

import io
import tarfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Protocol

from hassay.base.cache import Memo, digest
from hassay.base.errors import CannotRun
from hassay.base.git import git
from hassay.logic.routines import Routine
from hassay.project.definitions import Definition
from hassay.project.inventory import Inventory
from hassay.project.settings import Paths, Settings
from hassay.snapshot.model import Snapshot
from hassay.snapshot.reading.stored import is_configuration
from hassay.snapshot.writing import Data
from hassay.source.configuration import Configuration

# Their YAML entities belong to a config entry. Others' were imported, and outlive their YAML.
_UNDER_AN_ENTRY = ("knx", "mqtt")
_PATTERNS = ("*.yaml", "*.yml")
_NO_FILE = ".no-such-file"


class Loaded(Protocol):
    configuration: Configuration

    @property
    def routines(self) -> list[Routine]: ...


class Revisions:
    def __init__(
        self, root: Path, paths: Paths, snapshot: Snapshot, load: Callable[..., Loaded]
    ) -> None:
        """`load` is `Project`, which itself asks about revisions."""
        self._root = root
        self._paths = paths
        self._snapshot = snapshot
        self._load = load

    def earlier(self, others: Collection[str] = ()) -> Iterator[str]:
        """The latest commit, the snapshot's and `others`, where their YAML is not today's."""
        with suppress(CannotRun):  # there is no git
            last = ("log", "-1", "--format=%H", "--end-of-options")
            wanted = [("HEAD", "--"), ("HEAD", "--", self._paths.snapshot)]
            wanted += [(revision, "--") for revision in filter(None, others)]
            commits = (git(self._root, *last, *one).stdout.decode().strip() for one in wanted)
            for commit in dict.fromkeys(filter(None, commits)):
                compare = ("diff", "--quiet", commit, "--", *_PATTERNS)
                if git(self._root, "--no-literal-pathspecs", *compare).returncode:
                    yield commit

    def with_origins(self, memo_for: Callable[[str, str], Memo]) -> Snapshot:
        """For a snapshot that does not say which entities YAML made: those that git shows."""
        snapshot = self._snapshot
        commits = list(self.earlier()) if snapshot.origins is None and not snapshot.source else []
        if not commits:
            return snapshot
        facts = repr((self._paths.config, snapshot.entities, snapshot.states))
        memo = memo_for("origins", digest(facts))
        own = [name for commit in commits for name in memo.get(commit, self._made_at)]
        memo.save()
        return snapshot.model_copy(update={"origins": dict.fromkeys(own, "repository")})

    def inventory_at(self, commit: str) -> Inventory | None:
        return self.inventory_of(_files_at(self._root, commit), self._paths.config)

    def inventory_of(self, files: Mapping[str, bytes], config: str) -> Inventory | None:
        with TemporaryDirectory(prefix="hassay-") as folder:
            for name, content in files.items():
                path = Path(folder, *PurePosixPath(name).parts)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            return self.inventory_in(Path(folder), config)

    def inventory_in(self, root: Path, config: str) -> Inventory | None:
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
            project = self._load(root, settings=Settings(paths=paths))
        except CannotRun:
            return None
        return Inventory(project.configuration, project.routines, self._snapshot, (), {})

    def _made_at(self, commit: str) -> list[str]:
        then = self.inventory_at(commit)
        return [
            name
            for name, definition in (then.defined.items() if then else ())
            if then
            and name in then.live
            and is_of(definition, name, then.registry, {})
            # With no unique id, it may be the one that gave way to another of its name.
            and (name in then.registry or f"{name}_2" not in then.live - then.defined.keys())
        ]


def is_of(definition: Definition, name: str, registry: Data, raw: Data) -> bool:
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
