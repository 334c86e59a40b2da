"""The conditions on the way to a template, and which triggers can get past them."""

from collections.abc import Iterator
from typing import NamedTuple

from hassay.logic.conditions import GroupCondition, TemplateCondition, TriggerCondition
from hassay.logic.flow import given_by
from hassay.logic.parts import Part, Precondition
from hassay.logic.scopes import Scope
from hassay.logic.triggers import Trigger
from hassay.rules.analysis.sites import Site


class Arrival(NamedTuple):
    trigger: Trigger
    is_sure: bool  # no condition on the way may be there to keep this trigger out


def preconditions(site: Site) -> list[Precondition]:
    """Its part's guards, with the conditions before it in the same `and`, `or` or `not`."""
    found, part = list(site.part.guards) if site.part else [], site.part
    while part and part.parent:
        if isinstance(group := part.parent, GroupCondition):
            earlier = group.children[: group.children.index(part)]
            found += [
                Precondition([one], group.type == "and", True) for one in earlier if one.is_live
            ]
        part = part.parent
    return found


def conditions_before(site: Site) -> Iterator[Part]:
    return (
        part for guard in preconditions(site) for one in guard.conditions for part in one.walk()
    )


def started_by(scope: Scope, trigger: Trigger) -> Scope:
    return scope.setting("trigger", given_by([trigger]))


def arrivals(site: Site) -> Iterator[Arrival]:
    """Each trigger of its routine that may lead to it."""
    routine, guards = site.routine, preconditions(site)
    for trigger in routine.triggers if routine else ():
        is_sure = not trigger.may_be_disabled
        for guard in guards:
            held = _combined([_outcome(c, trigger) for c in guard.conditions if c.is_live], False)
            if held is not None and held != guard.holds:
                break
            is_sure = is_sure and (held is not None or all(map(_is_neutral, guard.conditions)))
        else:
            yield Arrival(trigger, is_sure)


def _outcome(condition: Part, trigger: Trigger) -> bool | None:
    if condition.may_be_disabled:
        return None
    if isinstance(condition, TriggerCondition):
        return trigger.id in (name.text for name in condition.ids) if condition.ids else None
    if isinstance(condition, TemplateCondition):
        template = started_by(condition.scope, trigger).template(condition.template_node)
        return template.truth if template.value.options else False
    if not isinstance(condition, GroupCondition):
        return None
    each = [_outcome(inner, trigger) for inner in condition.conditions]
    whole = _combined(each, condition.type != "and")
    return not whole if condition.type == "not" and whole is not None else whole


def _combined(outcomes: list[bool | None], decisive: bool) -> bool | None:
    return decisive if decisive in outcomes else None if None in outcomes else not decisive


def _is_neutral(condition: Part) -> bool:
    """One of the routine's own conditions, which looks only at the home and so lets any through."""
    is_outermost = condition.parent is None
    templates = (t for part in condition.walk() for t in part.templates.values())
    is_of_triggers = any(isinstance(part, TriggerCondition) for part in condition.walk())
    return is_outermost and not is_of_triggers and not any(t.variables for t in templates)
