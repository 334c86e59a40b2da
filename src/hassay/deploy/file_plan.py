"""What a deploy would change in one folder of the target."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from hassay.base.errors import CannotRun
from hassay.deploy.checkout.payload import File, is_protected
from hassay.deploy.checkout.repository import Repository
from hassay.deploy.edits.edit import LiveEdit, plain_lines
from hassay.deploy.target import records
from hassay.deploy.target.folder import FileChange, Target, checksum
from hassay.deploy.target.records import RECORD, Record

# What a checkout holds in place of a file when git lacks the filter that gives its content.
_PLACEHOLDERS = {
    b"version https://git-lfs.github.com/spec/": "a Git LFS pointer; run `git lfs pull`",
    b"\0GITCRYPT\0": "encrypted; run `git-crypt unlock`",
}


class FilePlan:
    def __init__(
        self,
        target: Target,
        repository: Repository,
        files: Mapping[str, File],
        name_of: Callable[[str], str],
        *,
        strays: Collection[str] = (),
        is_excluded: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """`strays` are files that only the target has, and that would be loaded with the rest."""
        self._target, self._repository, self._files = target, repository, files
        for file in files.values():
            for start, problem in _PLACEHOLDERS.items():
                if file.content.startswith(start):
                    raise CannotRun(f"{file.name}: this is {problem}, or list it in deploy.exclude")
        self._before = records.load(target, RECORD, Record) or Record()
        sums = {path: checksum(file.content) for path, file in files.items()}
        self._record = Record(revision=repository.revision, checksums=sums)
        self._record_path = f"{target.state}/{RECORD}"
        known = self._before.checksums
        dropped = {
            p for p in known.keys() - files.keys() if not (is_protected(p) or is_excluded(p))
        }
        paths = sorted({*files, *dropped, *strays})
        self._sums = target.checksums([*paths, self._record_path])
        differing = [path for path in paths if self._sums[path] != sums.get(path)]
        self.live = target.fetch(differing)  # the target's version of each file that would change
        scripts = (p for p, f in files.items() if f.is_executable and f.content.startswith(b"#!"))
        self._unrunnable = target.not_executable(p for p in scripts if p not in self.live)
        self.edits = []
        for path in differing:
            name = files[path].name if path in files else name_of(path)
            if path in dropped and self._sums[path] and repository.ignores(name):
                self.edits.append(replace(self._edit(path, name), is_ignored=True))
            elif self._sums[path] != known.get(path):
                edit = self._edit(path, name)
                if (path in strays and path not in known) or not self._is_taken_in(edit):
                    self.edits.append(edit)

    def __bool__(self) -> bool:
        return bool(self.live or self._unrunnable)

    def describe(self) -> Iterator[str]:
        for path, content in self.live.items():
            verb = "remove" if path not in self._files else "add" if content is None else "change"
            yield f"{verb} {path}"
        yield from (f"make {path} executable" for path in self._unrunnable)

    def changes(self) -> Iterator[FileChange]:
        """The record is swapped with the files, so that it is undone with them."""
        for path in (*self.live, *self._unrunnable):
            file = self._files.get(path)
            yield FileChange(
                path,
                self._sums[path],
                file.content if file else None,
                bool(file and file.is_executable),
            )
        yield FileChange(self._record_path, self._sums[self._record_path], self._record.encoded())

    def record_only(self) -> None:
        """The target has these bytes already. Later edits are judged against them."""
        if self._record.checksums != self._before.checksums:
            self._target.write_state(RECORD, self._record.encoded())

    def _edit(self, path: str, name: str) -> LiveEdit:
        known = self._before.checksums.get(path)
        ours = self._files[path].content if path in self._files else None
        candidates = [ours]
        if known and (then := self._repository.content(self._before.revision, name)) is not None:
            candidates += [then, plain_lines(then).replace(b"\n", b"\r\n")]
        # What was deployed from the working tree may have been committed afterwards.
        later = self._repository.versions(name, self._before.revision) if known else ()
        held = (c for c in chain(candidates, later) if c is not None and checksum(c) == known)
        deployed = next(held, None)
        sides = (side and plain_lines(side) for side in (ours, self.live[path], deployed))
        return LiveEdit(name, next(sides), next(sides), next(sides), known is not None)

    def _is_taken_in(self, edit: LiveEdit) -> bool:
        if edit.deployed is not None and edit.deployed == edit.live:
            return True
        since = self._before.revision
        return edit.is_taken_in(self._repository, since, lambda c: plain_lines(c) == edit.live)
