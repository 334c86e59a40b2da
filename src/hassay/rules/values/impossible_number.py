"""A test for a number that the entity cannot have.

Its state is a word or a time, so a numeric trigger never fires and `| float(0)` always gives 0.
Often an attribute was meant. Or the range that is asked for lies beyond the limits of a helper,
or of an attribute such as `volume_level`.

Faulty:

```yaml
triggers:
  - {trigger: numeric_state, entity_id: climate.lounge, below: 16}
```

Cured:

```yaml
triggers:
  - {trigger: numeric_state, entity_id: climate.lounge, attribute: current_temperature, below: 16}
```
"""

from collections.abc import Iterator

from hassay.base.wording import some
from hassay.logic.literals import as_number
from hassay.rules import Problem, rule
from hassay.rules.analysis.sites import Owner
from hassay.rules.model import Expression, NumericCondition, NumericTrigger, Reading, Template
from hassay.rules.values.comparisons import readings_of
from hassay.rules.values.instead import Instead, name_of
from hassay.rules.values.possible import Possible
from hassay.rules.values.running import against_the_home
from hassay.source.nodes import Node


@rule("impossible-number", tier=3, severity="warning")
@against_the_home
def check(possible: Possible, owner: Owner) -> Iterator[Problem]:
    for part in owner.routine.walk() if owner.routine else ():
        if isinstance(part, NumericTrigger | NumericCondition) and not part.template_node:
            yield from _in_part(possible, part)
    for site in owner.sites:
        yield from _in_template(possible, site.node, site.template)


def _in_part(possible: Possible, part: NumericTrigger | NumericCondition) -> Iterator[Problem]:
    for name in part.target.entities:
        reading = Reading(possible.resolve(name.text), part.attribute)
        least, most = possible.limits(reading)
        if words := possible.words(reading):
            yield _not_a_number(name.node, reading, words)
        for side, limit, end in (("above", part.above, most), ("below", part.below, least)):
            if limit is None or limit.number is None or end is None:
                continue
            if limit.number >= end if side == "above" else limit.number <= end:
                message = f"{name_of(reading)} is never {side} {limit.number:g}"
                hint = f"it goes no further than {end:g}, and `{side}` leaves out the limit itself"
                yield Problem(limit.node, message, hint)


def _in_template(possible: Possible, node: Node, template: Template) -> Iterator[Problem]:
    for expression in template.expressions:
        if expression.callee in ("float", "int") and expression.operands and expression.is_reached:
            operand = expression.operands[0]
            readings, is_exact = readings_of(operand)
            each = [possible.words(reading) for reading in readings]
            if is_exact and operand.value.sources and each and each[0] and all(each):
                yield _not_a_number(node, readings[0], each[0])
        elif expression.kind in (">", ">=") and expression.is_reached:
            yield from _beyond(possible, node, expression)


def _beyond(possible: Possible, node: Node, comparison: Expression) -> Iterator[Problem]:
    """To test for just past the end is only caution, so this is for a wrong scale."""
    subject, limit = comparison.operands
    if subject.callee in ("float", "int") and subject.operands:
        subject = subject.operands[0]
    readings, is_exact = readings_of(subject)
    number = as_number(limit.value.only) if limit.kind == "constant" else None
    most = possible.limits(readings[0])[1] if is_exact and len(readings) == 1 else None
    if number is not None and most is not None and number > most:
        message = f"{name_of(readings[0])} never reaches {number:g}"
        yield Problem(node, message, f"it goes no further than {most:g}", subject=f"{number:g}")


def _not_a_number(node: Node, reading: Reading, words: Instead) -> Problem:
    what = words.kind or f"one of {some(sorted(words.words), 6)}"
    return Problem(
        node,
        f"{name_of(reading)} is never a number",
        f"it is {what}; test that, or an attribute that is a number",
        subject=reading.entity,
        explained_by=(node,),
    )
