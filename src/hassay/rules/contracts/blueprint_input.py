"""A blueprint's default, or an input given to it, that does not fit the input's selector.

Only the editor heeds a selector, so the value goes in as it is. A quoted "false" is text, and a
template takes any text as true. An empty default is fine, as is 0 or less for a number.
A number that is given may go a little past the selector's range.

Faulty:

```yaml
# blueprints/automation/home/chime.yaml
blueprint:
  name: Chime
  domain: automation
  input:
    loud: {default: "false", selector: {boolean: }}
variables: {loud: !input loud}
triggers: [{trigger: event, event_type: chime}]
actions:
  - {action: notify.mobile_app_phone, data: {message: "{{ 'LOUD' if loud else 'quiet' }}"}}
```

Cured:

```yaml
# blueprints/automation/home/chime.yaml
blueprint:
  name: Chime
  domain: automation
  input:
    loud: {default: false, selector: {boolean: }}
variables: {loud: !input loud}
triggers: [{trigger: event, event_type: chime}]
actions:
  - {action: notify.mobile_app_phone, data: {message: "{{ 'LOUD' if loud else 'quiet' }}"}}
```
"""

from collections.abc import Iterator

from hassay.logic.literals import as_number
from hassay.logic.templates import read_template
from hassay.rules import Problem, Project, rule
from hassay.rules.contracts.selectors import misfit
from hassay.rules.contracts.unloaded import unused_blueprints
from hassay.source.configuration import declared_inputs
from hassay.source.nodes import Kind, Node


@rule("blueprint-input", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    configuration = project.configuration
    unused = unused_blueprints(project)
    for blueprint in configuration.blueprints.values():
        yield from _defaults(blueprint)
    yield from unused.quoting(one for blueprint in unused.nodes for one in _defaults(blueprint))
    for domain, entry in configuration.blueprint_users():
        used = configuration.blueprint_for(domain, entry)
        for name, spec in declared_inputs(used).items() if used else ():
            yield from _judged(used or entry, name, spec, entry["use_blueprint"]["input"][name])


def _defaults(blueprint: Node) -> Iterator[Problem]:
    for name, spec in declared_inputs(blueprint).items():
        yield from _judged(blueprint, name, spec, spec["default"])


def _judged(blueprint: Node, name: str, spec: Node, value: Node) -> Iterator[Problem]:
    if not all(n.kind is Kind.WRITTEN and not (n.is_template or n.secret) for n in value.walk()):
        return
    is_default = value is spec["default"]
    found = misfit(spec["selector"], value.plain(), is_default)
    is_quoted = "number" in spec["selector"] and as_number(value.text) is not None
    if not found and is_quoted and _is_multiplied(blueprint, name):
        found = f'is the text "{value.text}", which `*` repeats', "remove the quotes"
    if found:
        message = f"the {'default of' if is_default else 'input'} {name} {found[0]}"
        yield Problem(value, message, found[1], subject=value.text or None, explained_by=(value,))


def _is_multiplied(blueprint: Node, name: str) -> bool:
    """Other sums with text raise, which the rules on types report."""
    bound = blueprint["variables"].items()
    variables = {key for key, node in bound if node.kind is Kind.INPUT and node.value == name}
    templates = (read_template(node.text) for node in blueprint.walk() if node.is_template)
    uses = (use for template in templates for use in template.variables if use.name in variables)
    return any(use.parent and use.parent.kind == "*" for use in uses)
