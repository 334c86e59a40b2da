"""A device that is not in the snapshot.

A device trigger, condition or action with a stale id disables its whole automation, and a
stale target does nothing. A device id in event data is a warning, since it may be the
integration's own.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, Skip, rule
from hassay.rules.references.places import missing_places


@rule("unknown-device", tier=3)
def check(project: Project) -> Iterator[Problem | Skip]:
    return missing_places(project, "device")
