"""Coverage, drawn on the YAML."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import get_args

from hassay.findings.spans import span_of
from hassay.project.project import Project
from hassay.report.of_tests import Counted, Coverage, Covered, Item, items_of
from hassay.report.page.excerpts import Excerpts, Line
from hassay.source.nodes import Node
from hassay.source.problems import Problem

_WIDEST_GAP = 4  # enough for `actions:`, and not for all that lies between an alias and its anchor
_MISSED = {"triggers": "never fired", "branches": "never taken", "steps": "never run"}


@dataclass(frozen=True)
class Share:
    taken: int
    total: int

    @classmethod
    def of(cls, items: list[Item]) -> "Share":
        return cls(sum(item.is_taken for item in items), len(items))

    @property
    def percent(self) -> int:
        """Rounded down, so that only all of it is 100."""
        return 100 * self.taken // (self.total or 1)

    @property
    def tone(self) -> str:
        return "bad" if not self.taken else "good" if self.taken == self.total else "doubt"


@dataclass(frozen=True)
class Drawn:
    unit: Covered
    share: Share
    files: dict[str, list[Line]]


class Drawing:
    def __init__(self, coverage: Coverage, project: Project, excerpts: Excerpts) -> None:
        self._sources, self._excerpts = project.sources, excerpts
        self._starting: dict[tuple[str, int], list[Node]] = defaultdict(list)
        for routine in project.routines:
            for node in (routine.source, *(part.node for part in routine.walk())):
                self._starting[node.location[:2]].append(node)
        self._last_lines: dict[tuple[str, int], int] = {}
        items = items_of(coverage.own)
        self.total = Share.of(items)
        self.by_kind = {k: Share.of([i for i in items if i.kind == k]) for k in get_args(Counted)}
        wholes = (r.source for r in project.routines if r.domain in ("automation", "script"))
        self.own = [self._draw(*pair) for pair in zip(coverage.own, wholes, strict=True)]
        self.third_party = list(map(self._draw, coverage.third_party))

    def _draw(self, unit: Covered, whole: Node | None = None) -> Drawn:
        tones: dict[str, dict[int, str]] = defaultdict(dict)
        if whole:
            file, first, _ = whole.location
            first = unit.line if file == unit.file else first
            tones[file] = dict.fromkeys(range(first, self._last_line(*whole.location[:2]) + 1), "")
        on_line: dict[tuple[str, int], list[Item]] = defaultdict(list)
        for item in unit.items:
            on_line[item.file, item.line].append(item)
        for (file, line), items in sorted(on_line.items()):  # an inner part is drawn over its own
            covered = range(line, self._last_line(file, line) + 1)
            tones[file] |= dict.fromkeys(covered, Share.of(items).tone)
        files = {}
        for file, by_line in tones.items():
            gaps = (range(a + 1, b) for a, b in pairwise(sorted(by_line)) if b - a <= _WIDEST_GAP)
            files[file] = self._excerpts.lines(file, sorted(chain(by_line, *gaps)))
            for shown in files[file]:
                shown.tone = by_line.get(shown.number, "")
                shown.notes = _notes(on_line.get((file, shown.number), []))
        return Drawn(unit, Share.of(unit.items), files)

    def _last_line(self, file: str, line: int) -> int:
        if (file, line) not in self._last_lines:  # a blueprint's parts serve many automations
            ends = (span_of(self._sources, Problem(n, ""))[1] for n in self._starting[file, line])
            self._last_lines[file, line] = max((end.line for end in ends), default=line)
        return self._last_lines[file, line]


def _notes(items: list[Item]) -> list[str]:
    notes = dict.fromkeys(
        _MISSED.get(item.kind) or f"never {'true' if item.result else 'false'}"
        for item in items
        if not item.is_taken
    )
    if {"never true", "never false"} <= notes.keys() and not any(item.is_taken for item in items):
        return ["never tested", *(note for note in notes if note in _MISSED.values())]
    return list(notes)
