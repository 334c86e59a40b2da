"""A template in a place where Home Assistant renders none.

The states of a state trigger or condition, the states of a scene and the name of an event to fire
are taken as they are written, braces and all. Limits, times and entity ids in triggers and
conditions are refused.

Faulty:

```yaml
conditions:
  - condition: state
    entity_id: sensor.washer_status
    state: "{{ states('input_select.heating_mode') }}"
```

Cured:

```yaml
conditions: "{{ is_state('sensor.washer_status', states('input_select.heating_mode')) }}"
```
"""

from collections.abc import Iterator

from hassay.logic.parts import Named, Ranged, Watching
from hassay.rules import Problem, Project, rule
from hassay.rules.model import (
    FireEvent,
    Part,
    StateCondition,
    StateTrigger,
    TimeCondition,
    TriggerCondition,
)
from hassay.source.nodes import Node


@rule("unrendered-template", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for node, hint in _places(project):
        if node.is_template and not node.secret:
            message = "Home Assistant does not render a template here"
            yield Problem(node, message, hint, explained_by=(node,))


def _places(project: Project) -> Iterator[tuple[Node, str]]:
    for part in (part for routine in project.routines for part in routine.walk()):
        hint = f"use a template {part.role}"
        yield from ((node, hint) for node in _taken_as_written(part))
        if isinstance(part, FireEvent):
            yield part.event_type.node, "fire one event, and put what varies in `event_data`"
    for definition in project.inventory.definitions:
        if definition.domain == "scene":
            hint = "use scene.apply in a script"
            yield from ((node, hint) for node in definition.node["entities"].walk())
        elif definition.platform == "template":
            yield definition.node["unit_of_measurement"], "give one unit"


def _taken_as_written(part: Part) -> Iterator[Node]:
    if isinstance(part, Named):
        return
    if isinstance(part, StateTrigger | StateCondition):
        yield from (one.node for one in part.expected)
    if isinstance(part, Watching):
        yield from (part.option("attribute"), *part.targets())
    if isinstance(part, Ranged):
        yield from (limit.node for limit in (part.above, part.below) if limit)
    if isinstance(part, TimeCondition):
        yield from (end.node for end in (part.after, part.before) if end)
    if isinstance(part, TriggerCondition):
        yield from (name.node for name in part.ids)
