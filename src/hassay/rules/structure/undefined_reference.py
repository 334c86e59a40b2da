"""A helper, script or scene that is used but does not exist.

One that the configuration no longer defines counts as gone, although the snapshot still lists
it. Scripts exist only in YAML, so they are checked with no snapshot too. Helpers and scenes can
be made in the UI, so with no snapshot only a likely slip is reported, as a warning.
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
