"""An operator or a filter that raises on the types that it is given.

A state is always text, even where it looks like a number, and so is a time that has been kept in
`variables`. A time with a zone, such as `now()`, does not mix with one that has none, such as a
date helper's. The template fails each time it gets there: a condition is false, an automation
stops, an entity is unavailable. Where only some of its values raise, it is a warning.

Faulty:

```yaml
conditions: "{{ states('sensor.house_power') > 3000 }}"
```

Cured:

```yaml
conditions: "{{ states('sensor.house_power') | float(0) > 3000 }}"
```
"""

import re
from collections.abc import Iterator

from hassay.ha.domains import names
from hassay.logic.templates import Expression, Type, Value, functions, operators, values
from hassay.logic.templates.expressions import resolved, within
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import (
    ARITHMETIC,
    EMPTY,
    ORDERINGS,
    behind,
    is_state,
    is_type_checked,
    types_of,
    value_of,
)
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_OPERATORS = (*ARITHMETIC, *ORDERINGS, "negative", "in", "not in")
_TIMES = frozenset((Type.DATETIME, Type.NAIVE_DATETIME, Type.DATE, Type.TIME, Type.DURATION))
_KEEP_THE_ITEMS = names("list reject rejectattr select selectattr sort unique")
_A_NUMBERS_FORMAT = re.compile(r"(?<!%)%[\d.]*[df]|\{\d*:[\d.,]*[df]\}")
_CONVERT = "convert it first, as with `| float(0)`"


@rule("mismatched-types", tier=2)
@each_template
def check(site: Site) -> Iterator[Problem]:
    blamed: set[Expression] = set()  # the middle of `1 < x < 9` is in two comparisons
    for expression in site.expressions:
        given = [*expression.operands, *expression.keywords.values()]
        is_test = expression.kind == "test" and len(expression.operands) == 2
        symbol = functions.TESTS_THAT_COMPARE.get(expression.name) if is_test else expression.kind
        if symbol and symbol in _OPERATORS:
            found = _of_operator(site, expression, symbol)
        else:
            found = _of_function(site, expression) if expression.name and given else None
        if found and not any(one in blamed or is_type_checked(site, one) for one in given):
            blamed.update(given)
            yield found


def _of_operator(site: Site, expression: Expression, symbol: str) -> Problem | None:
    operands = expression.operands
    given = [value_of(site, operand).without(*EMPTY) for operand in operands]
    if symbol in ("in", "not in") and Type.STATE in given[1].types:
        return None
    if not all(value.options for value in given) or _turns_on_a_setting(site, expression):
        return None
    clashes: operators.Clashes = []
    result = operators.operate(symbol, [_sampled(value) for value in given], clashes)
    if symbol == "%" and is_state(operands[0]) and given[1].types == {Type.NUMBER}:
        result, clashes = values.NEVER, [(Type.TEXT, Type.NUMBER)]
    if not clashes:
        return None
    is_certain = not result.options
    if not is_certain and not _is_a_state_on_one_side(site, expression, clashes):
        return None
    kinds = clashes[0] if is_certain else next(c for c in clashes if Type.TEXT in c)
    why, hint = _explained(site, operands, kinds)
    when = "always raises" if is_certain else "can raise"
    message = f"{site.quote(expression)} {when}: {why}"
    return site.problem(expression, message, hint, None if is_certain else "warning")


def _sampled(value: Value) -> Value:
    """The model lets a state object pass. Like a method, it takes part in no sum or ordering."""
    return values.of(Type.METHOD) if value.types == {Type.STATE} else value


def _turns_on_a_setting(site: Site, expression: Expression) -> bool:
    """An empty input is of the wrong type, behind a test that may not be understood."""
    is_guarded = bool(expression.guards or (site.part and site.part.guards))
    settings = (one for one in within(expression) if one.kind == "variable" and one.value.is_finite)
    return is_guarded and any(
        not resolved(one).value.truth and resolved(one).kind != "constant" for one in settings
    )


def _is_a_state_on_one_side(site: Site, expression: Expression, clashes: operators.Clashes) -> bool:
    """`states(x) if has_value(x) else 0` is a number only while there is no reading."""
    if expression.guards or not any({*clash} == {Type.TEXT, Type.NUMBER} for clash in clashes):
        return False
    sides = [resolved(operand) for operand in expression.operands]
    is_mixed = [side.kind == "if" and any(map(is_state, side.operands[1:])) for side in sides]
    return any(is_mixed) and any(types_of(site, side) == {Type.NUMBER} for side in sides)


def _explained(site: Site, operands: list[Expression], kinds: tuple[Type, ...]) -> tuple[str, str]:
    if {*kinds} == {Type.DATETIME, Type.NAIVE_DATETIME}:
        return "one time has a zone and the other has none", "give it one with `| as_local`"
    for operand, kind in zip(operands, kinds, strict=True):
        inner, definition = behind(site, operand)
        if kind is Type.TEXT and inner is not site and types_of(inner, definition) & _TIMES:
            is_length = Type.DURATION in types_of(inner, definition)
            hint = f"read it back with `| as_{'timedelta' if is_length else 'datetime'}`"
            return f"a time that is kept in a variable, as {operand.name} is, becomes text", hint
        if kind is Type.METHOD and value_of(site, operand).types - EMPTY == {Type.STATE}:
            return f"{site.quote(operand)} is a state object", "use its `.state`, converted"
        if kind is Type.METHOD:
            return f"{site.quote(operand)} is a method that is not called", "add `()`"
    why = " does not go with ".join(kind.value for kind in kinds)
    why = why if len(kinds) > 1 else f"it is {why}"
    if Type.TEXT not in kinds:
        is_timestamp = Type.NUMBER in kinds and not _TIMES.isdisjoint(kinds)
        hint = "use times and durations throughout, or else timestamps and seconds"
        return why, hint if is_timestamp else "convert one side to the type of the other"
    text = operands[kinds.index(Type.TEXT)]
    if is_state(text):
        others = (f", which does not go with {k.value}" for k in kinds if k is not Type.TEXT)
        why = f"a state is text{next(others, '')}"
    if resolved(text).kind == "macro":
        why = "a macro gives text, whatever it prints"
    if text.kind == "~":
        return why, "`~` binds more tightly than `+` and `-`, so put the sum in brackets"
    if not _TIMES.isdisjoint(kinds):
        return why, "convert the text, with `as_datetime`, `today_at` or `as_timedelta`"
    if text.kind == "constant":
        return why, "join text with `~`, and write a number without quotes"
    return why, _CONVERT


def _of_function(site: Site, call: Expression) -> Problem | None:
    name, operands = call.name, call.operands
    first = types_of(site, operands[0]) if operands else frozenset()
    why, hint = "", _CONVERT
    if name == "format" and len(operands) == 2 and is_state(operands[1]):
        is_numeric = _A_NUMBERS_FORMAT.search(str(operands[0].value.only))
        why = "a state is text, and this format is for a number" if is_numeric else ""
    elif not call.callee:
        return None
    elif name in ("count", "last", "length") and first == {Type.GENERATOR}:
        why, hint = (
            "what `select`, `map` and the like give is no list yet",
            "put `| list` before it",
        )
    elif name in ("abs", "range", "timedelta"):
        given = (*operands, *call.keywords.values())
        why = (
            f"{name} takes no text" if any(types_of(site, g) == {Type.TEXT} for g in given) else ""
        )
    elif name == "as_local" and first == {Type.TEXT}:
        why, hint = "as_local takes a time, and this is text", "put `| as_datetime` before it"
    elif name == "sum" and operands and _are_states(call, operands[0]):
        why, hint = "states are text", "convert them first, as with `| map('float', 0)`"
    elif name in ("max", "min") and _mixes_text_and_numbers(site, call):
        why = "text does not go with a number"
    elif _orders_states_by_a_number(site, call):
        why = "a state is text, which does not go with a number"
        hint = "convert them first, as with `| map(attribute='state') | map('float', 0)`"
    return site.problem(call, f"{site.quote(call)} raises: {why}", hint) if why else None


def _are_states(call: Expression, items: Expression, attribute: object = None) -> bool:
    """Whether the items, or that attribute of each, are states."""
    items = resolved(items)
    named = call.keywords.get("attribute")
    if attribute := attribute or (named and named.value.only):
        return attribute == "state" and items.value.items.types == {Type.STATE}
    while items.kind == "filter" and items.name in _KEEP_THE_ITEMS:
        items = resolved(items.operands[0])
    if items.kind == "list":
        return any(map(is_state, items.operands))
    if items.callee != "map":
        return False
    if items.keywords:
        return _are_states(items, items.operands[0])
    return [one.value.only for one in items.operands[1:]] == ["states"]


def _mixes_text_and_numbers(site: Site, call: Expression) -> bool:
    listed = resolved(call.operands[0]) if call.operands else call
    items = listed.operands if listed.kind == "list" else call.operands
    kinds = [types_of(site, item) for item in items if not call.keywords]
    is_called = listed.kind == "list" or call.kind == "function"
    return is_called and {Type.TEXT} in kinds and {Type.NUMBER} in kinds


def _orders_states_by_a_number(site: Site, call: Expression) -> bool:
    if call.kind != "filter" or call.name not in ("reject", "rejectattr", "select", "selectattr"):
        return False
    items, *rest = call.operands
    attribute = rest.pop(0).value.only if rest and call.name.endswith("attr") else None
    if len(rest) != 2 or not isinstance(test := rest[0].value.only, str):
        return False
    is_ordering = functions.TESTS_THAT_COMPARE.get(test) in ORDERINGS
    is_number = types_of(site, rest[1]) == {Type.NUMBER}
    return is_ordering and is_number and _are_states(call, items, attribute)
