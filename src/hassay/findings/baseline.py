"""Findings that a repository has accepted, so that only new ones fail."""

import glob
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from hassay.base.documents import checked, read_json, require_format
from hassay.base.files import write_whole
from hassay.base.models import Strict
from hassay.findings.messages import essence
from hassay.findings.model import Finding
from hassay.privacy.credentials import MASK

FORMAT = 2


class Accepted(Strict):
    rule: str
    tier: int
    file: str
    line: int
    message: str
    # Format 1 has neither.
    owner: str | None = None
    fingerprint: str | None = None


class Baseline(Strict):
    format: Literal[1, 2]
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
    entries += map(entry_for, findings)
    entries.sort(key=lambda entry: (entry.file, entry.line, entry.rule, entry.message))
    document = Baseline(format=2, findings=entries).model_dump(exclude_none=True)
    write_whole(root / name, json.dumps(document, indent=2) + "\n", name)


def entry_for(finding: Finding) -> Accepted:
    return Accepted(**{name: getattr(finding, name) for name in Accepted.model_fields})


def not_accepted(
    findings: list[Finding], accepted: list[Accepted], owner_exists: Callable[[str], bool]
) -> list[Finding]:
    """Each entry excuses one finding.

    It goes by its fingerprint. Failing that it goes by its words: for a value that was edited
    around the fault, an owner that was renamed, or an entry of format 1.
    """
    left, waiting = _pair(findings, accepted, lambda one: (one.fingerprint, essence(one.message)))
    left, waiting = _pair(left, waiting, lambda one: one.fingerprint)
    left, waiting = _pair(left, waiting, lambda one: (one.owner, _words(one)))
    ownerless = [entry for entry in waiting if not (entry.owner and owner_exists(entry.owner))]
    left, ownerless = _pair(left, ownerless, _words)
    for entry in ownerless:
        if found := next((one for one in left if _is_masked_otherwise(one, entry)), None):
            left.remove(found)
    return left


def _is_masked_otherwise(finding: Finding, entry: Accepted) -> bool:
    """What is masked differs between releases, and between machines with other secrets."""
    if (finding.rule, finding.file) != (entry.rule, entry.file):
        return False
    now, then = essence(finding.message), essence(entry.message)
    return _covers(now, then) or (finding.line == entry.line and _covers(then, now))


def _covers(masked: str, text: str) -> bool:
    pattern = "*".join(map(glob.escape, masked.split(MASK)))
    return MASK in masked and fnmatchcase(text, pattern)


def _words(one: Finding | Accepted) -> Hashable:
    # Format 1 has a repair issue at the first entry of its integration, in whichever file.
    return one.rule, one.rule == "repair-issue" or one.file, essence(one.message)


def _pair(
    findings: list[Finding], entries: list[Accepted], key: Callable[[Finding | Accepted], Hashable]
) -> tuple[list[Finding], list[Accepted]]:
    """What is left of each. Lines move, so they only choose among findings that are alike."""
    alike = defaultdict(list)
    for finding in findings if entries else ():
        alike[key(finding)].append(finding)
    excused, unused = set(), []
    for entry in entries:
        if candidates := alike.get(key(entry)):
            closest = min(
                candidates, key=lambda f: (f.file != entry.file, abs(f.line - entry.line))
            )
            candidates.remove(closest)
            excused.add(closest)
        else:
            unused.append(entry)
    return [finding for finding in findings if finding not in excused], unused
