"""A comparison of two things that are of different types, and so never equal.

A state is text, so it equals neither `5` nor `true`. An attribute keeps its own type, so one that
is a number never equals `'20'`, in a template or in a state trigger or condition. A state that
looks like a number becomes one in `variables`. A test that tries both spellings is left alone.

Faulty:

```yaml
conditions:
  - condition: state
    entity_id: climate.lounge
    attribute: temperature
    state: "20"
```

Cured:

```yaml
conditions:
  - condition: state
    entity_id: climate.lounge
    attribute: temperature
    state: 20
```
"""

from collections.abc import Iterable, Iterator

from hassay.logic.templates import Expression, Reading, Type, values
from hassay.logic.templates.expressions import resolved, within
from hassay.rules import Problem, Project, rule
from hassay.rules.analysis.entities import Entities
from hassay.rules.analysis.expressions import EMPTY, behind, is_numeral, is_state, types_of
from hassay.rules.analysis.running import each_template, entities_in
from hassay.rules.analysis.sites import Site
from hassay.rules.model import StateCondition, StateTrigger

_NUMERIC = {Type.NUMBER, Type.BOOLEAN}
# What is written for a missing value, whatever the type of one that is there.
_ABSENT = ("", "none", "null", "undefined", "unavailable", "unknown")
_TYPE_TESTS = ("boolean", "false", "float", "integer", "number", "true")


@rule("never-equal", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    yield from _in_templates(project)
    entities = entities_in(project)
    for part in (part for routine in project.routines for part in routine.walk()):
        if isinstance(part, StateTrigger | StateCondition) and part.attribute:
            kinds = _of_attribute(entities, (n.text for n in part.target.entities), part.attribute)
            meant = [one for one in part.expected if not _is_absent(one.value)]
            is_written = all(not one.node.is_template and not one.node.secret for one in meant)
            written = {values.type_of(one.value) for one in meant}
            if is_written and _are_apart(kinds, written) and Type.TEXT in kinds | written:
                message = f"{part.attribute} is {_named(kinds)}, so it is never {meant[0].value!r}"
                yield Problem(meant[0].node, message, _hint(kinds), subject=str(meant[0].value))


@each_template
def _in_templates(site: Site) -> Iterator[Problem]:
    compared = {e: sides for e in site.expressions if (sides := _sides(site, e))}
    matched = {name for name, own, other in compared.values() if not _are_apart(own, other)}
    for expression, (name, own, other) in compared.items():
        if _are_apart(own, other) and name not in matched:
            outcome = "always" if expression.kind in ("!=", "not in") else "never"
            why = f"it compares {_named(own)} with {_named(other)}"
            hint = _hint(own)
            if Type.TEXT in own and any(map(is_state, within(expression))):
                why = f"a state is text, and never {_named(other)}"
                hint = "compare with a word in quotes, such as 'on', or convert the state"
            yield site.problem(
                expression, f"{site.quote(expression)} is {outcome} true: {why}", hint
            )
    for test in site.expressions:
        if test.kind == "test" and test.name in _TYPE_TESTS and is_state(test.operands[0]):
            message = f"{site.quote(test.operands[0])} is a state, so it is text, never {test.name}"
            yield site.problem(test, message, "test it with `is_number` or `is_state`")


def _sides(site: Site, expression: Expression) -> tuple[str, set[Type], set[Type]] | None:
    """What is tested, its types, and the types that it is compared with."""
    kind, operands = expression.kind, expression.operands
    if expression.callee == "is_state" and len(operands) == 2:
        return site.source(operands[0]), {Type.TEXT}, _meant(site, operands[1], is_list=True)
    if expression.callee in ("rejectattr", "selectattr") and len(operands) == 4:
        attribute, test = (operand.value.only for operand in operands[1:3])
        is_of_states = attribute == "state" and operands[0].value.items.types == {Type.STATE}
        if is_of_states and test in ("==", "eq", "equalto", "in"):
            return site.source(operands[0]), {Type.TEXT}, _meant(site, operands[3], test == "in")
    if expression.callee == "is_state_attr" and len(operands) == 3:
        entity, name = operands[0].value, operands[1].value.only
        if entity.is_finite and isinstance(name, str):
            own = _of_attribute(site.entities, map(str, entity.constants), name)
            return f"{site.source(operands[0])} {name}", own, _meant(site, operands[2])
    if kind in ("==", "!=") or (kind in ("in", "not in") and operands[1].kind == "list"):
        tested, other = (
            operands[::-1] if operands[0].kind == "constant" and kind[1] == "=" else operands
        )
        # A setting, such as a blueprint's input, is of whatever type its user chose.
        if any(one.value.only is not values.UNKNOWN and _has_variable(one) for one in operands):
            is_trigger_id = site.source(tested) in ("trigger.id", "trigger.idx")
            if not is_trigger_id and not is_state(tested):
                return None
        is_number = _has_become_a_number(site, tested, other)
        own = {Type.NUMBER} if is_number else {*types_of(site, tested)}
        return site.source(tested), own, _meant(site, other, kind[1] != "=")
    return None


def _has_become_a_number(site: Site, tested: Expression, other: Expression) -> bool:
    """A state that matched these numerals would have been converted on its way into `variables`."""
    each = other.operands if other.kind == "list" else [other]
    meant = [one.value.only for one in each if not _is_absent(one.value.only)]
    if not meant or not all(map(is_numeral, meant)):
        return False
    inner, result = behind(site, tested)
    return inner is not site and is_state(result)


def _has_variable(expression: Expression) -> bool:
    return any(one.kind == "variable" for one in within(expression))


def _meant(site: Site, other: Expression, is_list: bool = False) -> set[Type]:
    other = resolved(other)
    each = other.operands if is_list and other.kind == "list" else [other]
    kinds = {k for one in each if not _is_absent(one.value.only) for k in types_of(site, one)}
    return {Type.ANY} if is_list and Type.LIST in kinds else kinds


def _of_attribute(entities: Entities, entity_ids: Iterable[str], name: str) -> set[Type]:
    return {entities.type_of(Reading(entity_id, name)) for entity_id in entity_ids}


def _is_absent(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and value.lower() in _ABSENT)


def _are_apart(own: set[Type], other: set[Type]) -> bool:
    own, other = own - EMPTY, other - EMPTY
    if not own or not other or (own | other) & {Type.ANY, Type.STATES, Type.METHOD}:
        return False
    return own.isdisjoint(other) and not (own & _NUMERIC and other & _NUMERIC)


def _named(kinds: set[Type]) -> str:
    return " or ".join(sorted(kind.value for kind in kinds - EMPTY))


def _hint(own: set[Type]) -> str:
    if Type.STATE in own:
        return "compare its `.state`"
    if own <= _NUMERIC:
        return "write the value without quotes"
    return (
        "write the value in quotes"
        if own == {Type.TEXT}
        else "convert one side to the other's type"
    )
