"""Why a condition was false, in a few words."""

from typing import Any

from hassay.logic.conditions import TemplateCondition, TriggerCondition
from hassay.logic.routines import Part

_LONGEST_TEMPLATE = 100  # a longer one is left out: cut short, a secret in it would not be masked


def what_it_saw(condition: Part, path: str, result: dict[str, Any]) -> str:
    """`path` and `result` are from the trace, where the path may end in an entity's number."""
    if isinstance(condition, TriggerCondition):
        return f"wanted trigger {' or '.join(name.text for name in condition.ids)}"
    if isinstance(condition, TemplateCondition):
        node = condition.template_node
        text = " ".join(node.text.split())
        return "" if node.secret or len(text) > _LONGEST_TEMPLATE else text
    facts = ", ".join(
        f"{key.replace('_', ' ')} {' or '.join(map(str, v)) if isinstance(v, list) else v}"
        for key, v in result.items()
        if key != "result" and v not in (None, "", [])
    )
    _, is_of_one, number = path.removeprefix(condition.path).partition("/entity_id/")
    entities = condition.target.entities[int(number) :] if is_of_one else []
    return f"{entities[0].text} has {facts}" if entities and facts else facts
