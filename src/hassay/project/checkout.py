"""A git revision of the repository, checked out elsewhere so that nothing in it is touched."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hassay.base.errors import CannotRun
from hassay.base.git import git
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE
from hassay.source.secrets import SECRETS_FILE

_SUBMODULE = "160000"


@contextmanager
def checked_out(head: Project, revision: str, ha_version: str | None) -> Iterator[Project]:
    """What git does not hold, such as secrets, comes from the working tree."""
    top = Path(_git(head.root, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
    try:
        commit = _git(top, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except CannotRun:
        raise CannotRun(f"{head.root}: git has no revision {revision}; see --base") from None
    with TemporaryDirectory(prefix="hassay-") as scratch:
        tree, index = Path(scratch).resolve() / "base", str(Path(scratch, "index"))
        _git(top, "read-tree", "--no-sparse-checkout", commit.strip(), GIT_INDEX_FILE=index)
        _git(top, "checkout-index", "--all", f"--prefix={tree}/", GIT_INDEX_FILE=index)
        entries = _git(top, "ls-files", "-z", "--stage", GIT_INDEX_FILE=index).split("\0")
        modules = tuple(f"{e.partition(chr(9))[2]}/" for e in entries if e.startswith(_SUBMODULE))
        ignored = _git(top, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
        outside = (*modules, *filter(None, ignored.split("\0")))
        for path, replaces in _shared_files(head):
            if path.is_file() and path.is_relative_to(top):
                name = path.relative_to(top).as_posix()
                copy = tree / name
                is_wanted = replaces or (
                    not copy.exists() and (replaces is None or name.startswith(outside))
                )
                if is_wanted and copy.parent.resolve().is_relative_to(tree):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.unlink(missing_ok=True)  # it may be a link out of the checkout
                    shutil.copyfile(path, copy)
        try:
            base = Project(tree / head.root.relative_to(top), ha_version, home_of=head)
            base.require_loaded()
        except CannotRun as error:
            why = str(error).replace(str(tree), str(top))
            raise CannotRun(f"at {revision}: {why}") from None
        base.ha_version = base.ha_version or head.ha_version
        # The same devices, even where the revision has other files or keeps them elsewhere.
        base.listed = head.listed
        if "/" in (python := base.settings.python or ""):  # it is not in the checkout
            base.settings = base.settings.model_copy(update={"python": str(head.root / python)})
        base.custom_integrations.update(head.custom_integrations)  # which git often ignores
        yield base


def _shared_files(head: Project) -> Iterator[tuple[Path, bool | None]]:
    """True replaces the revision's own, None fills a gap, and False one that git cannot fill."""
    paths = head.settings.paths
    # Both versions must meet the same devices, or a fresh snapshot would look like a change.
    yield from ((head.root / name, True) for name in (paths.snapshot, paths.entities))
    gaps = (SETTINGS_FILE, paths.secrets, paths.allowlist)
    yield from ((head.root / name, None) for name in gaps)
    for name in head.sources.texts:
        path = Path(os.path.normpath(head.root / name))
        yield path, False
        yield path.with_name(SECRETS_FILE), None


def _git(folder: Path, *arguments: str, **variables: str) -> str:
    settings = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")
    done = git(folder, *settings, *arguments, GIT_LFS_SKIP_SMUDGE="1", **variables)
    if done.returncode:
        why = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise CannotRun(f"{folder}: the base is a git revision, but: {why}")
    return os.fsdecode(done.stdout)
