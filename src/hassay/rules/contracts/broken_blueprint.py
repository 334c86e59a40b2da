"""A blueprint that nothing uses yet, and that would not load.

Home Assistant reads a blueprint only when it is used or listed, so it starts all the same. This
looks at the YAML, the syntax of the templates, and inputs that are used but not declared.

Faulty:

```yaml
# blueprints/automation/home/spare.yaml
blueprint: {name: Spare, domain: automation}
triggers: [{trigger: state, entity_id: !input source}]
actions: [{delay: 1}]
```

Cured:

```yaml
# blueprints/automation/home/spare.yaml
blueprint: {name: Spare, domain: automation, input: {source: }}
triggers: [{trigger: state, entity_id: !input source}]
actions: [{delay: 1}]
```
"""

from collections.abc import Iterator
from dataclasses import replace

from hassay.base.wording import did_you_mean
from hassay.logic.routines import blueprint_routine
from hassay.rules import Problem, Project, rule
from hassay.rules.contracts.unloaded import unused_blueprints
from hassay.source.configuration import declared_inputs
from hassay.source.nodes import Kind, Node

_FATAL = ("yaml-syntax", "file-encoding", "missing-include", "include-loop")


@rule("broken-blueprint", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    nodes, sources = unused_blueprints(project)
    for problem in (one for name in _FATAL for one in sources.problems.get(name, ())):
        if isinstance(problem, Problem) and not problem.severity:
            yield replace(problem, message=f"{problem.message}, in a blueprint that is not in use")
    for blueprint in nodes:
        if "blueprint" in blueprint:  # any other is a part that one of them includes
            yield from _undeclared_inputs(blueprint)
            yield from _bad_templates(project, blueprint)


def _undeclared_inputs(blueprint: Node) -> Iterator[Problem]:
    declared = [str(name) for name in declared_inputs(blueprint)]
    for node in blueprint.walk():
        if node.kind is Kind.INPUT and node.value not in declared:
            hint = did_you_mean(node.value, declared) or "declare it under `blueprint: input:`"
            yield Problem(node, f"the blueprint has no input called {node.value}", hint)


def _bad_templates(project: Project, blueprint: Node) -> Iterator[Problem]:
    routine = blueprint_routine(blueprint["blueprint"]["domain"].text, blueprint)
    held = [node for part in routine.every_part() for node in part.scopes]
    for node in (*held, *(node for node in blueprint["variables"].walk() if node.is_template)):
        if error := project.references.analyse(node)["error"]:
            yield Problem(node, f"invalid template: {error[1]}", "correct it before it is used")
