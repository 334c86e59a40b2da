"""Makes the edits that findings carry: all of them, or none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from difflib import unified_diff
from pathlib import Path

from hassay.base.errors import CannotRun
from hassay.base.files import write_together
from hassay.base.wording import count
from hassay.findings.edits import Edit, apply_edits
from hassay.privacy.masking import mask_diff
from hassay.project.project import Project
from hassay.report.model import Report
from hassay.source.problems import Skip

_MOST_ROUNDS = 5  # mending one fault can bring another to light


def fix(project: Project, load: Callable[[], Project], check: Callable[[], Report]) -> Report:
    """`check` is of the project, or of what `load` last read. The report is of what is left."""
    project.require_folder("--fix")
    report, made = check(), 0
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    for _ in range(_MOST_ROUNDS):
        edits = _by_file(project, report)
        if not edits:
            break
        old = {name: _as_stored(project, name) for name in edits}
        new = {name: apply_edits(old[name], edits[name]) for name in edits}
        if why := _why_not_loading(project, new):
            report.skipped.append(Skip("--fix", f"the result would not load: {why}"))
            break
        write_together({_path(project, name): text.encode() for name, text in new.items()})
        before, after = old | before, after | new
        made += sum(map(len, edits.values()))
        project = load()
        report = check()
    done = f"Made {count(made, 'edit')} in {count(len(after), 'file')}" if made else "Made no edit"
    report.summary[:0] = [*_diff(before, after), done]
    return report


def _by_file(project: Project, report: Report) -> dict[str, set[Edit]]:
    edits: dict[str, set[Edit]] = defaultdict(set)
    names: dict[Path, str] = {}
    for edit in (edit for finding in report.findings for edit in finding.edits):
        # Links may give one file two names.
        name = names.setdefault(_path(project, edit.file), edit.file)
        edits[name].add(Edit(name, edit.line, edit.column, edit.end_column, edit.text))
    return edits


def _path(project: Project, name: str) -> Path:
    """A link stays a link."""
    return (project.root / name).resolve()


def _as_stored(project: Project, name: str) -> str:
    try:
        text = _path(project, name).read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        text = None
    if text is None or project.sources.texts.get(name, _as_read(text)) != _as_read(text):
        raise CannotRun(f"{name}: it changed while it was being checked; run --fix again")
    return text


def _as_read(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _why_not_loading(project: Project, texts: dict[str, str]) -> str | None:
    """Tried in memory, before anything is written."""

    def with_texts(changed: Project) -> None:
        changed.sources.texts |= {name: _as_read(text) for name, text in texts.items()}

    try:
        changed = Project(project.root, project.ha_version, project.settings, with_texts)
        changed.require_loaded()
    except CannotRun as error:
        return str(error)
    return next(
        (f"it would have a new {fault}" for fault in _faults(changed) - _faults(project)), None
    )


def _faults(project: Project) -> Counter[str]:
    faults = Counter({rule: len(found) for rule, found in project.sources.problems.items()})
    analyses = project.references.templates.values()
    return faults + Counter("template-error" for analysis in analyses if analysis["error"])


def _diff(before: dict[str, str], after: dict[str, str]) -> Iterator[str]:
    for name in sorted(after):
        old, new = _as_read(before[name]), _as_read(after[name])
        lines = unified_diff(old.split("\n"), new.split("\n"), name, name, n=0, lineterm="")
        yield from mask_diff(list(lines), old, new)
