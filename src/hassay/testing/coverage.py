"""Which triggers, conditions and branches the tests ran."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hassay import __version__
from hassay.base.wording import aligned, some
from hassay.logic.routines import Part, Routine
from hassay.logic.steps import WaitForTrigger
from hassay.project.project import Project
from hassay.report.text import printable
from hassay.source.nodes import Location

KINDS = ("triggers", "conditions", "branches", "steps")


@dataclass(frozen=True)
class Item:
    kind: str
    location: Location
    ran: bool


class Coverage:
    def __init__(self, project: Project, covered: Collection[tuple[int, str]]) -> None:
        self._project = project
        self.by_routine = {
            routine: list(_items(routine, position, set(covered)))
            for position, routine in enumerate(project.routines)
            if routine.domain in ("automation", "script")
        }
        self.items = [item for items in self.by_routine.values() for item in items]

    @property
    def percent(self) -> float:
        """Of everything in the table. With nothing to cover, nothing is covered."""
        return 100 * _rate([item.ran for item in self.items])

    def table(self) -> list[str]:
        rows = [["Coverage", *KINDS, "not run"]]
        for routine, items in self.by_routine.items():
            missed = list(dict.fromkeys(item.location[:2] for item in items if not item.ran))
            files = {file: some((str(n) for f, n in missed if f == file), 6) for file, _ in missed}
            where = "; ".join(f"{file}:{lines}" for file, lines in files.items())
            rows.append([routine.name[:40], *(_share(items, kind) for kind in KINDS), where])
        rows.append(["Total", *(_share(self.items, kind) for kind in KINDS), ""])
        lines = aligned(rows, words=len(rows[0]))
        return [*lines[:-1], f"{lines[-1]}  {int(self.percent * 10) / 10:g}%"]

    def cobertura(self) -> str:
        """A line is hit if anything on it ran: a blueprint's line serves many automations."""
        by_file: dict[str, dict[int, list[Item]]] = defaultdict(lambda: defaultdict(list))
        for item in self.items:
            by_file[item.location.file][item.location.line].append(item)
        root = Element("coverage", _totals([i for f in by_file.values() for i in f.values()]))
        root.attrib |= {"version": f"hassay {__version__}", "timestamp": "0"}
        SubElement(SubElement(root, "sources"), "source").text = printable(str(self._project.root))
        package = SubElement(SubElement(root, "packages"), "package", _rates(root.attrib), name=".")
        classes = SubElement(package, "classes")
        for file, by_line in sorted(by_file.items()):
            name, rates = printable(file), _rates(_totals(list(by_line.values())))
            element = SubElement(classes, "class", rates, name=name, filename=name)
            SubElement(element, "methods")
            lines = SubElement(element, "lines")
            for number, items in sorted(by_line.items()):
                hits = sum(item.ran for item in items)
                SubElement(lines, "line", number=str(number), hits=str(hits), branch="false")
        indent(root)
        document: bytes = tostring(root, encoding="us-ascii", xml_declaration=True)
        return document.decode() + "\n"


def _items(routine: Routine, position: int, covered: set[tuple[int, str]]) -> Iterator[Item]:
    for part in routine.walk():
        if not isinstance(part.parent, WaitForTrigger):  # a trace does not say which of those fired
            yield Item(_kind(part), part.node.location, (position, part.path) in covered)


def _kind(part: Part) -> str:
    """A branch is counted by its first step."""
    branch = part.branch
    if branch and branch.is_a_choice and part is next((s for s in branch.steps if s.is_live), None):
        return "branches"
    return "steps" if part.role == "action" else f"{part.role}s"


def _share(items: list[Item], kind: str) -> str:
    ran = [item.ran for item in items if item.kind == kind]
    return f"{sum(ran)}/{len(ran)}" if ran else "-"


def _rate(ran: list[bool]) -> float:
    return sum(ran) / len(ran) if ran else 0


def _totals(lines: list[list[Item]]) -> dict[str, str]:
    hit = [any(item.ran for item in items) for items in lines]
    branches = [item.ran for items in lines for item in items if item.kind == "branches"]
    return {
        "lines-valid": str(len(hit)),
        "lines-covered": str(sum(hit)),
        "branches-valid": str(len(branches)),
        "branches-covered": str(sum(branches)),
        "line-rate": f"{_rate(hit):.4f}",
        "branch-rate": f"{_rate(branches):.4f}",
        "complexity": "0",
    }


def _rates(totals: dict[str, str]) -> dict[str, str]:
    return {key: totals[key] for key in ("line-rate", "branch-rate", "complexity")}
