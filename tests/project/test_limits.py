"""Input past a stated limit is refused by name, within caps on processor time and memory."""

import os
import resource
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from hassay.cli import main
from site_under_test import commit
from support import small_home

HUGE = 5_000_000_000  # a sparse file of this size
FIXTURES = "tests/fixtures"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
LARGE = f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 1000}]"
FAN_OUT = {f"i{n}.yaml": f"- !include i{n + 1}.yaml\n" * 9 for n in range(12)} | {"i12.yaml": "x"}
CHAIN = {f"i{n}.yaml": f"!include i{n + 1}.yaml" for n in range(2000)}
DEEP = "[" * 100_000
HEADER = "entity_id,state,last_changed\n"
VALUES = "with its aliases and includes expanded"
LEVELS = "nested too deeply: the limit is 100 levels"


def cases(rows, uses, value):
    steps = f"[{{fire: {{event_type: e, data: {{a: [{'<x>, ' * uses}]}}}}}}, {{expect_calls: []}}]"
    return f"tests: [{{name: t, steps: {steps}, cases: [{f'{{x: {value}}}, ' * rows}]}}]"


def template(text):
    return {"packages/t.yaml": {"template": [{"sensor": {"name": "T", "state": text}}]}}


def capped(folder, *arguments):
    """In a fork, which spares each case the imports. Its allowance is on top of what it has."""
    log = folder / "log"
    if not (child := os.fork()):
        status = 99
        try:
            pages = int(open("/proc/self/statm").read().split()[5])  # noqa: PTH123, SIM115
            memory = pages * resource.getpagesize() + (300 << 20)
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
            with log.open("w") as file, redirect_stdout(file), redirect_stderr(file):
                main([*map(str, arguments)])
        except SystemExit as end:
            status = end.code
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), log.read_text()


def home(folder, files):
    """A pair is the start of a file, and its size."""
    pairs = {n: ("", v) if v is HUGE else v for n, v in files.items()}
    small_home(folder, {n: v[0] if isinstance(v, tuple) else v for n, v in pairs.items()})
    for name, value in pairs.items():
        if isinstance(value, tuple):
            os.truncate(folder / name, value[1])
    return folder


pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning"),
]


@pytest.mark.parametrize(
    "name",
    [
        *("scripts.yaml", "secrets.yaml", "hassay.toml", "lovelace/a.json", "grafana/a.json"),
        *("custom_templates/a.jinja", f"{FIXTURES}/baseline.json", f"{FIXTURES}/snapshot.json"),
        *(f"{FIXTURES}/entities.txt", f"{FIXTURES}/entities_allow.txt"),
    ],
)
def test_a_huge_file(tmp_path, name):
    status, text = capped(tmp_path, "check", home(tmp_path, {name: HUGE}), "--tier", "0")
    assert status == 2
    assert f"{name}: the file is too large: 5,000.0 MB" in text


REFUSED = {
    "aliases": ({"scripts.yaml": BOMB}, f"scripts.yaml:7: {VALUES}"),
    "includes": ({"scripts.yaml": "!include i0.yaml", **FAN_OUT}, VALUES),
    "a chain of includes": ({"scripts.yaml": "!include i0.yaml", **CHAIN}, LEVELS),
    "deep YAML": ({"scripts.yaml": f"a: {DEEP}"}, f"scripts.yaml:1: {LEVELS}"),
    "aliases in secrets": ({"secrets.yaml": BOMB}, f"secrets.yaml:7: {VALUES}"),
    "includes in secrets": (
        {"secrets.yaml": "latitude:\n" + "- !include b.yaml\n" * 10_000, "b.yaml": "- x\n" * 9999},
        VALUES,
    ),
    "uses of a secret": (
        {f"{FIXTURES}/ci_secrets.yaml": LARGE, "scenes.yaml": "- !secret b\n" * 10_000},
        VALUES,
    ),
    "a deep dashboard": ({"lovelace/home.json": DEEP}, f"home.json:1: {LEVELS}"),
    "a deep baseline": ({f"{FIXTURES}/baseline.json": DEEP}, "baseline.json: nested too deeply"),
    "a deep snapshot": ({f"{FIXTURES}/snapshot.json": DEEP}, "snapshot.json: nested too deeply"),
    "deep TOML": ({"hassay.toml": f"a = {DEEP}"}, f"hassay.toml: {LEVELS}"),
    "a dotted key": ({"hassay.toml": "a . 'b'." * 50_000 + "c = 1"}, f"hassay.toml: {LEVELS}"),
    "long TOML": ({"hassay.toml": "#\n" * 600_000}, "hassay.toml: the file is too large"),
    "a long number": ({"hassay.toml": "a = " + "9" * 9000}, "hassay.toml: invalid TOML"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_expands_or_nests_too_far(tmp_path, name):
    files, message = REFUSED[name]
    status, text = capped(tmp_path, "check", home(tmp_path, files), "--tier", "0")
    assert status == 2
    assert message in text


@pytest.mark.parametrize(
    "source",
    ["{{ " + "(" * 50_000, "{% if a %}" * 20_000, "{{ a" + ".b" * 20_000 + " }}"],
    ids=["brackets", "blocks", "attributes"],
)
def test_a_deep_template_is_a_finding(tmp_path, source):
    files = {"custom_templates/a.jinja": source}
    status, text = capped(tmp_path, "check", home(tmp_path, files), "--tier", "0,2,3")
    assert status == 1
    assert "nested too deeply" in text


TESTS = {
    "huge": (HUGE, "a.test.yaml: the file is too large"),
    "aliases": (BOMB, f"a.test.yaml:7: {VALUES}"),
    "deep": (f"tests: {DEEP}", f"a.test.yaml:1: {LEVELS}"),
    "rows": (cases(5000, 5000, 1), f"a.test.yaml:1: {VALUES}"),
    "uses of a row": (cases(1, 5000, [0] * 5000), f"a.test.yaml:1: {VALUES}"),
}


@pytest.mark.parametrize("name", TESTS)
def test_a_file_of_tests(tmp_path, name):
    content, message = TESTS[name]
    files = {"tests/a.test.yaml": content, "tests/other.yaml": HUGE}
    status, text = capped(tmp_path, "test", home(tmp_path, files), "--no-check")
    assert status == 2
    assert message in text


HISTORIES = {
    "no header": (HUGE, "lacks the History panel's header"),
    "one line": ((HEADER, HUGE), "h.csv:2: the row is too long: the limit is 100,000 characters"),
    "one row": (HEADER + '"\n",' * 1_000_000, "the row is too long"),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_a_history_file(tmp_path, name):
    content, message = HISTORIES[name]
    commit(small_home(tmp_path))
    history = home(tmp_path, {"h.csv": content}) / "h.csv"
    status, text = capped(tmp_path, "replay", tmp_path, "--history", history)
    assert status == 2
    assert message in text
