"""Restarts by the target's command, while the Supervisor is busy. live/ has those by the API."""

import os
import subprocess

import fake_supervisor as supervisor
import pytest

from hassay.deploy.rollback import roll_back
from hassay.deploy.session import Stopped, open_session
from hassay.deploy.target.folder import FileChange, Target, checksum
from hassay.deploy.target.records import About
from hassay.live.shell import Shell
from hassay.project.settings import Deploy
from realhome import debian, eventually
from support import write

CHANGE = [FileChange("a.yaml", checksum(b"old"), b"new")]


@pytest.fixture
def target(tmp_path, monkeypatch):
    (tools := tmp_path / "bin").mkdir()
    subprocess.run([debian("busybox", "busybox"), "--install", "-s", tools], check=True)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    monkeypatch.delenv("HA_URL", raising=False)
    live = write(tmp_path / "live", {"a.yaml": "old"})
    return Target(Shell(), str(live), "ha", Deploy(confirm_within=3, timeout=20))


def undo_a_deploy(target, tmp_path, timeout):
    with target.swapped(CHANGE, About(batch="a", time=1).encoded()) as swap:
        swap.keep(is_activated=True)
        target.release(is_activated=True)
    write(tmp_path, {"hassay.toml": f'[deploy]\nfolder = "live"\ntimeout = {timeout}'})
    with open_session(tmp_path) as session:
        roll_back(session, ["ha"], [], dry_run=False)


def test_a_rollback_tries_until_the_supervisor_is_free(target, tmp_path):
    calls = supervisor.command(tmp_path / "bin")
    undo_a_deploy(target, tmp_path, timeout=60)
    assert calls.read_text().split() == ["refused", "refused", "done"]
    assert "unactivated" not in target.status()


def test_a_supervisor_that_stays_busy_is_given_up_on_and_remembered(target, tmp_path):
    supervisor.command(tmp_path / "bin", refusals=1000)
    with pytest.raises(Stopped, match=r"not in use.*Another job"):
        undo_a_deploy(target, tmp_path, timeout=1)
    assert "unactivated" in target.status()


def test_another_refusal_is_not_tried_again(target, tmp_path):
    calls = supervisor.command(tmp_path / "bin", error="Unauthorized")
    with pytest.raises(Stopped, match=r"not in use.*Unauthorized"):
        undo_a_deploy(target, tmp_path, timeout=60)
    assert calls.read_text().split() == ["refused"]


@pytest.mark.parametrize(
    ("error", "expected"),
    [(supervisor.REFUSAL, ["refused", "refused", "done"]), ("Unauthorized", ["refused"])],
)
def test_the_watcher_of_a_deploy_that_was_cut_off(target, tmp_path, error, expected):
    calls = supervisor.command(tmp_path / "bin", error=error)
    with target.swapped(CHANGE, b"{}") as swap:
        swap.begin_activation()
    eventually(lambda: "busy" not in target.status())
    assert (tmp_path / "live/a.yaml").read_text() == "old"
    assert calls.read_text().split() == expected
    assert ("unactivated" in target.status()) == ("done" not in expected)
