"""An `or` or `and` between values, where each needs a test of its own.

`state == 'washing' or 'done'` is `(state == 'washing') or 'done'`, and a word by itself is
always true. `state == ('washing' or 'done')` looks at the first word alone.

Faulty:

```yaml
conditions: "{{ states('sensor.washer_status') == 'washing' or 'done' }}"
```

Cured:

```yaml
conditions: "{{ states('sensor.washer_status') in ['washing', 'done'] }}"
```
"""

from collections.abc import Iterator

from hassay.logic.templates import Expression, values
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import consumer, is_tested_for_truth
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_TESTS = ("==", "!=", "in", "not in")


@rule("bare-alternative", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    # A bare word makes what follows it unreachable, so this goes by the `or` itself.
    chains = (e for e in site.expressions if e.kind in ("and", "or"))
    for chain in (e for e in chains if not e.parent or e.parent.kind != e.kind):
        terms = _terms(chain)
        if (bare := next(filter(_is_a_value, terms), None)) and _is_a_slip(site, chain, terms):
            message = (
                f"{site.quote(bare)} stands by itself beside `{chain.kind}`, and is always true"
            )
            yield site.problem(chain, message, "test against a list, as in `x in ['a', 'b']`")


def _terms(chain: Expression) -> list[Expression]:
    return [t for one in chain.operands for t in (_terms(one) if one.kind == chain.kind else [one])]


def _is_a_value(term: Expression) -> bool:
    return term.kind == "constant" and bool(term.value.only) and term.value.only is not True


def _is_a_slip(site: Site, chain: Expression, terms: list[Expression]) -> bool:
    if any(map(_is_a_value, terms[:-1])):  # no default, then, and no choice of two results
        return not (chain.kind == "and" and chain.parent and chain.parent.kind == "or")
    is_choice = chain.kind == "and" and (user := consumer(chain)) and user.kind == "or"
    before = terms[-2]
    if before.kind == "and" and chain.kind == "or":
        before = before.operands[1]
    if before.kind not in _TESTS and before.callee not in ("is_state", "is_state_attr"):
        return False
    if is_tested_for_truth(site, chain):
        return True
    compared = values.type_of(before.operands[-1].value.only)
    is_alike = compared is values.type_of(terms[-1].value.only)
    return is_alike and not is_choice and chain.kind == "or" and terms[-2] is before
