"""A template that has to give true or false, and gives something else.

A condition is met by `true` and by nothing else: not by `on`, and not by a number. A template
trigger, a binary sensor and `availability` also take `on`, `yes`, `enable` and any number but 0.
`wait_template` reads its template as a condition when the wait begins, and as a trigger after
that, so it misses a state that is already `on`.

Faulty:

```yaml
conditions: "{{ states('binary_sensor.hall_motion') }}"
```

Cured:

```yaml
conditions: "{{ is_state('binary_sensor.hall_motion', 'on') }}"
```
"""

from collections.abc import Iterator

from hassay.base.wording import some
from hassay.ha.domains import domain_of, names
from hassay.logic.literals import as_number
from hassay.logic.templates import Type
from hassay.logic.templates.values import Option
from hassay.rules import Problem, rule
from hassay.rules.analysis.braces import operator_outside
from hassay.rules.analysis.expressions import is_state, results, sole_result, types_of
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_TRUE = names("enable on true yes")
_FALSE = names("0 disable false no none off unavailable unknown") | {""}
_SWITCHES = names("automation input_boolean schedule script")


@rule("never-true", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    if site.use not in ("condition", "switch", "wait") or operator_outside(site):
        return
    template = site.template
    is_read_as_text = site.use == "condition" and template.rendered.is_finite
    value = template.rendered if is_read_as_text else template.value
    each = [_words(site, option) for option in value.options]
    sole = sole_result(site)
    if sole and types_of(site, sole) == {Type.NUMBER} and not sole.value.is_finite:
        each = [["1"]]
    words = sorted({word for some_words in each for word in some_words or ()}, key=str.lower)
    # Whatever else it can give, a state of `on` is meant to count.
    states = (_words(site, option) or () for option in value.options if option.source)
    is_tested = any(e.kind in ("and", "or") and is_state(e.operands[0]) for e in site.expressions)
    if site.use != "switch" and not is_tested and any("on" in state for state in states):
        words = ["on"]
    elif None in each or any(_is_true(word, site.use != "switch") for word in words):
        return
    if not (meant := [word for word in words if word.lower() not in _FALSE]):
        return
    gives = some([word if word != "1" else "a number" for word in meant], 3)
    hint = "make it a test, as with `is_state` or a comparison"
    if site.use == "wait" and any(_is_true(word, False) for word in words):
        message = f"this gives {gives}, which does not end the wait if it is so from the start"
    else:
        wanted = "only `true` meets a condition" if site.use == "condition" else "that is not true"
        message = f"this gives {gives}, and {wanted}"
    printed = [one for one in results(site) if one.kind != "text"]
    if printed and any(one.kind == "text" and not one.guards for one in results(site)):
        hint = "remove the text outside the braces"
    yield site.problem(sole or "", message, hint)


def _words(site: Site, option: Option) -> list[str] | None:
    """What it may print, with 1 for any number. None if that is not known."""
    if option.is_constant:
        return [" ".join(str(option.constant).split())]
    if option.type is Type.NUMBER:
        return ["1"]
    if option.type is not Type.ANY:
        return [option.type.value]
    if not option.source:
        return None
    entity, attribute = option.source
    if attribute:
        standard = site.entities.standard(domain_of(entity)).get(attribute)
        return sorted(standard.values) if standard and standard.values else None
    if site.entities.is_numeric(entity):
        return ["1"]
    domain = domain_of(entity)
    states = {"on", "off"} if domain in _SWITCHES else site.entities.facts.usual_states(domain)
    return sorted(states or site.entities[entity].options) or None


def _is_true(word: str, is_strict: bool) -> bool:
    return word.lower() == "true" if is_strict else word.lower() in _TRUE or bool(as_number(word))
