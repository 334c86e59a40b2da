"""The manual's examples work as written."""

import re
import shutil

from hassay.project.settings import parse_settings
from support import EXAMPLE, ROOT, assert_all_pass, write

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
    examples = blocks("yaml", "README.md", "tests.md")
    write(tmp_path, {f"tests/{number}.test.yaml": text for number, text in enumerate(examples)})
    write(tmp_path, {"tests/test_manual.py": blocks("python", "tests.md")[0]})
    report = warm.test(tmp_path)
    assert_all_pass(report)
    assert len(report.tests) == 5


def test_the_example_settings_parse(tmp_path):
    assert parse_settings(tmp_path, blocks("toml", "settings.md")[0]).rules["yaml-style"] == "off"


def test_every_link_between_pages_leads_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    ]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []
