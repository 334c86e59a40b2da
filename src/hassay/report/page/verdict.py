"""The top of a page: the answer, and what it does not speak for."""

import re
from collections import Counter
from itertools import groupby, takewhile
from typing import NamedTuple

from hassay.base.wording import count
from hassay.report.model import Report


class Verdict(NamedTuple):
    tone: str
    headline: str
    detail: str = ""


def verdict_of(report: Report) -> Verdict:
    if report.error:
        return Verdict("bad", "Could not run", report.error)
    severities = Counter(finding.severity for finding in report.findings)
    failed = sum(test.outcome == "failed" for test in report.tests)
    amounts = {
        "error": severities["error"],
        "failed test": failed,
        "difference": report.difference_count,
        "warning": severities["warning"],
        "note": severities["note"],
    }
    found = ", ".join(count(number, noun) for noun, number in amounts.items() if number)
    is_clean = not (report.skipped or report.effects or severities["warning"])
    tone = "bad" if report.exit_status else "good" if is_clean else "doubt"
    if report.verdict:
        headline, rest, *_ = *re.split(r"[:.] |, (?=but )", report.verdict, maxsplit=1), ""
        return Verdict(tone, headline.removesuffix("."), rest[:1].upper() + rest[1:])
    if report.exit_status:
        reasons = [*report.shortfalls, *["With --strict, warnings and skips fail"] * report.strict]
        detail = " ".join(f"{reason}." for reason in reasons)
        return Verdict(tone, f"Failed: {found}" if found else "Failed", detail)
    if report.effects:
        return Verdict("info", found)
    answer = "No difference found" if report.period or report.is_diff else "Passed"
    caveat = ", but not everything was checked" if report.skipped else ""
    return Verdict(tone, answer + (f", with {found}" if found else "") + caveat)


def summary_of(report: Report) -> list[str | list[str]]:
    """Sentences, and the lines of each diff or list. The page draws its own table of coverage."""
    lines = takewhile(lambda line: not line.startswith("Coverage  "), report.summary)
    parts: list[str | list[str]] = []
    for is_listing, run in groupby(lines, lambda line: line[:1] in "+-@ "):
        alike = list(run)
        parts += [alike] if is_listing else alike
    return parts


def not_checked(report: Report) -> dict[str, list[str]]:
    """What was left out, by the reason."""
    by_reason: dict[str, list[str]] = {}
    for skip in report.skipped:
        why = "the run ended early" if skip.why == report.error else skip.why
        by_reason.setdefault(why, []).append(skip.what)
    for one in report.rehearsed.not_reached if report.rehearsed else ():
        what = f"{count(one.steps, 'step')} of {one.owner} at {one.file}:{one.line}"
        by_reason.setdefault("the rehearsal found no way there", []).append(what)
    return by_reason
