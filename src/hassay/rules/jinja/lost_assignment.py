"""A variable that is set inside a loop and read after it.

Each turn of a Jinja loop has variables of its own, so afterwards the variable is as it was before
the loop. A `namespace` keeps what is put in it.

Faulty:

```yaml
conditions: >
  {% set lit = 0 %}
  {% for light in states.light if light.state == 'on' %}{% set lit = lit + 1 %}{% endfor %}
  {{ lit > 1 }}
```

Cured:

```yaml
conditions: >
  {% set ns = namespace(lit=0) %}
  {% for light in states.light if light.state == 'on' %}{% set ns.lit = ns.lit + 1 %}{% endfor %}
  {{ ns.lit > 1 }}
```
"""

from collections.abc import Iterator

from hassay.logic.templates import Expression
from hassay.logic.templates.blocks import loop_around
from hassay.logic.templates.expressions import within
from hassay.rules import Problem, rule
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site


@rule("lost-assignment", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    template = site.template
    for name, value in template.assignments:
        uses = [e for e in template.expressions if e.kind == "variable" and e.name == name]
        later = [u for u in uses if u.span > value.span and value not in u.definitions]
        later = [use for use in later if use not in within(value)]
        if not later or not (loop := loop_around(template, value)):
            continue
        is_growing = value.kind in ("+", "-", "~") and value.operands[0] in uses
        if any(value in use.definitions for use in uses) and not is_growing:
            continue  # the loop has its own use for it
        if any(_sees_the_old_value(site, use, value, loop[1]) for use in later):
            message = f"{name} is set inside a loop, and after the loop it is as it was before"
            yield site.problem(name, message, f"keep it in a namespace: `namespace({name}=...)`")


def _sees_the_old_value(site: Site, use: Expression, value: Expression, end: int) -> bool:
    is_after = use.extent is not None and use.extent[0] > end
    is_elsewhere = any((test, not outcome) in value.guards for test, outcome in use.guards)
    is_old = all(definition.span < value.span for definition in use.definitions)
    is_set = bool(use.definitions) or (use.origin == "outside" and use.name in site.scope)
    return is_after and is_old and is_set and not is_elsewhere
