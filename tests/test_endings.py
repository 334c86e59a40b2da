"""However a run ends, its status is no false verdict and it leaves nothing behind."""

import os
import signal
import subprocess
import sys

import pytest

from hassay.project.project import Project
from hassay.watch import stamps
from realhome import eventually
from support import hassay, small_home, write

EXITS = "import sys\nsys.exit(0)\n"
STOPS = "import pytest\ndef test_a():\n    pytest.exit('enough', 0)\n"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"hassay.toml": 'rule_files = ["mine.py"]', "mine.py": EXITS}, "mine.py:2"),
        (
            {"tests/conftest.py": EXITS, "tests/test_a.py": "def test_a(): assert 1"},
            "conftest.py:2",
        ),
        ({"tests/test_a.py": STOPS}, "stopped early"),
    ],
)
def test_the_users_python_cannot_end_a_run_as_a_pass(tmp_path, files, message):
    run = hassay("test", write(tmp_path, {"configuration.yaml": "sun:", **files}))
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGINT])
def test_a_signal_ends_every_engine_and_leaves_no_scratch_folder(tmp_path, ending):
    test = {"name": "a", "steps": [{"wait": "300d"}, {"expect": {"light.hall": "off"}}]}
    tests = {"tests": [{**test, "name": str(n)} for n in range(4)]}
    home, scratch = small_home(tmp_path / "home", {"tests/a.test.yaml": tests}), tmp_path / "tmp"
    scratch.mkdir()
    command = [sys.executable, "-m", "hassay", "test", home, "--no-check", "--jobs", "2"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        eventually(lambda: len(list(scratch.glob("*/*/*/blueprints"))) == 2, 600)
        process.send_signal(ending)
    assert process.returncode == 130
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "is_seen"),
    [
        ("packages/media/tv.yaml", True),
        ("media/included.yaml", True),
        ("media/new.yaml", True),
        ("www/card.json", False),
    ],
)
def test_watching_sees_whatever_a_run_reads_or_might(tmp_path, name, is_seen):
    files = {
        "configuration.yaml": "group: !include_dir_merge_named media",
        "media/included.yaml": "",
        "www/card.json": "",
    }
    read = {tmp_path / name for name in Project(write(tmp_path, files)).sources.texts}
    before = stamps(tmp_path, read)
    assert (stamps(write(tmp_path, {name: "# saved"}), read) != before) == is_seen
