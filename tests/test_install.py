"""A new user's first run: outside the checkout, with an empty cache, and not as root."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from hassay import __version__
from support import ROOT, SHARED, require, unavailable, write

NOBODY = 65534
PYTHON = "/usr/bin/python3"  # root's own may be in a folder that only root can read
CONFIGURATION = """
automation:
  - id: porch
    alias: Porch
    triggers: {trigger: time, at: "18:00:00"}
    actions: {action: light.turn_on, entity_id: light.porch}
"""


@pytest.fixture
def folder():
    """pytest's own are closed to other users. A disk can take minutes over so many files."""
    memory = os.statvfs("/dev/shm") if Path("/dev/shm").is_dir() else None
    fits = memory and memory.f_bavail * memory.f_frsize > 8e9 and not memory.f_flag & os.ST_NOEXEC
    with tempfile.TemporaryDirectory(prefix="new user ", dir="/dev/shm" if fits else None) as name:
        yield Path(name)


def test_a_wheel_and_a_git_url_hold_everything_and_work_for_a_new_user(folder):
    if not SHARED.is_dir():
        unavailable("../shared is missing")
    shutil.copytree(SHARED / "ui-home", folder / "ui-home")
    subprocess.run(
        ["git", "clone", "--quiet", "--bare", "--no-local", ROOT, folder / "hassay.git"], check=True
    )
    uv = shutil.copy(find_uv_bin(), folder)
    subprocess.run([uv, "build", "--quiet", "--no-cache", "--out-dir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    sources = (path for path in (ROOT / "src").rglob("*") if "__pycache__" not in path.parts)
    expected = {str(path.relative_to(ROOT / "src")) for path in sources if path.is_file()}
    assert {n for n in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in n} == expected

    shutil.copy(ROOT / "requirements-dev.txt", folder / "pins.txt")
    write(folder, {"home/configuration.yaml": CONFIGURATION})
    python, as_user = sys.executable, []
    if os.geteuid() == 0:
        if not Path(python := PYTHON).exists():
            unavailable(f"{PYTHON} is not installed")
        as_user = [require("setpriv"), f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        for path in (folder, *folder.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
    own = ("HASSAY_", "PYTHON", "XDG_", "VIRTUAL_ENV")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    variables |= {"HOME": str(folder), "PATH": f"{folder}/venv/bin:{os.defpath}"}

    def run(*command):
        options = {"cwd": folder, "env": variables, "capture_output": True, "text": True}
        done = subprocess.run([*as_user, *command], timeout=900, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def hassay(line):
        return run("hassay", *line.split())

    assert run("id", "-u") != "0\n"
    run(uv, "venv", "--python", python, "venv")
    run(uv, "pip", "install", "--python", "venv", "--constraint", "pins.txt", wheel)
    assert __version__ in hassay("--version")
    verdict = hassay("check ui-home")
    assert "Checked 19 automations" in verdict and "(tiers: 0, 1, 2, 3, 4)" in verdict

    run(uv, "venv", "--python", python, "from-git")
    url = f"git+{(folder / 'hassay.git').as_uri()}"
    run(uv, "pip", "install", "--python", "from-git", "--constraint", "pins.txt", url)
    assert "(tiers: 0, 1, 2, 3, 4)" in run("from-git/bin/hassay", "check", "ui-home")

    assert "wrote .github/workflows/ci.yml" in hassay("init home")
    assert wheel.name in (folder / "home/requirements-hassay.txt").read_text()
    checked, rehearsed, verdict = hassay("test home").splitlines()[-3:]
    assert checked.endswith("(tiers: 0, 1, 2, 3, 4)") and rehearsed.startswith("Rehearsed 1 of 1")
    assert verdict.startswith("Passed: 1 test passed")
    assert hassay("schema") == (ROOT / "docs/test.schema.json").read_text()
    assert hassay("explain unknown-entity").strip() in (ROOT / "docs/rules.md").read_text()
    hassay("bench generate --count 1 --output s.yaml")
    assert "1 scenario, 0 failed" in hassay("bench run --scenarios s.yaml --results r.json")

    listed = hassay("cache")
    assert all(word in listed for word in ("Home Assistant 20", "Python 3.", " uv\n", " conda\n"))
    hassay("cache prune --all")
    # So whatever a run puts in the cache is known to `hassay cache`.
    left = (path for path in (folder / ".cache/hassay").rglob("*") if not path.is_dir())
    assert [path for path in left if path.suffix != ".lock"] == []
