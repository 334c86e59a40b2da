"""A template entity with no trigger whose state is its own state, plus or minus something.

Home Assistant renders it whenever anything that it reads changes, at a reload, and again when its
own state has changed, until it cuts the loop off. How many steps it takes is then chance. With a
trigger it takes one step each time.

Faulty:

```yaml
template:
  - sensor:
      - name: Boils
        unique_id: boils
        state: "{{ this.state | int(0) + (1 if is_state('switch.kettle', 'on') else 0) }}"
```

Cured:

```yaml
template:
  - triggers:
      - {trigger: state, entity_id: switch.kettle, from: "off", to: "on"}
    sensor:
      - name: Boils
        unique_id: boils
        state: "{{ this.state | int(0) + 1 }}"
```
"""

from collections.abc import Iterator

from hassay.logic.templates import Expression
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import entities_of, is_state, key_of, results
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_KEEP_THE_NUMBER = ("abs", "clamp", "d", "default", "float", "int", "max", "min", "round")


@rule("steps-on-itself", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    if not site.entry or not site.routine or site.routine.all_triggers:
        return
    for step in _flowing_into(results(site)):
        if step.kind in ("+", "-") and any(_is_own(site, e) for e in _flowing_into([step])):
            message = f"{site.quote(step)} moves the entity's own state on at every rendering"
            hint = "give the entity a trigger, or work the state out from its sources alone"
            yield site.problem(step, message, hint)
            return


def _flowing_into(tops: list[Expression]) -> Iterator[Expression]:
    """What their values are made of, leaving out what only chooses between values."""
    pending, seen = list(tops), set()
    while pending:
        if (expression := pending.pop(0)) in seen or not expression.is_reached:
            continue
        seen.add(expression)
        yield expression
        pending += expression.definitions
        if expression.kind == "if" or expression.callee == "iif":
            pending += expression.operands[1:]
        elif expression.kind in ("+", "-", "*", "/", "list") or expression.callee in ("max", "min"):
            pending += expression.operands
        elif expression.callee in _KEEP_THE_NUMBER:
            pending += expression.operands[:1]


def _is_own(site: Site, expression: Expression) -> bool:
    if not site.is_state:
        attributes = site.entry["attributes"].items() if site.entry else ()
        read = (
            expression.operands[1].value.only
            if expression.name == "get" and expression.operands[1:]
            else None
        )
        is_of_this = (
            bool(expression.operands) and site.source(expression.operands[0]) == "this.attributes"
        )
        return is_of_this and any(
            node is site.node and name == (read or key_of(expression)) for name, node in attributes
        )
    if site.source(expression) in ("this.state", "states(this.entity_id)"):
        return True
    read = entities_of(expression) if is_state(expression) else []
    return any(site.entities.entries.get(entity) is site.entry for entity in read)
