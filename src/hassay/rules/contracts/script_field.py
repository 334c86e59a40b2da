"""A call that does not give a script what its fields ask for.

Home Assistant enforces none of it: a required field that is left out is just undefined, and a
field's `default` only fills in the editor. So a script that uses such a field with no fallback of
its own sends an empty text, or raises. A name that the script never reads is lost, and a value
should be one that the field's selector could give.

Faulty:

```yaml
script:
  say:
    alias: Say
    fields: {words: {required: true}}
    sequence: [{action: notify.mobile_app_phone, data: {message: "{{ words }}"}}]
  greet:
    alias: Greet
    sequence: [{action: script.say, data: {phrase: Hello}}]
```

Cured:

```yaml
script:
  say:
    alias: Say
    fields: {words: {required: true}}
    sequence: [{action: notify.mobile_app_phone, data: {message: "{{ words }}"}}]
  greet:
    alias: Greet
    sequence: [{action: script.say, data: {words: Hello}}]
```
"""

from collections.abc import Callable, Iterator
from functools import cache, partial

from hassay.base.wording import did_you_mean, nearest, some
from hassay.rules import Problem, Project, rule
from hassay.rules.contracts.selectors import JUDGED, misfit
from hassay.rules.model import Call, Expression, Routine
from hassay.rules.values.branches import branches, tested_before
from hassay.source.nodes import Kind

_Uses = Callable[[str], list[Expression]]  # of a variable, by its name
_COMPARE = ("==", "!=", "in", "not in")
_TAKE_UNDEFINED = ("default", "d", "iif", "is_number")


@rule("script-field", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    scripts = [routine for routine in project.routines if routine.domain == "script"]
    by_action = {f"script.{script.key}": script for script in scripts}
    by_entity = {project.graph.entity_of(script): script for script in scripts}
    uses_of = {script: cache(partial(_uses, script)) for script in scripts}
    for call in project.calls:
        passed = call.passed
        if not call.scripts or call.data.is_template or not (passed.is_mapping or not passed.value):
            continue
        if any("{" in str(key) for key, _ in passed.items()) or passed.kind is Kind.BROKEN:
            continue
        called = [by_action.get(call.name) or by_entity.get(name) for name in call.scripts]
        for script in filter(None, called):
            if script.fields:
                yield from _names(call, script, uses_of[script], is_alone=len(called) == 1)
                yield from _values(call, script, uses_of[script])


def _uses(script: Routine, name: str) -> list[Expression]:
    scopes = {node: scope for part in script.walk() for node, scope in part.scopes.items()}
    nodes = (node for node in script.body.walk() if node.is_template and name in node.text)
    templates = (scopes.get(node, script.scope).template(node) for node in nodes)
    return [use for template in templates for use in template.variables if use.name == name]


def _names(call: Call, script: Routine, uses: _Uses, is_alone: bool) -> Iterator[Problem]:
    given = {str(key) for key, _ in call.passed.items()}
    given |= {str(key) for key, _ in call.node["target"].items()}
    given |= {"entity_id"} & set(call.node.value)
    absent = [name for name in script.fields if name not in given]
    missing = [name for name in absent if _is_needed(script, name, uses)]
    extra = [str(key) for key, _ in call.passed.items() if key not in script.fields and is_alone]
    extra = [name for name in extra if not uses(name)]
    if missing:
        has_default = "default" in script.fields[missing[0]]
        hint = "pass it; a field's `default` only fills in the editor" if has_default else "pass it"
        meant = nearest(missing[0], extra, cutoff=0)
        hint = f"pass it; the script never reads {some(extra)}" if extra else hint
        yield Problem(
            call.passed.key(meant) if meant else call.action,
            f"script.{script.key} needs {some(missing)}, which this call does not give",
            hint,
            related=((script.body["fields"].key(missing[0]), "the field"),),
            explained_by=(call.node,),
        )
        return
    for name in extra:
        if advice := did_you_mean(name, absent):
            message = f"script.{script.key} has no field {name}, and never reads it"
            yield Problem(call.passed.key(name), message, advice, subject=name)


def _is_needed(script: Routine, name: str, uses: _Uses) -> bool:
    spec = script.fields[name]
    is_promised = spec["required"].value is True or spec["default"].value not in (None, "", False)
    if not is_promised or name in script.body["variables"]:
        return False
    return bool(uses(name)) and not any(map(_allows_for_nothing, uses(name)))


def _allows_for_nothing(use: Expression) -> bool:
    parent = use.parent
    if parent is None or parent.kind in (*_COMPARE, "and", "or", "not", "test", "macro"):
        return True
    if parent.callee in _TAKE_UNDEFINED or (parent.kind == "if" and use is parent.operands[0]):
        return True
    return parent.callee in ("int", "float", "bool") and len(parent.operands) > 1


def _values(call: Call, script: Routine, uses: _Uses) -> Iterator[Problem]:
    for name, spec in script.fields.items():
        node, selector = call.passed[name], spec["selector"]
        if not node or not any(kind in selector for kind in JUDGED):
            continue
        tested = tested_before(call) if node.is_template else ()
        found = ((value, misfit(selector, value)) for value in branches(call.scope, node, tested))
        value, fault = next((pair for pair in found if pair[1]), (None, None))
        # A list of options is often only a help to the editor, unless the script chooses by it.
        if fault and ("select" not in selector or any(map(_chooses, uses(name)))):
            yield Problem(node, f"{name} {fault[0]}", fault[1], subject=str(value))


def _chooses(use: Expression) -> bool:
    return use.parent is not None and use.parent.kind in (*_COMPARE, "item")
