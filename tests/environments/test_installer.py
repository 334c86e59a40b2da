"""uv on packages that these tests make, with no index."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from local_packages import publish, use_as_index

from hassay.base.progress import Notice, sent_to
from hassay.environments.environment import Environment
from realhome import eventually
from support import LATEST


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """Home Assistant's real one, but what is added to it comes from and goes to tmp_path."""
    environment = Environment(LATEST)
    environment.folder = tmp_path / "environment"
    packages = use_as_index(tmp_path / "packages", monkeypatch)
    publish(packages, "solver", "1.0", has_wheel=False)
    publish(packages, "solver", "2.0", has_wheel=True)
    publish(packages, "solver", "3.0", has_wheel=True)
    publish(packages, "plain", "1.0", has_wheel=False)
    monkeypatch.setenv("HASSAY_CACHE", str(tmp_path / "cache"))
    return environment


def installed(folder):
    return sorted(path.stem for path in folder.glob("*.dist-info"))


def test_a_locked_version_is_followed_only_if_it_has_a_wheel_and_a_build_is_announced(environment):
    events = []
    with sent_to(events.append):
        assert installed(environment.overlay(("solver",), ["solver==2.0"])) == ["solver-2.0"]
        both = environment.overlay(("solver>=1", "plain"), ["solver==1.0"])
    assert installed(both) == ["plain-1.0", "solver-3.0"]
    assert events == [
        Notice("installing solver"),
        Notice("installing solver>=1, plain"),
        Notice("building plain from source, as it has no wheel here"),
    ]


IN_A_THREAD = """
import signal, sys, threading
from hassay.environments.building import uv
from hassay.environments.installer import interrupt
signal.signal(signal.SIGTERM, signal.default_int_handler)
def install():
    uv("pip", "install", "--python", sys.executable, "--target", sys.argv[1], "plain")
if sys.argv[2] == "main":
    install()
(thread := threading.Thread(target=install)).start()
try:
    threading.Event().wait()
finally:
    interrupt(thread)
"""


@pytest.mark.parametrize(
    ("where", "ending"),
    [("main", signal.SIGTERM), ("thread", signal.SIGTERM), ("main", signal.SIGKILL)],
)
def test_no_compiler_outlives_the_run(environment, tmp_path, where, ending):
    note = tmp_path / "compiler"
    command = [sys.executable, "-c", IN_A_THREAD, tmp_path / "target", where]
    variables = {**os.environ, "COMPILER_NOTE": str(note)}
    with subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL) as run:
        try:
            eventually(lambda: note.exists() and note.read_text())
            compiler = psutil.Process(int(note.read_text()))
            run.send_signal(ending)
            run.wait(60)
        finally:
            run.kill()
    eventually(lambda: not compiler.is_running() or compiler.status() == psutil.STATUS_ZOMBIE)
