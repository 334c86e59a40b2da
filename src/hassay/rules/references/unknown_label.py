"""A label that is not in the snapshot.

An action aimed at it does nothing. A target takes the label's id; template functions take the
name too.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, Skip, rule
from hassay.rules.references.places import missing_places


@rule("unknown-label", tier=3)
def check(project: Project) -> Iterator[Problem | Skip]:
    return missing_places(project, "label")
