"""What a deploy asks before it sends: that the user may write, and that every test passes."""

import os
import shutil

import pytest

from hassay.deploy.checkout.payload import Payload
from site_under_test import FILES, commit, contents, staged_in
from support import LATEST, hassay, require, write

SETTINGS = f'ha_version = "{LATEST}"\n[deploy]\nfolder = "../live"\n'
FAILING = "tests: [{name: %s, steps: [{expect: {input_boolean.lamp: 'on'}}]}]"


@pytest.fixture
def repository(tmp_path):
    write(tmp_path / "live", FILES)
    files = {"hassay.toml": SETTINGS, "tests/fixtures/entities.txt": "sun.sun"}
    commit(tmp_path / "repository", {**FILES, **files, ".gitignore": "private/\n"})
    return tmp_path / "repository"


def test_the_gate_runs_every_test_that_the_test_command_runs(repository, tmp_path):
    python = "def test_in_python(home):\n    assert home.state('input_boolean.lamp') == WANTED\n"
    write(tmp_path, {"outside/a.test.yaml": FAILING % "folder", "b.test.yaml": FAILING % "file"})
    (repository / "tests/linked").symlink_to(tmp_path / "outside")
    (repository / "tests/loop").symlink_to(".")
    commit(repository, {"scripts.yaml": "{}"})
    (repository / "tests/link.test.yaml").symlink_to("../../b.test.yaml")
    untracked = {
        "tests/new.test.yaml": FAILING % "untracked",
        "tests/private/c.test.yaml": FAILING % "ignored",
        "tests/test_new.py": f"WANTED = 'on'\n{python}",
    }
    write(repository, untracked)
    ran = hassay("test", repository, "--format", "json").json["tests"]
    names = {test["name"] for test in ran if test["outcome"] == "failed"}
    assert names == {"folder", "file", "untracked", "ignored", "test_in_python"}
    run = hassay("deploy", repository, "--repair")
    assert run.status == 1 and "The checks or tests failed" in run.out
    assert [name for name in names if run.out.count(f"failed: {name}") != 1] == []
    assert contents(tmp_path / "live") == {name: text.encode() for name, text in FILES.items()}


def test_only_a_committed_file_excuses_a_finding(repository):
    write(repository, {"tests/fixtures/entities_allow.txt": "light.new", "tests/data.csv": "1"})
    with staged_in(repository) as (_, stage):
        assert contents(stage.root / "tests").keys() == {"fixtures/entities.txt", "data.csv"}


def test_the_copy_of_a_linked_snapshot_is_no_link(repository, tmp_path):
    """A deploy writes what the home has to it."""
    shutil.move(repository / "tests/fixtures", tmp_path / "fixtures")
    (repository / "tests/fixtures").symlink_to(tmp_path / "fixtures")
    commit(repository)
    with staged_in(repository) as (_, stage):
        copy = stage.root / "tests/fixtures/entities.txt"
        assert copy.read_text() == "sun.sun" and copy.resolve() == copy


def test_tests_among_the_configuration_bring_nothing_else_along(repository):
    commit(repository, {"hassay.toml": SETTINGS + '[paths]\ntests = "."'})
    drafts = {"packages/draft.yaml": "group:", "custom_components/mine/test_a.py": ""}
    write(repository, {**drafts, "new.test.yaml": FAILING % "new"})
    with staged_in(repository) as (_, stage):
        assert (stage.root / "new.test.yaml").exists()
        assert Payload(stage.project).files.keys() == FILES.keys()


def test_a_user_who_may_not_write_is_told_before_the_gate(repository, tmp_path):
    (tmp_path / "live").chmod(0o555)
    if os.geteuid() == 0:  # root's shell, without root's right to write anywhere
        limited = f'{require("setpriv")} --bounding-set=-dac_override {shutil.which("sh")} "$@"'
        (write(tmp_path / "bin", {"sh": f"#!/bin/sh\nexec {limited}"}) / "sh").chmod(0o755)
    path = f"{tmp_path}/bin:{os.environ['PATH']}"
    run = hassay("deploy", repository, "--repair", env={"PATH": path})
    assert run.status == 2 and "may not write there" in run.err and "tier" not in run.out
