"""Asks git whether a repository leaves a file out on purpose."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from hassay.base.git import git

GIT_IGNORES_IT = "git ignores it, so it is taken to be on the live host alone"

# The user's own list of ignored files would make the verdict depend on the machine.
_CHECK = ("--no-literal-pathspecs", "-c", f"core.excludesFile={os.devnull}", "check-ignore", "-v")


def ignoring_pattern(root: Path, name: str) -> str | None:
    """The line of a .gitignore that covers a path, which need not exist."""
    if not name.isprintable() or not shutil.which("git"):
        return None
    asked = ("--", f"./{name}")
    done = git(root, *_CHECK, *asked)
    # An export or a backup keeps its .gitignore, though no repository holds it.
    if done.returncode > 1 or (done.returncode == 0 and _is_ignored_whole(root)):
        with tempfile.TemporaryDirectory(prefix="hassay-") as empty:
            git(root, "init", GIT_DIR=empty, GIT_WORK_TREE=str(root))
            done = git(root, *_CHECK, "--no-index", *asked, GIT_DIR=empty, GIT_WORK_TREE=str(root))
    match = re.search(r":\d+:([^!].*)\t", os.fsdecode(done.stdout))
    return match[1] if match else None


def _is_ignored_whole(root: Path) -> bool:
    if (root / ".git").exists():
        return False
    return git(root.parent, *_CHECK[:-1], "--", f"./{root.name}").returncode == 0
