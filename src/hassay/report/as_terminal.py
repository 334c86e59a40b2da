"""For people."""

from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from click import style

from hassay.base.wording import count
from hassay.report.model import Effect, Finding, Report, Reproduced
from hassay.report.text import as_data, clock, printable

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_WIDTH = 110
_TESTS_SHOWN = 5
_DIFFERENCES_SHOWN = 6


def render(report: Report, prefix: str) -> str:
    if report.error:
        return ""
    blocks = ["\n".join(_finding(finding)) for finding in report.findings]
    for index, finding in enumerate(report.findings[:_TESTS_SHOWN]):
        if isinstance(finding, Reproduced):
            margin = " " * len(str(finding.line))
            text = indent(printable(finding.test.rstrip()), f"{margin}     ")
            blocks[index] += f"\n{margin} = test:\n{text}"
    blocks[:0] = ("\n".join(_effect(effect)) for effect in report.effects)
    for test in report.tests:
        if test.outcome == "failed":
            heading = style("failed", fg="red", bold=True) + printable(f": {test.name}")
            body = indent(f"--> {test.file}:{test.line}\n{test.message}", "  ")
            blocks.append(f"{heading}\n{printable(body)}")
    return "\n\n".join([*blocks, "\n".join(closing_lines(report))])


def closing_lines(report: Report) -> Iterator[str]:
    for skip in report.skipped:
        yield style("skipped", fg="yellow") + printable(f": {skip.what}: {skip.why}")
    yield from map(printable, [*report.summary, *report.shortfalls])
    severities = Counter(finding.severity for finding in report.findings)
    outcomes = Counter(test.outcome for test in report.tests)
    totals = [
        count(severities[name], name) for name in ("error", "warning", "note") if severities[name]
    ]
    totals += [f"{count(number, 'test')} {name}" for name, number in sorted(outcomes.items())]
    if report.period:
        totals.append(count(len(report.differences), "difference"))
    if report.skipped:
        totals.append(f"{len(report.skipped)} skipped")
    verdict, colour = ("Failed", "red") if report.exit_status else ("Passed", "green")
    strict = " (strict)" if report.strict else ""
    yield (
        style(verdict + strict, fg=colour, bold=True) + (": " if totals else "") + ", ".join(totals)
    )


def _finding(finding: Finding) -> Iterator[str]:
    colour = _COLOURS[finding.severity]
    label = style(f"{finding.severity}[{finding.rule}]", fg=colour, bold=True)
    yield f"{label}: {printable(finding.message)}"
    margin = " " * len(str(finding.line))
    yield f"{margin}--> {printable(finding.place)}"
    if finding.source.strip():
        start = max(0, finding.column - _WIDTH + 40) if len(finding.source) > _WIDTH else 0
        shown = printable(finding.source[start : start + _WIDTH]).replace("\t", " ")
        yield f"{finding.line} | {shown}"
        yield f"{margin} | " + " " * (finding.column - 1 - start) + style("^", fg=colour, bold=True)
    if finding.hint:
        yield f"{margin} = fix: {printable(finding.hint)}"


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
