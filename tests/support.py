"""Small homes for tests, and hassay run on them as a user would."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest

from hassay.check.run import check
from hassay.project.project import Project

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
FAULTS = ROOT / "tests" / "faults"
EXAMPLE = ROOT / "examples" / "home"
LATEST = "2026.12.2"
VERSIONS = [LATEST, "2026.6.1"]
STATIC = (0, 2, 3)

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not os.environ.get("HASSAY_NO_SKIPS"), reason="../shared is absent"
)


def require(program):
    """The path of a system program. Without it a test skips, but fails under .ci/run."""
    path = shutil.which(program)
    if path is None:
        unavailable(f"{program} is not installed")
    return path


def unavailable(reason):
    (pytest.fail if os.environ.get("HASSAY_NO_SKIPS") else pytest.skip)(reason)


def write(folder, files):
    """Text is dedented, bytes are written as they are, and anything else becomes JSON."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def small_home(folder, files=()):
    """The fault suite's home, which has a snapshot and no findings, with `files` over it."""
    shutil.copytree(FAULTS / "home", folder, dirs_exist_ok=True)
    return write(folder, dict(files))


def findings(folder, tiers=STATIC, version=None):
    return check(Project(folder, version), tiers).findings


def places(found):
    return [(finding.rule, finding.file, finding.line) for finding in found]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def hassay(*arguments, cwd=None, env=(), **options):
    done = subprocess.run(
        [sys.executable, "-m", "hassay", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **dict(env)},
        capture_output=True,
        text=True,
        timeout=900,
        **options,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def outcomes(report):
    return {test.name: test.message or test.outcome for test in report.tests}


def assert_all_pass(report):
    failures = [f"{t.name}:{t.line}\n{t.message}" for t in report.tests if t.outcome != "passed"]
    assert not failures, "\n\n".join(failures)
    assert report.tests
