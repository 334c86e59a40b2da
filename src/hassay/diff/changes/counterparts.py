"""Which automation or script of one version is which of the other."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from hassay.diff.changes.forms import Forms
from hassay.logic.routines import Routine

_PROSE = ("alias", "description", "id", "note")


def logic_of(routine: Routine) -> dict[str, Any]:
    return {key: value.plain() for key, value in routine.body.items() if key not in _PROSE}


# From the surest sign to the weakest. What has neither id nor alias goes by its order in its file.
_SIGNS: tuple[Callable[[Routine], Hashable], ...] = (
    lambda routine: routine.key,
    lambda routine: (routine.body["alias"].text, repr(logic_of(routine))),
    lambda routine: routine.body["alias"].text,
    lambda routine: Forms({}, routine).whole(routine.body),
    lambda r: not (r.key or r.body["alias"].text) and r.heading.location.file,
)


def counterparts(old: list[Routine], new: list[Routine]) -> dict[Routine, Routine]:
    """Both ways round. One that was added or removed has none."""
    found: dict[Routine, Routine] = {}
    for sign_of in _SIGNS:
        waiting = defaultdict(list)
        for routine in old:
            if routine not in found and (sign := sign_of(routine)):
                waiting[routine.domain, sign].append(routine)
        for routine in new:
            if routine not in found and (alike := waiting[routine.domain, sign_of(routine)]):
                before = alike.pop(0)
                found |= {routine: before, before: routine}
    return found
