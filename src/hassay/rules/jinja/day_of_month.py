"""The day of the month, used as if it were the date.

It goes back to 1 each month. A test that one day is later than another, or one more than it, is
wrong at every month's end, and `replace(day=...)` then raises.

Faulty:

```yaml
conditions: "{{ (state_attr('sun.sun', 'next_rising') | as_datetime | as_local).day > now().day }}"
```

Cured:

```yaml
conditions: >
  {{ (state_attr('sun.sun', 'next_rising') | as_datetime | as_local).date() > now().date() }}
```
"""

from collections.abc import Iterator

from hassay.logic.templates import Expression, Type
from hassay.logic.templates.expressions import resolved
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import ORDERINGS, types_of
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_DATED = {Type.ANY, Type.DATE, Type.DATETIME, Type.NAIVE_DATETIME}


@rule("day-of-month", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    for expression in site.expressions:
        if expression.kind in ORDERINGS and any(map(_is_day_first, expression.operands)):
            message = f"{site.quote(expression)} orders dates as text that begins with the day"
            yield site.problem(expression, message, "put the year first, then the month")
    # One who also looks at the month has thought of its end, as in working out an age.
    if any(_part_of_date(site, e) in ("month", "year") for e in site.expressions):
        return
    for expression in site.expressions:
        kind, operands = expression.kind, expression.operands
        if kind in (*ORDERINGS, "-") and all(_is_a_day(site, one) for one in operands):
            is_wrong = not any(map(_is_shifted_date, operands))
        elif kind in ("==", "!=", *ORDERINGS):
            days = [_is_a_day(site, one) for one in operands]
            is_wrong = any(days) and any(_is_another_day(site, one) for one in operands)
        else:
            day = expression.keywords.get("day") if expression.name == "replace" else None
            is_wrong = day is not None and _is_another_day(site, day)
        if is_wrong:
            message = f"{site.quote(expression)} goes wrong at the end of each month"
            yield site.problem(expression, message, "use `.date()`, and `timedelta(days=1)`")


def _is_day_first(expression: Expression) -> bool:
    expression = resolved(expression)
    is_formatted = expression.name in ("strftime", "timestamp_custom")
    form = (
        str(expression.operands[1].value.only) if is_formatted and expression.operands[1:] else ""
    )
    return form.startswith("%d") and "%m" in form


def _part_of_date(site: Site, expression: Expression) -> str:
    expression = resolved(expression)
    if expression.callee == "int" and expression.operands:
        expression = resolved(expression.operands[0])
    operands = expression.operands
    if expression.kind == "attribute":
        return expression.name if types_of(site, operands[0]) <= _DATED else ""
    if expression.name in ("strftime", "timestamp_custom") and len(operands) > 1:
        parts = {"%d": "day", "%-d": "day", "%m": "month", "%-m": "month", "%Y": "year"}
        return parts.get(str(operands[1].value.only), "")
    return ""


def _is_a_day(site: Site, expression: Expression) -> bool:
    return _part_of_date(site, expression) == "day"


def _is_shifted_date(day: Expression) -> bool:
    """`(now() + timedelta(days=1)).day < now().day` is a test for the month's end."""
    return any(resolved(holder).kind in ("+", "-") for holder in resolved(day).operands[:1])


def _is_another_day(site: Site, expression: Expression) -> bool:
    expression = resolved(expression)
    if expression.kind not in ("+", "-"):
        return False
    day, offset = expression.operands
    return _is_a_day(site, day) and isinstance(offset.value.only, int)
