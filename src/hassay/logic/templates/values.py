"""What an expression can be. A value holds everything that can happen, and may hold more."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from enum import Enum
from typing import Any, NamedTuple

import jinja2

MOST_OPTIONS = 64
_LONGEST_CONSTANT = 2000  # characters; it bounds the work on a template that doubles a value


class Type(Enum):
    ANY = "anything"
    UNDEFINED = "undefined"
    NONE = "none"
    BOOLEAN = "true or false"
    NUMBER = "a number"
    TEXT = "text"
    LIST = "a list"
    MAPPING = "a mapping"
    GENERATOR = "a generator"
    METHOD = "a method"
    DATETIME = "a time with a zone"
    NAIVE_DATETIME = "a time with no zone"
    DATE = "a date"
    TIME = "a time of day"
    DURATION = "a duration"
    STATE = "a state object"
    STATES = "`states`, or one domain of it"


class Reading(NamedTuple):
    """An entity's state, or one of its attributes."""

    entity: str
    attribute: str = ""


UNKNOWN: Any = object()


@dataclass(slots=True, eq=False)
class Option:
    """One thing that a value can be: a constant, or anything of a type."""

    type: Type
    constant: Any = UNKNOWN
    source: Reading | None = None  # what it was read from, if at most converted since
    items: Value | None = None  # what a loop over it gives
    fields: Mapping[Any, Value] | None = None  # a mapping's keys
    is_open: bool = False  # it may have keys besides `fields`
    key: Hashable = field(init=False, repr=False)  # equal for options that mean the same

    def __post_init__(self) -> None:
        own = (id(self.items), id(self.fields)) if self.constant is UNKNOWN else repr(self.constant)
        self.key = (id(self.type), own, self.source)

    @property
    def is_constant(self) -> bool:
        return self.constant is not UNKNOWN

    @property
    def truth(self) -> bool | None:
        if self.is_constant:
            return bool(self.constant)
        return True if self.type in _ALWAYS_TRUE or self.fields else None


_ALWAYS_TRUE = (Type.GENERATOR, Type.METHOD, Type.DATETIME, Type.NAIVE_DATETIME, Type.STATE)


@dataclass(slots=True, eq=False)
class Value:
    """With no options, the expression always raises."""

    options: tuple[Option, ...] = ()

    def __or__(self, other: Value) -> Value:
        return union((self, other))

    def __repr__(self) -> str:
        words = (repr(o.constant) if o.is_constant else o.type.value for o in self.options)
        return f"<{' | '.join(words)}>"

    @property
    def types(self) -> frozenset[Type]:
        return frozenset(option.type for option in self.options)

    @property
    def constants(self) -> list[Any]:
        """The values that are known exactly. They are all that it can be if `is_finite`."""
        return [option.constant for option in self.options if option.is_constant]

    @property
    def is_finite(self) -> bool:
        return bool(self.options) and all(option.is_constant for option in self.options)

    @property
    def only(self) -> Any:
        """The one value that it has, or UNKNOWN."""
        return self.options[0].constant if len(self.options) == 1 else UNKNOWN

    @property
    def sources(self) -> list[Reading]:
        """The states and attributes that it may be, as they are or converted."""
        readings = (o.source for o in self.options if o.type not in _HOLDERS)
        return list(dict.fromkeys(filter(None, readings)))

    @property
    def truth(self) -> bool | None:
        """How an `if` takes it, where that is always the same."""
        truths = {option.truth for option in self.options}
        return truths.pop() if len(truths) == 1 else None

    @property
    def items(self) -> Value:
        """What a loop over it gives."""
        return union(map(_items, self.options))

    def when(self, truth: bool) -> Value:
        return Value(tuple(option for option in self.options if option.truth is not (not truth)))

    def without(self, *types: Type) -> Value:
        return Value(tuple(option for option in self.options if option.type not in types))

    def read_from(self, sources: Iterable[Reading]) -> Value:
        marked = [Value((replace(o, source=source),)) for source in sources for o in self.options]
        return union(marked) if marked else self


_HOLDERS = (Type.STATE, Type.STATES, Type.MAPPING)


def of(*types: Type) -> Value:
    return Value(tuple(map(Option, types)))


def union(values: Iterable[Value]) -> Value:
    values = list(values)
    if len(values) == 1:
        return values[0]
    options = {option.key: option for value in values for option in value.options}
    if len(options) <= MOST_OPTIONS:
        return Value(tuple(options.values()))
    types = dict.fromkeys(option.type for option in options.values())
    return union(any_of(kind) for kind in types)


def type_of(value: object) -> Type:
    if kind := _COMMON.get(type(value)):
        return kind
    if isinstance(value, datetime):
        return Type.DATETIME if value.tzinfo else Type.NAIVE_DATETIME
    found = (kind for classes, kind in _CLASSES if isinstance(value, classes))
    return next(found, Type.METHOD if callable(value) else Type.ANY)


_COMMON = {str: Type.TEXT, bool: Type.BOOLEAN, int: Type.NUMBER, float: Type.NUMBER}
_CLASSES: tuple[tuple[Any, Type], ...] = (
    (str, Type.TEXT),
    (type(None), Type.NONE),
    ((list, tuple), Type.LIST),
    (dict, Type.MAPPING),
    (jinja2.Undefined, Type.UNDEFINED),
    (date, Type.DATE),
    (time, Type.TIME),
    (timedelta, Type.DURATION),
)


def constant(value: object) -> Value:
    kind = type_of(value)
    if kind is Type.NUMBER:
        is_kept = isinstance(value, int | float) and abs(value) < 1e100
    else:
        is_kept = kind not in (Type.ANY, Type.METHOD) and len(repr(value)) <= _LONGEST_CONSTANT
    return Value((Option(kind, value if is_kept else UNKNOWN),))


def any_of(kind: Type) -> Value:
    return _FINITE.get(kind) or of(Type.ANY if kind is Type.STATES else kind)


def list_of(items: Value, kind: Type = Type.LIST) -> Value:
    return Value((Option(kind, items=items),))


def sequence(items: list[Value], make: type = list) -> Value:
    """A list or tuple that is written out."""
    known = [item.only for item in items]
    whole = constant(make(known)) if all(item is not UNKNOWN for item in known) else ANY
    return whole if whole.is_finite else list_of(union(items))


def record(fields: Mapping[Any, Value], is_open: bool = False) -> Value:
    known = {key: value.only for key, value in fields.items()}
    is_known = not is_open and all(value is not UNKNOWN for value in known.values())
    whole = constant(known) if is_known else ANY
    return (
        whole
        if whole.is_finite
        else Value((Option(Type.MAPPING, UNKNOWN, None, None, fields, is_open),))
    )


def state_of(entities: Iterable[str]) -> Value:
    return STATE.read_from(map(Reading, entities))


def _items(option: Option) -> Value:
    if option.type is Type.UNDEFINED:
        return NEVER
    if option.is_constant and option.type in (Type.LIST, Type.MAPPING):
        return union(map(constant, option.constant))
    return option.items or {Type.STATES: STATE, Type.TEXT: TEXT}.get(option.type, ANY)


NEVER = Value()
ANY, TEXT, NUMBER, STATE = of(Type.ANY), of(Type.TEXT), of(Type.NUMBER), of(Type.STATE)
DATETIME, DURATION = of(Type.DATETIME), of(Type.DURATION)
NONE, UNDEFINED = constant(None), constant(jinja2.Undefined())
BOOLEAN = constant(True) | constant(False)
_FINITE = {Type.NONE: NONE, Type.UNDEFINED: UNDEFINED, Type.BOOLEAN: BOOLEAN}
