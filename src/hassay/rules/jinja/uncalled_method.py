"""A method or a function that is used without its brackets.

`now().weekday` is the method itself, which equals no number, is always true, and prints as
`<built-in method ...>`. Likewise `now.hour` is nothing.

Faulty:

```yaml
conditions: "{{ now().weekday == 0 }}"
```

Cured:

```yaml
conditions: "{{ now().weekday() == 0 }}"
```
"""

from collections.abc import Iterator

from hassay.logic.templates import Expression, Type
from hassay.logic.templates.expressions import resolved
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import (
    ARITHMETIC,
    CLOCKS,
    ORDERINGS,
    consumer,
    is_tested_for_truth,
    raises_if_undefined,
    types_of,
)
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

# Whatever has one of these is a time or a duration, and not data with such a key.
_ONLY_METHODS = ("isoformat", "isoweekday", "total_seconds")


@rule("uncalled-method", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    unset = site.scope.unset(site.template)
    for use in site.expressions:
        method, parent = resolved(use), use.parent
        if parent and (parent.kind in ("macro", "test") or parent.callee in ("apply", "map")):
            continue
        if not parent and not is_tested_for_truth(site, use):
            continue
        if use in unset and use.name in CLOCKS:
            user = consumer(use)
            field = user if user and user.kind == "attribute" else use
            raises = (user and user.kind == "method") or (
                parent and parent.kind in (*ARITHMETIC, *ORDERINGS)
            )
            is_error = raises or (field is not use and raises_if_undefined(field))
            message = f"{use.name} is a function, and is not called"
            yield site.problem(use, message, f"write {use.name}()", "error" if is_error else None)
        elif _is_a_method(site, method):
            if parent and parent.kind in (*ARITHMETIC, *ORDERINGS) and _is_known(site, method):
                continue  # mismatched-types reports it
            message = f"{site.quote(method)} is a method, and is not called"
            hint = f"write {method.name}()"
            if method.operands[0].value.types == {Type.MAPPING}:
                hint += f", or ['{method.name}'] for the key of that name"
            yield site.problem(method, message, hint)


def _is_known(site: Site, expression: Expression) -> bool:
    return types_of(site, expression) == {Type.METHOD}


def _is_a_method(site: Site, expression: Expression) -> bool:
    if expression.kind != "attribute":
        return False
    is_of_a_time = expression.name in _ONLY_METHODS and expression.operands[0].kind in ("-", "+")
    return is_of_a_time or _is_known(site, expression)
