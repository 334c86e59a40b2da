"""Gives findings the edits that are certain to be what their author meant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from hassay.findings.edits import Edit
from hassay.findings.model import Finding
from hassay.logic.steps import Call
from hassay.privacy.masking import mask
from hassay.project.project import Project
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
    edits: dict[int, set[Edit]] = defaultdict(set)
    for number, edit in (*_quotes(project, findings), *_successors(project, findings)):
        edits[number].add(edit)
    for number, edit in _renames(project, findings):
        if "hassay: ignore" not in project.sources.line(edit.file, edit.line):
            edits[number].add(edit)

    @cache
    def may_change(file: str) -> bool:
        path = (project.root / file).resolve()
        is_own = path.is_relative_to(project.root) and not file.startswith(UI)
        is_plain = not _OTHER_LINE_ENDS.search(project.sources.texts.get(file, ""))
        return is_own and is_plain and ".storage" not in (*path.parts, *file.split("/"))

    def kept(own: set[Edit]) -> tuple[Edit, ...]:
        # A report is masked, and a masked edit would write the mask.
        return tuple(sorted(e for e in own if may_change(e.file) and mask(e.text) == e.text))

    return [replace(f, edits=kept(edits[n])) if n in edits else f for n, f in enumerate(findings)]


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
    for call in (call for routine in project.routines if errors for call in routine.find(Call)):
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
    inventory = project.inventory
    for old in sorted(inventory.renamed.keys() & {finding.cause for finding in findings}):
        from hassay.check.fixing.renames import renaming

        if inventory.exists(old) or not inventory.exists(new := inventory.renamed[old]):
            continue
        own = {_start(f): number for number, f in enumerate(findings) if f.cause == old}
        for edit in renaming(project, old, new):
            yield own.get(Location(edit.file, edit.line, edit.column), min(own.values())), edit


def _start(finding: Finding) -> Location:
    return Location(finding.file, finding.line, finding.column)
