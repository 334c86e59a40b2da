"""The messages between host and engine: one JSON object a line.

The host sends a `Request` and reads until a `Reply` with a result or a failure. In between, the
engine may ask for packages, which the host installs before it answers with an empty object.
"""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict


class Request(TypedDict):
    verb: str
    arguments: dict[str, Any]


class Failure(TypedDict):
    """A `refusal` is the request's fault, a `runaway` the home's, and the rest are hassay's."""

    kind: Literal["refusal", "runaway", "crash", "unsupported"]
    message: str
    details: NotRequired[str]  # a crash's traceback
    release: NotRequired[str]  # the one that is unsupported
    entity_id: NotRequired[str | None]  # the one that could not be found or set
    node: int | None
    ended: bool  # the home is gone, and a new one must be opened


class Reply(TypedDict, total=False):
    result: Any
    failure: Failure
    install: list[str]
    private: list[list[str]]  # values that the host must mask, each a privacy.values.Known
