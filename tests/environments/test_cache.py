"""`hassay cache`, on small folders that are built as the real ones are."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from hassay.base.errors import CannotRun
from hassay.cli import main
from hassay.environments.building import build_once
from support import write

OLD, NEW = "homeassistant/2026.1.0-0123abcd", "homeassistant/2026.6.1-0123abcd"
PYTHON, RESULT = "python/3.14.2", f"results/compiled-2026.6.1-{'a' * 32}.json"
# Builds or reuses each folder, and runs on until its input closes.
RUN = """
import sys
from hassay.base.cache import cache_folder
from hassay.environments.building import build_once, uv

def build(folder):
    (folder / "bin").mkdir(parents=True)
    if folder.parent.name == "python":
        (folder / "bin/python").write_bytes(bytes(2_000_000))
        return
    (folder / "pyvenv.cfg").touch()
    (folder / "bin/python").symlink_to(cache_folder() / "python/3.14.2/bin/python")
    if "slowly" in sys.argv:
        print(flush=True), sys.stdin.read()

for name in sys.argv[1:]:
    if name == "uv":
        uv("cache", "dir")
    elif name != "slowly":
        build_once(cache_folder() / name, "bin/python", build)
print(flush=True), sys.stdin.read()
"""


@contextmanager
def running(*names):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", RUN, *names], **pipes) as process:
        assert process.stdout.readline()
        yield process


def use(*names):
    with running(*names):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HASSAY_CACHE", str(tmp_path / "my cache"))
    return tmp_path / "my cache"


def command(*arguments):
    result = CliRunner().invoke(main, ["cache", *arguments])
    assert result.exit_code == 0, result.output
    return result.output


def age(cache, *names):
    for path in (cache / name for name in names):
        os.utime(path / ".hassay-ready" if path.is_dir() else path, (time.time() - 40 * 86400,) * 2)


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_it_lists_each_kind_and_prunes_by_last_use(cache):
    assert "hassay keeps nothing" in command()
    assert not cache.exists()
    use(PYTHON, OLD, NEW, "emhass/0123abcd", f"docker/{'b' * 32}", "uv")
    write(cache, {RESULT: "{}"})
    os.link(cache / PYTHON / "bin/python", cache / "uv/shared")
    age(cache, PYTHON, OLD, NEW, RESULT, "emhass/0123abcd", "uv")
    use(NEW)
    rows = {line.split()[-1]: " ".join(line.split()) for line in command().splitlines()[1:-1]}
    assert list(rows) == [
        OLD,
        NEW,
        "emhass/0123abcd",
        f"docker/{'b' * 32}",
        PYTHON,
        "uv",
        "results",
    ]
    today = time.strftime(
        "%Y-%m-%d", time.localtime((cache / NEW / ".hassay-ready").stat().st_mtime)
    )
    assert rows[PYTHON].startswith(f"Python 3.14.2 or later 2.0 MB {today}")
    assert today not in rows[OLD]
    assert "hassay keeps 2.0 MB" in command("list")  # the shared file counts once

    before = everything(cache)
    assert "Would remove: Home Assistant 2026.1.0" in command("prune", "--dry-run")
    assert "Nothing to remove" in command("prune", "--days", "50")
    assert everything(cache) == before
    age(cache, RESULT)  # which has just been read
    said = command("prune")
    assert "Kept Python 3.14.2 or later: 2026.6.1-0123abcd" in said
    assert "Freed 0.0 MB, leaving 2.0 MB" in said
    left = [name for name in (*rows, RESULT) if (cache / name).exists()]
    assert left == [NEW, f"docker/{'b' * 32}", PYTHON, "results"]
    assert (cache / NEW / "bin/python").exists()
    assert "Freed 2.0 MB, leaving 0.0 MB" in command("prune", "--all")
    assert all(path.suffix == ".lock" for path in cache.rglob("*") if path.is_file())
    assert "never removed" not in command()


def test_what_is_in_use_or_being_built_stays_with_its_interpreter(cache):
    use(PYTHON, OLD)
    with running(OLD, "uv"), running(NEW, "slowly") as builder:
        assert command().count("in use") == 3
        before = everything(cache)
        assert command("prune", "--all").count("Kept") == 4
        assert everything(cache) == before
        builder.kill()
        builder.wait()
        assert "unusable" in command()
        assert "Removed: Home Assistant 2026.6.1" in command("prune")
        assert (cache / OLD / "bin/python").exists()
    (cache / PYTHON / "bin/python").unlink()
    assert "Removed: Home Assistant 2026.1.0" in command("prune")


def test_nothing_that_hassay_did_not_make_is_removed_or_built_over(cache, tmp_path):
    names = f"notes.txt uv.lock uv/mine conda/mine {PYTHON}/mine {OLD}/mine homeassistant/x/mine"
    names += f" staging/{'c' * 32}/mine results/run-{'d' * 32}.json docker/Dockerfile {OLD}.lock"
    write(cache, dict.fromkeys(names.split(), "mine"))
    (cache / NEW).symlink_to(write(tmp_path / "elsewhere", {".hassay-ready": "", "mine": "mine"}))
    use("uv")
    before = everything(tmp_path)
    assert "Nothing to remove" in command("prune", "--all")
    assert "never removed: conda, notes.txt, uv, uv.lock" in command()
    with pytest.raises(CannotRun, match=r"3\.14\.2: hassay needs this place, and did not make"):
        build_once(cache / PYTHON, "bin/python", lambda folder: folder.mkdir())
    assert everything(tmp_path) == before
