"""Words for what a state can be, where it cannot be what was asked."""

from typing import NamedTuple

from hassay.base.wording import did_you_mean, some
from hassay.ha.domains import ENTITY_ID
from hassay.rules.model import Reading


class Instead(NamedTuple):
    words: frozenset[str] = frozenset()
    kind: str = ""  # such as "a number", where there is no list of words


def advice(word: str, insteads: list[Instead]) -> str:
    words = sorted({one for instead in insteads for one in instead.words})
    if ENTITY_ID.fullmatch(word) and not word.startswith("zone."):
        return "an id is taken as text here; to compare two states, use a template"
    if not words:
        return f"it is always {insteads[0].kind}"
    if len(longer := [one for one in words if one.startswith(f"{word}_")]) > 1:
        return f"list those that you mean: {some(longer, 6)}"
    return did_you_mean(word.removeprefix("zone."), words) or f"use one of {some(words, 12)}"


def name_of(reading: Reading) -> str:
    return f"the {reading.attribute} of {reading.entity}" if reading.attribute else reading.entity
