"""A conversion that raises on a missing reading, although its author guarded against one.

A source with no value is `unavailable` or `unknown`, and its attributes are none. A guard has to
cover both words and each source, and to come first. `| default(0)` replaces neither word, and `iif`
works out both of its results. Where there is no guard at all, `hassay stress` finds what raises.

Faulty:

```yaml
conditions: >
  {{ states('sensor.house_power') != 'unknown' and states('sensor.house_power') | float > 3000 }}
```

Cured:

```yaml
conditions: >
  {{ has_value('sensor.house_power') and states('sensor.house_power') | float > 3000 }}
```
"""

from collections.abc import Iterator
from dataclasses import replace

from hassay.ha.domains import ENTITY_ID, HELPERS, domain_of
from hassay.logic.templates import Expression, functions
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import (
    ARITHMETIC,
    LOOK_UPS,
    ORDERINGS,
    attribute_read,
    behind,
    consumer,
    entities_of,
    is_state,
    is_tested_for_truth,
)
from hassay.rules.analysis.outage import Outage, source_of, tests_on_the_way
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site
from hassay.rules.model import StateTrigger

_NO_VALUE = ("unavailable", "unknown")
_ALWAYS_THERE = HELPERS | {"automation", "script", "sun", "zone"}
_CONVERSIONS = functions.DEFAULT_AT.keys() - {"as_datetime"}


@rule("incomplete-guard", tier=2, severity="warning")
@each_template
def check(site: Site) -> Iterator[Problem]:
    reported = set()
    for call in filter(_has_no_default, site.expressions):
        inner, read = behind(site, call.operands[0])
        is_defaulted = (
            read.callee in ("d", "default") and len(read.operands) < 3 and not read.keywords
        )
        if is_defaulted:
            inner, read = behind(inner, read.operands[0])
            if read.kind in LOOK_UPS and not is_state(read):
                continue  # `attributes.name` is undefined, which `default` does replace
        source = source_of(inner, read)
        # `default` shows that the author expects a gap, whichever entity it turns out to be.
        is_attribute = attribute_read(read) or (is_defaulted and read.callee == "state_attr")
        if not source or not (is_state(read) or is_attribute) or _is_there(site, read):
            continue
        tests = [*tests_on_the_way(site, call), *((site, one) for one in site.expressions)]
        guarded = {guarded for other, test in tests if (guarded := _guards(other, test))}
        on_the_way = {name for test in tests_on_the_way(site, call) if (name := _guards(*test))}
        # Its availability is a guard, and so is a test of the sources beside it in a sum.
        is_a_guard = site.entry is not None and site.node is site.entry["availability"]
        is_left_out = bool(on_the_way) and all(map(ENTITY_ID.fullmatch, (source, *on_the_way)))
        if source in reported or not (
            is_defaulted or is_a_guard or is_left_out or source in guarded
        ):
            continue
        if source not in on_the_way and any(_go_together(source, other) for other in on_the_way):
            continue
        states = _NO_VALUE if is_state(read) else _NO_VALUE[:1]
        if missed := [s for s in states if not Outage(source, s).may_stop(site, call)]:
            why = (
                "`default` does not replace that" if is_defaulted else "the guard lets that through"
            )
            message = f"{site.quote(call)} raises while its source is {' or '.join(missed)}: {why}"
            hint = (
                f"test `has_value` or `is_number` first, or give `{call.name}` a default of its own"
            )
            reported.add(source)
            yield replace(site.problem(call, message, hint), cause=f"{source} {message}")


def _go_together(one: str, other: str) -> bool:
    """A device's entities drop out as one, and their names mostly begin alike."""
    if not (ENTITY_ID.fullmatch(one) and ENTITY_ID.fullmatch(other)):
        return True
    return len({name.partition(".")[2].partition("_")[0] for name in (one, other)}) == 1


def _has_no_default(call: Expression) -> bool:
    if call.callee == "as_datetime" and len(call.operands) == 1 and not call.keywords:
        user = consumer(call)  # it gives none, and what takes that raises
        is_used = user is not None and (user.kind == "method" or user.callee == "as_local")
        return is_used or (
            call.parent is not None and call.parent.kind in (*ARITHMETIC, *ORDERINGS)
        )
    if call.callee not in _CONVERSIONS or call.kind == "test" or "default" in call.keywords:
        return False
    return 0 < len(call.operands) <= functions.DEFAULT_AT[call.name]


def _is_there(site: Site, read: Expression) -> bool:
    """It never drops out, or a trigger has just seen it with a value."""
    entities = {*entities_of(read), *(reading.entity for reading in attribute_read(read))}
    if entities and all(domain_of(entity) in _ALWAYS_THERE for entity in entities):
        return True
    return any(
        not isinstance(trigger, StateTrigger) or trigger.expected
        for trigger in (site.routine.triggers if site.routine else ())
        if entities.intersection(name.text for name in trigger.target.entities) or trigger.templates
    )


def _guards(site: Site, test: Expression) -> str | None:
    """The source that it tests for having a value."""
    if test.callee == "has_value":
        return source_of(site, test)
    if is_state(test) and is_tested_for_truth(site, test):
        return source_of(*behind(site, test))
    is_comparison = test.kind in ("==", "!=", "in", "not in") or test.callee == "is_state"
    if is_comparison and len(test.operands) == 2:
        compared = test.operands[1].value.only
        words = compared if isinstance(compared, list | tuple) else [compared]
        if not any(word is None or str(word).lower() in (*_NO_VALUE, "none", "") for word in words):
            return None
    elif test.callee not in ("defined", "is_number", "none") or not test.operands:
        return None
    return source_of(site, test) or source_of(*behind(site, test.operands[0]))
