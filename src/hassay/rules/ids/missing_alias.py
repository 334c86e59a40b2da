"""An automation with no alias.

Home Assistant names it by its position, such as `automation.automation_12`, so adding another
above it changes which automation that id means.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, rule


@rule("missing-alias", tier=2, impact="housekeeping")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        if routine.domain == "automation" and routine.lacks("alias"):
            name = f"the automation {routine.key}" if routine.key else "this automation"
            yield Problem(routine.heading, f"{name} has no alias", "add `alias:` with a name")
