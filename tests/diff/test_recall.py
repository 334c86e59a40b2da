"""A small sample of benchmarks/diff_recall.py."""

from importlib import import_module
from random import Random

import pytest

from hassay.project.project import Project
from support import EXAMPLE, LATEST, ROOT


@pytest.fixture
def recall(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("diff_recall")


def test_changes_show_and_rewordings_do_not(recall, pool):
    project, chance = Project(EXAMPLE, LATEST), Random(0)
    changes = recall.sample(recall.changes(project, chance), 6, chance)
    rewordings = recall.sample(recall.rewordings(project), 4, chance)
    assert len({edit.kind for edit in changes}) == 6
    for edits, is_shown in ((changes, True), (rewordings, False)):
        verdicts = list(recall.judge(project, edits, pool))
        assert [str(one.edit) for one in verdicts if one.is_shown != is_shown] == []
        assert len(verdicts) == len(edits)
