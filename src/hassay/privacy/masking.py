"""Masks text and data on their way out.

What is private is kept for the whole process, as its output is: whoever comes upon a private
value calls `remember`, and whoever prints or writes calls `mask`.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass, replace
from threading import RLock
from typing import Any, TypeVar

from hassay.ha.domains import ENTITY_ID, names
from hassay.privacy import credentials
from hassay.privacy.classifier import coarse, holds_coordinate, holds_secret, is_private, is_telling
from hassay.privacy.credentials import MASK, Span, masked
from hassay.privacy.documents import every_value_in, private_values_in_text
from hassay.privacy.values import Known, KnownValues
from hassay.source.nodes import Node

_T = TypeVar("_T")
CREDENTIALS = ("HA_TOKEN", "GRAFANA_TOKEN", "HA_SSH_KEY", "HA_BACKUP_KEY")
# These name a place or a rule, and other programs read them.
_UNTOUCHED = names("rule severity outcome file pages tiers time side fingerprint impact")
_EXPECTED = re.compile(rf'({ENTITY_ID.pattern}): expected ("[^"\n]*"|[\d.]+)')

_lock = RLock()  # engines report from their own threads
_known = KnownValues()


def remember(values: Iterable[Known]) -> None:
    with _lock:
        for known in values:
            _known.add(known)


def remember_secrets(secrets: Node) -> None:
    """Of a secrets file, or of one secret."""
    remember(every_value_in(secrets))


def remember_ordinary(words: Iterable[str]) -> None:
    """A short secret that is one of these is not masked within a sentence."""
    with _lock:
        _known.ordinary.update(words)


def remembered() -> list[Known]:
    with _lock:
        return list(_known.all)


def forget() -> None:
    """For a process that goes on to an unrelated home."""
    global _known
    _known = KnownValues()


def mask(text: str, label: str = "", about: str = "") -> str:
    """`label` is the key that the text is under. `about` is the source that a message concerns."""
    return masked(text, _private_parts(text, label, about))


def mask_yaml(text: str) -> str:
    """For lines of the user's files, which may hold values that nothing has loaded."""
    return masked(text, [*_private_parts(text), *credentials.in_yaml(text)])


def mask_diff(lines: list[str], *files: str) -> list[str]:
    """The whole files are read, since a value's key may be outside what the diff shows."""
    for text in files:
        remember(private_values_in_text(text))
    return mask_yaml("\n".join(lines)).splitlines()


def without_private(data: dict[str, Any]) -> dict[str, Any]:
    """Less the entries that are private or may be a place, for a file that is read back."""
    shown = coarse(mask_data(data))
    return {key: value for key, value in data.items() if key in shown and shown[key] == value}


def mask_data(value: Any, label: str = "") -> Any:
    """A copy of action data, states or any other JSON. What is not private keeps its type."""
    if isinstance(value, dict):
        return {
            mask(key) if isinstance(key, str) else key: _mask_item(value, key, label)
            for key in value
        }
    if type(value) in (list, tuple, set):
        return type(value)(mask_data(item, label) for item in value)
    if not is_telling(value):
        return value
    text = MASK if is_private(label, value) else mask(str(value), label)
    return value if text == str(value) else text


def _mask_item(holder: dict[Any, Any], key: Any, label: str) -> Any:
    value, entity_id = holder[key], holder.get("entity_id", label)
    if key != "state" or not (isinstance(entity_id, str) and ENTITY_ID.fullmatch(entity_id)):
        return mask_data(value, str(key))
    traits = found if isinstance(found := holder.get("attributes"), dict) else {}
    is_place = holds_coordinate(entity_id, value, traits.get("unit_of_measurement"))
    is_hidden = is_telling(value) and (is_place or holds_secret(entity_id, traits))
    return MASK if is_hidden else mask_data(value, entity_id)


def mask_report(value: _T) -> _T:
    """A copy of a report, or of any part of one, masked at every depth."""
    result: _T = _mask_part(value, "")
    return result


def _mask_part(value: Any, about: str) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        return replace(value, **_mask_fields(parts, about))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return type(value)(**_mask_fields(value._asdict(), about))
    if isinstance(value, list | tuple):
        return type(value)(_mask_part(item, about) for item in value)
    if isinstance(value, dict):
        return mask_data(value)
    return mask(value, about=about) if type(value) is str else value


def _mask_fields(parts: dict[str, Any], about: str) -> dict[str, Any]:
    """A finding's line of source may be all that tells what a short value in its message is."""
    line = parts.get("source") if "line" in parts else None
    changed = {name: _mask_part(parts[name], line or about) for name in parts.keys() - _UNTOUCHED}
    return parts | changed | ({"source": mask_yaml(line)} if line else {})


def _private_parts(text: str, label: str = "", about: str = "") -> list[Span]:
    remember(Known(value) for name in CREDENTIALS if (value := os.environ.get(name)))
    with _lock:
        return [*_known.find(text, label, about), *credentials.in_any_text(text), *_expected(text)]


def _expected(text: str) -> Iterator[Span]:
    """What a test expects of an entity that holds a code may be the real code."""
    for match in _EXPECTED.finditer(text):
        if holds_secret(match[1]) and is_telling(match[2].strip('"')):
            yield match.span(2)
