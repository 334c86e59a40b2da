"""The data that a trial sends with an event, a message or the call of a script."""

from functools import lru_cache
from typing import Any

from hassay.logic.routines import Routine
from hassay.logic.templates import read_template
from hassay.logic.templates.paths import Path, holding, whole_path
from hassay.logic.triggers import Trigger
from hassay.source.nodes import Node
from hassay.trials.trial import Written

# By a trigger's type: where its data is in `trigger`, and under which key a test's step sends it.
_CARRIED: dict[str, dict[Path, str]] = {
    "event": {("trigger", "event", "data"): "data"},
    "mqtt": {("trigger", "payload_json"): "payload", ("trigger", "payload"): "payload"},
    "webhook": {("trigger", "json"): "json", ("trigger", "query"): "query"},
}
# What a trigger that stands in for an integration's may carry, as a button's or a sentence's does.
OF_A_STAND_IN = ("event", "payload", "payload_json", "data", "slots", "sentence")
_VERBS = {"fire": "event", "mqtt": "mqtt", "webhook": "webhook"}
_BY_SELECTOR = {"boolean": True, "text": "text", "time": "06:30:00", "date": "2026-06-15"}


def free_in(routine: Routine, trigger: Trigger | None) -> list[Path]:
    """The variables that are its sender's to choose."""
    if trigger and _stands_in(trigger):
        return [("trigger", key) for key in OF_A_STAND_IN if key not in trigger.node]
    if trigger:
        return list(_CARRIED.get(trigger.type, ()))
    return [(name,) for name in _fields(routine)] if routine.domain == "script" else []


def with_data(step: Written, routine: Routine, chosen: dict[Path, Any]) -> Written:
    """With what the conditions asked for, and something wherever else the routine looks."""
    ((verb, sent),) = step.items()
    if verb == "call":
        usual: dict[Path, Any] = {
            (name,): _example(routine.fields.get(name)) for name in _fields(routine)
        }
        inner = {p: 1 for p in _looked_at(routine) if p[1:] and p[:1] in usual}
        inner = {p: v for p, v in inner.items() if not isinstance(usual[p[:1]], str | dict | list)}
        return {verb: sent | {"data": holding(usual | inner | chosen, {})}}
    if verb == "trigger":
        alike = (t for t in routine.triggers if t.type == sent["trigger"] and _stands_in(t))
        free = [path for trigger in alike for path in free_in(routine, trigger)]
        every = dict.fromkeys(_looked_at(routine), 1) | chosen
        return {verb: holding({p[1:]: v for p, v in every.items() if p[:2] in free}, {}) | sent}
    sent = dict(sent)
    for root, key in _CARRIED.get(_VERBS.get(verb, ""), {}).items():
        every = dict.fromkeys(_looked_at(routine), 1) | chosen
        own = {path[len(root) :]: v for path, v in every.items() if path[: len(root)] == root}
        data = holding({p: v for p, v in own.items() if p or key == "payload"})
        required = sent.get(key)  # by the trigger itself
        if isinstance(data, dict) and isinstance(required, dict | None):
            sent[key] = _laid_over(data, required or {})
        elif data is not None and required == "{}":
            sent[key] = data
    return {verb: sent}


def _stands_in(trigger: Trigger) -> bool:
    return trigger.type == "conversation" or (trigger.type == "device" and not trigger.targets())


def _laid_over(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return {str(k): v for k, v in under.items()} | {
        key: _laid_over(under.get(key), value) for key, value in over.items()
    }


@lru_cache(maxsize=64)
def _looked_at(routine: Routine) -> list[Path]:
    texts = (node.text for node in routine.body.walk() if node.is_template)
    return list(dict.fromkeys(whole_path(v) for t in texts for v in read_template(t).variables))


@lru_cache(maxsize=64)
def _fields(routine: Routine) -> list[str]:
    """Those that it declares, and any other variable that it reads and does not set."""
    unset = (
        use.name
        for part in routine.walk()
        for template in part.templates.values()
        for use in template.variables
        if not any(setting.node for setting in part.scope.variables.get(use.name, ()))
    )
    own = {"this", "repeat", "wait", "context", "trigger"}
    own |= {part.node["response_variable"].text for part in routine.walk()}
    return [name for name in dict.fromkeys((*routine.fields, *unset)) if name not in own]


def _example(field: Node | None) -> Any:
    for key in ("default", "example") if field else ():
        if field and field[key].value is not None and not field[key].is_template:
            return field[key].plain()
    for kind, settings in field["selector"].items() if field else ():
        options = settings["options"].as_list()
        if kind == "select" and options:
            return (options[0]["value"] or options[0]).plain()
        return settings["min"].value or _BY_SELECTOR.get(kind, 1)
    return 1
