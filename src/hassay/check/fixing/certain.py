"""Gives findings the edits that are certain to be what their author meant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from hassay.findings.edits import Edit
from hassay.findings.model import Finding
from hassay.privacy.masking import mask
from hassay.project.project import Project
from hassay.rules.analysis.former_ids import renamings
from hassay.source.nodes import UI, Location

# Each takes the same value in the same unit. `color_temp` was in mireds, so it has none.
_SUCCESSORS = {
    "light.turn_on": {"kelvin": "color_temp_kelvin"},
    "light.toggle": {"kelvin": "color_temp_kelvin"},
    "mqtt.publish": {"payload_template": "payload", "topic_template": "topic"},
}
_BARE = re.compile(r"on|off|yes|no|\d+(:\d+)+", re.IGNORECASE)
# YAML ends a line at these too, so its positions would not be the file's.
_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


def with_edits(project: Project, findings: list[Finding]) -> list[Finding]:
    renames = (one for one in _renames(project, findings) if not _is_ignored(project, one[1]))
    editable = cache(partial(_editable, project))
    owners: dict[Edit, int] = {}  # links and anchors can give one edit to several findings
    for number, edit in (*_quotes(project, findings), *_successors(project, findings), *renames):
        # A report is masked, and a masked edit would write the mask.
        if (file := editable(edit.file)) and mask(edit.text) == edit.text:
            owners.setdefault(replace(edit, file=file), number)
    edits: dict[int, tuple[Edit, ...]] = defaultdict(tuple)
    for edit, number in sorted(owners.items()):
        edits[number] += (edit,)
    return [replace(f, edits=edits[n]) if n in edits else f for n, f in enumerate(findings)]


def _editable(project: Project, file: str) -> str | None:
    """Its name once links are followed, unless it is not hassay's to change."""
    sources, path = project.sources, (project.root / file).resolve()
    is_own = path.is_relative_to(project.root) and not file.startswith(UI)
    is_stored = ".storage" in (*path.parts, *file.split("/"))
    text = sources.texts.get(file, sources.shown.get(file, ""))
    return (
        sources.name(path) if is_own and not (is_stored or _OTHER_LINE_ENDS.search(text)) else None
    )


def _is_ignored(project: Project, edit: Edit) -> bool:
    above, line = (project.sources.line(edit.file, edit.line - n).lstrip() for n in (1, 0))
    return bool(re.search(r"hassay:\s*ignore", line + above * above.startswith(("#", "{#"))))


def _quotes(project: Project, findings: list[Finding]) -> Iterator[tuple[int, Edit]]:
    for number, finding in enumerate(findings):
        # A bare duration is minutes and seconds, which quotes would turn into hours and minutes.
        is_time = finding.rule == "bare-time" and finding.message.endswith("not as a time")
        if not (is_time or finding.rule == "bare-boolean") or finding.end_line != finding.line:
            continue
        start, end = finding.column, finding.end_column or 0
        word = project.sources.line(finding.file, finding.line)[start - 1 : end - 1]
        if _BARE.fullmatch(word) and (is_time or not _is_an_input(project, finding)):
            yield number, Edit(finding.file, finding.line, start, end, f'"{word}"')


def _is_an_input(project: Project, finding: Finding) -> bool:
    """A blueprint may use the same value as a boolean elsewhere, and "off" would be true."""
    configuration = project.configuration
    tops = [entry["use_blueprint"] for _, entry in configuration.blueprint_users()]
    tops += [blueprint["blueprint"] for blueprint in configuration.blueprints.values()]
    return any(node.location == _start(finding) for top in tops for node in top.walk())


def _successors(project: Project, findings: list[Finding]) -> Iterator[tuple[int, Edit]]:
    errors = {_start(f): number for number, f in enumerate(findings) if f.severity == "error"}
    for call in project.calls if errors else ():
        for old, new in _SUCCESSORS.get(call.name, {}).items():
            if old not in call.data or new in call.data:
                continue
            file, line, column = project.sources.find(call.data.key(old), old)
            number = errors.get(
                Location(file, line, column), errors.get(call.data.key(old).location)
            )
            if number is not None and project.sources.line(file, line).startswith(old, column - 1):
                yield number, Edit(file, line, column, column + len(old), new)


def _renames(project: Project, findings: list[Finding]) -> Iterator[tuple[int, Edit]]:
    """An edit goes with the finding at its place, or else with the entity's first."""
    causes = {finding.cause for finding in findings} - {None}
    for renaming in renamings(project) if causes else ():
        own = {_start(f): number for number, f in enumerate(findings) if f.cause == renaming.old}
        for edit in (edit for use in renaming.uses for edit in use.edits) if own else ():
            yield own.get(Location(edit.file, edit.line, edit.column), min(own.values())), edit


def _start(finding: Finding) -> Location:
    return Location(finding.file, finding.line, finding.column)
