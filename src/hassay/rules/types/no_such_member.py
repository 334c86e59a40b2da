"""A field or a method that the value does not have.

`states('light.hall')` is text, so it has no `.attributes`; a state object has no `.friendly_name`;
a time that is kept in `variables` is text, with no `.hour`; and Home Assistant lets no template
change a list. Calling such a thing, or going on from it, raises. Merely printing or comparing it
gives nothing, which is a warning.

Faulty:

```yaml
conditions: "{{ states('light.hall').last_changed < now() }}"
```

Cured:

```yaml
conditions: "{{ states.light.hall.last_changed < now() }}"
```
"""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from hassay.base.wording import did_you_mean
from hassay.ha.domains import names
from hassay.logic.templates import Expression, Type
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import (
    behind,
    is_allowed_to_be_undefined,
    is_state,
    is_this,
    is_type_checked,
    raises_if_undefined,
    types_of,
)
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site

_OF_A_STATE = names(
    """as_compressed_state as_compressed_state_json as_dict as_dict_json attributes context domain
    entity_id format_state json_fragment last_changed last_changed_timestamp last_reported
    last_reported_timestamp last_updated last_updated_timestamp name object_id state state_info
    state_with_unit"""
)
_MEMBERS = {
    Type.STATE: _OF_A_STATE,
    Type.TEXT: frozenset(dir(str)),
    Type.NUMBER: frozenset(dir(int) + dir(float)),
    Type.DATETIME: frozenset(dir(datetime)),
    Type.NAIVE_DATETIME: frozenset(dir(datetime)),
    Type.DATE: frozenset(dir(date)),
    Type.TIME: frozenset(dir(time)),
    Type.DURATION: frozenset(dir(timedelta)),
}
_CHANGING = names("append clear extend insert pop popitem remove reverse setdefault sort update")
_NOT_METHODS = names("attributes day days hour last_changed minute month second seconds state year")


@rule("no-such-member", tier=2)
@each_template
def check(site: Site) -> Iterator[Problem]:
    for member in site.expressions:
        if member.kind not in ("attribute", "method") or is_allowed_to_be_undefined(member):
            continue
        holder, name, is_call = member.operands[0], member.name, member.kind == "method"
        is_own_state = site.routine is not None and is_this(holder) and not is_call
        kinds = frozenset([Type.STATE]) if is_own_state else types_of(site, holder)
        if is_call and name in _CHANGING and kinds in ({Type.LIST}, {Type.MAPPING}):
            message = f"{site.quote(member)} raises: a template may not change a list or a mapping"
            yield site.problem(name, message, "make a new one, kept in a `namespace`")
        if not kinds or not kinds <= _MEMBERS.keys() or _is_left_open(site, member):
            continue
        kind = min(kinds, key=str)
        if not any(name in _MEMBERS[one] for one in kinds):
            message = f"{site.quote(holder)} is {kind.value}, which has no `{name}`"
            raises = is_call or raises_if_undefined(member)
            hint = _hint(site, holder, kind, name)
            yield site.problem(name, message, hint, None if raises else "warning")
        elif is_call and name in _NOT_METHODS:
            message = f"{site.quote(member)} raises: `{name}` is a value, and no method"
            yield site.problem(name, message, "remove the brackets")


def _is_left_open(site: Site, member: Expression) -> bool:
    """A setting may be of another type for another user, and the author may test for that."""
    holder = member.operands[0]
    is_setting = holder.value.is_finite and holder.kind != "constant"
    return is_setting or is_type_checked(site, holder) or _is_asked_for(site, member)


def _is_asked_for(site: Site, member: Expression) -> bool:
    text = site.source(member)
    asked = (one for one in site.template.expressions if is_allowed_to_be_undefined(one))
    return any(site.source(one) == text for one in asked)


def _hint(site: Site, holder: Expression, kind: Type, name: str) -> str:
    inner, definition = behind(site, holder)
    if kind is Type.TEXT and inner is not site and Type.TEXT not in types_of(inner, definition):
        return "only text, numbers, lists and mappings survive in `variables`; convert it back here"
    if is_state(holder) and name in _OF_A_STATE:
        return "`states(...)` gives only the state; the object is `states.domain.name`"
    if kind is Type.TEXT and name in _MEMBERS[Type.DATETIME]:
        return "convert it first, with `as_datetime`"
    public = [member for member in _MEMBERS[kind] if not member.startswith("_")]
    if kind is Type.DURATION:
        return "use `total_seconds()`"
    is_attribute = kind is Type.STATE and name in site.entities.standard("")
    meant = None if is_attribute else did_you_mean(name, public)
    return meant or (
        f"did you mean attributes.{name}?" if kind is Type.STATE else "correct the name"
    )
