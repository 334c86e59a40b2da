"""The manual's examples work as written."""

import re
import shutil
import tomllib

import click
import yaml

from hassay.cli import main
from hassay.project.settings import parse_settings
from support import (
    EXAMPLE,
    ROOT,
    findings,
    hassay,
    outcomes,
    places,
    small_home,
    write,
)

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, *names):
    texts = [page.read_text() for page in PAGES if page.name in names]
    return [
        block for text in texts for block in re.findall(rf"```{language}\n(.*?)```", text, re.S)
    ]


def test_the_example_tests_pass_on_the_example_home(tmp_path, warm):
    shutil.copytree(
        EXAMPLE,
        tmp_path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("*.test.yaml", "test_*.py"),
    )
    for number, text in enumerate(blocks("yaml", "README.md", "tests.md")):
        named = re.match(r"# (\S+\.yaml)\n", text)
        write(tmp_path, {named[1] if named else f"tests/{number}.test.yaml": text})
    failing = """
    tests:
      - name: too bright
        given: {sensor.hall_illuminance: 300}
        steps: [{set: {binary_sensor.hall_motion: on}}, {expect: {light.hall: on}}]
    """
    files = {
        "tests/test_manual.py": blocks("python", "tests.md")[0],
        "tests/failing.test.yaml": failing,
        "tests/fixtures/entities_allow.txt": "calendar.bins\ntodo.chores",
    }
    results = outcomes(warm.test(write(tmp_path, files)))
    assert results.pop("too bright") + "\n" == blocks("text", "tests.md")[0]
    assert set(results.values()) == {"passed"}, results
    assert len(results) >= 11


def test_the_example_settings_parse(tmp_path):
    assert parse_settings(tmp_path, blocks("toml", "settings.md")[0]).rules["yaml-style"] == "off"


def test_the_readmes_finding_is_what_hassay_prints(tmp_path):
    package = """\
    automation:
      - alias: Dusk
        triggers: {trigger: sun, event: sunset}
        conditions: "{{ states('sensor.house_power') > 3000 }}"
        actions: {action: light.turn_on, entity_id: light.hall}
    """
    home = small_home(tmp_path, {"packages/dusk.yaml": package})
    assert blocks("text", "README.md")[0] in hassay("check", home, "--tier", "0,2,3").out


def test_the_example_rule_and_ignore_comment_work(tmp_path):
    step = {"action": "lock.unlock", "target": {"entity_id": "lock.front_door"}}
    files = {
        "hassay.toml": 'rule_files = ["mine.py"]',
        "mine.py": blocks("python", "own-rules.md")[0],
        "packages/a.yaml": yaml.dump({"script": {"open": {"sequence": [step]}}}),
        "packages/b.yaml": "script:\n  tree:\n    sequence:\n      action: light.turn_on\n      "
        + blocks("yaml", "check.md")[0],
    }
    assert places(findings(small_home(tmp_path, files))) == [("no-unlock", "packages/a.yaml", 4)]


def test_the_example_stress_test_fails_on_the_fault_that_it_is_for(tmp_path, warm):
    report = warm.test(small_home(tmp_path, {"tests/a.test.yaml": blocks("yaml", "stress.md")[0]}))
    assert [test.outcome for test in report.tests] == ["failed"]
    assert "light.porch" in report.tests[0].message


def test_every_command_and_option_in_the_manual_exists():
    quoted = r"(?:^ *|`|\$ |=\S+ )hassay ((?:[^`#\n\\]|\\\n|\n +(?=\[))+)"
    texts = (re.findall(r"```(?:sh)?\n.*?```|`[^`]+`", page.read_text(), re.S) for page in PAGES)
    lines = [line for code in texts for part in code for line in re.findall(quoted, part, re.M)]
    assert len(lines) > 50
    for line in lines:
        command, context, words = main, click.Context(main), line.split()
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(context, words.pop(0))
            assert command, line
        known = {name for option in command.get_params(context) for name in option.opts}
        assert {*re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(words))} <= known, line


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    links = [
        (page.parent / file if file else page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    ]
    assert len(links) > 20
    assert [file for file, _ in links if not file.exists()] == []
    assert [(file.name, name) for file, name in links if name and name not in anchors(file)] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text()))
    assert linked == {page.name for page in PAGES[1:]}


def test_the_architecture_page_agrees_with_the_contract_and_the_code():
    page = (ROOT / "docs" / "architecture.md").read_text()
    table = page.partition("\n## ")[0]
    rows = [re.findall(r"`(\w+)`", row) for row in re.findall(r"(?m)^\| (`.*?) \|", table)]
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    assert rows == [re.findall(r"\w+", layer) for layer in layers]
    modules = re.findall(r"`([\w/]+\.py)`", page)
    assert modules and not [m for m in modules if not (ROOT / "src" / "hassay" / m).is_file()]
