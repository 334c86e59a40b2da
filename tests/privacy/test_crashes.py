"""A fault in hassay, or an output that cannot be written, is one line and exit status 2."""

import platform
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from command_tree import commands
from hassay import __version__
from hassay.base.errors import Crash
from hassay.cli import main
from hassay.project.project import Project
from support import LATEST, write

HOME = {
    "hassay.toml": f'ha_version = "{LATEST}"',
    "configuration.yaml": "rest_command: {a: {url: !secret address}}",
    "secrets.yaml": "address: plantedSecret",
}


def log_named_in(message):
    (path,) = re.findall(r"attach (\S+)$", message)
    return Path(path).read_text()


@pytest.mark.parametrize("name", commands())
def test_a_crash_in_any_command_leaves_a_masked_log(name, tmp_path, monkeypatch):
    def crash(**options):
        project = Project(write(tmp_path, HOME))
        raise KeyError(project.configuration.root.plain(), {"local_key": "planted" + "Inline"})

    command = commands()[name]
    monkeypatch.setenv("HASSAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(command, "callback", crash)
    monkeypatch.setattr(command, "params", [click.Option(["--unused"])])
    done = CliRunner().invoke(main, [*name.split(), "--unused", "x"])
    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "a bug in hassay: KeyError." in done.stderr
    log = log_named_in(done.stderr)
    assert "in crash\n" in log and "{'url': '***'}}}, {'local_key': ***}" in log
    assert not re.search("planted[SI]", log + done.stderr)


def test_the_log_has_the_versions_and_the_engines_traceback(tmp_path, monkeypatch):
    def crash(*arguments, **options):
        raise Crash("TypeError in the engine", "Traceback\nTypeError: not plantedSecret")

    monkeypatch.setenv("HASSAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("hassay.check.run.check", crash)
    done = CliRunner().invoke(main, ["check", str(write(tmp_path, HOME)), "--tier", "0"])
    assert done.exit_code == 2 and "Traceback" not in done.output
    log = log_named_in(done.stderr)
    assert "TypeError: not ***" in log
    for version in (__version__, platform.python_version(), platform.platform(), LATEST):
        assert version in log.partition("Command:")[0]


def test_a_log_that_cannot_be_written_is_said_to_be_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("HASSAY_CACHE", str(write(tmp_path, {"file": ""}) / "file"))
    monkeypatch.setattr(commands()["schema"], "callback", lambda: 1 / 0)
    done = CliRunner().invoke(main, ["schema"])
    assert done.exit_code == 2 and "ZeroDivisionError. There is no log" in done.stderr


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("check --tier 0 --format json >/dev/full", "No space left on device"),
        ("explain >/dev/full", "No space left on device"),
        ("--help >/dev/full", "No space left on device"),
        ("schema >&-", "it is closed"),
    ],
)
def test_an_output_that_cannot_be_written(tmp_path, words, why):
    command = ["sh", "-c", f'"$0" -m hassay {words}', sys.executable]
    done = subprocess.run(command, cwd=write(tmp_path, HOME), capture_output=True, text=True)
    expected = f"hassay: standard output cannot be written: {why}\n"
    assert (done.returncode, done.stderr) == (2, expected)
