"""The examples of the benchmark's pages work as written."""

import json
import shlex
import sys

import pytest
from pytest import approx

from energy_support import bench, manual, problem, run
from hassay.energy.job import Job
from hassay.energy.referee import play
from hassay.project.settings import parse_settings
from support import write

FUNCTION, COMMAND, BUILT_IN = manual("planners.md", "python")
(BY_HAND,) = manual("energy.md", "yaml")
SERIES = """\
    time,load_kw,pv_kw,import_price,export_price
    2026-06-15 00:00,1,0,9,5
    2026-06-15 01:00,2,0,31,5
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    files = {"my_planner.py": FUNCTION, "plan.py": COMMAND, "by_hand.yaml": BY_HAND}
    files |= {"series.csv": SERIES, "site.yaml": "battery: {capacity_kwh: 4}"}
    monkeypatch.chdir(write(tmp_path, files))


def test_the_commands(tmp_path):
    first, importing, _ = manual("energy.md", "sh")  # the last takes EMHASS, which has its own test
    for line in (first.replace("--count 100", "--count 1") + importing).splitlines():
        if words := shlex.split(line, comments=True):
            done = bench(*words[2:])
            assert done.status == 0, done.err
    rows = json.loads((tmp_path / "after.json").read_text())["results"]
    assert [(row["id"], row["failed"]) for row in rows] == [(0, False)]
    assert "capacity_kwh: 4.0" in (tmp_path / "home.yaml").read_text()


def test_a_function_and_a_command_on_the_scenario_written_by_hand(tmp_path):
    (cheap,) = run("by_hand.yaml", tmp_path / "a.json", "--planner", "python:my_planner:plan")
    assert cheap["cost"] == approx((0.4 + 5) * 9)
    planner = f"command:{sys.executable} plan.py"
    (covering,) = run("by_hand.yaml", tmp_path / "b.json", "--planner", planner)
    assert covering["cost"] == approx((2.5 - 1.6 * 0.97 * 0.96) * 31)


def test_a_planner_added_to_hassay():
    exec(BUILT_IN, names := {})
    posed = problem([1, 1], pv=[3, 0])
    assert play(posed, names["Hoarder"](Job()).plan(posed).plan).stored_kwh == approx([5, 7, 7])


def test_the_settings_of_the_home_planner(tmp_path):
    (text,) = manual("planners.md", "toml")
    assert parse_settings(tmp_path, text).energy.controls.modes["Force charge"] == "charge"
