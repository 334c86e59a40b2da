"""A trigger condition that waits for an id which no trigger has.

The condition is never true, so its branch never runs, and Home Assistant says nothing.
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, some
from hassay.rules import Problem, Project, rule


@rule("unknown-trigger-id", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        triggers = [part for part in routine.parts if part.role == "trigger"]
        # A trigger with no id of its own goes by its position.
        known = {str(p.node["id"].value if "id" in p.node else i) for i, p in enumerate(triggers)}
        for part in routine.walk():
            if triggers and part.role == "condition" and part.type == "trigger":
                for node in part.node["id"].as_list():
                    if (name := str(node.value)) not in known:
                        hint = did_you_mean(name, known) or f"use one of {some(sorted(known))}"
                        yield Problem(node, f"no trigger here has the id {name}", hint)
