"""An entity id in a template, with no quotes round it.

Jinja takes `sensor.washer_status` for a field of a variable called `sensor`, and raises.

Faulty:

```yaml
conditions: "{{ sensor.washer_status == 'done' }}"
```

Cured:

```yaml
conditions: "{{ states('sensor.washer_status') == 'done' }}"
```
"""

from collections.abc import Iterator

from hassay.logic.templates.reads import TAKES
from hassay.rules import Problem, rule
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site
from hassay.rules.analysis.unset import entity_written, unset_in


@rule("unquoted-entity-id", tier=2)
@each_template
def check(site: Site) -> Iterator[Problem]:
    for use in unset_in(site):
        if not (entity_id := entity_written(use)) or not use.parent:
            continue
        user = use.parent.parent
        is_taken = user is not None and user.callee in TAKES
        # Where others may supply variables, `person.name` may be just what it seems.
        if site.scope.is_open and not site.owner.project.inventory.exists(entity_id):
            field = use.parent.name
            if field in ("entity_id", "id", "name") or not (is_taken or "_" in field):
                continue
        hint = f"write '{entity_id}'" if is_taken else f"for its state, write states('{entity_id}')"
        message = f"{entity_id} has no quotes, so {use.name} is taken for a variable, and raises"
        is_sure = (
            not site.scope.is_open or is_taken or site.owner.project.inventory.exists(entity_id)
        )
        yield site.problem(use.name, message, hint, None if is_sure else "warning")
