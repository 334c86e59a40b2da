"""Why a condition was false, in a few words."""

from typing import Any

from homeassistant.core import async_get_hass

from hassay.logic.conditions import TemplateCondition, TriggerCondition
from hassay.logic.parts import Part

_LONGEST_TEMPLATE = 100  # a longer one is left out: cut short, a secret in it would not be masked
_MOST_STATES = 3


def entities_read(condition: Part, path: str, result: dict[str, Any]) -> list[str]:
    """`path` and `result` are from the trace, where the path may end in an entity's number."""
    _, is_of_one, number = path.removeprefix(condition.path).partition("/entity_id/")
    if is_of_one:
        return [name.text for name in condition.target.entities[int(number) :][:1]]
    return sorted(result.get("entities") or ())


def what_it_saw(condition: Part, entity_ids: list[str], result: dict[str, Any]) -> str:
    if isinstance(condition, TriggerCondition):
        return f"wanted trigger {' or '.join(name.text for name in condition.ids)}"
    if isinstance(condition, TemplateCondition):
        node = condition.template_node
        text = " ".join(node.text.split())
        states = filter(None, map(async_get_hass().states.get, entity_ids[:_MOST_STATES]))
        seen = [f"{state.entity_id} has state {state.state}" for state in states]
        return ", ".join([text] * (not node.secret and len(text) <= _LONGEST_TEMPLATE) + seen)
    facts = ", ".join(
        f"{key.replace('_', ' ')} {' or '.join(map(str, v)) if isinstance(v, list) else v}"
        for key, v in result.items()
        if key != "result" and v not in (None, "", [])
    )
    return f"{entity_ids[0]} has {facts}" if entity_ids and facts else facts
