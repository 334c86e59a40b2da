"""Coverage as a table, and as Cobertura XML."""

from collections import defaultdict
from pathlib import Path
from typing import get_args
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hassay import __version__
from hassay.base.wording import aligned, some
from hassay.report.of_tests import Counted, Coverage, Covered, Item, items_of, percent
from hassay.report.text import printable

_KINDS = get_args(Counted)


def table(coverage: Coverage) -> list[str]:
    rows = [["Coverage", *_KINDS, "missed"], *_rows(coverage.own, "Total")]
    if coverage.third_party:
        rows += [["Third-party blueprints", *[""] * (len(_KINDS) + 1)]]
        rows += _rows(coverage.third_party, "Total, not counted above")
    return aligned(rows, words=len(rows[0]))


def _rows(units: list[Covered], total: str) -> list[list[str]]:
    rows = [[unit.name[:40], *_shares(unit.items), _missed(unit.items)] for unit in units]
    items = items_of(units)
    return [*rows, [total, *_shares(items), f"{int(percent(items) * 10) / 10:g}%"]]


def _shares(items: list[Item]) -> list[str]:
    by_kind = ([item.is_taken for item in items if item.kind == kind] for kind in _KINDS)
    return [f"{sum(taken)}/{len(taken)}" if taken else "-" for taken in by_kind]


def _missed(items: list[Item]) -> str:
    files = []
    for file, by_line in _by_place(items).items():
        if lines := [_label(n, on) for n, on in by_line.items() if not all(i.is_taken for i in on)]:
            files.append(f"{file}:{some(lines, 6)}")
    return "; ".join(files)


def _label(line: int, items: list[Item]) -> str:
    lacking = {item.result for item in items if not item.is_taken}
    is_half = lacking in ({True}, {False}) and any(item.is_taken for item in items)
    return f"{line} (never {str(lacking.pop()).lower()})" if is_half else str(line)


def _by_place(items: list[Item]) -> dict[str, dict[int, list[Item]]]:
    by_file: dict[str, dict[int, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        by_file[item.file][item.line].append(item)
    return by_file


def cobertura(coverage: Coverage, folder: Path) -> str:
    """Of the home's own files. A line is hit if anything on it ran, for any automation."""
    by_file = _by_place(items_of(coverage.own))
    root = Element("coverage", _totals([i for f in by_file.values() for i in f.values()]))
    root.attrib |= {"version": f"hassay {__version__}", "timestamp": "0"}
    SubElement(SubElement(root, "sources"), "source").text = printable(str(folder))
    package = SubElement(SubElement(root, "packages"), "package", _rates(root.attrib), name=".")
    classes = SubElement(package, "classes")
    for file, by_line in sorted(by_file.items()):
        name, rates = printable(file), _rates(_totals(list(by_line.values())))
        element = SubElement(classes, "class", rates, name=name, filename=name)
        SubElement(element, "methods")
        lines = SubElement(element, "lines")
        for number, items in sorted(by_line.items()):
            hits, results = sum(item.is_taken for item in items), _results(items)
            line = SubElement(lines, "line", number=str(number), hits=str(hits))
            line.set("branch", "true" if results else "false")
            if results:
                share = f"{int(100 * _rate(results))}% ({sum(results)}/{len(results)})"
                line.set("condition-coverage", share)
    indent(root)
    document: bytes = tostring(root, encoding="us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def _results(items: list[Item]) -> list[bool]:
    """What Cobertura calls branches."""
    return [item.is_taken for item in items if item.result is not None]


def _rate(taken: list[bool]) -> float:
    return sum(taken) / len(taken) if taken else 0


def _totals(lines: list[list[Item]]) -> dict[str, str]:
    hit = [any(item.is_taken for item in items) for items in lines]
    branches = [taken for items in lines for taken in _results(items)]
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
