"""A variable, or a trigger's id, compared with a word that it is never set to.

Faulty:

```yaml
actions:
  - variables:
      period: "{{ 'day' if is_state('sun.sun', 'above_horizon') else 'night' }}"
  - condition: "{{ period == 'Night' }}"
```

Cured:

```yaml
actions:
  - variables:
      period: "{{ 'day' if is_state('sun.sun', 'above_horizon') else 'night' }}"
  - condition: "{{ period == 'night' }}"
```
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, some
from hassay.rules import Problem, rule
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site
from hassay.rules.model import Expression, Routine, Scope, Type
from hassay.rules.values.comparisons import comparisons


@rule("impossible-value", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    for subject, words in comparisons(site.template):
        known = site.routine and _words(site.routine, site.scope, subject)
        if known and known.isdisjoint(words):
            hint = did_you_mean(words[0], known) or f"use one of {some(sorted(known), 12)}"
            yield site.problem(words[0], f'{site.source(subject)} is never "{words[0]}"', hint)


def _words(routine: Routine, scope: Scope, subject: Expression) -> set[str]:
    """All that it can be. One value alone, or a blueprint's input, is a setting."""
    value = subject.value.without(Type.UNDEFINED, Type.NONE)
    if not value.is_finite or value.types != {Type.TEXT}:
        return set()
    holder = subject.operands[0] if subject.kind == "attribute" else None
    if holder and subject.name == "id" and (holder.kind, holder.name) == ("variable", "trigger"):
        is_own = holder.origin == "outside" and scope.trigger_ids is not None
        return {trigger.id for trigger in routine.all_triggers} if is_own else set()
    is_chosen = subject.kind == "variable" and len(set(value.constants)) > 1
    is_settled = "use_blueprint" in routine.source or not _is_written_out(scope, subject)
    return set(value.constants) if is_chosen and not is_settled else set()


def _is_written_out(scope: Scope, variable: Expression) -> bool:
    """Not where a constant has cut some branches off, nor where it is an item of a loop."""
    settings = scope.variables.get(variable.name, ()) if variable.origin != "template" else ()
    templates = [s.scope.template(s.node) for s in settings if s.scope and s.node]
    parts = [expression for template in templates for expression in template.expressions]
    pending = list(variable.definitions)
    for expression in pending:
        pending += expression.operands
    is_looped = any(one.value.types != {Type.TEXT} for one in variable.definitions)
    return not is_looped and all(expression.is_reached for expression in (*parts, *pending))
