"""A test that comes out the same whatever the states are.

Every state differs from one of two words, so `!= 'a' or != 'b'` is always true. No hour is both
late and early, and `weekday()` counts from 0 to 6. This also covers an `elif` that the tests above
it leave nothing for, and an `or` condition that lets everything through.

Faulty:

```yaml
conditions: "{{ now().hour >= 22 and now().hour < 6 }}"
```

Cured:

```yaml
conditions: "{{ now().hour >= 22 or now().hour < 6 }}"
```
"""

from collections.abc import Iterator
from functools import partial

from hassay.logic.reasoning import ExpressionFormulas, Moment, Not, satisfiable
from hassay.logic.reasoning.formulas import Formula, conflict
from hassay.logic.templates.operators import COMPARISONS
from hassay.rules import Problem, Project, rule
from hassay.rules.analysis.running import in_owners
from hassay.rules.analysis.sites import Owner, Site
from hassay.rules.logic.reasoned import Reasoner, reasoner_for
from hassay.rules.model import Expression, GroupCondition, Template

_JOINS = ("and", "or")


@rule("constant-test", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    reasoner = reasoner_for(project)
    return in_owners(project, __name__, partial(_in_owner, reasoner), reasoner.digest)


def _in_owner(reasoner: Reasoner, owner: Owner) -> Iterator[Problem]:
    reasoning = reasoner.about(owner.routine) if owner.routine else None
    for condition, formula, _ in reasoning.situations if reasoning else ():
        if isinstance(condition, GroupCondition) and _lets_all_through(condition, formula):
            hint = "to ask for all of them, use `and`; to rule out several, use one `not`"
            yield Problem(condition.node, "this `or` always holds", hint)
    moment = reasoning.start if reasoning else Moment()
    for site in owner.sites:
        yield from _in_template(site, moment) if site.node not in moment.defaults else ()


def _lets_all_through(group: GroupCondition, formula: Formula) -> bool:
    is_either = group.type == "or" and len(group.conditions) > 1
    return is_either and not satisfiable(Not(formula))


def _in_template(site: Site, moment: Moment) -> Iterator[Problem]:
    template = site.template
    formulas = ExpressionFormulas(template, site.scope, moment)
    faulty: set[Expression] = set()
    for test in template.expressions:
        if test.kind not in (*_JOINS, *COMPARISONS) or not _is_open(test):
            continue
        if not faulty.isdisjoint(test.operands):
            faulty.add(test)
        elif found := _fault(test, formulas):
            faulty.add(test)
            yield site.problem(test, f"{site.quote(test)} {found[0]}", found[1])
    for test in _elifs(template):
        if test not in faulty and _is_open(test) and _is_shadowed(test, formulas):
            message = f"{site.quote(test)} is never true after the tests above it"
            yield site.problem(test, message, "put the narrower test first")


def _is_open(test: Expression) -> bool:
    """Not settled by constants, as it is where a variable at the top is a setting."""
    while test.parent and test.parent.kind == test.kind and test.kind in _JOINS:
        test = test.parent
    return test.is_reached and all(one.value.truth is None for one in _joined(test))


def _joined(test: Expression) -> list[Expression]:
    inner = test.operands if test.kind in _JOINS else []
    return [test, *(one for operand in inner for one in _joined(operand))]


def _fault(test: Expression, formulas: ExpressionFormulas) -> tuple[str, str] | None:
    formula = formulas.of(test)
    if test.kind in COMPARISONS:
        # `hour < 24` only spells out the end of a range, and `day < 1` is only caution.
        if test.kind in ("==", "in", ">") and formula.tests[0].quantity.span:
            hint = "hours run from 0 to 23, weekday() from 0 to 6, and isoweekday() from 1 to 7"
            return None if satisfiable(formula) else ("is never true", hint)
        return None
    if len(formula.quantities) == len(formula.tests):
        return None  # nothing is tested twice
    if test.kind == "and" and not satisfiable(formula):
        return "is never true", "did you mean `or`?"
    if test.kind == "or" and not satisfiable(Not(formula)):
        return "is always true", "did you mean `and`?"
    return None


def _elifs(template: Template) -> list[Expression]:
    """The tests of `if` and `elif` that lead to something, and come after others."""
    leading = (test for e in template.expressions for test, outcome in e.guards if outcome)
    whole = (t for t in dict.fromkeys(leading) if t.parent is None or t.parent.kind == "if")
    return [test for test in whole if test.guards and not test.guards[-1][1]]


def _is_shadowed(test: Expression, formulas: ExpressionFormulas) -> bool:
    earlier = [Not(formulas.of(other)) for other, outcome in test.guards if not outcome]
    return bool(conflict(formulas.of(test), earlier))
