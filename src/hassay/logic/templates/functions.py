"""What Home Assistant's and Jinja's functions, filters and tests give. Any other gives anything."""

from collections.abc import Callable
from typing import Any

from hassay.ha.domains import names
from hassay.logic.templates.operators import COMPARISONS, operate
from hassay.logic.templates.values import (
    ANY,
    BOOLEAN,
    DATETIME,
    DURATION,
    NEVER,
    NONE,
    NUMBER,
    STATE,
    TEXT,
    UNDEFINED,
    Option,
    Reading,
    Type,
    Value,
    constant,
    list_of,
    of,
    union,
)

GLOBALS = {"states": of(Type.STATES), **dict.fromkeys(("e", "pi", "tau"), NUMBER)}

_EITHER_DATETIME = DATETIME | of(Type.NAIVE_DATETIME)
_GIVES = {
    name: value
    for value, functions in (
        (
            TEXT,
            """base64_encode capitalize center format indent join lower md5 ordinal regex_replace
            replace sha1 sha256 sha512 slugify string striptags timestamp_custom timestamp_local
            timestamp_utc title to_json tojson trim truncate typeof upper urlencode wordwrap""",
        ),
        (
            NUMBER,
            """acos add as_timestamp asin atan cos count float int length log multiply ord round
            sin sqrt tan wordcount""",
        ),
        (
            BOOLEAN,
            """bool contains has_value is_device_attr is_hidden_entity is_number is_state
            is_state_attr regex_match regex_search""",
        ),
        (
            TEXT | NONE,
            "area_id area_name device_id device_name floor_id floor_name label_id label_name",
        ),
        (
            list_of(TEXT),
            """area_devices area_entities areas device_entities floor_areas floor_entities floors
            integration_entities label_areas label_devices label_entities labels""",
        ),
        (of(Type.LIST), "dictsort flatten regex_findall"),
        (of(Type.GENERATOR), "batch map slice"),
        (list_of(STATE), "expand"),
        (list_of(NUMBER, Type.ANY), "range"),
        (STATE | NONE, "closest"),
        (NUMBER | NONE, "distance"),
        (DATETIME, "as_local now today_at utcnow"),
        (_EITHER_DATETIME, "strptime"),
        (_EITHER_DATETIME | NONE, "as_datetime"),
        (DURATION, "timedelta"),
        (DURATION | NONE, "as_timedelta"),
    )
    for name in names(functions)
}
# Which argument is given back where the first cannot be converted.
DEFAULT_AT = {
    **dict.fromkeys(names("acos as_datetime as_timestamp asin atan bool cos float int"), 1),
    **dict.fromkeys(names("sin sqrt tan timestamp_local timestamp_utc"), 1),
    **dict.fromkeys(names("add log multiply strptime"), 2),
    **dict.fromkeys(names("round timestamp_custom"), 3),
}
_KEEP_THE_SOURCE = names("float int lower round string trim")
_KEEP_THE_ITEMS = {
    **dict.fromkeys(names("list sort"), Type.LIST),
    **dict.fromkeys(names("reject rejectattr select selectattr unique"), Type.GENERATOR),
}
# Worked out where the one argument is a constant of one of these classes.
_FOLDED: dict[str, tuple[Any, Callable[[Any], object]]] = {
    "bool": (bool, bool),
    "count": (str | list | tuple | dict, len),
    "float": (int | float, float),
    "int": (int | float, int),
    "length": (str | list | tuple | dict, len),
    "list": (list | tuple | dict, list),
    "lower": (str, str.lower),
    "string": (str | int | float, str),
    "trim": (str, str.strip),
    "upper": (str, str.upper),
}
_TYPE_TESTS = {
    "undefined": {Type.UNDEFINED},
    "defined": set(Type) - {Type.UNDEFINED},
    "none": {Type.NONE},
    "boolean": {Type.BOOLEAN},
    "number": {Type.NUMBER, Type.BOOLEAN},
    "string": {Type.TEXT},
    "mapping": {Type.MAPPING},
}
TESTS_THAT_COMPARE = {
    **{symbol: symbol for symbol in COMPARISONS},
    "eq": "==",
    "equalto": "==",
    "ne": "!=",
    "le": "<=",
    "ge": ">=",
    "lt": "<",
    "lessthan": "<",
    "gt": ">",
    "greaterthan": ">",
}


def apply(name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """A function or a filter. What is piped into a filter is its first argument."""
    first = arguments[0] if arguments else ANY
    if name in ("states", "state_attr"):
        return _state(name, arguments, keywords)
    if name in ("default", "d"):
        return _default(arguments, keywords)
    if name == "iif":
        choices = [*arguments[1:], *keywords.values()]
        is_whole = len(arguments) > 2 or {"if_true", "if_false"} <= keywords.keys()
        return union(choices if is_whole else [*choices, BOOLEAN])
    if name in ("first", "last") and len(arguments) == 1:
        return first.items | UNDEFINED
    if name in _FOLDED and first.is_finite and len(arguments) + len(keywords) <= 2:
        classes, function = _FOLDED[name]
        is_alone = len(arguments) + len(keywords) == 1 or name in DEFAULT_AT
        if is_alone and all(isinstance(known, classes) for known in first.constants):
            return union(constant(function(known)) for known in first.constants)
    if name in _KEEP_THE_ITEMS:
        return list_of(first.items, _KEEP_THE_ITEMS[name])
    result = _GIVES.get(name, ANY)
    if name == "strptime" and isinstance(form := [*arguments, ANY, ANY][1].only, str):
        result = DATETIME if "%z" in form else of(Type.NAIVE_DATETIME)
    if name in _KEEP_THE_SOURCE:
        result = result.read_from(first.sources)
    if name in DEFAULT_AT:
        return union([result, *arguments[DEFAULT_AT[name] :][:1], keywords.get("default", NEVER)])
    return result


def test(name: str, arguments: list[Value]) -> Value:
    if name in TESTS_THAT_COMPARE and len(arguments) == 2:
        return operate(TESTS_THAT_COMPARE[name], arguments, [])

    def outcome(option: Option) -> Value:
        if option.type is Type.ANY:
            return BOOLEAN
        if name in ("true", "false"):
            return constant(option.constant is (name == "true"))
        return constant(option.type in _TYPE_TESTS[name]) if name in _TYPE_TESTS else BOOLEAN

    return union(map(outcome, arguments[0].options))


def _state(name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    entities, attributes = [*arguments, ANY, ANY][:2]
    result = TEXT if name == "states" else ANY
    if name == "states":
        attributes = ANY if len(arguments) > 1 or keywords else constant("")
    sources = [
        Reading(entity.lower(), attribute)
        for entity in entities.constants
        for attribute in attributes.constants
        if isinstance(entity, str) and isinstance(attribute, str)
    ]
    is_whole = entities.is_finite and attributes.is_finite
    return result.read_from(sources) | (NEVER if is_whole else result)


def _default(arguments: list[Value], keywords: dict[str, Value]) -> Value:
    value = arguments[0] if arguments else ANY
    fallback = arguments[1] if len(arguments) > 1 else keywords.get("default_value", constant(""))
    if_false = arguments[2] if len(arguments) > 2 else keywords.get("boolean", constant(False))
    kept = value.when(True) if if_false.truth else value.without(Type.UNDEFINED)
    is_needed = bool(value.types & {Type.UNDEFINED, Type.ANY})
    is_needed = is_needed or (if_false.truth is not False and value.truth is not True)
    return kept | fallback if is_needed else kept
