"""Jinja's own syntax tree, with the place of each expression in the text."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import jinja2
from jinja2 import nodes
from jinja2.lexer import TokenStream
from jinja2.parser import Parser

ENVIRONMENT = jinja2.Environment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"])

Extent = tuple[int, int]  # the numbers of an expression's first and last tokens

# For these, the parser's line number is that of a token of their own.
_ANCHORED = (
    *(nodes.Name, nodes.Const, nodes.TemplateData, nodes.List, nodes.Dict),
    *(nodes.Getattr, nodes.Getitem, nodes.Call, nodes.Filter, nodes.Test, nodes.UnaryExpr),
)


class Syntax:
    """Jinja keeps only line numbers, so its parser is given each token's number as its line."""

    def __init__(self, text: str) -> None:
        self._tokens: list[str] = []
        self._places: list[tuple[int, int]] = []
        self._partners: dict[int, int] = {}  # of brackets
        parser = Parser(ENVIRONMENT, "")
        try:
            tokens = ENVIRONMENT.lexer.wrap(self._numbered(text))
            parser.stream = TokenStream(tokens, None, None)
            self.tree = parser.parse()
        except jinja2.TemplateSyntaxError:
            ENVIRONMENT.parse(text)  # raises it again, with its true line
            raise
        named = self.tree.find_all((nodes.Name, nodes.Macro, nodes.Import, nodes.FromImport))
        self.assigned = [name for node in named for name in _assigned_by(node)]

    def extent(self, node: nodes.Node, parts: Iterable[Extent]) -> Extent | None:
        """The tokens of a node, given those of the expressions directly within it."""
        ends = [end for part in parts for end in self._bracketed(part)]
        if isinstance(node, _ANCHORED):
            ends += [node.lineno, self._last_own_token(node)]
        return (min(ends), max(ends)) if ends else None

    def span(self, extent: Extent) -> tuple[int, int]:
        return self._places[extent[0]][0], self._places[extent[1]][1]

    def _numbered(self, text: str) -> Iterator[tuple[int, str, str]]:
        offset, opened = 0, []
        for _, kind, token in ENVIRONMENT.lexer.tokeniter(text, None):
            # The lexer drops the space beside `{%-`, and changes line endings.
            found = text.find(token, offset) if "\r" not in text or "\n" not in token else -1
            start, offset = (found, found + len(token)) if found >= 0 else (offset, offset)
            if kind == "whitespace":
                continue
            number = len(self._tokens)
            self._tokens.append(token if kind in ("operator", "name") else f"<{kind}>")
            self._places.append((start, offset))
            if kind == "operator" and token in "([{":
                opened.append(number)
            elif kind == "operator" and token in ")]}":
                self._partners[opened.pop()] = number
            yield number, kind, token

    def _bracketed(self, extent: Extent) -> Extent:
        first, last = extent
        while self._tokens[first - 1] == "(":
            closing = self._partners[first - 1]
            if self._tokens[last + 1 : closing] not in ([], [","]):
                break
            first, last = first - 1, closing
        return first, last

    def _last_own_token(self, node: nodes.Node) -> int:
        number, tokens = node.lineno, self._tokens
        if isinstance(node, nodes.Const):
            while tokens[number + 1] == "<string>" == tokens[number]:
                number += 1
        elif isinstance(node, nodes.Getattr | nodes.Getitem) and tokens[number] == ".":
            number += 1
        elif isinstance(node, nodes.Filter | nodes.Test):
            if isinstance(node, nodes.Test):
                number += 2 if tokens[number + 1] == "not" else 1
            number += tokens[number + 1] == "("
        return self._partners.get(number, number)


@lru_cache(maxsize=1024)
def parse(text: str) -> Syntax:
    """Kept, because each user of a blueprint reads the same text with other inputs."""
    return Syntax(text)


def imported(node: nodes.FromImport) -> list[tuple[str, str]]:
    """Each name in the macro file, and what it is called here."""
    return [(name, name) if isinstance(name, str) else name for name in node.names]


def _assigned_by(node: nodes.Node) -> list[str]:
    if isinstance(node, nodes.FromImport):
        return [alias for _, alias in imported(node)]
    if isinstance(node, nodes.Import):
        return [node.target]
    assert isinstance(node, nodes.Name | nodes.Macro)
    return [] if isinstance(node, nodes.Name) and node.ctx == "load" else [node.name]
