"""A field of `trigger`, `wait` or `repeat` that does not exist there.

Each kind of trigger gives its own fields: a time trigger has no `to_state`. `wait.trigger` comes
only from `wait_for_trigger`, and is none after a timeout. `repeat.item` comes only from `for_each`.
It is an error where the template raises whichever trigger fired, and a warning where it does for
one that nothing keeps out, or where the field merely gives nothing.

Faulty:

```yaml
triggers:
  - {trigger: time, at: "07:00:00"}
actions:
  - action: notify.mobile_app_phone
    data: {message: "{{ trigger.to_state.name }} changed"}
```

Cured:

```yaml
triggers:
  - {trigger: state, entity_id: switch.kettle, from: "off", to: "on"}
actions:
  - action: notify.mobile_app_phone
    data: {message: "{{ trigger.to_state.name }} changed"}
```
"""

from collections.abc import Iterator

from hassay.base.wording import did_you_mean, some
from hassay.ha.domains import names
from hassay.logic.templates import Expression, Type, Value
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import (
    LOOK_UPS,
    consumer,
    is_allowed_to_be_undefined,
    is_tested_for_truth,
    key_of,
    raises_if_undefined,
)
from hassay.rules.analysis.reaching import arrivals, conditions_before, started_by
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site
from hassay.rules.model import EventTrigger, GroupCondition, Trigger

_STATELESS = names("calendar conversation persistent_notification tag webhook")
_OF_AN_EVENT = names(
    "as_dict context data event_type json_fragment origin time_fired time_fired_timestamp"
)


@rule("no-such-field", tier=2)
@each_template
def check(site: Site) -> Iterator[Problem]:
    for index, field in enumerate(site.template.expressions):
        if field.kind not in LOOK_UPS or not key_of(field) or not field.is_reached:
            continue
        root = _root(field)
        if root.kind != "variable" or root.origin != "outside" or root.name not in site.scope:
            continue
        if is_allowed_to_be_undefined(field):
            continue
        if root.name == "trigger" and field.operands[0] is root:
            yield from _of_trigger(site, field, index)
        elif site.source(field.operands[0]) == "trigger.event":
            yield from _of_event(site, field)
        elif root.name in ("repeat", "wait"):
            yield from _of_step(site, field)


def _root(expression: Expression) -> Expression:
    while expression.kind in LOOK_UPS:
        expression = expression.operands[0]
    return expression


def _of_trigger(site: Site, field: Expression, index: int) -> Iterator[Problem]:
    if Type.ANY in field.operands[0].value.types or not site.routine:
        return
    name, reaching = key_of(field), list(arrivals(site))
    if isinstance(site.part, Trigger) and site.part in site.routine.triggers:
        reaching = [one for one in reaching if one.trigger is site.part]
    lacking, sure, is_ever_there = [], [], False
    for trigger, is_sure in reaching:
        is_stateless = trigger.type in _STATELESS and name in ("from_state", "to_state")
        if not is_stateless and not _lacks(trigger.gives, name):
            is_ever_there = True
            continue
        again = started_by(site.scope, trigger).template(site.node).expressions[index]
        if is_stateless and (again.guards or not is_sure):
            is_ever_there = True  # its other fields are not known, so neither is a test of them
            continue
        if again.is_reached and all(test.value.options for test, _ in again.guards):
            lacking.append(trigger)
            sure += [trigger] * (is_sure and not _may_be_kept_out(again))
    raises = raises_if_undefined(field)
    if lacking and not is_ever_there and (raises or not _is_optional(site, field)):
        known = {key for trigger in lacking for key in _keys(trigger.gives)}
        hint = "read the entity by its id, or use a trigger that watches it"
        if not name.endswith("_state") or "to_state" in known:
            hint = did_you_mean(name, known) or f"it has {some(sorted(known), 12)}"
        message = f"{_kinds(lacking)} gives no `{name}`" + ", so the template raises" * raises
        yield site.problem(field, message, hint, None if raises else "warning")
    elif sure and raises and not _fails_harmlessly(site):
        message = f"this raises when {_kinds(sure)} fires, which gives no `{name}`"
        hint = f"test `trigger.{name} is defined` first, or use a trigger condition"
        yield site.problem(field, message, hint, "warning")


def _of_event(site: Site, field: Expression) -> Iterator[Problem]:
    triggers = [arrival.trigger for arrival in arrivals(site)]
    is_an_event = bool(triggers) and all(isinstance(one, EventTrigger) for one in triggers)
    if is_an_event and (name := key_of(field)) not in _OF_AN_EVENT:
        hint = did_you_mean(name, _OF_AN_EVENT) or f"did you mean trigger.event.data.{name}?"
        raises = raises_if_undefined(field)
        yield site.problem(field, f"an event has no `{name}`", hint, None if raises else "warning")


def _of_step(site: Site, field: Expression) -> Iterator[Problem]:
    holder, name = field.operands[0], key_of(field)
    raises, given = raises_if_undefined(field), holder.value.without(Type.UNDEFINED, Type.NONE)
    if given.types == {Type.MAPPING} and _lacks(given, name):
        if site.source(holder).startswith("repeat.item") and not (raises and not field.guards):
            return  # the items may well leave out an optional key
        if _is_asked_about(site, site.source(field)) and (field.guards or not raises):
            return
        hint = did_you_mean(name, _keys(given)) or f"it has {some(sorted(_keys(given)), 12)}"
        message = f"{site.quote(holder)} has no `{name}` here" + ", so the template raises" * raises
        yield site.problem(field, message, hint, None if raises else "warning")
    elif site.source(holder) == "wait.trigger" and Type.NONE in holder.value.types and raises:
        is_tested = field.guards or any(part.templates for part in conditions_before(site))
        if not is_tested and site.use == "value":
            message = "`wait.trigger` is none after a timeout, and then the template raises"
            hint = "test `wait.completed` first, or set `continue_on_timeout: false`"
            yield site.problem(holder, message, hint, "warning")


def _keys(value: Value) -> set[str]:
    mappings = (o.constant if o.is_constant else o.fields or () for o in value.options)
    return {str(key) for mapping in mappings for key in mapping}


def _lacks(value: Value, name: str) -> bool:
    is_closed = all((o.is_constant or o.fields) and not o.is_open for o in value.options)
    return is_closed and name not in _keys(value) and not hasattr(dict, name)


def _may_be_kept_out(field: Expression) -> bool:
    """By a test within the template whose outcome is not known."""
    return any(test.value.truth is None for test, _ in field.guards)


def _is_optional(site: Site, field: Expression) -> bool:
    """A blueprint, or a template that is pasted about, may ask for what only some triggers give."""
    user = consumer(field)
    is_asked = is_tested_for_truth(site, field) or (user is not None and user.kind == "test")
    return is_asked or _is_asked_about(site, site.source(field))


def _is_asked_about(site: Site, text: str) -> bool:
    sites = (other for other in site.owner.sites if other is site or other.use != "value")
    each = ((other, e) for other in sites for e in other.template.expressions)
    return any(is_allowed_to_be_undefined(e) and other.source(e) == text for other, e in each)


def _fails_harmlessly(site: Site) -> bool:
    """In an `or`, the conditions beside it are still tried."""
    part = site.part
    while part and not (isinstance(part, GroupCondition) and part.type == "or"):
        part = part.parent if part.role == "condition" else None
    return part is not None


def _kinds(triggers: list[Trigger]) -> str:
    return f"the {' or '.join(sorted({trigger.type for trigger in triggers}))} trigger"
