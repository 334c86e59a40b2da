"""Writes the scaffold's files, and overwrites none."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import yaml

from hassay.base.errors import CannotRun
from hassay.base.files import write_whole
from hassay.base.git import git
from hassay.deploy.session import PARTS
from hassay.environments.releases import require_supported
from hassay.project.project import Project
from hassay.project.settings import SETTINGS_FILE
from hassay.scaffold.dummies import dummy_secrets
from hassay.scaffold.source import own_source, requirement
from hassay.source.secrets import SECRETS_FILE

# For a repository that shows no version: the newest that hassay is tested on.
_ASSUMED_VERSION = "2026.12.2"
_REQUIREMENTS = "requirements-hassay.txt"
_SCRIPTS = ("hassay.sh", "test.sh", "refresh-entity-snapshot.sh")
_WORKFLOWS = ("ci.yml", "snapshot.yml")
_NEXT = """
Next:
  1. With HA_URL and HA_TOKEN set, `{run} snapshot`, then `{run} test`.
  2. On GitHub, make an environment called `home` that only {branch} may deploy to, with the secrets
     HA_URL, HA_TOKEN, HA_SSH, HA_SSH_KEY and HA_SSH_KNOWN_HOSTS. See hassay's docs/ci.md."""


def create(root: Path, runner: str, version: str | None, source: str | None) -> Iterator[str]:
    """Gives the lines to tell the user."""
    project = Project(root)
    root, paths = project.root, project.settings.paths
    known_version = version or project.ha_version
    require_supported(known_version or _ASSUMED_VERSION)
    top = Path(_ask_git(root, "rev-parse", "--show-toplevel") or root).resolve()
    branch = _main_branch(root)
    folder = "" if top == root else root.relative_to(top).as_posix()
    for name in (name for name in (branch, folder) if "${{" in name):
        raise CannotRun(f"{name}: a workflow would run this name as an expression; rename it")
    has_requirement = (root / _REQUIREMENTS).exists() and not source
    values = {
        "version": known_version or _ASSUMED_VERSION,
        "runner": runner,
        "config": paths.config,
        "source": "" if has_requirement else requirement(source or own_source()),
        "secrets": _as_yaml(dummy_secrets(project)),
        "folder": folder,
        "branch": branch,
        "branch_pattern": re.sub(r"[+!]", r"\\\g<0>", branch),
        "test": _command(root, "test.sh", "test"),
        "snapshot": _command(root, "refresh-entity-snapshot.sh", "snapshot"),
        "ref": f"refs/heads/{branch}".replace("'", "''"),
        "parts": PARTS,
        "uses_lfs": any(_mentions(place / ".gitattributes", "filter=lfs") for place in (top, root)),
        **_first_test(project),
    }
    templates = {
        root / SETTINGS_FILE: SETTINGS_FILE,
        root / paths.secrets: "ci_secrets.yaml",
        root / paths.allowlist: "entities_allow.txt",
        root / paths.tests / "first.test.yaml": "first.test.yaml",
        root / "Makefile": "Makefile",
        root / _REQUIREMENTS: _REQUIREMENTS,
        **{root / "scripts" / name: name for name in _SCRIPTS},
        **{top / ".github" / "workflows" / name: name for name in _WORKFLOWS},
        # Any other name for it would be hidden by this one.
        next(root.glob(".yamllint.y*ml"), root / ".yamllint"): "yamllint",
    }
    engine = _template_engine()
    texts = {
        path: engine.get_template(f"{t}.jinja").render(values) for path, t in templates.items()
    }
    written = set()
    for path, text in texts.items():
        name = project.sources.name(path)
        if _write_new(path, name, text):
            written.add(name)
        yield f"wrote {name}" if name in written else f"kept {name}, which exists"
    if SETTINGS_FILE in written and not known_version:
        yield f"\nha_version in {SETTINGS_FILE} is a guess; set it to the version that you run."
    if SETTINGS_FILE not in written and runner not in ("local", project.settings.runner):
        yield f'\nTo use the official image, add runner = "{runner}" to {SETTINGS_FILE}.'
    for name in (name for name in _WORKFLOWS if _is_foreign(top / ".github" / "workflows" / name)):
        yield f"\nYour {name} does not run hassay. Rename it, and run init again."
    if _REQUIREMENTS in written and "file://" in texts[root / _REQUIREMENTS]:
        yield f"\n{_REQUIREMENTS} names a place on this machine. For CI, put a git URL there."
    unignored = _ask_git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in (name for name in unignored.split("\0") if Path(name).name == SECRETS_FILE):
        yield f"\ngit does not ignore {name}. If it holds real secrets, keep it out of commits."
    yield _NEXT.format(branch=branch, run="hassay" if _is_foreign(root / "Makefile") else "make")


def _mentions(path: Path, word: str) -> bool:
    return path.is_file() and word.encode() in path.read_bytes()


def _is_foreign(path: Path) -> bool:
    return path.exists() and not _mentions(path, "hassay")


def _command(root: Path, script: str, command: str) -> str:
    """A script of the user's own that has this name would pass in CI without running hassay."""
    is_foreign = _is_foreign(root / "scripts" / script)
    return f"sh scripts/hassay.sh {command}" if is_foreign else f"sh scripts/{script}"


def _first_test(project: Project) -> dict[str, str]:
    for domain in ("automation", "script"):
        if any(routine.domain == domain for routine in project.routines):
            loaded = f"states.{domain} | selectattr('state', 'in', ['on', 'off']) | list"
            return {
                "test_name": f"the home starts with its {domain}s loaded",
                "template": "{{ " + loaded + " | count > 0 }}",
            }
    return {"test_name": "the home starts", "template": "{{ has_value('zone.home') }}"}


def _ask_git(root: Path, *arguments: str) -> str:
    return os.fsdecode(git(root, *arguments).stdout).strip()


def _main_branch(root: Path) -> str:
    default = _ask_git(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    branches = _ask_git(root, "branch", "--format=%(refname:short)").split()
    usual = next((name for name in ("main", "master") if name in branches), None)
    current = _ask_git(root, "branch", "--show-current")
    return default.removeprefix("origin/") or usual or current or "main"


def _as_yaml(values: dict[str, Any]) -> str:
    return yaml.safe_dump(values, allow_unicode=True).rstrip() if values else "# name: value"


def _template_engine() -> jinja2.Environment:
    """Its marks differ from Jinja's usual ones, which workflows and tests use themselves."""
    engine = jinja2.Environment(
        "<%",
        "%>",
        "<<",
        ">>",
        "<#",
        "#>",
        loader=jinja2.PackageLoader(__package__),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    engine.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)
    return engine


def _write_new(path: Path, name: str, text: str) -> bool:
    if path.exists() or path.is_symlink():
        return False
    write_whole(path, text, name)
    if path.suffix == ".sh":
        path.chmod(0o755)
    return True
