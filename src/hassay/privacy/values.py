"""Private values, and finding them again in a text."""

import html
import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from hassay.ha.domains import ENTITY_ID
from hassay.privacy.classifier import is_telling
from hassay.privacy.credentials import Span

_START = 4  # the characters by which a value is looked up; one with fewer is short
_COMMON = re.compile(r"-?\d{1,4}|-?\d{1,2}\.\d\d?|[A-Z]?[a-z]{1,8}")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_SHORT_TOKEN = re.compile(r"""(?<![^\s"'\[({=:])[^\s"',\])}]{1,3}(?=(?:\.0)?(?:$|[\s"',.\])}]))""")
_QUOTED_KEY = re.compile(r"""(?:^|[{,.]) *\\?["']([\w .-]+)\\?["']: (?=[^}]*$)""")
_YAML_KEY = re.compile(r"""(?:^[-+ ]*|[{,] *|\| +(?:- )?)([a-z_][\w.]*): +["'\[]*$""")
_ENTITY_LINE = re.compile(rf"(?:^|  )({ENTITY_ID.pattern})(?: (\w+))?: (?:expected |.* -> |$)")
_ENCODINGS: tuple[Callable[[str], str], ...] = (
    str,
    lambda text: repr(text)[1:-1],
    lambda text: repr(f'"{text}')[2:-1],
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: text.replace("'", "''"),
    lambda text: quote(text, errors="replace"),
    lambda text: quote_plus(text, errors="replace"),
    html.escape,
)


class Known(NamedTuple):
    """A private value, and where it was seen."""

    value: str
    label: str = ""  # the key that it was under, or the entity that held it
    before: str = ""  # the text around it, where a template put it in a sentence
    after: str = ""


class KnownValues:
    """A value that could be there by chance, such as 739, is private only beside its label."""

    def __init__(self) -> None:
        self.all: dict[Known, None] = {}
        self.ordinary: set[str] = set()  # words that the home's files use for other things
        self._labels: dict[str, set[str]] = {}  # of short and common values
        self._forms: dict[str, set[Span]] = {}  # with the private parts of each
        self._lengths: dict[str, set[int]] = {}  # of the forms, by how they start

    def add(self, known: Known) -> bool:
        """False if it is nothing new."""
        if known in self.all or not is_telling(known.value):
            return False
        self.all[known] = None
        value = re.sub(r"^(-?\d+)\.0$", r"\1", known.value.strip())
        pieces = {value, " ".join(value.split()), *map(str.strip, value.splitlines())}
        for piece in filter(is_telling, pieces | set(re.findall(r"^\+(\d+)$", value))):
            if len(piece) < _START or _COMMON.fullmatch(piece):
                self._labels.setdefault(_folded(piece), set()).add(known.label.lower())
                self._add_forms(known.before, piece, known.after)
            self._add_forms("", piece, "")
        return True

    def _add_forms(self, before: str, value: str, after: str) -> None:
        for encode in _ENCODINGS:
            left, middle, right = (_folded(encode(part)) for part in (before, value, after))
            if len(left + value + right) >= _START:
                form = left + middle + right
                self._forms.setdefault(form, set()).add((len(left), len(left + middle)))
                self._lengths.setdefault(form[:_START], set()).add(len(form))

    def find(self, text: str, label: str = "", about: str = "") -> Iterator[Span]:
        """`label` is the key that the text is under, and `about` the source that it concerns."""
        if not self.all:
            return
        folded, label = _folded(text), label.lower()
        for start, end, is_in_context in self._occurrences(folded):
            is_distinct = is_in_context or folded[start:end] not in self._labels
            if _stands_alone(text, start, end, is_in_context) and (
                is_distinct or self._is_private_at(text, start, end, label, about) is not False
            ):
                yield start, end
        for token in _SHORT_TOKEN.finditer(folded):
            is_known = token[0] in self._labels and _stands_alone(text, *token.span())
            if is_known and self._is_private_at(text, *token.span(), label, about):
                yield token.span()
        yield from self._cut_short(folded)

    def _occurrences(self, folded: str) -> Iterator[tuple[int, int, bool]]:
        """Each with whether the text that was seen around it is there too."""
        for at in range(len(folded) - _START + 1):
            for length in self._lengths.get(folded[at : at + _START], ()):
                for start, end in self._forms.get(folded[at : at + length], ()):
                    yield at + start, at + end, end - start < length

    def _is_private_at(
        self, text: str, start: int, end: int, label: str, about: str
    ) -> bool | None:
        """By the label that it stands beside. None where there is none."""
        labels = self._labels[value := _folded(text[start:end])]
        line = text[max(0, start - 400) : start].rpartition("\n")[2]
        right = text[end : end + 40].partition("\n")[0]
        if keys := list(_QUOTED_KEY.finditer(line)):
            label, line = keys[-1][1].lower(), line[keys[-1].end() :]
        elif entity := _ENTITY_LINE.search(line):
            if entity[0].endswith(("expected ", "-> ")) or " -> " in right:
                return (entity[2] or entity[1]) in labels
            return entity[1] in labels or None
        elif key := _YAML_KEY.search(line):
            is_whole = re.match(r"""(\.0)?["']?(?:$|[,}\]]| +#)""", right)
            return key[1] in labels or (False if is_whole else None)
        elif not label:
            words = re.findall(r"\w[\w.]*", f"{about} {line}".lower())
            if not labels.isdisjoint(words):
                return True
            is_quoted = line[-1:] in ("'", '"') and line[-1:] == right[:1]
            is_everyday = value in self.ordinary or (value.isalpha() and len(value) < 6)
            return False if is_everyday and not is_quoted else None
        if label not in labels:
            return False
        is_first = re.fullmatch(r"""(\[(.*, )?)?["'\\]*""", line)
        return True if is_first and re.match(r"""(\.0)?(?:$|["'\\,}\]])""", right) else None

    def _cut_short(self, folded: str) -> Iterator[Span]:
        """What is left of a long value where a message has dropped its middle or its end."""
        for dots in re.finditer(r"\.\.\.|…", folded):
            start, end = dots.span()
            for form in (form for form in self._forms if len(form) > 2 * _START):
                head = folded.rfind(form[:_START], max(0, start - len(form)), start)
                if head >= 0 and form.startswith(folded[head:start]):
                    yield head, start
                tail = folded.find(form[-_START:], end, end + len(form))
                if tail >= 0 and form.endswith(folded[end : tail + _START]):
                    yield end, tail + _START


def _folded(text: str) -> str:
    """In lower case, and as long as it was."""
    return text.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i").lower()


def _stands_alone(text: str, start: int, end: int, is_in_context: bool = False) -> bool:
    """A word or a number counts only as a whole, so that ids, dates and places stay legible."""
    value, left, right = text[start:end], text[max(0, start - 60) : start], text[end : end + 60]
    if _NUMBER.fullmatch(value):
        if left[-1:].isdigit() or (right[:1].isdigit() and "." not in value):
            return False
        if is_in_context or not _COMMON.fullmatch(value):
            return not re.search(r"\d\.$", left)
        is_part = re.search(r"(\w\.|[^\W\d]|\d[-:]|\.\w+:)$", left)
        return not (is_part or re.match(r"[^\W]|[-:]\d|\.(?!0\b)\d", right))
    if is_in_context or not value.isalpha():
        return True
    if left[-1:].isalnum() or right[:1].isalnum():
        return False
    if _COMMON.fullmatch(value.lower()):
        return not (re.search(r"\w\.\w*$", left) or re.match(r"\w*\.\w", right))
    return not (re.search(r"\w\.$", left) or re.match(r"\.\w", right))
