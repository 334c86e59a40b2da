"""Which blueprints someone else wrote."""

import re
from functools import cache
from pathlib import Path

from hassay.base.git import git
from hassay.logic.routines import Routine
from hassay.project.project import Project
from hassay.source.nodes import Node

_ON_GITHUB = re.compile(r"github(?:usercontent)?\.com[/:]([\w-]+)/", re.IGNORECASE)


def third_party_blueprint(project: Project, routine: Routine) -> Node | None:
    """Home Assistant writes a `source_url` on import. An author's own names their own account."""
    path = routine.source["use_blueprint"]["path"].text
    blueprint = project.configuration.blueprints.get(f"{routine.domain}/{path}")
    if not blueprint or not (url := blueprint["blueprint"]["source_url"].text):
        return None
    author = _account_in(url)
    return None if author and author == _own_account(project.root) else blueprint


@cache
def _own_account(root: Path) -> str | None:
    if not (root / ".git").exists():
        return None
    return _account_in(git(root, "remote", "get-url", "origin").stdout.decode(errors="replace"))


def _account_in(url: str) -> str | None:
    return found[1].lower() if (found := _ON_GITHUB.search(url)) else None
