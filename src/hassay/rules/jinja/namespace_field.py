"""A field of a `namespace` that nothing sets, or a misspelt one that is set in another's place.

A namespace takes any name, so a slip makes a second field, and the first keeps its starting value.

Faulty:

```yaml
conditions: >
  {% set ns = namespace(found=false) %}
  {% for light in states.light if light.state == 'on' %}{% set ns.fuond = true %}{% endfor %}
  {{ ns.found }}
```

Cured:

```yaml
conditions: >
  {% set ns = namespace(found=false) %}
  {% for light in states.light if light.state == 'on' %}{% set ns.found = true %}{% endfor %}
  {{ ns.found }}
```
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean
from hassay.logic.templates import Expression
from hassay.logic.templates.blocks import fields_set
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import consumer, is_allowed_to_be_undefined
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site


@rule("namespace-field", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    template = site.template
    for name, made in template.assignments:
        is_listed = made.callee == "namespace" and not made.operands and "**" not in made.keywords
        if not is_listed or template.assigned.count(name) > 1:
            continue
        uses = [consumer(e) for e in template.expressions if made in e.definitions]
        reads = [use for use in uses if use and use.kind == "attribute"]
        if len(reads) == len(uses):  # otherwise it is handed on, and anything may be done to it
            yield from _slips(site, name, set(made.keywords), reads)


def _slips(site: Site, name: str, declared: set[str], reads: list[Expression]) -> Iterator[Problem]:
    written = fields_set(site.template, name)
    known, read = declared | written, {one.name for one in reads}
    optional = {one.name for one in reads if is_allowed_to_be_undefined(one)}
    for field in sorted(read - known - optional):
        hint = did_you_mean(field, sorted(known)) or "give it a value in `namespace(...)`"
        yield site.problem(field, f"`{name}.{field}` is read, but nothing sets it", hint)
    for field in sorted(written - declared - read):
        if meant := did_you_mean(field, sorted(declared & read - written)):
            yield site.problem(field, f"`{name}.{field}` is set, but nothing reads it", meant)
