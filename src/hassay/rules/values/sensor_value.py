"""A template entity with a branch that its class does not allow.

A sensor with a unit, a state class or a numeric device class must give a number, or `none`. For
any word, even `unknown`, Home Assistant logs an error. A timestamp must be a time with a zone,
and a select's state one of its options.

Faulty:

```yaml
template:
  - sensor:
      - name: Lounge gap
        unit_of_measurement: K
        state: "{{ 2 if is_state('climate.lounge', 'heat') else 'unknown' }}"
```

Cured:

```yaml
template:
  - sensor:
      - name: Lounge gap
        unit_of_measurement: K
        state: "{{ 2 if is_state('climate.lounge', 'heat') else none }}"
```
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hassay.base.wording import did_you_mean, some
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.logic.literals import as_number
from hassay.rules import Problem, rule
from hassay.rules.analysis.sites import Owner
from hassay.rules.model import Scope, Type
from hassay.rules.values.branches import branches
from hassay.rules.values.possible import Possible
from hassay.rules.values.running import against_the_home
from hassay.source.nodes import Node

_ENUMERATED = ("alarm_control_panel", "vacuum", "weather")
_FOR_NOTHING = "give `none`, or use `availability`"


@rule("sensor-value", tier=2, severity="warning")
@against_the_home
def check(possible: Possible, owner: Owner) -> Iterator[Problem]:
    for site in owner.sites:
        if entity := possible.computed_by.get(site.node):
            yield from _faults(possible, entity, site.scope, site.node)


def _faults(possible: Possible, entity: str, scope: Scope, state: Node) -> Iterator[Problem]:
    entry, domain = possible.project.inventory.defined[entity].node, domain_of(entity)
    # A branch for when its sources are away is never shown, if `availability` covers that.
    is_guarded = bool(entry.first("availability", "availability_template"))
    if possible.is_numeric_sensor(entity):
        is_blank = entry["unit_of_measurement"].value == ""
        for problem in _not_numbers(scope, state, is_guarded):
            yield replace(problem, hint="remove the empty unit") if is_blank else problem
    elif domain == "sensor" and entry["device_class"].text == "timestamp":
        yield from _not_times(scope, state, is_guarded)
    elif domain == "select" and not is_guarded:
        yield from _not_listed(scope, state, possible.options(entity))
    elif domain in _ENUMERATED and not is_guarded:
        yield from _not_listed(scope, state, possible.facts.states(domain))


def _words(scope: Scope, state: Node, is_guarded: bool) -> list[Any]:
    given = [one for one in branches(scope, state) if one is not None and one != ""]
    words = [one for one in given if isinstance(one, bool) or as_number(one) is None]
    is_all = scope.value_of(state).is_finite and len(words) == len(given)
    return words if is_all or not is_guarded else []


def _not_numbers(scope: Scope, state: Node, is_guarded: bool) -> Iterator[Problem]:
    value, kind = scope.value_of(state), "this sensor has to be a number"
    for word in _words(scope, state, is_guarded)[:1]:
        yield _problem(state, f'{kind}, but a branch gives "{word}"', _FOR_NOTHING, str(word))
        return
    if value.types == {Type.BOOLEAN} or (value.types == {Type.TEXT} and not value.is_finite):
        hint = "give the number alone, or remove its unit and class"
        yield _problem(state, f"{kind}, but this never gives one", hint)


def _not_times(scope: Scope, state: Node, is_guarded: bool) -> Iterator[Problem]:
    kind = "this sensor has to be a time with a zone"
    for word in [w for w in _words(scope, state, is_guarded) if not str(w)[0].isdigit()][:1]:
        yield _problem(state, f'{kind}, but a branch gives "{word}"', _FOR_NOTHING, str(word))
        return
    if scope.value_of(state).without(Type.NONE).types == {Type.NUMBER}:
        yield _problem(state, f"{kind}, but this gives a number", "add `| as_datetime`")


def _not_listed(scope: Scope, state: Node, listed: frozenset[str] | None) -> Iterator[Problem]:
    allowed = {word.lower() for word in (*(listed or ()), *ANY_ENTITYS_STATES, "none", "")}
    words = [str(one) for one in branches(scope, state) if str(one).lower() not in allowed]
    if listed and words:
        hint = did_you_mean(words[0], listed) or f"use one of {some(sorted(listed), 12)}"
        yield _problem(state, f'this cannot be "{words[0]}", which a branch gives', hint, words[0])


def _problem(state: Node, message: str, hint: str, subject: str | None = None) -> Problem:
    return Problem(state, message, hint, subject=subject, is_output=True, explained_by=(state,))
