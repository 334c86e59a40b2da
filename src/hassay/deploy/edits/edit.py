"""Edits made on the live side, which a deploy would destroy."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from hassay.base.files import write_whole
from hassay.base.wording import count
from hassay.deploy.checkout.repository import Repository
from hassay.deploy.edits.merge import Merge, has_markers, merge, merge_undeployed
from hassay.deploy.target import records
from hassay.deploy.target.folder import Target, checksum
from hassay.deploy.target.records import CONFLICTS, Conflict, Conflicts
from hassay.privacy.masking import mask_diff

_SHOWN_LINES = 80
_VERSIONS_LOOKED_AT = 30
_HOW_TO_RESOLVE = "resolve it, commit (with --allow-empty if you keep only your side), and deploy"
_NO_CONTENT = (b"", b"[]", b"{}")  # as a new installation has in automations.yaml and its kind


def plain_lines(content: bytes) -> bytes:
    """Git and editors change line ends unasked."""
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


@dataclass(frozen=True)
class LiveEdit:
    """A file or dashboard whose live content is not what was last deployed. None is absent."""

    name: str  # in the repository
    ours: bytes | None
    live: bytes | None
    deployed: bytes | None  # also None where git no longer has it
    was_deployed: bool
    is_ignored: bool = False  # by git, which may mean "leave it" or "remove it"

    def is_taken_in(
        self, repository: Repository, since: str | None, is_same: Callable[[bytes], bool]
    ) -> bool:
        """Whether the repository has, or has had, all that the live side would lose."""
        if self.live is None:
            return self.ours is None or not self.was_deployed
        if not self.was_deployed and self.live.strip() in _NO_CONTENT:
            return True
        if self.ours is not None:
            if is_same(self.ours):
                return True
            if self._merged(repository, self.ours) == Merge(self.ours, self.ours):
                return True
        return any(
            map(is_same, repository.versions(self.name, since if self.was_deployed else None))
        )

    def describe(self) -> Iterator[str]:
        if self.live is None:
            yield f"{self.name} was deleted on the target"
            return
        if self.is_ignored:
            yield f"{self.name} would be removed, but git now ignores it: is it meant to stay?"
            return
        if self.was_deployed:
            yield f"{self.name} was edited on the target since the last deploy"
        elif self.ours is None:
            yield f"{self.name} is loaded on the target, and is not in the repository"
        else:
            yield f"{self.name} has content on the target that the repository never held"
        before = self.deployed or self.ours or b""
        if b"\0" in before + self.live:
            return
        old, new = (side.decode(errors="replace") for side in (before, self.live))
        label = "deployed" if self.deployed else "repository"
        diff = difflib.unified_diff(old.splitlines(), new.splitlines(), label, "live", lineterm="")
        lines = mask_diff(list(diff), old, new)
        yield from (f"  {line}" for line in lines[:_SHOWN_LINES])
        if lines[_SHOWN_LINES:]:
            yield f"  and {count(len(lines) - _SHOWN_LINES, 'more line')}"

    def is_resolved(self, repository: Repository, conflicts: Conflicts) -> bool:
        """Whether a pull met this very edit, and its result was kept rather than thrown away."""
        noted = conflicts.by_name.get(self.name)
        if not (noted and self.ours is not None and noted.live == checksum(self.live or b"")):
            return False
        if has_markers(self.ours):
            return False
        # What the pull took in may have been changed again since.
        later = islice(repository.versions(self.name, noted.revision), _VERSIONS_LOOKED_AT)
        for version in chain([self.ours], map(plain_lines, later)):
            merged = self._merged(repository, version)
            if not merged or merged.for_ours != version or has_markers(version):
                continue
            if noted.took_in_more or _sides(merged) != noted.sides:
                return True
        return repository.has_empty_commit_after(noted.revision)

    def pull(self, repository: Repository, conflicts: Conflicts) -> tuple[str, bool]:
        """Takes the edit into the working tree. Gives what happened, and whether that is all."""
        path, name = repository.root / self.name, self.name
        if self.is_ignored:
            return f"git ignores {name}; list it in deploy.exclude, or --overwrite it", False
        is_committed = name not in repository.changed_since(repository.revision or "--cached")
        if path.exists() and not (is_committed and name in repository.tracked):
            return f"{name} has changes that are not committed; commit them and pull again", False
        if self.live is None:
            path.unlink(missing_ok=True)
            return f"removed {name}", True
        merged = self._merged(repository, self.ours)
        content = merged.marked() if merged else self.live
        write_whole(path.resolve(), _with_line_ends_of(path, content), name)
        if merged and not merged.is_clean:
            conflicts.by_name[name] = Conflict(
                live=checksum(self.live),
                sides=_sides(merged),
                took_in_more=merged.for_ours != self.ours,
                revision=repository.revision,
            )
            return f"both sides changed {name}; {_HOW_TO_RESOLVE}", False
        if self.ours is not None and not merged:
            return f"replaced {name} with the live version; `git diff` shows what that drops", True
        return f"took in {name}", True

    def _merged(self, repository: Repository, ours: bytes | None) -> Merge | None:
        if ours is None or self.live is None:
            return None
        if self.deployed is not None:
            return merge(self.name, ours, self.deployed, self.live)
        if self.was_deployed or not self.name.endswith((".yaml", ".yml")):
            return None
        history = islice(repository.versions(self.name, None), _VERSIONS_LOOKED_AT)
        return merge_undeployed(ours, history, self.live)


def noted_conflicts(target: Target) -> Conflicts:
    return records.load(target, CONFLICTS, Conflicts) or Conflicts()


def _sides(merged: Merge) -> str:
    return checksum(repr(merged.conflicts()).encode())


def _with_line_ends_of(path: Path, content: bytes) -> bytes:
    if b"\0" in content or not path.exists() or b"\r\n" not in path.read_bytes():
        return content
    return plain_lines(content).replace(b"\n", b"\r\n")
