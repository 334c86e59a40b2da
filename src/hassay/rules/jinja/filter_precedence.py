"""A filter that takes only the last term of a sum, where the whole sum is meant.

A filter binds more tightly than any operator, so `a / 1000 | round(1)` rounds the 1000.

Faulty:

```yaml
actions:
  - action: notify.mobile_app_phone
    data:
      message: "{{ states('sensor.house_power') | float(0) / 1000 | round(1) }} kW"
```

Cured:

```yaml
actions:
  - action: notify.mobile_app_phone
    data:
      message: "{{ (states('sensor.house_power') | float(0) / 1000) | round(1) }} kW"
```
"""

from collections.abc import Iterator

from hassay.logic.templates import Expression
from hassay.logic.templates.expressions import resolved
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import ORDERINGS
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site


@rule("filter-precedence", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    for whole in site.expressions:
        if whole.kind not in ("+", "-", "*", "/") or (last := whole.operands[1]).kind != "filter":
            continue
        is_bracketed = "(" in site.template.text[whole.operands[0].span[1] : last.span[0]]
        if not is_bracketed and (misplaced := _misplaced(whole)):
            term = site.quote(misplaced.operands[0])
            message = f"`{misplaced.name}` applies to {term} alone, and not to the result"
            yield site.problem(
                whole, message, f"put brackets round all before `| {misplaced.name}`"
            )


def _misplaced(whole: Expression) -> Expression | None:
    left, term = whole.operands
    filters = {}
    while term.kind == "filter":
        filters[term.name], term = term, term.operands[0]
    is_written = term.kind == "constant" and isinstance(term.value.only, int | float)
    is_compared = whole.parent is not None and whole.parent.kind in ORDERINGS
    is_a_distance = whole.kind == "-" and is_compared and left.value.sources and left.name != "abs"
    if "abs" in filters and (is_written or is_a_distance):
        return filters["abs"]
    if is_written and (cut := filters.get("round") or filters.get("int")):
        digits = cut.operands[1].value.only if cut.name == "round" and cut.operands[1:] else 0
        if isinstance(digits, int) and round(term.value.only, digits) != term.value.only:
            return cut  # it changes the number, wherever the result goes
    if not _is_printed_as_it_is(whole):
        return None
    if is_written:
        is_whole = whole.kind != "/" and _is_rounded(left) and isinstance(term.value.only, int)
        # Some convert every term, and a whole number needs none.
        is_whole = is_whole or (whole.kind != "/" and "round" not in filters)
        return None if is_whole else filters.get("round") or filters.get("int")
    if "round" in filters and (whole.kind == "/" or not _is_rounded(left)):
        return filters["round"] if left.kind != "constant" else None
    return None


def _is_printed_as_it_is(whole: Expression) -> bool:
    """Where it goes on into a comparison or another filter, a stray rounding does no harm."""
    while whole.parent and whole.parent.kind in ("+", "-", "if", "~"):
        if whole.parent.kind in ("+", "-") and whole.parent.operands[0] is whole:
            return False
        whole = whole.parent
    return whole.parent is None or whole.parent.kind == "output"


def _is_rounded(expression: Expression) -> bool:
    expression = resolved(expression)
    if expression.kind in ("+", "-", "*"):
        return all(map(_is_rounded, expression.operands))
    is_whole = isinstance(expression.value.only, int) or expression.kind in ("//", "attribute")
    return is_whole or expression.callee in ("count", "int", "length", "round")
