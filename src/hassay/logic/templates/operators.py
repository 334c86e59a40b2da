"""What operators, attributes and methods give. Python decides, on a sample of each type."""

import operator
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from math import prod
from typing import Any

import jinja2

from hassay.ha.domains import names
from hassay.logic.templates.values import (
    ANY,
    BOOLEAN,
    DATETIME,
    MOST_OPTIONS,
    NEVER,
    NONE,
    STATE,
    TEXT,
    UNDEFINED,
    UNKNOWN,
    Option,
    Reading,
    Type,
    Value,
    any_of,
    constant,
    list_of,
    of,
    state_of,
    type_of,
    union,
)

Clashes = list[tuple[Type, ...]]  # the types of operands with which an operator raises

MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}  # with its sides changed round
COMPARISONS: dict[str, Callable[..., Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, holder: item in holder,
    "not in": lambda item, holder: item not in holder,
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "~": lambda left, right: f"{left}{right}",
    "negative": operator.neg,
    "positive": operator.pos,
}
_SAMPLES: dict[Type, Any] = {
    Type.NUMBER: 2,
    Type.TEXT: "a",
    Type.DATETIME: datetime(2026, 1, 2, tzinfo=UTC),
    Type.NAIVE_DATETIME: datetime(2026, 1, 2),
    Type.DATE: date(2026, 1, 2),
    Type.TIME: time(12),
    Type.DURATION: timedelta(hours=1),
    Type.METHOD: len,
}
# Methods that are cheap whatever their arguments, and whose result's type is always the same.
_METHODS = names(
    """capitalize count endswith find isdigit isnumeric lower lstrip removeprefix removesuffix
    replace rstrip split startswith strip title upper date isoformat isoweekday strftime time
    timestamp total_seconds weekday"""
)
_STATE_FIELDS = {
    **dict.fromkeys(names("domain name object_id state_with_unit"), TEXT),
    **dict.fromkeys(names("last_changed last_reported last_updated"), DATETIME),
}
_NUMERIC = {Type.NUMBER, Type.BOOLEAN}


def operate(symbol: str, operands: list[Value], clashes: Clashes) -> Value:
    if any(Type.ANY in operand.types for operand in operands) and symbol in ("==", "!=", "~"):
        return (TEXT if symbol == "~" else BOOLEAN) if all(o.options for o in operands) else NEVER
    if prod(len(operand.options) for operand in operands) > 4 * MOST_OPTIONS:
        operands = [union(map(any_of, sorted(o.types, key=str))) for o in operands]
    results = []
    for options in product(*(operand.options for operand in operands)):
        try:
            results.append(_operate(symbol, options))
        except (TypeError, jinja2.UndefinedError):
            clashes.append(tuple(option.type for option in options))
        except (ArithmeticError, ValueError):
            results.append(NEVER if all(option.is_constant for option in options) else ANY)
    return union(results)


def _operate(symbol: str, options: tuple[Option, ...]) -> Value:
    types = {option.type for option in options}
    samples = [_sample(option) for option in options]
    is_exact = all(option.is_constant for option in options)
    if symbol == "%" and options[0].type is Type.TEXT:
        return TEXT
    if symbol == "**" or (symbol == "*" and not types <= _NUMERIC):  # they can fill the memory
        is_exact = False
        samples = [2 if type_of(sample) is Type.NUMBER else sample for sample in samples]
    if is_exact:
        return constant(_OPERATORS[symbol](*samples))
    if symbol == "~":
        return TEXT
    if symbol in ("==", "!="):
        is_apart = len(types) > 1 and types != _NUMERIC and not types & {Type.ANY, Type.STATES}
        return constant(symbol == "!=") if is_apart else BOOLEAN
    if symbol in ("in", "not in") and options[1].constant in ([], ()):
        return constant(symbol == "not in")
    if any(sample is UNKNOWN for sample in samples):
        if symbol in COMPARISONS:
            return BOOLEAN
        return of(Type.LIST) if types == {Type.LIST} else ANY
    return any_of(type_of(_OPERATORS[symbol](*samples)))


def _sample(option: Option) -> Any:
    return option.constant if option.is_constant else _SAMPLES.get(option.type, UNKNOWN)


def look_up(holder: Value, key: Value, is_attribute: bool, clashes: Clashes) -> Value:
    """`holder.key` or `holder[key]`. Jinja tries both, and the spelling says which comes first."""
    if Type.UNDEFINED in holder.types:
        clashes.append((Type.UNDEFINED,))
    keys = key.constants if key.is_finite else [UNKNOWN] * bool(key.options)
    options = holder.without(Type.UNDEFINED).options
    return union(_look_up(option, name, is_attribute) for option in options for name in keys)


def _look_up(option: Option, key: Any, is_attribute: bool) -> Value:
    if option.type is Type.STATES:
        return _in_states(option, key)
    if not isinstance(key, str | int) or str(key).startswith("_"):
        if option.is_constant and option.type is Type.MAPPING and not isinstance(key, str):
            return union([*map(constant, option.constant.values()), UNDEFINED, of(Type.METHOD)])
        return ANY
    if option.type is Type.STATE:
        return _in_state(option, key)
    if option.type is Type.MAPPING:
        is_method = isinstance(key, str) and hasattr(dict, key)
        if is_method:  # the sandbox hides those that would change it
            is_offered = key in ("get", "items", "keys", "values")
            return of(Type.METHOD) if is_attribute and is_offered else ANY
        return field(option, key)
    sample = _sample(option)
    if isinstance(key, int):
        if option.is_constant and option.type in (Type.LIST, Type.TEXT):
            return constant(sample[key]) if -len(sample) <= key < len(sample) else UNDEFINED
        is_sequence = option.type in (Type.LIST, Type.TEXT)
        return Value((option,)).items | UNDEFINED if is_sequence else ANY
    if sample is UNKNOWN or option.type in (Type.LIST, Type.NUMBER, Type.METHOD):
        return ANY
    if not hasattr(sample, key):
        return UNDEFINED
    return ANY if key == "tzinfo" else any_of(type_of(getattr(sample, key)))


def field(option: Option, key: object) -> Value:
    if option.is_constant:
        return constant(option.constant[key]) if key in option.constant else UNDEFINED
    if option.source:  # an entity's attributes
        return ANY.read_from([Reading(option.source.entity, str(key))])
    if option.fields is None:
        return ANY
    return option.fields.get(key) or (ANY if option.is_open else UNDEFINED)


def _in_states(option: Option, key: Any) -> Value:
    if not isinstance(key, str):
        return STATE | NONE if option.source else ANY
    if option.source or "." in key:
        entity = f"{option.source.entity}.{key}" if option.source else key
        return state_of([entity.lower()]) | NONE
    return Value((Option(Type.STATES, source=Reading(key)),))


def _in_state(option: Option, key: str | int) -> Value:
    sources = [option.source] if option.source else []
    if key == "state":
        return TEXT.read_from(sources)
    if key == "attributes":
        return of(Type.MAPPING).read_from(sources)
    if key == "entity_id":
        return constant(option.source.entity) if option.source else TEXT
    return _STATE_FIELDS.get(str(key), ANY)


def call_method(name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """The first argument is what the method belongs to."""
    owner, *rest = arguments
    options = owner.without(Type.UNDEFINED).options
    return union(_call_method(option, name, rest, keywords) for option in options)


def _call_method(owner: Option, name: str, rest: list[Value], keywords: dict[str, Value]) -> Value:
    if owner.type is Type.MAPPING and name == "get" and rest and rest[0].is_finite:
        keys = [key for key in rest[0].constants if isinstance(key, str | int)]
        found = (
            union(field(owner, key) for key in keys) if len(keys) == len(rest[0].options) else ANY
        )
        may_lack = bool(found.types & {Type.UNDEFINED, Type.ANY})
        return found.without(Type.UNDEFINED) | ([*rest, NONE][1] if may_lack else NEVER)
    if owner.type is Type.MAPPING and name == "get" and rest and owner.is_constant:
        return union([*map(constant, owner.constant.values()), [*rest, NONE][1]])
    sample = _sample(owner)
    if name not in _METHODS or sample is UNKNOWN or not hasattr(sample, name):
        return ANY
    given = [*rest, *keywords.values()]
    is_known = all(value.only is not UNKNOWN for value in given)
    samples = [_sample(value.options[0]) if len(value.types) == 1 else UNKNOWN for value in given]
    if any(argument is UNKNOWN for argument in samples):
        return ANY
    named = dict(zip(keywords, samples[len(rest) :], strict=True))
    try:
        result = getattr(sample, name)(*samples[: len(rest)], **named)
    except (TypeError, ValueError, OverflowError, jinja2.UndefinedError):
        return ANY
    if is_known and owner.is_constant and owner.type is Type.TEXT:
        return constant(result)
    if name in ("lower", "strip") and owner.source:
        return TEXT.read_from([owner.source])
    return list_of(TEXT) if name == "split" else any_of(type_of(result))
