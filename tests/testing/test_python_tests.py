"""A Python test checks something, ends in time, and never takes a crash for a failure."""

import subprocess
import sys

import pytest

from hassay.base.errors import Crash
from hassay.testing.run import TestRun as Outcome
from hassay.testing.run import run_tests
from support import LATEST, outcomes, write

HOME = {
    "hassay.toml": f'ha_version = "{LATEST}"\ntest_timeout = 30',
    "configuration.yaml": "input_boolean:\n  a:\n",
}
HASTY = {**HOME, "hassay.toml": f'ha_version = "{LATEST}"\ntest_timeout = 0.5'}

CHECKS = """
import unittest
from unittest import mock

import pytest
from helpers import assert_nothing, is_one

def test_yes_assert(): assert 1 + 1 == 2
def test_yes_constant(): assert True
def test_yes_helper(): is_one(1)
def test_yes_loop_on_one_line():
    for n in [1]: assert n
def test_yes_raises():
    with pytest.raises(ZeroDivisionError):
        1 / 0
def test_yes_mock(): mock.Mock().assert_not_called()
def test_yes_spelt_out():
    if len("a") != 1:
        pytest.fail("wrong")
class TestOld(unittest.TestCase):
    def test_yes_unittest(self): self.assertEqual(1, 1)
    def test_no_unittest(self): self.id()

@pytest.fixture
def asserting():
    assert 1 + 1 == 2
def test_no_only_the_fixture(asserting): pass
def test_no_comparison(): 1 + 1 == 3
def test_no_empty_loop():
    for n in []: assert n
def test_no_branch():
    if len("a") == 2:
        assert False
def test_no_early_return():
    if len("a"):
        return
    assert False
def test_no_uncalled():
    def check():
        assert False
def test_no_raises_without_a_block(): pytest.raises(ValueError)
def test_yes_raises_as_a_call(): pytest.raises(ValueError, int, "a")
def test_no_tuple(): assert (False, "why")
def test_no_helper_in_name_only(): assert_nothing()
def test_no_library_asserts(tmp_path): (tmp_path / "a").write_text("")
"""
HELPERS = "def is_one(n):\n    assert n == 1\ndef assert_nothing():\n    pass\n"
WITH_A_HOME = """
def test_yes_expect(home): home.expect("input_boolean.a", "off")
def test_no_steps(home): home.set("input_boolean.a", "on")
def test_no_state(home): home.state("input_boolean.a") == "nonsense"
"""


def run_pytest(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-rA", "-p", "no:cacheprovider", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    return done.returncode, done.stdout + done.stderr


def test_a_test_passes_only_if_a_check_ran(tmp_path, warm):
    files = {"tests/test_checks.py": CHECKS + WITH_A_HOME, "tests/helpers.py": HELPERS}
    found = outcomes(warm.test(write(tmp_path, HOME | files)))
    assert len(found) == (CHECKS + WITH_A_HOME).count("def test_")
    for name, message in found.items():
        assert ("passed" if "test_yes" in name else "checks nothing") in message, name


def test_plain_pytest_has_the_same_rules_in_a_home_and_none_elsewhere(tmp_path):
    files = {
        "tests/test_checks.py": CHECKS,
        "tests/helpers.py": HELPERS,
        "tests/test_hangs.py": "import time\ndef test_no_end(): time.sleep(600)",
        "tests/lights.test.py": "def test_a(home): pass",
        "tools/test_tool.py": "def test_yes_not_the_homes(): pass",
    }
    write(tmp_path / "home", HASTY | files)
    write(tmp_path / "other", {"tests/test_other.py": "def test_yes_not_a_home(): pass"})
    lines = run_pytest(tmp_path)[1].splitlines()
    passed = [line for line in lines if line.startswith("PASSED")]
    failed = [line for line in lines if line.startswith("FAILED")]
    assert len(passed) == CHECKS.count("def test_yes") + 2 and "test_no" not in "".join(passed)
    assert len(failed) == CHECKS.count("def test_no") + 2


def test_tests_that_pytest_would_pass_over_fail(tmp_path, warm):
    files = {
        "tests/test_class.py": "class TestA:\n def __init__(s): ...\n def test_a(s): assert 0",
        "tests/test_slip.py": "def tset_a(home): assert 0",
        "tests/test_helpers.py": "def arrive(home): ...",
        "tests/test_uses.py": "from test_helpers import arrive\ndef test_b(): assert arrive",
    }
    found = outcomes(warm.test(write(tmp_path, HOME | files)))
    assert "has an __init__" in found.pop("TestA")
    assert "must start with test_" in found.pop("tests/test_slip.py")
    assert found == {"test_b": "passed"}


def test_checks_are_seen_while_another_tool_traces(tmp_path, warm):
    tests = "def test_yes(): assert len('a')\ndef test_no(): pass"
    before, tracer = sys.gettrace(), lambda *_: None
    sys.settrace(tracer)
    try:
        found = outcomes(warm.test(write(tmp_path, {**HOME, "tests/test_traced.py": tests})))
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(before)
    assert found["test_yes"] == "passed" and "checks nothing" in found["test_no"]


HANGS = """
import threading, time
import pytest

@pytest.fixture
def slow_start(): time.sleep(600)
@pytest.fixture
def slow_end():
    yield
    time.sleep(600)

def test_polls(home):
    while home.state("input_boolean.a") != "on":
        time.sleep(0.1)
def test_spins():
    while True: pass
def test_waits(): threading.Event().wait()
def test_swallows():
    while True:
        try:
            time.sleep(0.1)
        except:
            pass
def test_swallows_once():
    with pytest.raises(BaseException):
        time.sleep(600)
def test_set_up(slow_start): assert True
def test_torn_down(slow_end): assert True
def test_in_time(): assert True
"""


def test_whatever_hangs_fails_alone_at_the_time_limit(tmp_path, warm):
    files = {"tests/test_hangs.py": HANGS, "tests/test_import.py": "while True: pass"}
    found = outcomes(warm.test(write(tmp_path, HASTY | files)))
    assert found.pop("test_in_time") == "passed"
    assert len(found) == 8 and found["test_waits"].startswith("test_hangs.py:17: this ran past")
    for name, message in found.items():
        assert "time limit" in message, name


def test_a_conftest_that_hangs_is_stopped(tmp_path):
    files = {"tests/conftest.py": "while True: pass", "tests/test_a.py": "def test_a(): assert 1"}
    status, output = run_pytest(write(tmp_path, HASTY | files))
    assert status == pytest.ExitCode.USAGE_ERROR and "test_timeout" in output


CRASHES = """
import pytest
from hassay.base.errors import Crash

def test_before(): assert True
@pytest.mark.xfail
def test_crashes():
    try:
        raise Crash("the engine died")
    except Crash:
        assert False
def test_after(): assert True
"""


def test_a_crash_ends_the_run_and_keeps_the_results_so_far(tmp_path, warm):
    outcome = Outcome()
    write(tmp_path, {**HOME, "tests/test_crashes.py": CRASHES})
    with pytest.raises(Crash, match="the engine died"):
        run_tests(warm.engines(tmp_path), outcome=outcome)
    assert [(test.name, test.outcome) for test in outcome.results] == [("test_before", "passed")]
    status, output = run_pytest(tmp_path)
    assert status == 2 and "bug in hassay: the engine died" in output and "1 passed" in output


def test_another_project_keeps_its_data_options_and_fixture(tmp_path):
    files = {
        "pytest.ini": "[pytest]\nmarkers = scenario\npythonpath = .",
        "theirs.py": "import pytest\n@pytest.fixture\ndef home(): return 'theirs'",
        "tests/deep/conftest.py": """
            def pytest_addoption(parser):
                parser.addoption("--ha-version")
                parser.addoption("--snapshot-update", action="store_true")
        """,
        "tests/deep/test_m.py": """
            import pytest
            @pytest.mark.scenario
            def test_mine(home): assert home == "theirs"
        """,
        "configuration.yaml": "server: {port: 80}",
        "tests/a.test.yaml": "tests: [1]",
        "tests/data/case1/inputs.json": {},
        "tests/data/case1/outputs.json": {},
        "tests/scenarios/one/config.json": {},
        "tests/scenarios/two/scenario.json": {"environment": {"timezone": "UTC"}},
        "tests/scenarios/diagnostics.json": {},
    }
    options = ("-m", "scenario", "-p", "theirs", "-p", "no:syrupy")
    status, output = run_pytest(write(tmp_path, files), *options)
    assert status == 0 and "1 passed in" in output, output
