"""The single faults within a validation error."""

from dataclasses import dataclass
from typing import Any

import voluptuous as vol

from hassay.base.wording import nearest
from hassay.engine import versions
from hassay.engine.validation.located import follow
from hassay.source.nodes import Node


@dataclass(eq=False)
class Fault:
    error: Exception
    top: Node  # where the path starts
    path: list[Any]
    meant: str | None = None

    @property
    def node(self) -> Node:
        return follow(self.top, self.path)[0]

    @property
    def key(self) -> Node:
        return follow(self.top, self.path)[1]

    @property
    def is_unknown_key(self) -> bool:
        return isinstance(self.error, vol.Invalid) and versions.is_unknown_key(self.error)

    @property
    def is_missing_key(self) -> bool:
        return bool(self.path) and "required key not provided" in str(self.error)


def faults_in(error: Exception, node: Node) -> list[Fault]:
    """A wrong key in place of a required one is one fault, though a schema sees two."""
    faults = [Fault(single, node, path) for single, path in versions.single_errors(error)]
    missing = [fault for fault in faults if fault.is_missing_key]
    for fault in faults:
        if fault.is_unknown_key:
            level = [other for other in missing if other.path[:-1] == fault.path[:-1]]
            names = {str(other.path[-1]): other for other in level}
            meant = nearest(str(fault.path[-1]), names, cutoff=0.7 if len(level) > 1 else 0)
            if meant and meant in (versions.suggested_keys(fault.error) or [meant]):
                fault.meant = meant
                missing.remove(names[meant])
    return [fault for fault in faults if fault in missing or not fault.is_missing_key]
