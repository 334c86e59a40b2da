"""A state that holds a number, and is ordered, added or multiplied as text.

Nothing raises, but the answer is wrong. Text is ordered letter by letter, so "412" is above
"3000"; `+` joins it, and `*` repeats it. Times and dates are rightly ordered as text.

Faulty:

```yaml
conditions: "{{ states('sensor.house_power') > '3000' }}"
```

Cured:

```yaml
conditions: "{{ states('sensor.house_power') | float(0) > 3000 }}"
```
"""

from collections.abc import Iterator

from hassay.ha.domains import domain_of, names
from hassay.logic.templates import Expression, Type, functions
from hassay.logic.templates.expressions import resolved
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import ORDERINGS, entities_of, is_numeral, is_state, types_of
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

# With no snapshot, only its name says that a sensor measures something.
_MEASURES = names(
    """battery brightness co2 consumption count energy humidity illuminance level lux percent power
    pressure price speed temp temperature usage voltage"""
)
_ORDERED = "orders numbers as text, in which 9 is above 10"


@rule("number-as-text", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    for expression in site.expressions:
        if does := _what_it_does(site, expression):
            hint = "convert each state, as with `| float(0)`, and write numbers without quotes"
            yield site.problem(expression, f"{site.quote(expression)} {does}", hint)
            return


def _what_it_does(site: Site, expression: Expression) -> str | None:
    kind, operands = expression.kind, expression.operands
    if kind in ORDERINGS and all(types_of(site, operand) == {Type.TEXT} for operand in operands):
        states = [operand for operand in operands if is_state(operand)]
        written = [one.value.only for one in operands if is_numeral(one.value.only)]
        if states and written:
            return None if _is_a_test_for_any(site, states[0], written[0]) else _ORDERED
        return _ORDERED if len(states) == 2 and _any_is_numeric(site, states) else None
    if kind == "+" and all(is_state(one) and _any_is_numeric(site, [one]) for one in operands):
        return "joins two texts, and does not add them"
    if kind == "*" and any(map(is_state, operands)):
        is_repeated = any(types_of(site, operand) == {Type.NUMBER} for operand in operands)
        return "repeats text, or raises, and does not multiply" if is_repeated else None
    if expression.callee in ("max", "min") and operands:
        listed = resolved(operands[0])
        items = listed.operands if listed.kind == "list" else operands
        return _ORDERED if all(map(is_state, items)) and _any_is_numeric(site, items) else None
    if expression.callee in ("rejectattr", "selectattr") and len(operands) == 4:
        attribute, test, limit = (operand.value.only for operand in operands[1:])
        is_ordering = isinstance(test, str) and functions.TESTS_THAT_COMPARE.get(test) in ORDERINGS
        is_limit = is_numeral(limit) and limit != "0"
        return _ORDERED if attribute == "state" and is_ordering and is_limit else None
    return None


def _is_a_test_for_any(site: Site, state: Expression, limit: str) -> bool:
    """A whole number is above "0" just when it is above 0."""
    entities = entities_of(state)
    if entities and all(site.entities.is_numeric(entity) is False for entity in entities):
        return True  # no number at all, but a year or a version
    return limit in ("0", "1") and all(domain_of(e) in ("counter", "zone") for e in entities)


def _any_is_numeric(site: Site, states: list[Expression]) -> bool:
    def is_numeric(entity: str) -> bool:
        known = site.entities.is_numeric(entity)
        return entity.rpartition("_")[2].rpartition(".")[2] in _MEASURES if known is None else known

    return any(is_numeric(entity) for state in states for entity in entities_of(state))
