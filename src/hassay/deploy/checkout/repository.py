"""What git knows about the user's files. Names are relative to the folder that hassay runs in."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.git import git


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        if not self.root.is_dir():
            raise CannotRun(f"{root}: there is no such folder")

    @cached_property
    def tracked(self) -> list[str]:
        return self._names("ls-files", "-z", "--recurse-submodules")

    @cached_property
    def revision(self) -> str | None:
        return self.resolve("HEAD")

    def resolve(self, name: str) -> str | None:
        options = ("--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return git(self.root, "rev-parse", *options).stdout.decode().strip() or None

    def untracked(self) -> list[str]:
        return self._names("ls-files", "-z", "--others", "--exclude-standard")

    def not_checked_out(self) -> list[str]:
        """Empty submodules, and what a sparse checkout leaves out. They are not deletions."""
        entries = self._names("ls-files", "-z", "-t", "--recurse-submodules")
        paths = ((entry[0], entry[2:], self.root / entry[2:]) for entry in entries)
        return [
            name
            for mark, name, path in paths
            if not path.is_symlink() and (path.is_dir() or (mark == "S" and not path.exists()))
        ]

    def changed_since(self, revision: str) -> list[str]:
        """Uncommitted changes included."""
        return self._names(
            "diff", "-z", "--name-only", "--no-renames", "--relative", revision, "--"
        )

    def ignores(self, name: str) -> bool:
        asked = ("--no-literal-pathspecs", "check-ignore", "--quiet", "--", f"./{name}")
        return git(self.root, *asked).returncode == 0

    def content(self, revision: str | None, name: str) -> bytes | None:
        if not (commit := revision and self.resolve(revision)):
            return None
        shown = git(self.root, "cat-file", "blob", f"{commit}:./{name}")
        return None if shown.returncode else shown.stdout

    def versions(self, name: str, since: str | None) -> Iterator[bytes]:
        """What the file has held, newest first: after a revision, or ever."""
        start = since and self.resolve(since)
        span = f"{start}..HEAD" if start else "HEAD"
        commits = git(self.root, "rev-list", "--full-history", span, "--", name).stdout.split()
        contents = (self.content(commit.decode(), name) for commit in commits)
        return (content for content in contents if content is not None)

    def has_empty_commit_after(self, revision: str | None) -> bool:
        """Whether the commit that follows a revision changes nothing."""
        if not (start := revision and self.resolve(revision)):
            return False
        later = git(self.root, "rev-list", "--ancestry-path", "--parents", f"{start}..HEAD")
        lines = (line.split() for line in later.stdout.decode().splitlines())
        children = (commit for commit, *parents in lines if parents == [start])
        return any(not git(self.root, "diff", "--quiet", start, c).returncode for c in children)

    def _names(self, *arguments: str) -> list[str]:
        done = git(self.root, *arguments)
        if done.returncode:
            problem = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise CannotRun(f"{self.root}: only files that git tracks are deployed: {problem}")
        return [os.fsdecode(name) for name in done.stdout.split(b"\0") if name]
