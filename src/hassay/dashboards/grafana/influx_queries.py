"""Time bounds in InfluxQL and Flux that do not follow Grafana's time picker."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SHARED = r"""
    | (?P<variable> \$\{[^}]*\}\w* | \$\w+ | \[\[[\w:]+\]\]\w* | v\.\w+ )
    | (?P<string> '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" )
    | (?P<literal> \d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)? | \d[\w.]* )
    | (?P<name> [^\W\d][\w.]*(?:::\w+)? )
    | (?P<symbol> \|> | => | [<>=!]= | \S )
"""
_REGEX = r"\s*/(?:[^/\\\n]|\\.)*+/"
_FLAGS = re.VERBOSE | re.DOTALL | re.IGNORECASE
_INFLUXQL = re.compile(
    rf"(?P<skip> --[^\n]* | /\*.*?(?:\*/|\Z) | (?:[=!]~|\bfrom)(?!\s*/\*){_REGEX} ) {_SHARED}",
    _FLAGS,
)
_FLUX = re.compile(rf"(?P<skip> //[^\n]* | [=!]~{_REGEX} ) {_SHARED}", _FLAGS)
_COMPARISONS = ("<", "<=", ">", ">=", "=", "==")
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_CLOCKS = ("now", "today", "system.time")
_NOW = ["now", "(", ")"]


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int

    @property
    def is_variable(self) -> bool:
        return self.kind == "variable" or (self.kind == "string" and "$" in self.text)


def is_flux(query: str) -> bool:
    starts_as_influxql = re.match(r"\s*(select|show|--|/\*)", query, re.IGNORECASE)
    return not starts_as_influxql and any(t.text == "|>" for t in _tokens(_FLUX, query))


def fixed_bound(query: str) -> str | None:
    """The first fixed bound on time in a query of either language, as it is written."""
    in_flux = is_flux(query)
    tokens = _tokens(_FLUX if in_flux else _INFLUXQL, query)
    values = dict(_assignments(tokens)) if in_flux else {}
    for whole, bound in (*_ranges(tokens), *_comparisons(tokens)):
        if _is_fixed(bound, values):
            return " ".join(query[whole[0].start : whole[-1].end].split())
    return None


def _tokens(language: re.Pattern[str], query: str) -> list[_Token]:
    matches = (match for match in language.finditer(query) if match.lastgroup != "skip")
    return [_Token(match.lastgroup or "", match[0], *match.span()) for match in matches]


def _operand(tokens: Sequence[_Token], start: int, step: int = 1) -> list[_Token]:
    """The arithmetic expression that begins at `start`, or that ends there for a `step` of -1."""
    inward, outward = (_OPENING, _CLOSING) if step > 0 else (_CLOSING, _OPENING)
    taken: list[_Token] = []
    depth = 0
    for index in range(start, len(tokens) if step > 0 else -1, step):
        token = tokens[index]
        if depth == 0 and not _continues(taken[-1] if taken else None, token, step):
            break
        depth += (token.text in inward) - (token.text in outward)
        taken.append(token)
    return taken[::step]


def _continues(last: _Token | None, token: _Token, step: int) -> bool:
    if token.kind == "symbol":
        return token.text in ("+", "-", "*", "/", *(_OPENING if step > 0 else _CLOSING))
    if token.text.lower() in ("and", "or", "where"):
        return False
    if last is None or last.text in ("+", "-", "*", "/") or last.text.lower() == "interval":
        return True
    return token.start == last.end if step > 0 else token.end == last.start


def _ranges(tokens: list[_Token]) -> Iterator[tuple[list[_Token], list[_Token]]]:
    """Each argument of Flux's `range`, with and without its label."""
    calls: list[str] = []
    for index, token in enumerate(tokens):
        if token.text in _OPENING:
            calls.append(tokens[index - 1].text if index else "")
        elif token.text in _CLOSING:
            del calls[-1:]
        elif calls[-1:] == ["range"] and token.text in ("start", "stop"):
            if tokens[index - 1].text not in ("(", ","):
                continue
            is_labelled = [after.text for after in tokens[index + 1 : index + 2]] == [":"]
            bound = _operand(tokens, index + 2) if is_labelled else [token]
            yield [token, *bound], bound


def _comparisons(tokens: list[_Token]) -> Iterator[tuple[list[_Token], list[_Token]]]:
    """Each comparison with the time column, and its other side."""
    for index in range(1, len(tokens) - 1):
        left, operator, right = tokens[index - 1 : index + 2]
        if operator.text in _COMPARISONS and _is_time(left):
            bound = _operand(tokens, index + 1)
            yield [left, *bound], bound
        elif operator.text in _COMPARISONS and _is_time(right):
            bound = _operand(tokens, index - 1, -1)
            yield [*bound, right], bound


def _is_time(token: _Token) -> bool:
    return token.text.lower() in ("time", '"time"') or token.text.endswith("._time")


def _assignments(tokens: list[_Token]) -> Iterator[tuple[str, list[_Token]]]:
    """Flux's `name = value` statements. A default in a function's parameters is not one."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.text == "(") - (token.text == ")")
        if token.text == "=" and index and depth == 0:
            yield tokens[index - 1].text, _operand(tokens, index + 1)


def _is_fixed(bound: list[_Token], values: dict[str, list[_Token]]) -> bool:
    """Whether a bound is made of literals and the clock alone. Plain `now()` cuts nothing off."""
    pending, expanded, is_fixed = [bound], set(), False
    while pending:
        tokens = pending.pop()
        if [token.text.lower() for token in tokens] == _NOW:
            continue
        for token, following in zip(tokens, [*(t.text for t in tokens[1:]), ""], strict=False):
            if token.is_variable:
                return False
            if token.kind in ("literal", "string") or token.text.lower() in _CLOCKS:
                is_fixed = True
            elif token.kind != "name" or following == ":" or token.text in expanded:
                continue
            elif token.text in values:
                expanded.add(token.text)
                pending.append(values[token.text])
            elif following != "(" and token.text.lower() != "interval":
                return False  # a parameter or a column, whose value is not known here
    return is_fixed
