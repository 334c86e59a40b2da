"""Digests of what is written, which stay the same when it moves to another line or file."""

from collections.abc import Container, Iterable

from hassay.base.cache import digest
from hassay.source.nodes import Kind, Node


def digest_of(tops: Iterable[Node], without: Container[Node] = ()) -> str:
    """What is `without` counts as never written, and so does its key. Secrets' values count."""
    written: list[object] = []
    pending, plain = list(tops), Kind.WRITTEN
    while pending:
        value = (node := pending.pop()).value
        if isinstance(value, dict):
            kept = {key: child for key, child in value.items() if child not in without}
            pending += kept.values()
            value = list(kept)
        elif isinstance(value, list):
            items = [child for child in value if child not in without]
            pending += items
            value = (len(items),)
        is_plain = node.kind is plain and not (node.secret or node.bare)
        written.append(value if is_plain else (value, node.kind.value, node.secret, node.bare))
    return digest(repr(written))
