"""The former interface, until its users have moved to `masking`."""

from collections.abc import Iterable
from typing import Protocol

from hassay.privacy import masking
from hassay.source.nodes import Node


class Secrets(Protocol):
    def values(self) -> Iterable[Node]: ...


class Redactor:
    def __init__(self, secrets: Secrets) -> None:
        for node in secrets.values():
            masking.remember_secrets(node)

    text = staticmethod(masking.mask)
    source_line = staticmethod(masking.mask_yaml)
    everything_in = staticmethod(masking.mask_report)
