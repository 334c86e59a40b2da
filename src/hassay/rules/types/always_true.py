"""Text that is taken for true or false, and so is always true.

Any text but an empty one is true, `off`, `0` and `unavailable` among them. So is the word `false`
where a variable's template prints it in lower case, and so is what `select` or `map` gives before
it is made a list, even if it holds nothing. A macro gives text too, so its `False` is true.

Faulty:

```yaml
actions:
  - action: notify.mobile_app_phone
    data:
      message: "{{ 'Away' if states('input_boolean.holiday') else 'Home' }}"
```

Cured:

```yaml
actions:
  - action: notify.mobile_app_phone
    data:
      message: "{{ 'Away' if is_state('input_boolean.holiday', 'on') else 'Home' }}"
```
"""

from collections.abc import Iterator

from hassay.ha.domains import domain_of
from hassay.logic.templates import Expression, Type
from hassay.logic.templates.blocks import printed_by
from hassay.logic.templates.expressions import resolved, within
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import (
    behind,
    consumer,
    entities_of,
    is_state,
    is_tested_for_truth,
    macros_of,
)
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site


@rule("always-true", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    for expression in site.expressions:
        value = expression.value
        if expression.kind in ("and", "or", "constant"):
            continue
        if value.types == {Type.GENERATOR}:
            why, hint = "it is no list yet, so it is true even when empty", "add `| list`"
        elif value.is_finite and "false" in value.constants and _is_computed(site, expression):
            why = "its template prints the word false, which is text"
            hint = "have that template give `{{ false }}`, or add `| bool` here"
        elif _is_a_macros_text(site, resolved(expression)):
            why, hint = "a macro gives text, even where it prints False", "add `| trim | bool`"
        elif value.sources and _is_a_telling_state(site, expression):
            why, hint = "a state is text", "test it with `is_state` or `has_value`"
        else:
            continue
        if _decides(site, expression):
            yield site.problem(expression, f"{site.quote(expression)} is always true: {why}", hint)


def _decides(site: Site, expression: Expression) -> bool:
    """The last of an `and` that is printed is a result, which its reader judges."""
    parent = expression.parent
    if parent and parent.kind in ("and", "or") and not consumer(expression):
        top = parent
        while top.parent and top.parent.kind in ("and", "or") and not consumer(top):
            top = top.parent
        if top.parent and top.parent.kind == "output":
            return False
    return is_tested_for_truth(site, expression)


def _is_computed(site: Site, variable: Expression) -> bool:
    settings = site.scope.variables.get(variable.name, ()) if variable.kind == "variable" else ()
    is_printed = any(one.node and one.node.is_template for one in settings)
    return is_printed and variable.origin == "outside" and variable.value.truth is True


def _is_a_macros_text(site: Site, call: Expression) -> bool:
    """One that always prints something, and at times a word that is meant as false."""
    source = macros_of(site).get(call.name) if call.kind == "macro" else None
    if source is None:
        return False
    text = printed_by(source, call.name)
    return text.truth is True and any(one.strip().lower() == "false" for one in text.constants)


def _is_a_telling_state(site: Site, expression: Expression) -> bool:
    """One that is never empty, and is not merely tested for being there before it is used."""
    inner, state = behind(site, expression)
    entities = entities_of(state) if is_state(state) else []
    has_words = all(
        site.entities.facts.usual_states(domain_of(e)) or _is_a_switch(e) for e in entities
    )
    # Through `variables` a number becomes one, and 0 is false.
    is_number = inner is site and all(site.entities.is_numeric(entity) for entity in entities)
    if not entities or not (has_words or is_number):
        return False
    top = expression
    while top.parent and top.parent.kind in ("and", "or", "not"):
        top = top.parent
    text, beside = site.source(expression), within(top) if has_words else site.expressions
    return not any(site.source(one) == text for one in beside if one is not expression)


def _is_a_switch(entity_id: str) -> bool:
    return domain_of(entity_id) in ("automation", "group", "input_boolean", "schedule", "script")
