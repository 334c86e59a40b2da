"""No file of tests is passed over in silence, and nothing else is taken for one."""

import pytest

from hassay.testing.discovery import find_tests
from support import outcomes, write

YAML = "tests:\n  - {name: bad, steps: [{expect: {input_boolean.a: on}}]}\n"
PYTHON = 'def test_x(home):\n    home.expect("input_boolean.a", "on")\n'
YAML_NAMES = """c.test.yaml.txt D.TEST.YAML a.Test.yaml a.test.YML a_test.yaml a.tests.yaml
    a-test.yml test_a.yaml test.yaml lights.yaml a.test.yam a.test.ymal a.test
    a.test.txt a.test.json
    a.spec.yaml a.yaml.test a.test_yaml fixtures/a.yaml"""
PYTHON_NAMES = """lights.test.py Test_a.py test_a.PY test_a.py.txt tests.py test-a.py a_tests.py
    testlights.py lights.py test_a"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, YAML) for name in YAML_NAMES.split()),
        *((name, PYTHON) for name in PYTHON_NAMES.split()),
        ("a.test.yaml ", YAML),
        ("a (1).test copy.yaml", YAML),
        ("a_test.yaml", YAML.encode("utf-16")),
        ("a_test.yaml", "- name: a\n  steps:\n    - expect: {a.b: on}"),
        ("a.yaml", '{"tests": [{"name": "a", "steps": []}]}'),
        ("a.yaml", "\ufeff" + YAML),
        ("tests.py", "class TestA:\n    def test_a(self):\n        assert 0"),
    ],
)
def test_a_near_miss_is_refused(tmp_path, name, content):
    found = find_tests(write(tmp_path, {name: content}))
    assert (list(found.refused), found.yaml, found.python) == ([tmp_path / name], [], [])


def test_fixtures_data_and_backups_are_let_be(tmp_path):
    backups = "a.test.yaml~ a.test.yaml.bak a.test.yaml.orig .a.test.yaml.swp #a.test.yaml#"
    files = {
        **dict.fromkeys([*backups.split(), "._a.test.yaml", "a.test.yaml.disabled"], YAML),
        ".history/a.test_2026.yaml": YAML,
        "test_a.py.bak": PYTHON,
        "README.md": YAML + PYTHON,
        "testing.md": YAML + PYTHON,
        "conftest.py": "def test_data(home): ...",
        "helpers.py": "def test_data(): ...\ndef check(home): ...",
        "shared_tests.py": PYTHON,
        "test_b.py": "from shared_tests import *",
        "fixtures/test_data.yaml": "tests: [1, 2]",
        "fixtures/latest.yaml": "steps: 3\nexpected: 4",
        "fixtures/ci.yml": "jobs:\n  test:\n    steps: []",
        "fixtures/test_entities.txt": "light.hall",
        "fixtures/test.png": bytes(range(256)),
        "env/pyvenv.cfg": "",
        "env/test_theirs.py": PYTHON,
    }
    write(tmp_path, files)
    (tmp_path / ".#a.test.yaml").symlink_to("user@host.123")
    found = find_tests(tmp_path)
    assert (found.refused, found.yaml, found.python) == ({}, [], [tmp_path / "test_b.py"])


def test_tests_behind_links_run_once_and_a_broken_link_fails(tmp_path, warm):
    write(tmp_path, {"shared/b.test.yaml": YAML, "shared/test_linked.py": PYTHON})
    files = {"configuration.yaml": "input_boolean:\n  a:\n", "tests/own/a.test.yaml": YAML}
    home = write(tmp_path / "home", files)
    links = {"linked": "../../shared", "twice": "linked", "alias": "own", "up": "..", "gone": "no"}
    for name, target in links.items():
        (home / "tests" / name).symlink_to(target)
    report = warm.test(home)
    assert sorted(test.file for test in report.tests if test.outcome == "failed") == [
        "tests/gone",
        "tests/linked/b.test.yaml",
        "tests/linked/test_linked.py",
        "tests/own/a.test.yaml",
    ]
    assert 'expected "on"' in outcomes(report)["test_x"]
