"""A trigger, condition or wait whose template is empty.

The editor leaves one behind when its box is cleared. Home Assistant then takes the empty text in
place of the state, which is neither true nor a number, so the test is never met.

Faulty:

```yaml
triggers:
  - trigger: numeric_state
    entity_id: sensor.house_power
    above: 670
    value_template: ""
```

Cured:

```yaml
triggers:
  - trigger: numeric_state
    entity_id: sensor.house_power
    above: 670
```
"""

from collections.abc import Iterator

from hassay.logic.parts import Ranged, Templated
from hassay.rules import Problem, Project, rule


@rule("empty-template", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for routine in project.routines:
        for part in routine.find(Templated):
            node = part.template_node
            if isinstance(node.value, str) and not node.value.strip():
                if isinstance(part, Ranged):
                    message = "this empty template takes the place of the state, and is no number"
                    yield Problem(node, message, "remove `value_template`")
                else:
                    message = "this template is empty, so it is never true"
                    yield Problem(node, message, "fill it in, or remove the whole test")
