"""Files of plain data: read as JSON, of a format that this release knows, and in shape."""

import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from hassay.base.errors import CannotRun
from hassay.base.files import MAX_DEPTH, MAX_FILE_BYTES, TOO_DEEP, read_text
from hassay.base.models import describe

_MOST_FAULTS = 5

_T = TypeVar("_T")
_adapter = cache(TypeAdapter)


class OtherFormat(CannotRun):
    """Another release wrote the file."""


def read_json(path: Path, name: str, limit: int = MAX_FILE_BYTES) -> Any:
    """`name` is what messages call the file."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
            raise CannotRun(f"{name}: {key} is written twice")
        return mapping

    text = read_text(path, name, limit)
    try:
        document = json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        is_cut = not text[error.pos :].strip() or error.msg.startswith("Unterminated")
        why = "the file ends early" if is_cut else error.msg
        field = _last_key(text[: error.pos])
        raise CannotRun(f"{name}:{error.lineno}: invalid JSON{field}: {why}") from None
    except RecursionError:
        raise CannotRun(f"{name}: {TOO_DEEP}") from None
    except ValueError:
        raise CannotRun(f"{name}: invalid JSON: a number is too long") from None
    level = [document] if type(document) in (dict, list) else []
    for _ in range(MAX_DEPTH):
        holders = (holder.values() if type(holder) is dict else holder for holder in level)
        if not (level := [v for holder in holders for v in holder if type(v) in (dict, list)]):
            return document
    raise CannotRun(f"{name}: {TOO_DEEP}")


def _last_key(text: str) -> str:
    before, found, _ = text.rpartition('":')
    return f" after the field {before.rpartition(chr(34))[2][:60]}" if found else ""


def require_format(document: Any, newest: int, where: str) -> None:
    """Comes before any other check, since a later format may differ in any way."""
    written = document.get("format") if isinstance(document, dict) else None
    if written is None:
        return
    if not (version := str(written).removesuffix(".0")).isdecimal() or len(version) > 9:
        raise OtherFormat(f"{where}: format must be a whole number, such as {newest}")
    if int(version) > newest:
        raise OtherFormat(
            f"{where}: format is {version}, and this hassay reads {newest}; upgrade it"
        )


def checked(shape: type[_T], value: Any, where: str) -> _T:
    try:
        valid: _T = _adapter(shape).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        faults = error.errors(include_url=False)[:_MOST_FAULTS]
        lines = (f"{where}: {describe(fault, shape)}" for fault in faults)  # type: ignore[arg-type]
        raise CannotRun("\n".join(lines)) from None
    return valid
