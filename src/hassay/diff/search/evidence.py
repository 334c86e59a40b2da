"""How far the situations have put each changed part to the test."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple

from hassay.diff.changes import substance
from hassay.diff.changes.subjects import Hunk, Site, Subject
from hassay.diff.changes.substance import Term
from hassay.diff.changes.version import LOOKS, Version
from hassay.diff.search.stage import Seen
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.logic.steps import Call, Wait
from hassay.source.nodes import Node

Lack = Literal["unreached", "never true", "never false", "no effect"]


class Gap(NamedTuple):
    """An edited part that has not shown what it does."""

    lack: Lack
    site: Site
    is_removed: bool


@dataclass
class Tally:
    """How one subject fared."""

    situations: int = 0
    work: float = 0  # runs, calls and time, since a long situation costs as much as many
    differs: bool = False
    has_acted: bool = False  # it made a call or, as an entity, had a state
    has_parted: bool = False  # one version came to an unchanged step, and the other did not
    readings: set[str] = field(default_factory=set)  # of an entity, in the head
    obstacle: str = ""


class Evidence:
    def __init__(self, head: Version) -> None:
        self._head = head
        self._results: dict[Part, set[bool | None]] = defaultdict(set)

    def note(self, seen: Seen) -> None:
        for part, results in seen.reached.items():
            if part not in seen.doubtful:
                self._results[part] |= results

    def untried(self, subject: Subject, tally: Tally) -> Iterator[Gap]:
        """For each edit: that no run came to it, or that its conditions came out only one way."""
        hunks = [[site for site in hunk if site in subject.edits] for hunk in subject.hunks]
        hunks = list(filter(None, hunks))
        for hunk in hunks:
            kept = [site for site in hunk if site.version is self._head]
            for site in kept or hunk:
                # A changed trigger that no longer fires has shown what it does.
                has_shown = site.part.role == "trigger" and tally.differs
                if not (has_shown or self._has_reached(site.part)):
                    yield Gap("unreached", site, not kept)
                    break
            else:
                is_explained = tally.differs and (len(hunks) == 1 or len(subject.routines) == 1)
                yield from () if is_explained else self._one_sided(hunk)

    def _has_reached(self, part: Part) -> bool:
        return (part.parent if isinstance(part.parent, Wait) else part) in self._results

    def _one_sided(self, hunk: Hunk) -> Iterator[Gap]:
        tests = [site for site in hunk if site.part.role == "condition"]
        results = {result for site in tests for result in self._results.get(site.part, ())}
        if tests and not results >= {True, False}:
            lack: Lack = "never false" if True in results else "never true"
            yield Gap(lack, tests[0], tests[0].version is not self._head)

    def is_rewording(self, subject: Subject, tally: Tally) -> bool:
        """As far as the situations so far can tell, where none has shown a difference."""
        gaps = chain(self.untried(subject, tally), self.without_effect(subject))
        is_open = tally.has_parted or any(gaps) or has_other_settings(subject)
        return subject.is_edited and tally.has_acted and not is_open

    def without_effect(self, subject: Subject) -> Iterator[Gap]:
        """The edited parts with a name, an amount or an operator that the other version lacks.

        It is for a subject that showed no difference, where such a part is more than a rewording.
        """
        held = {site: _substance(site, subject) for site in subject.edits}
        old, new = (
            [term for site in held if site.version is version for term in held[site]]
            for version in subject.versions
        )
        odd = substance.beyond(old, new) | substance.beyond(new, old)
        for site in (site for site in held if any(term.what in odd for term in held[site])):
            yield Gap("no effect", site, all(at.version is not self._head for at in held))


def has_other_settings(subject: Subject) -> bool:
    """Whether what is no trigger, condition or step is more than reworded."""

    def held(version: Version) -> list[Term]:
        routine, entity = subject.routines.get(version), version.entities.get(subject.entity)
        tops = [routine.body] if routine and not entity else [entity] if entity else []
        left_out = _apart_from_settings(routine, tops)
        macros = version.project.macros
        return [one for top in tops for one in substance.of_node(top, macros, left_out)]

    old, new = map(held, subject.versions)
    return bool(substance.beyond(old, new) or substance.beyond(new, old))


def _apart_from_settings(routine: Routine | None, tops: list[Node]) -> set[Node]:
    found = {part.node for part in routine.every_part()} if routine else set()
    found |= {top[key] for top in tops for key in (*LOOKS, "trace")}
    # A variable of a routine counts with the part that reads it.
    found |= {top["variables"] for top in tops if routine and top is routine.body}
    return found | {top["mode"] for top in tops if top["mode"].text == "single"}


def _substance(site: Site, subject: Subject) -> list[Term]:
    """Steps that have moved into a script are still there."""
    version, part = site.version, site.part
    parts = [part]
    if isinstance(part, Call):
        others = (s.part for s in subject.edits if s.version is not version)
        shared = {name for other in others if isinstance(other, Call) for name in other.scripts}
        own = set(part.scripts) - shared
        scripts = (r for r in version.routines if f"{r.domain}.{r.key}" in own)
        parts += [inner for script in scripts for inner in script.walk()]
    return [one for part in parts for one in substance.of_part(part, version.project.macros)]
