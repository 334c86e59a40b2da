"""Runs git, taking file names literally and no lock that the user's own git could meet."""

import os
import subprocess
from pathlib import Path

from hassay.base.errors import CannotRun


def git(folder: Path, *arguments: str, **variables: str) -> subprocess.CompletedProcess[bytes]:
    try:
        command = ["git", "--literal-pathspecs", "--no-optional-locks", *arguments]
        return subprocess.run(
            command, cwd=folder, env=os.environ | variables, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise CannotRun("git is not installed") from None
