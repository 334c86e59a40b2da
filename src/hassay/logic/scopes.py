"""The variables that Home Assistant has set at one place in a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from hassay.logic.templates import Expression, Template, values
from hassay.logic.templates.template import read_again
from hassay.logic.templates.values import ANY, UNDEFINED, Value
from hassay.source.nodes import Kind, Node


@dataclass(eq=False)
class Variable:
    """One setting of a variable. Its value is worked out when it is first asked for."""

    node: Node | None  # what it is set to, unless Home Assistant supplies it
    scope: Scope | None = None  # in which that is rendered
    supplied: Callable[[], Value] = lambda: ANY

    @cached_property
    def value(self) -> Value:
        return self.scope.value_of(self.node) if self.scope and self.node else self.supplied()


UNSET = Variable(None, supplied=lambda: UNDEFINED)  # on some way here, nothing has set it
ANYTHING = Variable(None)


@dataclass(frozen=True, eq=False)
class Scope:
    variables: Mapping[str, tuple[Variable, ...]] = field(default_factory=dict)
    is_open: bool = True  # a caller or an integration may supply others
    trigger_ids: frozenset[str] | None = None  # of the triggers that can lead here, if known
    _templates: dict[Node, Template] = field(default_factory=dict, init=False, repr=False)

    def __contains__(self, name: str) -> bool:
        return name in self.variables

    def value(self, name: str) -> Value | None:
        settings = self.variables.get(name)
        return values.union(one.value for one in settings) if settings else None

    def template(self, node: Node) -> Template:
        if node not in self._templates:
            is_known = node.kind is Kind.WRITTEN and not node.is_mapping and not node.is_list
            read = read_again(str(node.value), self.value) if is_known else Template("")
            self._templates[node] = read
        return self._templates[node]

    def value_of(self, node: Node) -> Value:
        """What a value in the configuration comes to, once its templates are rendered here."""
        if node.kind is not Kind.WRITTEN or node.secret:
            return ANY
        if node.is_mapping:
            if any(isinstance(key, str) and "{" in key for key in node.value):
                return values.record({}, is_open=True)
            return values.record({key: self.value_of(child) for key, child in node.items()})
        if node.is_list:
            return values.sequence([self.value_of(child) for child in node.value])
        if not node.is_template:
            return values.constant(node.value)
        template = self.template(node)
        return ANY if template.error else template.value

    def unset(self, template: Template) -> list[Expression]:
        """The uses of variables that nothing has set here. See also `is_open`."""
        return [v for v in template.variables if v.origin == "outside" and v.name not in self]

    def setting(self, name: str, *settings: Variable) -> Scope:
        return replace(self, variables={**self.variables, name: settings})

    def perhaps_setting(self, names: Iterable[str]) -> Scope:
        """Each may have been set to anything, as by an earlier turn of a loop."""
        more = {name: (*self.variables.get(name, (UNSET,)), ANYTHING) for name in names}
        return replace(self, variables={**self.variables, **more}) if more else self

    def assigning(self, mapping: Node) -> Scope:
        """After a `variables` block, in which each sees those above it."""
        scope = self
        for name, node in mapping.items():
            scope = scope.setting(str(name), Variable(node, scope))
        return scope

    def joined(self, ways: list[Scope]) -> Scope:
        """This scope, with the variables of whichever of these ways a run took."""
        if all(way.variables is ways[0].variables for way in ways):
            return replace(self, variables=ways[0].variables) if ways else self
        names = dict.fromkeys(name for way in ways for name in way.variables)
        variables = {
            name: tuple(dict.fromkeys(v for way in ways for v in way.variables.get(name, (UNSET,))))
            for name in names
        }
        return replace(self, variables=variables)
