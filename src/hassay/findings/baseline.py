"""Findings that a repository has accepted, so that only new ones fail."""

import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from hassay.base.documents import checked, read_json, require_format
from hassay.base.files import write_whole
from hassay.base.models import Strict
from hassay.report.model import Finding

FORMAT = 1


class Accepted(Strict):
    rule: str
    tier: int
    file: str
    line: int
    message: str


class Baseline(Strict):
    format: Literal[1]
    findings: list[Accepted]


def read_baseline(root: Path, name: str) -> list[Accepted]:
    if not (root / name).exists():
        return []
    document = read_json(root / name, name)
    require_format(document, FORMAT, name)
    return checked(Baseline, document, name).findings


def write_baseline(root: Path, name: str, findings: list[Finding], tiers: Collection[int]) -> None:
    """Entries of the tiers that did not run are kept."""
    entries = [entry for entry in read_baseline(root, name) if entry.tier not in tiers]
    entries += [
        Accepted(rule=f.rule, tier=f.tier, file=f.file, line=f.line, message=f.message)
        for f in findings
    ]
    entries.sort(key=lambda entry: (entry.file, entry.line, entry.rule, entry.message))
    document = Baseline(format=1, findings=entries).model_dump()
    write_whole(root / name, json.dumps(document, indent=2) + "\n", name)


def not_accepted(findings: list[Finding], accepted: list[Accepted]) -> list[Finding]:
    """Each entry excuses one finding. Lines move, so they only choose among identical findings."""
    alike = defaultdict(list)
    for finding in findings:
        alike[finding.rule, finding.file, finding.message].append(finding)
    excused = set()
    for entry in accepted:
        if candidates := alike[entry.rule, entry.file, entry.message]:
            closest = min(candidates, key=lambda finding: abs(finding.line - entry.line))
            candidates.remove(closest)
            excused.add(closest)
    return [finding for finding in findings if finding not in excused]
