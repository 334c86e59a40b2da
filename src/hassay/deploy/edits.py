"""Edits made on the live side, which a deploy would destroy."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hassay.base.wording import count
from hassay.deploy.repository import Repository, merge
from hassay.privacy.credentials import mask_credentials

_SHOWN_LINES = 80
_NO_CONTENT = (b"", b"[]", b"{}")  # as a new installation has in automations.yaml and its kind


def plain_lines(content: bytes) -> bytes:
    """Git and editors change line ends unasked."""
    return content if b"\0" in content else content.replace(b"\r\n", b"\n")


@dataclass(frozen=True)
class Edit:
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
            if self.deployed and merge(self.ours, self.deployed, self.live) == (self.ours, True):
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
        sides = (side.decode(errors="replace").splitlines() for side in (before, self.live))
        label = "deployed" if self.deployed else "repository"
        lines = list(difflib.unified_diff(next(sides), next(sides), label, "live", lineterm=""))
        yield from (f"  {mask_credentials(line)}" for line in lines[:_SHOWN_LINES])
        if lines[_SHOWN_LINES:]:
            yield f"  and {count(len(lines) - _SHOWN_LINES, 'more line')}"

    def pull(self, repository: Repository) -> tuple[str, bool]:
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
        merged, is_clean = self.live, True
        if self.ours is not None and self.deployed is not None:
            merged, is_clean = merge(self.ours, self.deployed, self.live)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(merged)
        if not is_clean:
            return f"both sides changed {name}; resolve it, then deploy with --overwrite", False
        if self.ours is not None and self.deployed is None:
            return f"replaced {name} with the live version; `git diff` shows what that drops", True
        return f"took in {name}", True
