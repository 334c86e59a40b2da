"""However a run ends, its status is no false verdict and it leaves nothing behind."""

import os
import signal
import subprocess
import sys

import pytest

from hassay.cli._watch import stamps
from hassay.project.project import Project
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


INTERRUPTS = """
import os, runpy, signal, sys

class Interrupting:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGINT)

def at_import(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        {how}

sys.addaudithook(at_import)
sys.argv[1:] = {arguments!r}
runpy.run_module("hassay", run_name="__main__")
"""
KILL = "os.kill(os.getpid(), signal.SIGINT)"
GENERATE = ["bench", "generate", "--count", "10000"]


@pytest.mark.parametrize(
    ("arguments", "module", "how"),
    [
        (["--version"], "click", KILL),
        (["--help"], "textwrap", KILL),
        (GENERATE, "pydantic", KILL),
        (GENERATE, "pydantic", "Interrupting()"),  # where Python would print it and carry on
        (GENERATE, "pydantic", f"try: {KILL}\n        finally: raise ImportError"),
    ],
)
def test_ctrl_c_during_an_import_ends_quietly(tmp_path, arguments, module, how):
    program = INTERRUPTS.format(arguments=arguments, module=module, how=how)
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
    assert list(tmp_path.iterdir()) == []


def test_a_thread_that_a_test_leaves_does_not_hold_the_run(tmp_path):
    test = """
        import threading
        def test_a():
            threading.Thread(target=threading.Event().wait).start()
            assert True
    """
    files = {"configuration.yaml": "sun:", "tests/test_a.py": test}
    assert hassay("test", "--no-check", write(tmp_path, files)).status == 0
