"""Makes the edits that findings carry: all of them, or none."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from difflib import unified_diff

from hassay.base.errors import CannotRun
from hassay.base.files import write_together
from hassay.base.wording import count, some
from hassay.findings.edits import Edit, apply_edits
from hassay.findings.model import Finding
from hassay.privacy.masking import mask_diff
from hassay.project.project import Project
from hassay.report.model import Report
from hassay.rules.analysis.former_ids import renamings
from hassay.source.problems import Skip

_MOST_ROUNDS = 5  # mending one fault can bring another to light


def fix(project: Project, load: Callable[[], Project], check: Callable[[], Report]) -> Report:
    """`check` is of the project, or of what `load` last read. The report is of what is left."""
    project.require_folder("--fix")
    report, made = check(), 0
    causes = {finding.cause for finding in report.findings}
    before: dict[str, str] = {}
    after: dict[str, str] = {}
    for _ in range(_MOST_ROUNDS):
        edits = _by_file(report.findings)
        for name in [name for name in edits if _is_read_only(project, name)]:
            left = count(len(edits.pop(name)), "edit")
            report.skipped.append(Skip(f"{left} in {name}", "the file is read-only"))
        if not edits:
            break
        old = {name: _as_stored(project, name) for name in edits}
        new = {name: apply_edits(old[name], edits[name]) for name in edits}
        if why := _why_not_loading(project, new):
            report.skipped.append(Skip("--fix", f"the result would not load: {why}"))
            break
        write_together({project.root / name: text.encode() for name, text in new.items()})
        before, after = old | before, after | new
        made += sum(map(len, edits.values()))
        try:
            project = load()
            report = check()
        except CannotRun as error:
            raise CannotRun(f"{some(sorted(after))} changed, and then: {error}") from error
    done = f"Made {count(made, 'edit')} in {count(len(after), 'file')}" if made else "Made no edit"
    report.summary[:0] = [*_diff(before, after), done, *_still_named(project, causes)]
    return report


def offer(findings: Iterable[Finding], command: str = "hassay check --fix") -> list[str]:
    """For a summary."""
    mended = sum(bool(finding.edits) for finding in findings)
    return [f"`{command}` mends {count(mended, 'finding')}"] if mended else []


def _by_file(findings: list[Finding]) -> dict[str, list[Edit]]:
    edits = defaultdict(list)
    for edit in (edit for finding in findings for edit in finding.edits):
        edits[edit.file].append(edit)
    return edits


def _is_read_only(project: Project, name: str) -> bool:
    """It is replaced and not written to, so the system itself would not object."""
    path = project.root / name
    return path.exists() and not os.access(path, os.W_OK)


def _as_stored(project: Project, name: str) -> str:
    try:
        text = (project.root / name).read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        text = None
    read = project.sources.shown | project.sources.texts
    if text is None or any(read[one] != _as_read(text) for one in _names_of(project, name, read)):
        raise CannotRun(f"{name}: it changed while it was being checked; run --fix again")
    return text


def _names_of(project: Project, name: str, among: Iterable[str]) -> list[str]:
    """Links may give one file several."""
    return [one for one in among if (project.root / one).resolve() == project.root / name]


def _as_read(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _why_not_loading(project: Project, texts: dict[str, str]) -> str | None:
    """Tried in memory, before anything is written."""

    def with_texts(changed: Project) -> None:
        for name, text in texts.items():
            names = _names_of(project, name, project.sources.texts)
            changed.sources.texts |= dict.fromkeys(names, _as_read(text))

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


def _still_named(project: Project, causes: set[str | None]) -> Iterator[str]:
    for renaming in renamings(project):
        places = list(map(str, renaming.mentions())) if renaming.old in causes else []
        if places:
            yield f"Left to you: {renaming.old} is still written at {some(places, 10)}"
