"""Data that does not fit the fields of an integration's action.

This covers the actions that only the live home can run, custom ones included. Their fields come
from the snapshot, or from the integration's `services.yaml`. A required field that is missing,
and a slip of a field or an option, are errors. An integration may take more than it describes, so
any other unknown field or option is a warning.

Faulty:

```yaml
# custom_components/doorbell/services.yaml
chime:
  fields:
    tone: {required: true, selector: {select: {options: [ding, dong]}}}
```

```yaml
# packages/doorbell.yaml
doorbell:
```

```yaml
actions:
  - action: doorbell.chime
    data: {tones: ding}
```

Cured:

```yaml
actions:
  - action: doorbell.chime
    data: {tone: ding}
```
"""

from collections.abc import Iterator
from typing import Any

from hassay.base.wording import did_you_mean, slip_of, some
from hassay.ha.domains import ACTION_PER_KEY, ENTITY_DOMAINS, LOGIC, names
from hassay.rules import Problem, Project, rule
from hassay.rules.model import Call
from hassay.source.nodes import Kind, Node

# Home Assistant's own schemas judge these, or they take any data.
_ELSEWHERE = ENTITY_DOMAINS | LOGIC | ACTION_PER_KEY | {"python_script"}
_TARGETS = names("entity_id device_id area_id floor_id label_id")


@rule("action-field", tier=3)
def check(project: Project) -> Iterator[Problem]:
    for call in project.calls:
        domain, _, action = call.name.partition(".")
        is_readable = call.data.is_mapping or call.data.value is None
        if domain in _ELSEWHERE or not is_readable or call.data.kind is Kind.BROKEN:
            continue
        if call.name and (
            fields := project.described_actions(domain).get(action, {}).get("fields")
        ):
            yield from _misfits(call, fields)


def _misfits(call: Call, fields: dict[str, dict[str, Any]]) -> Iterator[Problem]:
    data = {**dict(call.node["data_template"].items()), **dict(call.data.items())}
    beside = (key for holder in (call.node, call.node["target"]) for key, _ in holder.items())
    lacking = fields.keys() - data.keys() - _TARGETS.intersection(beside)
    for key, value in data.items():
        if key in fields:
            yield from _unknown_options(call, key, value, fields[key].get("options", ()))
        elif "{" in str(key):  # a template, which may give any name
            return
        elif key not in _TARGETS:
            meant = slip_of(str(key), lacking)
            lacking.discard(meant or "")
            hint = did_you_mean(meant or str(key), fields) or f"it takes {some(fields, 8)}"
            message = f"{call.name} has no field `{key}`"
            yield Problem(call.data.key(key), message, hint, None if meant else "warning", str(key))
    if call.node["target"].value:  # an area or a device stands for its entities
        lacking -= _TARGETS
    for key in sorted(key for key in lacking if fields[key].get("required")):
        yield Problem(call.action, f"{call.name} needs the field `{key}`", f"add `{key}` to `data`")


def _unknown_options(call: Call, key: str, value: Node, options: list[str]) -> Iterator[Problem]:
    folded = {option.lower() for option in options}
    for node in value.as_list() if options else ():
        if node.text and not (node.is_template or node.secret) and node.text.lower() not in folded:
            meant = slip_of(node.text, options)
            yield Problem(
                node,
                f"`{key}` of {call.name} has no option {node.text}",
                f"did you mean {meant}?" if meant else f"use one of {some(options, 8)}",
                None if meant else "warning",
            )
