"""Keeps secrets out of everything that hassay prints."""

import json
import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from typing import Any, Protocol, TypeVar
from urllib.parse import quote, quote_plus

from hassay.privacy.credentials import MASK, mask_credentials
from hassay.source.nodes import Node

_T = TypeVar("_T")
_SHORTEST = 4  # anything shorter is in every other sentence, and masking it would give it away
# These name a place or a rule, and other programs read them.
_UNTOUCHED = frozenset({"rule", "severity", "outcome", "file", "pages", "tiers", "time", "side"})


class Secrets(Protocol):
    def values(self) -> Iterable[Node]: ...


class Redactor:
    def __init__(self, secrets: Secrets) -> None:
        patterns = map(_pattern, sorted(_forms(secrets.values()), key=len, reverse=True))
        self._secret = re.compile("|".join(patterns) or "(?!)", re.IGNORECASE)

    def text(self, text: str) -> str:
        return self._secret.sub(MASK, text)

    def source_line(self, line: str) -> str:
        return mask_credentials(self.text(line))

    def everything_in(self, value: _T) -> _T:
        """A copy of a report, or any part of one, with secrets masked in all of its text."""
        result: Any = value
        if isinstance(value, str):
            result = self.text(value)
        elif isinstance(value, list):
            result = [self.everything_in(item) for item in value]
        elif is_dataclass(value) and not isinstance(value, type):
            names = [field.name for field in fields(value) if field.name not in _UNTOUCHED]
            result = replace(value, **{n: self.everything_in(getattr(value, n)) for n in names})
        masked: _T = result
        return masked


def _forms(secrets: Iterable[Node]) -> set[str]:
    """Each value as it may be printed: as it is, escaped, or a line at a time."""
    forms = set()
    for secret in secrets:
        for node in secret.walk():
            if isinstance(node.value, str | int | float) and not isinstance(node.value, bool):
                text = str(node.value)
                forms |= {text, repr(text)[1:-1], json.dumps(text)[1:-1], *text.splitlines()}
                forms |= {node.bare or "", " ".join(text.split())}
                forms |= {encode(text, errors="replace") for encode in (quote, quote_plus)}
    return {form.strip() for form in forms if len(form.strip()) >= _SHORTEST}


def _pattern(secret: str) -> str:
    """A word or number is masked only on its own, so `homeassistant.turn_on` stays legible."""
    if secret.isalpha() or re.fullmatch(r"[\d.]+", secret):
        return rf"(?<![^\W_])(?<!\w\.){re.escape(secret)}(?![^\W_]|\.\w)"
    return re.escape(secret)
