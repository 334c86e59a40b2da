"""One of the entities that a trigger or condition lists can have none of its states.

A cover is `open` where a door sensor is `on`. In a trigger that entity never fires, and a
condition that needs all of them never holds.

Faulty:

```yaml
triggers:
  - {trigger: state, entity_id: [binary_sensor.kitchen_leak, cover.garage], to: "on"}
```

Cured:

```yaml
triggers:
  - {trigger: state, entity_id: [binary_sensor.kitchen_leak, cover.garage], to: ["on", open]}
```
"""

from collections.abc import Iterator

from hassay.logic.literals import ExpectedState
from hassay.logic.parts import Watching
from hassay.rules import Problem, Project, rule
from hassay.rules.model import Reading, StateCondition, StateTrigger
from hassay.rules.values.instead import advice, name_of
from hassay.rules.values.possible import Possible, possible_in


@rule("unmatched-entity", tier=3, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    possible = possible_in(project)
    for part in (part for routine in project.routines for part in routine.walk()):
        if isinstance(part, StateTrigger):
            found = list(_unmatched(possible, part, part.to))
            yield from found or _unmatched(possible, part, part.from_)
        elif isinstance(part, StateCondition) and not part.helpers:
            yield from _unmatched(possible, part, part.expected)


def _unmatched(
    possible: Possible, part: Watching, listed: list[ExpectedState]
) -> Iterator[Problem]:
    words = [one.node.text for one in listed]
    if len(part.target.entities) < 2 or not words or not all(words):
        return
    if any(one.node.is_template or one.node.secret for one in listed):
        return
    each = {
        name: [possible.instead_of(Reading(name.text, part.attribute), word) for word in words]
        for name in part.target.entities
    }
    unmatched = {name: [i for i in found if i] for name, found in each.items() if all(found)}
    for name, insteads in unmatched.items() if len(unmatched) < len(each) else ():
        what = name_of(Reading(possible.resolve(name.text), part.attribute))
        quoted = " or ".join(f'"{word}"' for word in words)
        result = "never fires this trigger" if part.role == "trigger" else "never matches"
        message = f"{what} is never {quoted}, so it {result}"
        yield Problem(name.node, message, advice(words[0], insteads), subject=name.text)
