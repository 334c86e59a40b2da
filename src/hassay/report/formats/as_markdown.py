"""A replay or a diff, for a pull request.

History tells when people are home, so a replay's times must be asked for.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from hassay.base.wording import count
from hassay.report.model import Effect, Report
from hassay.report.text import as_data, clock, printable

_MOST_ROWS = 20
_TIME = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.+Z-]+)?|\b\d\d?:\d\d[\d.:+Z-]*|\b\d{10}\b")
_WORD = re.compile(r'[("]?[^\W_][\w-]*["%)]*[.,;:]?|[\d.,]+[;:]?')


def render(report: Report, prefix: str) -> str:
    if report.error:
        return ""
    total = report.difference_count
    title, verb = ("Behaviour", "compared") if report.is_diff else ("Replay", "replayed")
    found = count(total, "difference") if total else "no difference"
    unseen = f", {len(report.skipped):,} not checked" if report.skipped else ""
    lines = [f"## {title}: {found}{unseen}", ""]
    for effect in report.effects:
        lines.append(f"- {_code(effect.name)}: {_plain(effect.sentence)}")
        lines += () if report.is_diff else _calls(effect, report.shows_times)
    if report.findings:
        lines += ["", "### New problems", ""]
    for finding in report.findings:
        is_shown = report.shows_times or report.is_diff
        message = finding.message if is_shown else _TIME.sub("…", finding.message)
        place = _code(f"{prefix}{finding.file}:{finding.line}")
        lines.append(f"- **{finding.severity}** at {place}: {_code(message)}")
    if report.skipped:
        lines += ["", "### Not checked", ""]
    lines += [f"- {_code(skip.what)}: {_plain(skip.why)}" for skip in report.skipped]
    lines += ["", f"### What was {verb}", ""]
    lines += [f"- {_plain(line)}" for line in (*report.summary, *report.shortfalls)]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _calls(effect: Effect, shows_times: bool) -> Iterator[str]:
    if shows_times:
        for one in effect.differences[:_MOST_ROWS]:
            call = _code(f"{one.call} {as_data(one.data)}".strip())
            yield f"  - {clock(one.time)}, {'before' if one.side == 'base' else 'now'}: {call}"
        if (rest := len(effect.differences) - _MOST_ROWS) > 0:
            yield f"  - and {rest:,} more"
        return
    sides = Counter((one.call, one.side) for one in effect.differences)
    for call in list(dict.fromkeys(call for call, _ in sides))[:_MOST_ROWS]:
        before, now = sides[call, "base"], sides[call, "head"]
        yield f"  - {_code(call)}: {before:,} only before, {now:,} only now"


def _code(text: str) -> str:
    """In a code span nothing is a link, a mention or a tag."""
    flat = " ".join(printable(text).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", flat)), default=0))
    return f"{fence} {flat} {fence}" if "`" in flat else f"`{flat or ' '}`"


def _plain(text: str) -> str:
    """hassay's own sentence, which may hold a file's name or a key."""
    runs = groupby(printable(text).split(), lambda word: bool(_WORD.fullmatch(word)))
    return " ".join(" ".join(run) if is_plain else _code(" ".join(run)) for is_plain, run in runs)
