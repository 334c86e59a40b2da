"""A fault that a take met, and the form in which it is kept for the next run."""

from collections.abc import Callable
from typing import Any, NamedTuple

from hassay.logic.routines import Routine
from hassay.privacy.masking import mask
from hassay.protocol.rehearsal import Fault
from hassay.source.nodes import Kind, Node
from hassay.trials.routes import Route


class Sighting(NamedTuple):
    fault: Fault
    situation: str
    subject: Routine | None  # the one that was being rehearsed
    effort: tuple[bool, int]  # whether it took a call, and how many states were given
    route: Route | None  # None once it has been kept


class Notation:
    """Names a routine or an entity by a digest, and a node by its position in one."""

    def __init__(
        self,
        routines: dict[str, Routine],
        nodes_of: Callable[[str], list[Node]],
        numbered: Callable[[int], Node],
    ) -> None:
        """`routines` are in their order."""
        self._routines, self._keys = routines, list(routines)
        self._key_of = {routine: key for key, routine in routines.items()}
        self._nodes_of, self._numbered = nodes_of, numbered

    def written(self, sighting: Sighting, holders: list[str]) -> dict[str, Any] | None:
        """None if it is private, or in neither the routine that ran nor one of `holders`."""
        fault = sighting.fault
        routine = None if fault["routine"] is None else self._keys[fault["routine"]]
        nodes = [self._numbered(n) for n in (fault["node"], fault["step"]) if n is not None]
        tried = [*filter(None, [routine]), *holders]
        holder = next((key for key in tried if {*nodes} <= {*self._nodes_of(key)}), None)
        if holder is None or not _is_public(sighting, nodes):
            return None
        return {
            **{key: fault[key] for key in ("kind", "message", "is_proven")},
            "routine": routine,
            "holder": holder,
            "nodes": [self._nodes_of(holder).index(node) for node in nodes],
            "situation": sighting.situation,
            "subject": self._key_of[sighting.subject] if sighting.subject else None,
            "effort": list(sighting.effort),
        }

    def read(self, kept: dict[str, Any]) -> Sighting:
        """Raises LookupError or ValueError if it no longer fits."""
        node, *step = nodes = [self._nodes_of(kept["holder"])[at] for at in kept["nodes"]]
        fault = Fault(
            kind=kept["kind"],
            node=node.number,
            step=step[0].number if step else None,
            routine=self._keys.index(kept["routine"]) if kept["routine"] else None,
            message=kept["message"],
            is_proven=kept["is_proven"],
            unless={},
        )
        subject = self._routines[kept["subject"]] if kept["subject"] else None
        sighting = Sighting(fault, kept["situation"], subject, tuple(kept["effort"]), None)
        if not _is_public(sighting, nodes):
            raise ValueError("its words have become private")
        return sighting


def _is_public(sighting: Sighting, nodes: list[Node]) -> bool:
    within = [inner for node in nodes for inner in node.walk()]
    if any(node.secret and node.kind is not Kind.MADE_UP for node in within):
        return False
    words = f"{sighting.fault['message']}\n{sighting.situation}"
    return mask(words, about="\n".join(node.text for node in within)) == words
