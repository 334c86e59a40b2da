"""A variable that nothing has set where a template uses it.

It may be misspelt, set only further on or in another branch, or a blueprint's input that no
`variables` passes on. A trigger sees `trigger_variables` and not `variables`; a script does not
see its caller's `trigger`; and what one template sets, no other sees. The variable prints as
nothing, and raises in a sum, a look-up or a conversion, which is an error. One that is tested with
`is defined`, or given a `default`, is left alone. A script may be called from anywhere, so there it
is only a warning, and only where a field goes unused, or none of its callers passes the variable.

Faulty:

```yaml
actions:
  - variables: {room_name: Hall}
  - action: notify.mobile_app_phone
    data: {message: "Motion in {{ roomname }}"}
```

Cured:

```yaml
actions:
  - variables: {room_name: Hall}
  - action: notify.mobile_app_phone
    data: {message: "Motion in {{ room_name }}"}
```
"""

from collections.abc import Iterator

from hassay.base.wording import nearest, slip_of
from hassay.logic.steps import Call, SetVariables
from hassay.logic.templates import Expression
from hassay.logic.templates.reads import TAKES
from hassay.rules import Problem, rule
from hassay.rules.analysis.expressions import is_state, raises_if_undefined
from hassay.rules.analysis.running import each_template
from hassay.rules.analysis.sites import Site
from hassay.rules.analysis.unset import entity_written, unset_in
from hassay.source.configuration import declared_inputs

_SUPPLIED = {
    "loop": "`loop` is set only inside a `for`",
    "repeat": "`repeat` is set only inside a repeat's own steps and conditions",
    "trigger": "`trigger` is set only once a trigger has fired, and a script has to be passed it",
    "wait": "`wait` is set only after a wait",
}
_MISTAKEN = {
    **dict.fromkeys(("null", "nil", "NULL"), "write `none`"),
    **dict.fromkeys(("TRUE", "FALSE"), "write it in lower case"),
    **dict.fromkeys(("on", "off", "home", "unknown", "unavailable"), "put the word in quotes"),
    "state": "did you mean `states`?",
}


@rule("unset-variable", tier=2)
@each_template
def check(site: Site) -> Iterator[Problem]:
    for use in unset_in(site):
        if _is_a_function(use) or (entity_written(use) and not site.scope.is_open):
            continue
        uses = [one for one in site.expressions if one.kind == "variable" and one.name == use.name]
        if all(map(_is_a_spare_null, uses)):
            continue
        if site.scope.is_open and not _is_missed(site, uses):
            continue
        raises = not site.scope.is_open and any(
            raises_if_undefined(one) and one.origin == "outside" and not _is_behind_itself(one)
            for one in uses
        )
        message = f"nothing has set {use.name} here" + ", so the template raises" * raises
        yield site.problem(use.name, message, _hint(site, use.name), None if raises else "warning")


def _is_a_function(use: Expression) -> bool:
    """Home Assistant's functions are variables too, which may be passed on or given a new name."""
    parent = use.parent
    if parent is None:
        return use.name in TAKES or use.name in ("float", "int", "max", "min", "timedelta")
    return parent.kind == "macro" or parent.callee in ("apply", "as_function", "map", "select")


def _is_a_spare_null(use: Expression) -> bool:
    """Among the words for no value, `none` would match nothing more: a state is never none."""
    listed = use.parent
    if use.name != "null" or not listed or listed.kind != "list" or not listed.parent:
        return False
    search = listed.parent
    has_none = any(one.kind == "constant" and one.value.only is None for one in listed.operands)
    return search.kind in ("in", "not in") and (has_none or is_state(search.operands[0]))


def _is_behind_itself(use: Expression) -> bool:
    """`x and x.y` never gets as far as raising."""
    return any(test.kind == "variable" and test.name == use.name for test, _ in use.guards)


def _is_missed(site: Site, uses: list[Expression]) -> bool:
    """In a script, or wherever else unknown variables may be supplied."""
    name, routine = uses[0].name, site.routine
    known = [other for other in _known(site) if other not in (f"{name}s", name.removesuffix("s"))]
    if len(name) > 3 and slip_of(name, known):
        return True
    if not routine or routine.domain != "script" or entity_written(uses[0]):
        return False
    others = (one for other in site.owner.sites for one in other.template.variables)
    if any(
        one.name == name and one.parent and one.parent.callee in ("d", "default") for one in others
    ):
        return False
    if name in _SUPPLIED or name in _MISTAKEN:
        return not _may_get_anything(site)
    # An option that no caller uses yet is tested, compared or measured, and does no harm.
    is_needed = all(raises_if_undefined(use) or _is_printed(use) for use in uses)
    if not is_needed or _may_get_anything(site):
        return False
    used = {one.name for other in site.owner.sites for one in other.template.variables}
    return bool(routine.fields.keys() - used) or bool(_callers(site))


def _is_printed(use: Expression) -> bool:
    return use.parent is not None and use.parent.kind in ("output", "~") and not use.guards


def _callers(site: Site) -> list[Call]:
    key = site.routine and f"script.{site.routine.key}"
    return [call for call in site.owner.project.calls if key in call.scripts]


def _may_get_anything(site: Site) -> bool:
    return any(call.passed.is_template for call in _callers(site))


def _known(site: Site) -> set[str]:
    return {*site.scope.variables, *site.template.assigned}


def _hint(site: Site, name: str) -> str:
    routine = site.routine
    if name in site.template.assigned:
        return "it is set later in this template, or inside a loop, which keeps it to itself"
    if routine:
        configuration = site.owner.project.configuration
        blueprint = configuration.blueprint_for(routine.domain, routine.source) or routine.source
        is_before_the_run = site.part in routine.all_triggers
        if name in routine.body["variables"]:
            order = "move it above the variable that uses it"
            return "a trigger sees only `trigger_variables`" if is_before_the_run else order
        if name in declared_inputs(blueprint):
            block = "trigger_variables" if is_before_the_run else "variables"
            return f"a template does not see an input; add `{name}: !input {name}` to `{block}`"
        if any(name in step.variables for step in routine.find(SetVariables)):
            return "it is set only further on, or in another branch"
    if any(name in other.template.assigned for other in site.owner.sites):
        return "another template's `set` does not reach this one; use `variables`"
    if meant := None if name in _SUPPLIED else nearest(name, _known(site), cutoff=0.75):
        return f"did you mean {meant}?"
    return _SUPPLIED.get(name) or _MISTAKEN.get(name) or "set it, or quote it if it is a word"
