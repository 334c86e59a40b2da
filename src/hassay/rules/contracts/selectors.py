"""Whether a value is one that a selector could have given. Home Assistant never checks that."""

from typing import Any

from hassay.base.wording import did_you_mean, some
from hassay.ha.domains import ENTITY_ID, domain_of
from hassay.logic.literals import as_number
from hassay.source.nodes import Node

JUDGED = ("boolean", "entity", "number", "select")
_MEANT_AS_TRUE = ("true", "on", "yes", "enable", "enabled", "1")
_FAR = 1.5  # times the maximum
# Whatever only reads one of these can read another.
_ALIKE = {"binary_sensor", "input_boolean", "schedule", "sensor", "input_number", "switch"}


def misfit(selector: Node, value: Any, is_default: bool = False) -> tuple[str, str] | None:
    """What is wrong with it, and the cure. Anything empty is the usual way to give nothing."""
    kind, options = next(selector.items(), ("", selector))
    if value in (None, "", [], {}):
        return None
    if kind == "boolean" and isinstance(value, str) and value.lower() not in _MEANT_AS_TRUE:
        return f'is the text "{value}", which a template takes as true', "write false, unquoted"
    if kind == "number" and not isinstance(value, list | dict):
        return _as_a_number(options, value, is_default)
    each = value if isinstance(value, list) else [value]
    if kind == "select" and not options["custom_value"].value:
        found = (_as_an_option(options, one) for one in each)
    elif kind == "entity":
        found = (_as_an_entity(options, one) for one in each)
    else:
        return None
    return next(filter(None, found), None)


def _as_a_number(options: Node, value: Any, is_default: bool) -> tuple[str, str] | None:
    number, least, most = map(as_number, (value, options["min"].value, options["max"].value))
    if number is None:
        return None if str(value).lower() == "none" else (f'is "{value}"', "give a number")
    # A caller may go a little past the slider on purpose. Zero and below are marks for "not set".
    is_over = most is not None and number > most and (is_default or number >= most * _FAR)
    if is_over or (is_default and least is not None and 0 < number < least):
        ends = (f"{end:g}" if end is not None else "any" for end in (least, most))
        return f"is {value}, outside its range of {' to '.join(ends)}", "correct it, or the range"
    return None


def _as_an_option(options: Node, value: Any) -> tuple[str, str] | None:
    listed = [str((one["value"] or one).value) for one in options["options"].as_list()]
    if not listed or str(value) in listed or isinstance(value, dict) or value in (None, ""):
        return None
    hint = did_you_mean(str(value), listed) or f"use one of {some(listed, 8)}"
    return f'is "{value}", which is not among its options', hint


def _as_an_entity(options: Node, value: Any) -> tuple[str, str] | None:
    filters = options["filter"].as_list() or [options]
    each = [[node.text for node in one["domain"].as_list()] for one in filters]
    domains = sorted({domain for listed in each for domain in listed})
    if not all(each) or not isinstance(value, str) or not ENTITY_ID.fullmatch(value):
        return None
    if domain_of(value) in (*domains, "group") or {domain_of(value), *domains} <= _ALIKE:
        return None
    return f"is {value}, which is no {' or '.join(domains)}", "give one of that domain"
