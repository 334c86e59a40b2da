"""`bench run` and `bench profile`, with planners that behave and planners that do not."""

import json
import os
import pstats
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import pytest
from distributed import LocalCluster
from pytest import approx

from energy_support import bench, run, untimed
from support import write

PLANNERS = """
    import json, os, subprocess, sys, time
    from pathlib import Path

    def follow(problem):
        print("chatter")
        return {"mode": ["self_consumption"] * problem["steps"], "cost": -1e9}

    def cheat(problem):
        problem["import_price"][:] = [0] * problem["steps"]
        return follow(problem)

    def unruly(problem):
        steps = problem["steps"]
        match problem["id"]:
            case 0: raise ValueError("no \\x1b[31mplan")
            case 1: os._exit(7)
            case 2: return [float("nan")] * steps
            case 3: return [0] * (steps - 1)
        return [0] * steps

    def stall(problem):
        with open("asked", "a") as log:
            print(problem["id"], file=log)
        if problem["id"] == 2 and not Path("go").exists():
            child = subprocess.Popen(["sleep", "600"])
            Path("pids.part").write_text(f"{os.getpid()} {child.pid}")
            Path("pids.part").rename("pids")
            time.sleep(600)
        return follow(problem)

    if __name__ == "__main__":
        problem = json.load(sys.stdin)
        if "--unruly" in sys.argv:
            match problem["id"]:
                case 0: sys.exit(f"out of ideas at https://me:hunter3@host with {sys.argv}")
                case 1: print("hello")
                case 2: print(json.dumps({"error": "infeasible"})); sys.exit()
        balance = [load - sun for load, sun in zip(problem["load_kw"], problem["pv_kw"])]
        print(json.dumps({"battery_kw": balance, "runtime_s": 0.001}))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"mine.py": PLANNERS}))


@pytest.fixture(scope="module")
def baseline(five, tmp_path_factory):
    return run(five, tmp_path_factory.mktemp("run") / "r.json", "--planner", "self-consumption")


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_progress_lines_and_results(five, tmp_path):
    done = bench("run", "--random-scenarios", five)
    for number, line in enumerate(done.out.splitlines()[:5]):
        figures = r"metric=-?\d+\.\d cost=-?\d+\.\d runtime=\d+\.\d{3}s"
        assert re.fullmatch(
            rf"Scenario {number} \({number + 1} of 5\) seed={number} {figures} \[ok\]", line
        )
    results = json.loads((tmp_path / "random_results.json").read_text())
    assert results["run_info"].keys() >= {"template_yaml", "scenarios_file", "timestamp"}
    for row in results["results"]:
        assert (row["regret"], row["score"], row["failed"], row["error"]) == (0, 1, False, None)
        assert row["metric"] == approx(row["bound"], abs=1e-4)
    assert not list(tmp_path.glob("*.partial"))
    rows = run(five, tmp_path / "none.json", "--planner", "none", "--jobs", 1)
    assert [row["score"] for row in rows] == [0] * 5


@pytest.mark.parametrize("planner", ["python:mine:follow", "python:./mine.py:cheat"])
def test_a_function_is_judged_by_the_referee_alone(five, tmp_path, baseline, planner):
    assert untimed(run(five, tmp_path / "r.json", "--planner", planner)) == untimed(baseline)


def test_a_bad_plan_fails_its_scenario_alone(five, tmp_path):
    options = ("--planner", "python:mine:unruly", "--jobs", 1, "--results", "r.json")
    done = bench("run", "--scenarios", five, *options)
    rows = json.loads((tmp_path / "r.json").read_text())["results"]
    assert (done.status, done.out.count("[failed]"), "\x1b" in done.out) == (1, 4, False)
    causes = ["ValueError: no", "died: exit status 7", "NaN", "47 values for 48 steps"]
    for row, cause in zip(rows, causes, strict=False):
        assert row["failed"] and cause in row["error"] and row["metric"] is None
        assert row.keys() == rows[4].keys()
    assert rows[4]["score"] == 0


def test_a_hang_fails_its_scenario_alone_and_leaves_no_process(five, tmp_path):
    options = ("--planner", "python:mine:stall", "--timeout", 3, "--jobs", 1)
    rows = run(five, tmp_path / "r.json", *options, status=1)
    assert [row["failed"] for row in rows] == [False, False, True, False, False]
    assert "timed out" in rows[2]["error"]
    eventually(lambda: all(map(has_ended, (tmp_path / "pids").read_text().split())))


def test_a_command(five, tmp_path, baseline):
    planner = f"command:{sys.executable} mine.py --unruly --api-token hunter2"
    rows = run(five, tmp_path / "r.json", "--planner", planner, status=1)
    causes = ["exited with 1: out of ideas", "is not JSON", "infeasible"]
    assert all(cause in row["error"] for row, cause in zip(rows, causes, strict=False))
    assert (rows[3]["cost"], rows[3]["runtime_s"]) == approx((baseline[3]["cost"], 0.001))
    assert "hunter" not in (tmp_path / "r.json").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--planner", "optimum"), "did you mean optimal?"),
        (("--planner", "plan.sh --token=abc"), "no planner called plan.sh --token=***;"),
        (("--planner", "python:mine"), "write python:MODULE:FUNCTION"),
        (("--planner", "python:mine:absent"), "has no attribute 'absent'"),
        (("--planner", "command:no-such-program"), "there is no such program"),
        (("--scenario", 9), "no scenario has the id 9"),
        (("--template", "absent.yaml"), "absent.yaml: No such file"),
        (("--template", "r.json"), "r.json: unknown key old"),
        (("--results", "mine.py/r.json"), "mine.py/r.json: "),
    ],
)
def test_a_run_that_cannot_start_keeps_the_old_results(five, tmp_path, options, message):
    write(tmp_path, {"r.json": "old: 1"})
    done = bench("run", "--scenarios", five, "--results", "r.json", *options)
    assert (done.status, done.out) == (2, "") and message in done.err
    assert (tmp_path / "r.json").read_text() == "old: 1"
    assert not list(tmp_path.glob("*.partial"))


STALL = ("--planner", "python:mine:stall", "--jobs", "1")


@contextmanager
def interrupted(five, folder, how):
    command = [sys.executable, "-m", "hassay", "bench", "run", "--scenarios", five, *STALL]
    with subprocess.Popen(
        [*command, "--results", "r.json"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert [process.stdout.readline()[:10] for _ in "12"] == [b"Scenario 0", b"Scenario 1"]
            eventually((folder / "pids").exists)
            yield
        finally:
            process.send_signal(how)
    eventually(lambda: all(map(has_ended, (folder / "pids").read_text().split())))
    write(folder, {"go": "", "asked": ""})


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_resumes(five, tmp_path, baseline, how):
    write(tmp_path, {"r.json": "old"})
    with interrupted(five, tmp_path, how):
        assert "another run" in bench("run", "--scenarios", five, "--results", "r.json").err
    assert (tmp_path / "r.json").read_text() == "old"
    if how == signal.SIGINT:  # a look at one scenario loses nothing
        run(five, tmp_path / "r.json", "--scenario", 4)
    with (tmp_path / "r.json.partial").open("a") as journal:
        journal.write('["half a li')
    assert untimed(run(five, tmp_path / "r.json", *STALL)) == untimed(baseline)
    assert (tmp_path / "asked").read_text().split() == ["2", "3", "4"]


def test_a_changed_planner_starts_again(five, tmp_path):
    with interrupted(five, tmp_path, signal.SIGTERM):
        os.utime("mine.py")
    run(five, tmp_path / "r.json", *STALL)
    assert (tmp_path / "asked").read_text().split() == list("01234")


def test_a_dask_cluster_gives_identical_results(five, tmp_path):
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        for planner, status in (("optimal", 0), ("python:mine:unruly", 1)):
            here = run(five, tmp_path / "a.json", "--planner", planner, status=status)
            options = ("--planner", planner, "--scheduler", cluster.scheduler_address)
            there = run(five, tmp_path / "b.json", *options, status=status)
            assert untimed(there) == untimed(here)
        assert cluster.scheduler.n_tasks == 12
        assert not any(psutil.Process(nanny.pid).children() for nanny in cluster.workers.values())


def test_full_debug_writes_a_self_contained_page(five, tmp_path):
    planner = f"command:{sys.executable} mine.py '<script>'"
    options = ("--random-scenario", 3, "--full-debug", "--planner", planner)
    (row,) = run(five, tmp_path / "out" / "r.json", *options)
    page = (tmp_path / "out" / "plan_scenario3.html").read_text()
    assert f"{row['metric']:.4f}" in page and "<svg" in page and page.count("<tr>") == 49
    assert not re.search(r'<script|src=|href="(?!#|data:,")', page)


@pytest.mark.parametrize(
    ("planner", "function"),
    [
        ("optimal", "solve"),
        ("python:mine:follow", "follow"),
        (f"command:{sys.executable} mine.py", "loads"),
    ],
)
def test_profile_shows_the_planner_and_not_the_referee(five, planner, function):
    options = ("--planner", planner, "--random-profile-output", "p.prof")
    done = bench("--random-profile", "--scenarios", five, *options)
    assert done.status == 0 and "Ordered by: cumulative time" in done.out
    functions = {name for _, _, name in pstats.Stats("p.prof").stats}
    assert function in functions and "carry_out" not in functions


@pytest.mark.parametrize(("sort", "title"), [("tottime", "internal time"), ("calls", "call count")])
def test_profile_sorts_and_cuts(five, sort, title):
    done = bench("profile", "--scenarios", five, "--scenario", 1, "--sort", sort, "--lines", 4)
    assert f"Ordered by: {title}" in done.out
    assert len(done.out.split("filename:lineno(function)\n")[1].splitlines()) == 4


def test_profile_reports_a_failure(five):
    done = bench("profile", "--scenarios", five, "--planner", "python:mine:unruly")
    assert done.status == 1 and "failed on scenario 0: ValueError" in done.err
