"""Home Assistant's messages in a user's words, and what stays of one from release to release."""

import re

from hassay.base.wording import some

_TYPES = {
    "NoneType": "none",
    "str": "text",
    "NodeStrClass": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "list": "a list",
    "NodeListClass": "a list",
    "dict": "a mapping",
    "NodeDictClass": "a mapping",
    "ReadOnlyDict": "a mapping",
    "datetime.datetime": "a date and time",
    "datetime.timedelta": "a length of time",
    "generator": "a sequence that `| list` has not been applied to",
}
_TYPE = "(" + "|".join(map(re.escape, _TYPES)) + ")"
NO_TARGET = "the call has no target"

# In order: each may rely on those above it.
_REWORDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"<\w+\.\w+: '?([^'>]*)'?>", r"\1"),
        (r" \(<class '[\w.]+'>\)| at 0x[0-9a-f]+", ""),
        (r"<class '(?:[\w.]+\.)?(\w+)'>", r"'\1'"),
        (r"<(?:function|bound method) (?:\S+\.)?(\w+)[^>]*>+", r"\1"),
        (r"<template TemplateState\(<state ([\w.]+)=.*?>\)>", r"the state object of \1"),
        (r"Template<template=\((.*?)\) renders=\d+>", r"\1"),
        (r"\bKeyError: ", "there is no key "),
        (r"\bTemplateNotFound: ", "there is no macro file "),
        (r"\b[A-Z]\w*(?:Error|Exception): (?:Template error: )?", ""),
        (r" for dictionary value(?: @ data\S*)?| @ data\[\S*", ""),
        (r"expected [A-Z]\w+ or one of", "expected one of"),
        (r"\b(?:\w+\.|<locals>\.)+(\w+\(\))", r"\1"),
        (r"missing \d+ required positional arguments?: ", "needs a value for "),
        (r"positional (arguments?)", r"\1"),
        (r"got an unexpected keyword argument", "has no argument called"),
        (r"(must contain )?at least one of \W*entity_id\b.*\blabel_id\W*(is required)?", NO_TARGET),
        (r"one of (?:frozenset\(|dict_keys\()?[\[{]([^\]}]*)[\]}]\)?", r"one of \1"),
        (r"unsupported operand type\(s\) for (\S+)(?: or pow\(\))?: ", r"`\1` cannot combine "),
        (r"'(\S+)' not supported between instances of", r"`\1` cannot compare"),
        (
            r'can only concatenate (\w+) \(not "([\w.]+)"\) to \w+',
            r"`+` cannot combine '\1' and '\2'",
        ),
        (r"object of type ('[\w.]+') has no len\(\)", r"\1 has no length"),
        (r"argument of type ('[\w.]+') is not (?:a container or )?iterable", r"\1 has no items"),
        (r"object is not (?:iterable|subscriptable)", "has no items"),
        (r"\b(list|dict|str) object (?=has no element)", r"'\1' "),
        (r"object is not callable", "is not a function"),
        (r"\bexpected (str|int|float|bool|list|dict)\b", r"expected '\1'"),
    )
]
_NAMED_TYPE = re.compile(rf"'(?:[\w.]+\.)??{_TYPE}(?: object)?'(?: object)?")
_SPEAKS_OF_TYPES = re.compile(
    r"cannot (combine|compare)|expected '|has no (items|length|attribute|element)|not a function"
)
_USED_BY = re.compile(r" \(in the blueprint used by .*\)$")
_RELEASE = re.compile(r"\b20\d\d\.\d\d?\.\d+(?:b\d+|\.dev\d*)?\b")
_UNPROVEN = " is not defined, and there is no snapshot to show that it exists"


def without_python(message: str) -> str:
    """The same message with no class names, reprs or exception types."""
    for pattern, replacement in _REWORDINGS:
        message = pattern.sub(replacement, message)
    if _SPEAKS_OF_TYPES.search(message):
        message = _NAMED_TYPE.sub(lambda match: _TYPES[match[1]], message)
    return message


def used_by(names: list[str]) -> str:
    """The end of a message about a blueprint, which names the automations that use it."""
    quoted = (f'"{name}"' for name in dict.fromkeys(names))
    return f" (in the blueprint used by {some(quoted, 3)})" if names else ""


def essence(message: str) -> str:
    """A message less what a release of Home Assistant or of hassay may change in it."""
    text = without_python(_USED_BY.sub("", message))
    return _RELEASE.sub("", text).replace(_UNPROVEN, " does not exist")
