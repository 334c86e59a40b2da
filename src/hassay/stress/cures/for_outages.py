"""Cures for what an outage or a jump of a value does, the simplest first."""

import re
from collections.abc import Iterator
from typing import Any

from hassay.client.wiring import Wiring
from hassay.ha.domains import domain_of
from hassay.logic.parts import Part, Ranged
from hassay.logic.routines import Routine
from hassay.logic.steps import Command
from hassay.logic.triggers import NumericTrigger, StateTrigger, Trigger
from hassay.source.nodes import Node
from hassay.stress.cures.rewriting import Cure, with_item, with_keys
from hassay.stress.harm import is_alert

_GONE = ["unavailable", "unknown"]
_NO_DEFAULT = re.compile(r"(\| *(?:float|int))\b(?! *\()")
_LAST = "last_known"


def of_a_trigger(routine: Routine, trigger: Trigger, entity_id: str) -> Iterator[Cure]:
    """So that it takes neither an outage nor the return for a change."""
    if isinstance(trigger, StateTrigger) and not trigger.attribute:
        open_ends = [end for end in ("from", "to") if trigger.option(end).value is None]
        keys = {
            f"not_{end}": list(dict.fromkeys([*_texts(trigger.option(f"not_{end}")), *_GONE]))
            for end in open_ends
        }
        if keys:
            same = ", and the same as `not_to`" if len(keys) > 1 else ""
            advice = f"add `{next(iter(keys))}: [unavailable, unknown]` to the trigger{same}"
            yield Cure(advice, with_keys(trigger.node, without=open_ends, **keys))
    ends = ("from", "to") if isinstance(trigger, StateTrigger) else ("from",)
    test = " and ".join(f"trigger.{end}_state.state not in {_GONE}" for end in ends)
    if len(routine.triggers) > 1:
        test = f"trigger.from_state is not defined or {test}"
    yield condition(routine, test)
    if isinstance(trigger, StateTrigger | NumericTrigger) and len(trigger.target.entities) == 1:
        state = f"{{{{ states('{entity_id}') if has_value('{entity_id}') else this.state }}}}"
        yield Cure(
            f'trigger on a template sensor that keeps the last state: `state: "{state}"`',
            with_keys(trigger.node, entity_id=f"sensor.{_LAST}"),
            {"template": [{"sensor": [{"name": _LAST, "state": state}]}]},
        )


def of_a_missed_return(trigger: Trigger) -> Iterator[Cure]:
    for key in ("from", "not_from"):
        if key in trigger.node:
            advice = f"take `{key}` off the trigger, so that the wait starts again after an outage"
            yield Cure(advice, with_keys(trigger.node, without=[key]))


def of_a_reading(
    wiring: Wiring, routine: Routine, source: str, read: list[str], step: Part | None
) -> Iterator[Cure]:
    """`read` is what the automation itself reads of the source. `step` is where it goes wrong."""
    guard = _have_values(read or [source])
    between = [name for name in read if name != source]
    sealing = next(availability(wiring, between[0], source), None) if between else None
    cures = []
    if isinstance(step, Command) and is_alert(step.name) and not sealing:
        yield from defaults(step.node)  # so that the alert still goes out
    if step and step.role == "action":
        changes = {step.node: {"if": f"{{{{ {guard} }}}}", "then": [step.node]}}
        cures.append(Cure(f'put the step under `if: "{{{{ {guard} }}}}"`', changes))
    cures.append(condition(routine, guard))
    yield from (sealing.and_also(cure) for cure in cures) if sealing else cures
    yield from defaults(step.node if step else routine.body)


def of_a_test(template: Node, read: list[str]) -> Iterator[Cure]:
    guard = _have_values(read)
    guarded = f"{{% if {guard} %}}{template.text}{{% else %}}false{{% endif %}}"
    yield Cure(
        f"test `{guard}` first in the template, and give false without it", {template: guarded}
    )


def condition(routine: Routine, test: str) -> Cure:
    template = f"{{{{ {test} }}}}"
    return Cure(f'add the condition "{template}"', with_item(routine, "conditions", template))


def defaults(top: Node) -> Iterator[Cure]:
    bare = [node for node in top.walk() if node.is_template and _NO_DEFAULT.search(node.text)]
    if bare:
        changes = {node: _NO_DEFAULT.sub(r"\1(0)", node.text) for node in bare}
        yield Cure("give each `float` and `int` a default, as in `float(0)`", changes)


def availability(wiring: Wiring, entity_id: str, source: str) -> Iterator[Cure]:
    """For each template entity on the way from the source, since any may make up a value."""
    chain = [
        name
        for name in wiring.upstream([entity_id])
        if name in wiring.defined and wiring.defined[name].platform == "template"
        if source in wiring.upstream([name])
    ]
    changes: dict[Node, Any] = {}
    advice = []
    for name in reversed(chain):
        node = wiring.defined[name].node
        named = [n for n in wiring.named_in(node) if n != name and domain_of(n) != "script"]
        through = [n for n in named if source in wiring.upstream([n])] or [source]
        alike = [n for n in named if domain_of(n) == "sensor"]  # which could as well drop out
        key = "availability_template" if "value_template" in node else "availability"
        guard = _have_values(list(dict.fromkeys(through + alike * (key not in node))))
        if key in node:
            own = re.fullmatch(r"\s*\{\{(.*)\}\}\s*", node[key].text, re.DOTALL)
            if not own or node[key].secret:
                continue
            changes |= with_keys(node, **{key: f"{{{{ {guard} and ({own[1]}) }}}}"})
            advice.append(f"add `{guard}` to the `{key}` of {name}")
        else:
            changes |= with_keys(node, **{key: f"{{{{ {guard} }}}}"})
            advice.append(f'give {name} `{key}: "{{{{ {guard} }}}}"`')
        yield Cure(", and ".join(advice), dict(changes))


def of_a_block(block: Routine, source: str, is_heard: bool) -> Cure:
    """A template block with triggers keeps its states while its conditions fail."""
    if not is_heard:
        return condition(block, _have_values([source]))
    ends = (f"trigger.{end}_state.state not in {_GONE}" for end in ("from", "to"))
    return condition(block, " and ".join(ends))


def of_a_zero(template: Node, source: str) -> Iterator[Cure]:
    test = f"states('{source}') | float(0) != 0"
    if template.is_template:
        guarded = f"{{% if {test} %}}{template.text}{{% else %}}{{{{ none }}}}{{% endif %}}"
        yield Cure(f"work it out only `if {test}`, and give `none` otherwise", {template: guarded})


def of_a_range(trigger: Ranged, far: str) -> Iterator[Cure]:
    yield Cure(f"take `{far}` off the trigger", with_keys(trigger.node, without=[far]))


def _have_values(entity_ids: list[str]) -> str:
    if len(entity_ids) > 3:
        return f"{entity_ids} | reject('has_value') | list == []"
    return " and ".join(f"has_value('{name}')" for name in entity_ids)


def _texts(node: Node) -> list[str]:
    return [str(item.value) for item in node.as_list()]
