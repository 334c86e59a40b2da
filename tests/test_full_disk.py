"""A write that fails gives one clear message and status 2, and every file stays as it was.

A limit on the size of files stands in for the full disk, which would take root to mount.
"""

import errno
import os
import resource
import sqlite3

import pytest

from hassay.base.disk import full_disk_behind
from hassay.base.errors import CannotRun, Crash
from hassay.base.files import write_together, write_whole
from support import LATEST, hassay, write

SCENARIOS = """
scenarios:
- {id: 0, start: 2026-06-15, step_minutes: 60,
   series: {load_kw: [1], pv_kw: [0], import_price: [9], export_price: [0]}}
"""
FILES = {
    "configuration.yaml": "sun:",
    "hassay.toml": f'ha_version = "{LATEST}"',
    "random_scenarios.yaml": SCENARIOS,
    "random_results.json": "old",
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "room"),
    [
        ("bench generate", 100),
        ("bench run --planner none --jobs 1", 0),
        ("bench run --planner none --jobs 1", 700),
        ("bench profile --output a.prof", 1000),
        ("init", 10),
        ("check", 10),
    ],
)
def test_no_room_is_said_plainly_and_leaves_every_file_as_it_was(tmp_path, command, room):
    before = contents(write(tmp_path, FILES))
    run = hassay(
        *command.split(),
        cwd=tmp_path,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert run.status == 2
    assert "cannot be written" in run.err and "Traceback" not in run.err, run.err
    assert contents(tmp_path) == before


def test_a_full_disk_is_known_by_the_words_of_sqlite_and_of_an_engine():
    assert "TMPDIR" in full_disk_behind(sqlite3.OperationalError("database or disk is full"))
    assert "TMPDIR" in full_disk_behind(Crash("the engine died", os.strerror(errno.ENOSPC)))
    assert full_disk_behind(KeyError("a")) is None


def test_files_that_must_agree_are_replaced_together_or_not_at_all(tmp_path):
    before = contents(write(tmp_path, {"a": "old", "file": ""}))
    with pytest.raises(CannotRun, match="file/b: cannot be written"):
        write_together({tmp_path / "a": "new", tmp_path / "file" / "b": b"new"})
    assert contents(tmp_path) == before


def test_a_rewritten_file_keeps_its_permissions(tmp_path):
    path = write(tmp_path, {"a": "old"}) / "a"
    path.chmod(0o700)
    write_whole(path, b"\xff\r\n")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"\xff\r\n", 0o700)
