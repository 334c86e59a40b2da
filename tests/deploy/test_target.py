"""The script that runs on the target, under the system's shell and under BusyBox."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hassay.base.errors import CannotRun
from hassay.deploy.target.folder import FileChange, Target, checksum
from hassay.live.shell import Shell
from hassay.project.settings import Deploy
from realhome import debian, eventually
from site_under_test import contents
from support import write

OLD = {"a.yaml": b"old a", "b.yaml": b"old b", "theirs.txt": b"theirs"}
NEW = {"a.yaml": b"new a", "deep/er/c.sh": b"new c", "theirs.txt": b"theirs"}
CHANGES = [
    FileChange("a.yaml", checksum(b"old a"), b"new a"),
    FileChange("b.yaml", checksum(b"old b"), None),
    FileChange("deep/er/c.sh", None, b"new c", is_executable=True),
]
# Stands in for a tool, and ends the target's script at its Nth use, as a power cut would.
POWER_CUT = """\
#!/bin/sh
watcher=$(cat .hassay/ha/lock 2>/dev/null)
if [ "$watcher" = $PPID ]; then
    echo >>"$COUNT"
    [ $(wc -l <"$COUNT") != "$CUT_AT" ] || {{ kill -9 $PPID; exit 1; }}
fi
exec /bin/{tool} "$@"
"""


def target_in(folder, **options):
    return Target(Shell(), str(write(folder, OLD)), "ha", Deploy(**options))


@pytest.fixture(params=["system", "busybox"])
def target(request, tmp_path, monkeypatch):
    if request.param == "busybox":
        (tools := tmp_path / "bin").mkdir()
        subprocess.run([debian("busybox", "busybox"), "--install", "-s", tools], check=True)
        monkeypatch.setenv("PATH", str(tools))
    return target_in(tmp_path / "live")


def test_a_kept_swap(target, tmp_path):
    (tmp_path / "live/a.yaml").chmod(0o640)
    with target.swapped(CHANGES, b"{}") as swap:
        assert "busy" in target.status()
        with pytest.raises(CannotRun, match="another deploy"), target.swapped(CHANGES, b"{}"):
            pass
        swap.keep(is_activated=True)
        target.release(is_activated=True)
    assert contents(tmp_path / "live") == NEW
    assert (tmp_path / "live/a.yaml").stat().st_mode & 0o777 == 0o640
    assert os.access(tmp_path / "live/deep/er/c.sh", os.X_OK)
    assert target.fetch(e.backup for e in target.last_journal() if e.old) == {
        ".hassay/ha/last/old/0": b"old a",
        ".hassay/ha/last/old/1": b"old b",
    }


def test_an_undo_rescues_an_edit_made_meanwhile(target, tmp_path):
    with target.swapped(CHANGES, b"{}") as swap:
        write(tmp_path / "live", {"a.yaml": b"from the UI"})
        assert "a.yaml was edited meanwhile" in swap.undo()
    assert contents(tmp_path / "live") == OLD and not (tmp_path / "live/deep").exists()
    assert [p.read_bytes() for p in tmp_path.glob("live/.hassay/ha/rescued/*")] == [b"from the UI"]


def test_an_edit_between_the_plan_and_the_swap_stops_it(target, tmp_path):
    write(tmp_path / "live", {"b.yaml": b"late"})
    with (
        pytest.raises(CannotRun, match=r"b\.yaml was edited just now"),
        target.swapped(CHANGES, b""),
    ):
        pass
    assert contents(tmp_path / "live") == OLD | {"b.yaml": b"late"}


def test_a_late_confirmation_is_refused_and_the_restart_is_remembered(tmp_path):
    target = target_in(tmp_path, confirm_within=3)
    with target.swapped(CHANGES, b"{}") as swap:
        swap.begin_activation()
    eventually(lambda: "busy" not in target.status())
    with pytest.raises(CannotRun, match="not confirmed in time"):
        swap.keep(is_activated=True)
    assert contents(tmp_path) == OLD and "unactivated" in target.status()


@pytest.mark.parametrize("verdict", ["keep", "undo"])
def test_a_power_cut_at_every_step_is_recovered_from(tmp_path, monkeypatch, verdict):
    tools = write(
        tmp_path / "bin", {tool: POWER_CUT.format(tool=tool) for tool in ("mv", "rm", "cp")}
    )
    for tool in tools.iterdir():
        tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    outcomes = []
    for step in range(1, 60):
        monkeypatch.setenv("CUT_AT", str(step))
        monkeypatch.setenv("COUNT", str(tmp_path / f"count{step}"))
        target, is_confirmed = target_in(folder := tmp_path / f"live{step}"), False
        try:
            with target.swapped(CHANGES, b"{}") as swap:
                is_confirmed = verdict == "keep"
                swap.keep(is_activated=True) if is_confirmed else swap.undo()
                target.release(is_activated=True)
        except CannotRun:
            pass
        if "abandoned" not in target.status():
            break
        target.run("recover")
        assert target.status() <= {"cut-off"}
        outcomes.append(contents(folder))
        assert outcomes[-1] == (NEW if is_confirmed else OLD)
    assert len(outcomes) > 12 and (NEW in outcomes) == (verdict == "keep")


@settings(derandomize=True, max_examples=12, deadline=None)
@given(
    st.sets(st.text(" '\"$`\\*?;&#-~é\t(){}[]%", min_size=1, max_size=6), min_size=1, max_size=4)
)
def test_any_file_name_stays_text(tmp_path_factory, names):
    target = target_in(folder := tmp_path_factory.mktemp("live"))
    files = {f"{name}/{name}": name.encode() for name in names}
    with target.swapped(
        [FileChange(path, None, text) for path, text in files.items()], b""
    ) as swap:
        assert contents(folder) == OLD | files
        assert target.checksums(files) == {path: checksum(text) for path, text in files.items()}
        assert target.fetch(files) == files
        swap.undo()
    assert sorted(path.name for path in folder.iterdir()) == [".hassay", *OLD]


def test_a_link_on_the_target_is_not_replaced(tmp_path):
    target = target_in(tmp_path)
    (tmp_path / "link.yaml").symlink_to("a.yaml")
    with pytest.raises(CannotRun, match=r"link\.yaml is a link"):
        target.checksums(["a.yaml", "link.yaml"])
