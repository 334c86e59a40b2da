"""An automation with no id.

Without an `id`, an automation has no traces, cannot be edited or given an area in the UI, and
takes a new entity id whenever its alias changes.
"""

from collections.abc import Iterator

from hassay.project.definitions import slug
from hassay.rules import Problem, Project, rule


@rule("missing-id", tier=2, impact="housekeeping")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        if routine.domain == "automation" and routine.lacks("id"):
            alias = routine.body["alias"].text
            name = f'the automation "{alias}"' if alias else "this automation"
            yield Problem(
                routine.heading, f"{name} has no id", f"add `id: {slug(alias or 'name')}`"
            )
