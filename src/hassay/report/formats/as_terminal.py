"""For people."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from textwrap import indent

from click import style

from hassay.base.wording import aligned, count
from hassay.findings.model import Finding, Reproduced
from hassay.report.model import Effect, Report, TestResult
from hassay.report.text import as_data, clock, printable
from hassay.source.problems import Skip

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_WIDTH = 110
_TESTS_SHOWN = 5
_SHOWN_IN_FULL = 3  # more of one kind of skip or of housekeeping get a line each
_DIFFERENCES_SHOWN = 6


def render(report: Report, prefix: str) -> str:
    groups = _groups(report)
    faults = ["\n".join(_fault(group, n < _TESTS_SHOWN)) for n, group in enumerate(groups)]
    effects = ["\n".join(_effect(effect)) for effect in report.effects]
    tests = [_failure(test) for test in report.tests if test.outcome == "failed"]
    blocks = [*effects, *faults, *tests]
    if report.verdict:  # what it rests on comes first
        errors = len(list(takewhile(lambda group: group[0].severity == "error", groups)))
        blocks = [*faults[:errors], *tests, *effects, *faults[errors:]]
    if report.error:  # what was found stands, but there is no verdict
        return "\n\n".join(blocks)
    return "\n\n".join([*blocks, "\n".join(closing_lines(report))])


def closing_lines(report: Report) -> Iterator[str]:
    yield from _skips(report.skipped)
    yield from map(printable, [*report.summary, *report.shortfalls])
    yield from _count_by_rule(report)
    severities = Counter(finding.severity for finding in report.findings)
    outcomes = Counter(test.outcome for test in report.tests)
    totals = [
        count(severities[name], name) for name in ("error", "warning", "note") if severities[name]
    ]
    totals += [f"{count(number, 'test')} {name}" for name, number in sorted(outcomes.items())]
    if report.period or report.is_diff:
        totals.append(count(report.difference_count, "difference"))
    if report.skipped:
        totals.append(f"{len(report.skipped)} skipped")
    verdict, colour = ("Failed", "red") if report.exit_status else ("Passed", "green")
    strict = " (strict)" if report.strict else ""
    yield (
        style(verdict + strict, fg=colour, bold=True) + (": " if totals else "") + ", ".join(totals)
    )
    if report.verdict:
        yield style(printable(report.verdict), bold=True)


def _failure(test: TestResult) -> str:
    heading = style("failed", fg="red", bold=True) + printable(f": {test.name}")
    return f"{heading}\n" + printable(indent(f"--> {test.file}:{test.line}\n{test.message}", "  "))


def _skips(skips: list[Skip]) -> Iterator[str]:
    label = style("skipped", fg="yellow")
    by_reason: dict[str, list[str]] = {}
    for skip in skips:
        by_reason.setdefault(skip.why, []).append(skip.what)
    for why, whats in by_reason.items():
        if len(whats) > _SHOWN_IN_FULL:
            yield label + printable(f": {len(whats):,} of a kind: {why}")
            yield from (f"  {printable(what)}" for what in whats)
        else:
            yield from (label + printable(f": {what}: {why}") for what in whats)


def _groups(report: Report) -> list[list[Finding]]:
    """The places of one cause go together, as does a long run of one kind of housekeeping."""
    chores = Counter(f.rule for f in report.findings if f.impact == "housekeeping")
    groups: dict[object, list[Finding]] = {}
    for position, finding in enumerate(sorted(report.findings, key=lambda f: f.rank)):
        is_in_a_run = chores[finding.rule] > _SHOWN_IN_FULL
        key = finding.rule, is_in_a_run or finding.cause or str(position)
        groups.setdefault(key, []).append(finding)
    return list(groups.values())


def _count_by_rule(report: Report) -> Iterator[str]:
    counts = Counter((f.rule, f.severity) for f in sorted(report.findings, key=lambda f: f.rank))
    if counts:
        yield "By rule:"
        rows = [[printable(rule), severity, f"{n:,}"] for (rule, severity), n in counts.items()]
        yield from (f"  {line}" for line in aligned(rows, words=2))


def _fault(group: list[Finding], with_test: bool) -> Iterator[str]:
    finding, *others = group
    colour = _COLOURS[finding.severity]
    label = style(f"{finding.severity}[{finding.rule}]", fg=colour, bold=True)
    yield f"{label}: {printable(finding.message)}"
    margin = " " * len(str(finding.line))
    yield f"{margin}--> {printable(finding.place)}"
    if finding.source.strip():
        shown, before, width = _excerpt(finding)
        yield f"{finding.line} | {shown}"
        yield f"{margin} | " + " " * before + style("^" * width, fg=colour, bold=True)
    if finding.hint:
        yield f"{margin} = fix: {printable(finding.hint)}"
    for place in finding.related:
        if f"{place.file}:{place.line}" not in (finding.hint or ""):
            yield f"{margin} = see: " + printable(f"{place.place}: {place.message}")
    for other in others:
        is_said = other.message == finding.message or (other.cause and other.cause in other.message)
        words = "" if is_said else f": {other.message}"
        yield f"{margin} = also: " + printable(other.place + words)
    if with_test and isinstance(finding, Reproduced):
        yield f"{margin} = test:"
        yield indent(printable(finding.test.rstrip()), f"{margin}     ")


def _excerpt(finding: Finding) -> tuple[str, int, int]:
    """The line or a part of it, and where the span starts in that and how much it covers."""
    start = max(0, finding.column - _WIDTH + 40) if len(finding.source) > _WIDTH else 0
    shown = printable(finding.source[start : start + _WIDTH]).replace("\t", " ")
    before = finding.column - 1 - start
    width = len(shown.rstrip()) - before
    if finding.end_line in (None, finding.line):
        width = min(width, (finding.end_column or 0) - finding.column)
    return shown, before, max(1, width)


def _effect(effect: Effect) -> Iterator[str]:
    yield style(printable(effect.name), bold=True) + printable(f": {effect.sentence}")
    if effect.place:
        yield f"  --> {printable(effect.place)}"
    for one in effect.differences[:_DIFFERENCES_SHOWN]:
        sign, colour = ("-", "red") if one.side == "base" else ("+", "green")
        line = f"{sign} {clock(one.time)}  {one.call} {as_data(one.data)}".rstrip()
        yield "  " + style(printable(line[: 2 * _WIDTH]), fg=colour)
    if (rest := len(effect.differences) - _DIFFERENCES_SHOWN) > 0:
        yield f"  and {rest:,} more"
