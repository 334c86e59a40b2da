"""One JSON file as located nodes."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from hassay.source.nodes import Kind, Location, Node
from hassay.source.sources import Sources
from hassay.source.yaml_file import Budget, add_entry

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}]+')


def load_json(sources: Sources, path: Path) -> Node:
    """The file's value, or a broken node once its syntax error has been reported."""
    name = sources.name(path)
    text = sources.read(path)
    if text is None:
        return Node(None, Location(name), kind=Kind.BROKEN)
    _refuse_past_limits(name, text)
    try:
        json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        location = Location(name, error.lineno, error.colno)
        hint = "check the commas, quotes and brackets here and just before"
        return sources.broken("json-syntax", location, f"invalid JSON: {error.msg}", hint)
    tokens = _tokens(name, text)
    return _build(sources, next(tokens), tokens)


def _tokens(name: str, text: str) -> Iterator[tuple[str, Location]]:
    for number, line in enumerate(text.split("\n"), 1):
        for match in _TOKEN.finditer(line):
            yield match[0], Location(name, number, match.start() + 1)


def _refuse_past_limits(name: str, text: str) -> None:
    budget = Budget()
    for token, location in _tokens(name, text):
        budget.depth += (token in ("[", "{")) - (token in ("]", "}"))
        budget.spend(location)


def _build(
    sources: Sources, first: tuple[str, Location], tokens: Iterator[tuple[str, Location]]
) -> Node:
    token, location = first
    if token == "[":
        items = []
        while (item := next(tokens))[0] != "]":
            items.append(_build(sources, item, tokens))
        return Node(items, location)
    if token == "{":
        mapping = Node({}, location, keys={})
        while (item := next(tokens))[0] != "}":
            key = _build(sources, item, tokens)
            add_entry(sources, mapping, key, _build(sources, next(tokens), tokens))
        return mapping
    if token in ("NaN", "Infinity", "-Infinity"):  # Python reads these; a browser does not
        message = f"invalid JSON: {token} is not a number"
        return sources.broken("json-syntax", location, message, "write a number or null")
    try:
        value = json.loads(token)
    except ValueError:  # Python reads no whole number of thousands of digits; a browser does
        value = float(token)
    return Node(value, location, location.line, end_column=location.column + len(token))
