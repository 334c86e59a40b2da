"""A blueprint's default, or an input given to it, that does not fit the input's selector.

Only the editor heeds a selector, so the value goes in as it is. A quoted "false" is text, and a
template takes any text as true. An empty default is fine, as is 0 or less for a number.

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

from hassay.rules import Problem, Project, rule
from hassay.rules.contracts.selectors import misfit
from hassay.rules.contracts.unloaded import unused_blueprints
from hassay.source.configuration import declared_inputs
from hassay.source.nodes import Kind, Node


@rule("blueprint-input", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    configuration = project.configuration
    for blueprint in (*configuration.blueprints.values(), *unused_blueprints(project).nodes):
        for name, spec in declared_inputs(blueprint).items():
            yield from _judged(f"the default of {name}", spec, spec["default"])
    for domain, entry in configuration.blueprint_users():
        used = configuration.blueprint_for(domain, entry)
        for name, spec in declared_inputs(used).items() if used else ():
            yield from _judged(f"the input {name}", spec, entry["use_blueprint"]["input"][name])


def _judged(what: str, spec: Node, value: Node) -> Iterator[Problem]:
    is_plain = all(n.kind is Kind.WRITTEN and not (n.is_template or n.secret) for n in value.walk())
    if is_plain and (found := misfit(spec["selector"], value.plain())):
        subject = value.text or None
        yield Problem(value, f"{what} {found[0]}", found[1], subject=subject, explained_by=(value,))
