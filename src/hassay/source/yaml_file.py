"""One YAML file as located nodes, read the way Home Assistant reads it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import yaml
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from hassay.base.errors import CannotRun
from hassay.base.files import MAX_DEPTH, MEGABYTE, TOO_DEEP
from hassay.source.nodes import Kind, Location, Node
from hassay.source.problems import Problem
from hassay.source.sources import MAX_VALUES, Sources

STANDARD_TAG = "tag:yaml.org,2002:"
_TEXT = STANDARD_TAG + "str"
_RESOLVER = Resolver()
_CONSTRUCTOR = SafeConstructor()
# The parser has run on past the fault, which is where the unfinished thing began.
_UNFINISHED = ("end of stream", "<stream end>", "expected ':'")
_QUOTE_IT = "put the value in quotes"

# Gives the node that a tag such as `!include` stands for, or None for an unknown tag.
TagHandler = Callable[[str, Node], Node | None]


class Budget:
    """Counts values as aliases and includes expand them, across the files of one document."""

    def __init__(self) -> None:
        self.values = 0
        self.depth = 0
        self._extents: dict[Node, tuple[int, int]] = {}

    def spend(self, location: Location, values: int = 1, depth: int = 0) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            raise CannotRun(
                f"{location}: with its aliases and includes expanded, the configuration "
                f"is too large: the limit is {MAX_VALUES:,} values"
            )
        if self.depth + depth > MAX_DEPTH:
            raise CannotRun(f"{location}: {TOO_DEEP}")

    def reuse(self, location: Location, node: Node) -> Node:
        self.spend(location, *self._extent(node))
        return node

    def _extent(self, node: Node) -> tuple[int, int]:
        if node not in self._extents:
            below = [self._extent(child) for child in node.children()]
            # Long text counts for more, or a few aliases of it would get round the limit.
            self._extents[node] = (
                1 + len(node.text) // 100 + sum(values for values, _ in below),
                1 + max((depth for _, depth in below), default=-1),
            )
        return self._extents[node]


def parse_yaml(sources: Sources, name: str, text: str, budget: Budget, tags: TagHandler) -> Node:
    """The file's document, or a broken node once its syntax error has been reported."""
    depth = budget.depth
    # Home Assistant retries with the slow parser, which takes a little more and explains better.
    parsers = [yaml.CSafeLoader, yaml.SafeLoader][: 2 if len(text) < MEGABYTE else 1]
    for parser in parsers:
        try:
            return _Builder(sources, name, parser(text), budget, tags).document()
        except yaml.YAMLError as error:
            budget.depth = depth
            failure = error
    return sources.broken("yaml-syntax", *_explain(name, text, failure))


def _explain(name: str, text: str, error: yaml.YAMLError) -> tuple[Location, str, str]:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        return Location(name, line), "YAML allows no control character", "delete the character"
    mark, problem = error.problem_mark, error.problem or ""
    if error.context_mark and any(sign in problem for sign in _UNFINISHED):
        mark = error.context_mark
    hint = "check the indentation, brackets and quotes here and on the line before"
    if "\N{NO-BREAK SPACE}" in "".join(text.split("\n")[max(0, mark.line - 1) : mark.line + 1]):
        hint = "replace the no-break space on this line or the one before with an ordinary one"
    elif "\n# lovelace_gen" in text.lower():
        hint = "move `# lovelace_gen` to the first line, the only one where it counts"
    elif "'\\t'" in problem:
        hint = "indent with spaces, not tabs"
    elif "mapping values are not allowed" in problem:
        hint = "quote a value that holds ': ', or correct the indentation"
    elif "cannot start any token" in problem:
        hint = _QUOTE_IT
    elif "alias" in problem or "anchor" in problem:
        hint = "define each anchor once, above its aliases and in the same file"
    elif "document" in problem:
        hint = "remove the `---` line"
    message = f"{error.context}, {problem}" if error.context else problem
    return Location(name, mark.line + 1, mark.column + 1), f"invalid YAML: {message}", hint


class _Builder:
    """Builds from parser events, since PyYAML's composer has no limits and drops duplicates."""

    def __init__(
        self, sources: Sources, name: str, parser: Any, budget: Budget, tags: TagHandler
    ) -> None:
        self._sources = sources
        self._name = name
        self._next = parser.get_event
        self._budget = budget
        self._tags = tags
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        self._next()
        if isinstance(self._next(), yaml.StreamEndEvent):
            return Node(None, Location(self._name))
        node = self._node(self._next())
        self._next()
        if not isinstance(event := self._next(), yaml.StreamEndEvent):
            raise _error(event, "a second document starts here, and a file may hold only one")
        return node

    def _node(self, event: Any, is_key: bool = False) -> Node:
        start = event.start_mark
        location = Location(self._name, start.line + 1, start.column + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _error(event, f"found undefined alias *{event.anchor}")
            return self._budget.reuse(location, self._anchors[event.anchor])
        self._budget.spend(location)
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, location, is_key)
        else:
            self._budget.depth += 1
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = self._list(location) if is_list else self._mapping(location)
            self._budget.depth -= 1
        if event.tag and event.tag != "!" and not event.tag.startswith(STANDARD_TAG):
            node = self._tagged(event.tag, node)
        if event.anchor:
            if event.anchor in self._anchors:
                raise _error(event, f"found duplicate anchor &{event.anchor}")
            self._anchors[event.anchor] = node
        return node

    def _tagged(self, tag: str, argument: Node) -> Node:
        node = self._tags(tag, argument)
        if node is not None:
            return node
        return self._invalid(
            argument.location,
            f"{tag} is not a tag that can be used here",
            "use !include, !include_dir_list, !include_dir_named, !include_dir_merge_list, "
            "!include_dir_merge_named, !secret, !env_var or !input; quote text that starts with !",
        )

    def _scalar(self, event: Any, location: Location, is_key: bool) -> Node:
        end = event.end_mark
        node = Node(event.value, location, end.line + 1)
        node.end_column = end.column + 1
        tag = event.tag
        if tag is None or tag == "!":
            tag = _tag_of(event.value) if event.implicit[0] else _TEXT
        if tag == _TEXT or not tag.startswith(STANDARD_TAG):
            return node
        node.bare = event.value
        if is_key and tag in (STANDARD_TAG + "merge", STANDARD_TAG + "value"):
            return node
        try:
            construct = _CONSTRUCTOR.yaml_constructors[tag]
            node.value = construct(_CONSTRUCTOR, yaml.ScalarNode(tag, event.value))
        except (KeyError, ValueError, AttributeError, yaml.YAMLError):
            kind = tag.removeprefix(STANDARD_TAG)
            return self._invalid(location, f"YAML takes this for a {kind}, and fails", _QUOTE_IT)
        return node

    def _list(self, location: Location) -> Node:
        items = []
        while not isinstance(event := self._next(), yaml.SequenceEndEvent):
            items.append(self._node(event))
        return Node(items, location)

    def _mapping(self, location: Location) -> Node:
        own = Node({}, location, keys={})
        merged: list[Node] = []
        unusable = None
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            key = self._node(event, is_key=True)
            value = self._node(following := self._next())
            if key.bare == "<<":
                merged += self._to_merge(key, value, getattr(following, "tag", None))
            elif isinstance(key.value, dict | list):
                unusable = self._invalid(
                    location, "YAML reads these braces as a mapping", "quote the whole template"
                )
            else:
                add_entry(self._sources, own, key, value)
        if unusable:
            return unusable
        if not merged:
            return own
        layers = [*merged, own]
        return Node(
            {name: value for layer in layers for name, value in layer.items()},
            location,
            keys={name: layer.key(name) for layer in layers for name, _ in layer.items()},
        )

    def _to_merge(self, key: Node, value: Node, tag: str | None) -> list[Node]:
        parts = value.as_list() if value.is_list else [value]
        if value.kind is not Kind.BROKEN and (tag or not all(part.is_mapping for part in parts)):
            hint = "YAML merges before it includes; use an anchor" if tag else "merge an alias"
            self._invalid(key.location, "`<<` can merge only mappings written in this file", hint)
        return parts[::-1]

    def _invalid(self, location: Location, message: str, hint: str) -> Node:
        return self._sources.broken("yaml-syntax", location, f"invalid YAML: {message}", hint)


@lru_cache(maxsize=4096)
def _tag_of(bare: str) -> str:
    return str(_RESOLVER.resolve(yaml.ScalarNode, bare, (True, False)))  # type: ignore[no-untyped-call]


def add_entry(sources: Sources, mapping: Node, key: Node, value: Node) -> None:
    """Sets a key as YAML and JSON do, where the last one wins, and reports what that loses."""
    assert mapping.keys is not None
    if key.value in mapping.value:
        harmless = mapping.value[key.value].plain() == value.plain()
        first = mapping.keys[key.value].location
        problem = Problem(
            key,
            f"{key.bare or key.value} is given twice, and only the last one counts",
            f"merge this with the one at {first}, or rename it",
            severity="warning" if harmless else None,
            related=((first, "the one that is lost"),),
        )
        sources.report("duplicate-key", problem)
    mapping.value[key.value] = value
    mapping.keys[key.value] = key


def _error(event: Any, problem: str) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
