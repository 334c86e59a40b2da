"""What every command shares: help, the version, colour and completion. And pytest beside it."""

import os
import pty
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import click
import pytest

from command_tree import commands
from hassay import __version__
from hassay.cli import _saving
from hassay.project.project import Project
from support import LATEST, ROOT, hassay, outcomes, require, small_home, write

PATH = f"{Path(sys.executable).parent}:{os.environ['PATH']}"


def documented(shell):
    page = (ROOT / "docs/install.md").read_text()
    return next(row for row in page.splitlines() if f"{shell}_source" in row).split("`")[-2]


@pytest.mark.parametrize("arguments", [["explain"], ["cache"], ["check", "--tier", "0"]])
def test_a_reader_that_leaves_early_changes_no_status(tmp_path, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "hassay", *arguments]
    variables = {**os.environ, "HASSAY_CACHE": str(tmp_path / "cache")}
    done = subprocess.run(
        command, cwd=small_home(tmp_path), env=variables, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_help_and_the_version_import_no_library_but_click():
    assert hassay("--version").out == f"hassay, version {__version__}\n"
    run = hassay("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert all(f"\n  {name} " in run.out for name in ("cache", "check", "verify-grafana"))
    imported = {line.split()[-1].split(".")[0] for line in run.err.splitlines()}
    installed = {name for name in imported - sys.stdlib_module_names if name[0] != "_"}
    assert installed - {"package", "sitecustomize", "usercustomize", "org"} == {"click", "hassay"}
    assert not imported & {"asyncio", "subprocess", "sqlite3", "ssl"}


def test_help_has_every_command_by_job_with_the_commonest_first():
    listed = re.findall(r"(?m)^  ([a-z][a-z-]+)  +[A-Z].*[^.]\.$", hassay("--help").out)
    modules = {path.stem.replace("_", "-") for path in (ROOT / "src/hassay/cli").glob("[a-z]*.py")}
    assert listed[:3] == ["check", "test", "diff"]
    assert sorted(listed) == sorted(modules - {"common"})


def test_an_option_is_typed_alike_in_every_command():
    forms = defaultdict(set)
    for command in commands().values():
        for option in (p for p in command.params if isinstance(p, click.Option)):
            names = tuple(name for name in option.opts if not name.startswith("--random-"))
            forms[names[0]].add((names, option.is_flag, option.metavar))
    assert {name: found for name, found in forms.items() if len(found) > 1} == {}
    assert {"--save-tests", "--jobs", "--format"} <= set(forms)


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("home --save-tests", "home/tests/check"),
        ("--save-tests home", "home/tests/check"),
        ("home --save-tests out", "out"),
    ],
)
def test_tests_are_saved_among_the_homes_own_unless_a_folder_is_named(
    tmp_path, monkeypatch, line, folder
):
    home = small_home(tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    with commands()["check"].make_context("check", line.split()) as context:
        directory, asked = context.params["directory"], context.params["save_tests"]
        assert directory == Path("home")
        assert _saving.folder(asked, directory, Project(home)) == Path(folder)


def test_no_color_turns_colour_off_on_a_terminal(tmp_path):
    home = write(tmp_path, {"configuration.yaml": "script: [unclosed"})

    def shown(value):
        ours, theirs = pty.openpty()
        command = [sys.executable, "-m", "hassay", "check", home, "--tier", "0"]
        subprocess.run(command, stdout=theirs, env={**os.environ, "NO_COLOR": value})
        text = os.read(ours, 10_000)
        os.close(ours), os.close(theirs)
        assert b"yaml-syntax" in text
        return text

    assert b"\x1b[" in shown("")
    assert b"\x1b" not in shown("1")


def test_bash_completes_commands_options_choices_and_rules():
    script = f"""{documented("bash")}
    offer() {{
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
        $(complete -p hassay | sed 's/.*-F //') && echo "${{COMPREPLY[*]}}"
    }}
    offer hassay c; offer hassay cache prune --d; offer hassay check --format j
    offer hassay explain unknown-en"""
    done = subprocess.run(
        [require("bash"), "-c", script], env={"PATH": PATH}, capture_output=True, text=True
    )
    expected = ["cache check", "--days --dry-run", "json junit", "unknown-entity"]
    assert done.stdout.splitlines() == expected, done.stderr


@pytest.mark.parametrize(("shell", "sign"), [("zsh", "#compdef hassay"), ("fish", "complete ")])
def test_other_shells_get_their_script(shell, sign):
    assert f"_HASSAY_COMPLETE={shell}_source hassay" in documented(shell)
    variables = {"PATH": PATH, "_HASSAY_COMPLETE": f"{shell}_source"}
    assert sign in subprocess.check_output(["hassay"], env=variables, text=True)


UNRELATED = {
    "configuration.yaml": "server: {port: 80}\n",
    "tests/alerts.test.yaml": "rule_files: [alerts.yaml]\ntests: []\n",
    "conftest.py": """
        import pytest

        def pytest_addoption(parser):
            parser.addoption("--ha-version", default="theirs")

        @pytest.fixture
        def home():
            return "theirs"
        """,
    "tests/test_theirs.py": """
        import sys

        def test_theirs(home, request):
            assert home == request.config.getoption("--ha-version") == "theirs"
            assert "hassay.testing.plugin" in sys.modules
            assert not {"pydantic", "yaml", "click", "hassay.project"} & set(sys.modules)
        """,
}


def test_pytest_in_an_unrelated_project_is_left_alone(tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error", "-p", "no:hypothesispytest"]
    done = subprocess.run(command, cwd=write(tmp_path, UNRELATED), capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith("1 passed in"), done.stdout + done.stderr


def test_pytest_finds_the_yaml_tests_of_a_home_that_has_no_settings(tmp_path):
    tests = "tests: [{name: mine, steps: [{expect_calls: []}]}]"
    write(tmp_path, {"configuration.yaml": "\ufeffsun:\r\n", "tests/a.test.yaml": tests})
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "--ha-version", LATEST]
    assert "a.test.yaml::mine" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_a_misspelt_marker_fails_its_test_and_others_are_let_be(tmp_path, warm):
    marks = ["hom('2026-01-01')", "start(at='2026-01-01')", "given({})", "slow", "timeout(9)"]
    tests = (
        f"@pytest.mark.{m}\ndef test_{m.split('(')[0]}(home): assert home.now\n" for m in marks
    )
    small_home(tmp_path, {"tests/test_marks.py": "import pytest\n" + "".join(tests)})
    told = {name: text.split(";")[0] for name, text in outcomes(warm.test(tmp_path)).items()}
    assert told == {
        **{f"test_{n}": f"there is no marker called {n}" for n in ("hom", "start", "given")},
        "test_slow": "passed",
        "test_timeout": "passed",
    }
