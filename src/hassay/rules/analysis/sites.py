"""Every place where a template stands, with the variables that it sees there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from hassay.ha.domains import PLATFORMS, names
from hassay.logic.conditions import NumericCondition, TemplateCondition
from hassay.logic.flow import given_by
from hassay.logic.parts import PROSE, Part, Templated
from hassay.logic.routines import Routine
from hassay.logic.scopes import ANYTHING, Scope, Variable
from hassay.logic.steps import SetVariables, WaitForTemplate
from hassay.logic.templates import Expression, Template, values
from hassay.logic.triggers import MqttTrigger, NumericTrigger, TemplateTrigger, Trigger
from hassay.privacy.masking import mask
from hassay.project.project import Project
from hassay.rules.analysis.entities import Entities
from hassay.source.nodes import Kind, Node
from hassay.source.problems import Problem, Severity

# How the result is taken. A condition wants `true`; a `switch` also takes on, yes or a number.
Use = Literal["condition", "switch", "wait", "number", "value"]

# In a trigger or a condition, Home Assistant takes these as they are written.
_NOT_RENDERED = names("above after attribute before below entity_id from not_from not_to state to")
_GIVE_TEXT = names("command_line mqtt rest snmp tcp")  # as `value`
_TEXT = Variable(None, supplied=lambda: values.TEXT)
_USES: dict[type[Part], Use] = {
    TemplateCondition: "condition",
    TemplateTrigger: "switch",
    WaitForTemplate: "wait",
    NumericCondition: "number",
    NumericTrigger: "number",
}


@dataclass(eq=False)
class Owner:
    """A routine, or one template outside any. What is found in it depends on no other."""

    top: Node
    routine: Routine | None
    entities: Entities
    _project: Project
    _find: Callable[[Owner], Iterator[Site]]
    is_unused: bool = False  # a blueprint that nothing uses, so its faults break nothing yet
    has_asked_the_project: bool = False

    @property
    def project(self) -> Project:
        """A verdict that took the rest of the home into account is not kept for the next run."""
        self.has_asked_the_project = True
        return self._project

    @cached_property
    def sites(self) -> list[Site]:
        readable = (
            s for s in self._find(self) if s.node.kind is Kind.WRITTEN and not s.node.secret
        )
        return [site for site in readable if not site.template.error]


@dataclass(eq=False)
class Site:
    owner: Owner
    node: Node
    scope: Scope
    part: Part | None = None
    entry: Node | None = None  # of the template entity that it belongs to
    is_state: bool = False  # it gives that entity's state
    use: Use = "value"
    refined: dict[Expression, values.Value] = field(default_factory=dict)

    @property
    def routine(self) -> Routine | None:
        return self.owner.routine

    @property
    def entities(self) -> Entities:
        return self.owner.entities

    @property
    def template(self) -> Template:
        return self.scope.template(self.node)

    @cached_property
    def expressions(self) -> list[Expression]:
        """Those that can be reached."""
        return [expression for expression in self.template.expressions if expression.is_reached]

    def source(self, expression: Expression) -> str:
        return " ".join(self.template.source(expression).split())

    def quote(self, expression: Expression) -> str:
        # Masked first, since a private value that is cut short would no longer be known.
        text = " ".join(mask(self.template.source(expression)).split())
        return f"`{text if len(text) <= 70 else text[:45] + ' ... ' + text[-20:]}`"

    def problem(
        self, about: Expression | str, message: str, hint: str, severity: Severity | None = None
    ) -> Problem:
        subject = about if isinstance(about, str) else self.source(about)
        severity = "warning" if self.owner.is_unused else severity
        seen_in = (self.routine.heading,) if self.routine else ()
        return Problem(
            self.node, message, hint, severity, subject or None, (self.node,), seen_in=seen_in
        )


def in_routine(owner: Owner) -> Iterator[Site]:
    routine = owner.routine
    assert routine
    start = next((part.scope for part in routine.main.parts), routine.scope)
    for block in (routine.body["trigger_variables"], routine.body["variables"]):
        for name, node in block.items():
            scopes = [start, *(trigger.scope for trigger in routine.all_triggers[:1])]
            settings = (one for scope in scopes for one in scope.variables.get(str(name), ()))
            if scope := next((one.scope for one in settings if one.node is node), None):
                yield from (Site(owner, inner, scope) for inner in _templates_in(node))
    for part in routine.walk():
        yield from _in_part(owner, part)
    for domain, entries in routine.body.items() if routine.domain == "template" else ():
        for entry in entries.as_list() if domain in PLATFORMS else ():
            yield from _in_entity(owner, routine, domain, entry)


def by_itself(owner: Owner, integration: str, key: str) -> Iterator[Site]:
    """A template in a macro file, a dashboard or an integration's settings."""
    scope = Scope()
    if key.endswith("value_template"):
        value = _TEXT if integration in _GIVE_TEXT else ANYTHING
        scope = scope.setting("value", value).setting("value_json", ANYTHING)
    yield Site(owner, owner.top, scope)


def _templates_in(top: Node) -> Iterator[Node]:
    return (node for node in top.walk() if node.is_template)


def _in_variables(
    owner: Owner, block: Node, scope: Scope, part: Part | None = None, entry: Node | None = None
) -> Iterator[Site]:
    for name, value in block.items():
        yield from (Site(owner, node, scope, part, entry) for node in _templates_in(value))
        scope = scope.setting(str(name), Variable(value, scope))


def _in_part(owner: Owner, part: Part) -> Iterator[Site]:
    scope = part.scope
    passed_over: set[Node] = set()
    if isinstance(part, SetVariables | Trigger):
        own = scope.setting("trigger", given_by([part])) if isinstance(part, Trigger) else scope
        yield from _in_variables(owner, part.variables, own, part)
        passed_over.update(part.variables.walk())
    if part.role != "action":
        passed_over.update(node for key in _NOT_RENDERED for node in part.option(key).walk())
    if isinstance(part, NumericTrigger | NumericCondition):
        state = values.state_of(name.text for name in part.target.entities if "." in name.text)
        scope = scope.setting("state", Variable(None, supplied=lambda: state))
    if isinstance(part, MqttTrigger):
        scope = scope.setting("value", _TEXT).setting("value_json", ANYTHING)
    if isinstance(part, Trigger):  # another kind's integration may supply more
        is_closed = (
            isinstance(part, Templated) and owner.routine and not owner.routine.scope.is_open
        )
        is_embedded = owner.routine is not None and bool(owner.routine.embedded)
        scope = replace(scope, is_open=not is_closed or is_embedded)
    main = part.template_node if isinstance(part, Templated) else None
    for node in part.own_nodes():
        if node.is_template and node not in passed_over:
            use = _USES[type(part)] if node is main else "value"
            is_given = isinstance(part, Trigger) and use != "switch"
            inner = scope.setting("trigger", ANYTHING) if is_given else scope
            yield Site(owner, node, inner, part, use=use)


def _in_entity(owner: Owner, routine: Routine, domain: str, entry: Node) -> Iterator[Site]:
    yield from _in_variables(
        owner, entry["variables"], routine.scope.setting("this", ANYTHING), entry=entry
    )
    scope = routine.scope_of(entry)
    actions = {branch.node for _, branch in routine.embedded}
    is_measured = domain == "number" or entry.first("unit_of_measurement", "state_class").text
    of_state: Use = "switch" if domain == "binary_sensor" else "number" if is_measured else "value"
    for key, value in entry.items():
        if key != "variables" and key not in PROSE and value not in actions:
            use: Use = (
                of_state if key == "state" else "switch" if key == "availability" else "value"
            )
            for node in _templates_in(value):
                yield Site(owner, node, scope, entry=entry, is_state=key == "state", use=use)
