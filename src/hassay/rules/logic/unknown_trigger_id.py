"""A trigger condition that waits for an id which no trigger has.

The condition is never true, so its branch never runs, and Home Assistant says nothing.
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, some
from hassay.rules import Problem, Project, rule
from hassay.rules.model import TriggerCondition


@rule("unknown-trigger-id", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        known = {trigger.id for trigger in routine.all_triggers}
        for condition in routine.find(TriggerCondition) if known else ():
            for name, node in condition.ids:
                if name not in known:
                    hint = did_you_mean(name, known) or f"use one of {some(sorted(known))}"
                    yield Problem(node, f"no trigger here has the id {name}", hint)
