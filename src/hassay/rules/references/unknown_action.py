"""An action that the home does not have.

The automation fails at that step, and the steps after it never run. The usual cause is a
renamed phone, whose `notify.mobile_app_*` action changes with it; members of notify groups and
alerts are checked too. An action that is yet to come can go in the allowlist.
"""

from collections.abc import Iterator

from hassay.base.wording import count, some
from hassay.ha.domains import ACTION_PER_KEY, domain_of
from hassay.rules import Problem, Project, Skip, rule
from hassay.rules.existence import known_actions, missing_action
from hassay.rules.unread import UNREAD, may_be_unloaded


@rule("unknown-action", tier=3)
def check(project: Project) -> Iterator[Problem | Skip]:
    references = project.references.of("action")
    for reference in references:
        yield from missing_action(project, reference)
    own = {r.name for r in references if domain_of(r.name) in ACTION_PER_KEY}
    absent = (name for name in own if name not in (known_actions(project, domain_of(name)) or ()))
    if hidden := sorted(name for name in absent if may_be_unloaded(project, name)):
        yield Skip(some(hidden), UNREAD)
    if not project.snapshot or project.snapshot.services is None:
        names = {r.name for r in references if domain_of(r.name) not in ACTION_PER_KEY}
        if unproven := names - project.inventory.defined_actions:
            yield Skip(count(len(unproven), "action name"), "no snapshot of the home's actions")
