"""Whether a call's author has thought of a device that refuses it."""

import re

from hassay.rules.model import Call

_CAPABILITY = re.compile(r"supported_.*|.*_(modes|list)|(min|max)(imum|_.*)?|options")


def allows_for_refusal(call: Call) -> bool:
    """It goes on after an error, or a condition has first asked what the device can do."""
    if call.continues_on_error:
        return True
    conditions = (p for guard in call.guards for one in guard.conditions for p in one.walk())
    for condition in conditions:
        templates = list(condition.templates.values())
        used = (variable.name for template in templates for variable in template.variables)
        settings = [one for name in used for one in condition.scope.variables.get(name, ())]
        templates += [one.scope.template(one.node) for one in settings if one.scope and one.node]
        names = [e.name or e.value.only for template in templates for e in template.expressions]
        names.append(getattr(condition, "attribute", ""))
        if any(isinstance(name, str) and _CAPABILITY.fullmatch(name) for name in names):
            return True
    return False
