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

from hassay.base.cache import Memo
from hassay.base.wording import did_you_mean
from hassay.logic import templates
from hassay.logic.routines import blueprint_routine
from hassay.rules import Problem, Project, rule
from hassay.rules.contracts.unloaded import Unloaded, unused_blueprints
from hassay.source.configuration import declared_inputs
from hassay.source.nodes import Kind, Node

_FATAL = ("yaml-syntax", "file-encoding", "missing-include", "include-loop")


@rule("broken-blueprint", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    unused = unused_blueprints(project)
    return unused.quoting(_faults(unused))


def _faults(unused: Unloaded) -> Iterator[Problem]:
    nodes, sources, project = unused
    memo = Memo("unused-blueprints", project.cache_key, templates.method())
    for problem in (one for name in _FATAL for one in sources.problems.get(name, ())):
        if isinstance(problem, Problem) and not problem.severity:
            yield replace(problem, message=f"{problem.message}, in a blueprint that is not in use")
    for blueprint in nodes:
        if "blueprint" in blueprint:  # any other is a part that one of them includes
            yield from _undeclared_inputs(blueprint)
            yield from _bad_templates(blueprint, memo)
    memo.save()


def _undeclared_inputs(blueprint: Node) -> Iterator[Problem]:
    declared = [str(name) for name in declared_inputs(blueprint)]
    for node in blueprint.walk():
        if node.kind is Kind.INPUT and node.value not in declared:
            hint = did_you_mean(node.value, declared) or "declare it under `blueprint: input:`"
            yield Problem(node, f"the blueprint has no input called {node.value}", hint)


def _bad_templates(blueprint: Node, memo: Memo) -> Iterator[Problem]:
    routine = blueprint_routine(blueprint["blueprint"]["domain"].text, blueprint)
    held = [node for part in routine.every_part() for node in part.scopes]
    for node in (*held, *(node for node in blueprint["variables"].walk() if node.is_template)):
        if not memo.get(node.text, lambda text: templates.read_template(text).error is None):
            error = templates.read_template(node.text).error
            assert error
            yield Problem(node, f"invalid template: {error[1]}", "correct it before it is used")
