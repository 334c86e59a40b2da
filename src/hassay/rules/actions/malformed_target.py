"""A template for `entity_id` with a branch that gives neither ids nor a list of them.

What a template prints is not read as YAML. Lines that begin with a dash are one piece of text, as
are ids with only space between them, and the call raises.

Faulty:

```yaml
actions:
  - action: light.turn_on
    target:
      entity_id: >
        {% if now().hour < 9 %}
          - light.hall
        {% else %}
          none
        {% endif %}
```

Cured:

```yaml
actions:
  - action: light.turn_on
    target:
      entity_id: "{{ ['light.hall'] if now().hour < 9 else [] }}"
```
"""

from collections.abc import Iterator

from hassay.ha.domains import ENTITY_ID, REGISTRY_ID
from hassay.rules import Problem, Project, rule
from hassay.rules.values.branches import branches, tested_before


@rule("malformed-target", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for call in project.calls:
        holders = [call.node, call.node["target"], *([call.data] if call.targets_by_data else [])]
        for node in (node for holder in holders for node in holder["entity_id"].as_list()):
            is_judged = node.is_template and not node.secret
            given = branches(call.scope, node, tested_before(call)) if is_judged else []
            if text := next(filter(_is_malformed, given), None):
                shown = " ".join(text.split())
                message = f'this can give "{shown}", which is text and no list of entities'
                hint = "separate the ids with commas, or give a list inside the braces"
                yield Problem(node, message, hint, explained_by=(node,))


def _is_malformed(value: object) -> bool:
    """Text with no id in it is left alone: it is often a mark that a condition keeps out."""
    if not isinstance(value, str) or not ENTITY_ID.search(value):
        return False
    pieces = (piece.strip().lower() for piece in value.split(","))
    return not all(ENTITY_ID.fullmatch(one) or REGISTRY_ID.fullmatch(one) for one in pieces)
