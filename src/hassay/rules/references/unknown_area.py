"""An area that is not in the snapshot.

An action aimed at it does nothing. A target takes the area's id, which keeps its first
spelling when the area is renamed; template functions take the name too.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, Skip, rule
from hassay.rules.references.places import missing_places


@rule("unknown-area", tier=3)
def check(project: Project) -> Iterator[Problem | Skip]:
    return missing_places(project, "area")
