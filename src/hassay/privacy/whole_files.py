"""Masks the whole of a YAML file, for a page that shows more of it than one line."""

import re
from collections.abc import Iterator

import yaml

from hassay.privacy.credentials import Span, masked
from hassay.privacy.masking import mask_yaml, remembered

_LONGEST_BY_CHANCE = 8
_COMMENT = re.compile(r"#.*")
_JINJA_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_BLOCK_HEADER = re.compile(r"[|>].*\s*")


def masked_lines(text: str) -> list[str]:
    """Without comments, where nothing tells a password from prose. Empty if it is not YAML."""
    text = re.sub("[\r\x85\u2028\u2029\ufeff]", " ", text)  # YAML would count them differently
    try:
        scalars = list(_scalars(text))
    except yaml.YAMLError:
        return []
    known = {(one.label, one.value.strip()) for one in remembered()}
    distinct = {value for _, value in known if len(value) > _LONGEST_BY_CHANCE}
    pieces, done = [], 0
    for label, value, (start, end) in scalars:
        written = _JINJA_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text[start:end])
        if (label, value) in known or value in distinct:  # however it is escaped or folded
            written = masked(written, [(0, len(written.rstrip()))])
        pieces += [_COMMENT.sub("", text[done:start]), written]
        done = end
    pieces.append(_COMMENT.sub("", text[done:]))
    return [line.rstrip() for line in mask_yaml("".join(pieces)).split("\n")]


def _scalars(text: str) -> Iterator[tuple[str | None, str, Span]]:
    """Each with the key that it follows, or None if it is a key, and with where it is written."""
    lines = [0, *(match.end() for match in re.finditer("\n|$", text))]
    label, is_key = "", False
    for token in yaml.scan(text, yaml.CSafeLoader):
        if isinstance(token, yaml.ScalarToken):
            start, end = (lines[at.line] + at.column for at in (token.start_mark, token.end_mark))
            if header := _BLOCK_HEADER.match(text, start, end):
                start = header.end()
            label = token.value if is_key else label
            yield None if is_key else label, token.value.strip(), (start, end)
        is_key = isinstance(token, yaml.KeyToken)
