"""A step that never runs, because the run has always ended before it.

`stop` ends the whole run. So does turning off the automation or script that is running, unless
`automation.turn_off` is given `stop_actions: false`.

Faulty:

```yaml
actions:
  - action: automation.turn_off
    target: {entity_id: automation.example}
  - action: switch.turn_off
    target: {entity_id: switch.kettle}
```

Cured:

```yaml
actions:
  - action: automation.turn_off
    target: {entity_id: automation.example}
    data: {stop_actions: false}
  - action: switch.turn_off
    target: {entity_id: switch.kettle}
```
"""

from collections.abc import Iterator
from itertools import pairwise

from hassay.logic.literals import is_false
from hassay.rules import Problem, Project, rule
from hassay.rules.model import Branch, Call, Choose, Part, Routine, Sequence, Stop


@rule("unreachable-step", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        inner = (branch for part in routine.walk() for branch in part.branches)
        for branch in (routine.main, *(branch for _, branch in routine.embedded), *inner):
            steps = [step for step in branch.steps if step.is_live]
            for step, following in pairwise(steps):
                # A blueprint's inputs may have switched off the ways that go on.
                if _is_a_stop(step) if "use_blueprint" in routine.source else _stops(step):
                    yield Problem(
                        following.node,
                        "this step never runs: the run has always stopped by then",
                        "move it above the `stop`, or put the `stop` in an `if`",
                        related=((step.node, "the run ends here"),),
                    )
                    break
                if isinstance(step, Call) and _turns_itself_off(project, routine, step):
                    yield _stopping_itself(routine, step, following)
                    break


def _is_a_stop(step: Part) -> bool:
    return isinstance(step, Stop) and not step.may_be_disabled


def _stops(step: Part) -> bool:
    """Whichever way it goes."""
    if not isinstance(step, Choose | Sequence) or step.may_be_disabled or step.continues_on_error:
        return _is_a_stop(step)
    is_whole = step.branches and step.branches[-1].kind in ("default", "else", "sequence")
    return bool(is_whole) and all(map(_ends_the_run, step.branches))


def _ends_the_run(branch: Branch) -> bool:
    """A condition that fails ends only its branch, and the run goes on after that."""
    live = (step for step in branch.steps if step.is_live)
    first = next((step for step in live if step.role == "condition" or _stops(step)), None)
    return first is not None and first.role != "condition"


def _turns_itself_off(project: Project, routine: Routine, call: Call) -> bool:
    if call.name not in (f"{routine.domain}.turn_off", "homeassistant.turn_off"):
        return False
    kept = call.data["stop_actions"]
    if call.may_be_disabled or call.data.is_template or kept.is_template or is_false(kept):
        return False
    named = (call.scope.template(node) for node in call.targets() if node.is_template)
    is_this = any(
        [template.source(e) for o in template.outputs for e in o.operands] == ["this.entity_id"]
        for template in named
    )
    return is_this or project.graph.entity_of(routine) in project.graph.targets(call)


def _stopping_itself(routine: Routine, call: Call, following: Part) -> Problem:
    is_automation = routine.domain == "automation"
    return Problem(
        call.action,
        f"the {routine.domain} turns itself off here, so the steps after this never run",
        "call automation.turn_off with `stop_actions: false`" if is_automation else "do it last",
        related=((following.node, "this never runs"),),
    )
