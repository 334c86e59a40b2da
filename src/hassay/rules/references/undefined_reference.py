"""A helper, script or scene that is used but does not exist.

One that the configuration no longer defines counts as gone, although the snapshot still lists
it. A script that is called as an action goes by its key, so it is checked with no snapshot too.
Its entity id can be changed in the UI, so with no snapshot an unknown one is a warning. Helpers
and scenes can be made there, so of those only a likely slip is then reported, as a warning.
"""

from collections.abc import Iterator

from hassay.ha.domains import HELPERS, domain_of
from hassay.rules import Problem, Project, rule
from hassay.rules.existence import missing_action, missing_entity

_DOMAINS = HELPERS | {"script", "scene"}


@rule("undefined-reference", tier=2)
def check(project: Project) -> Iterator[Problem]:
    for reference in project.references:
        domain = domain_of(reference.name)
        if reference.kind == "entity" and domain in _DOMAINS:
            yield from missing_entity(project, reference)
        elif reference.kind == "action" and domain == "script":
            yield from missing_action(project, reference)
