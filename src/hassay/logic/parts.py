"""What triggers, conditions and steps have in common, and the branches that hold steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

from hassay.logic import literals
from hassay.logic.literals import Duration, Limit, WrittenTarget
from hassay.logic.scopes import Scope, Variable
from hassay.logic.templates import Template
from hassay.source.nodes import Node

Role = Literal["trigger", "condition", "action"]
BranchKind = Literal["main", "option", "default", "then", "else", "repeat", "parallel", "sequence"]


@dataclass(eq=False, repr=False)
class Part:
    """One trigger, condition or step. Its class says which kind, whatever the spelling."""

    role: ClassVar[Role]
    # Whether time passes in it, or it may change the home.
    is_eventful: ClassVar[bool] = False

    node: Node
    path: str  # as in Home Assistant's traces
    type: str  # `state`, `light.turned_on`, `template`, `or`, `call`, `delay`...
    children: list[Part] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)
    parent: Part | None = None
    branch: Branch | None = None  # the one that it is directly a step or a condition of
    is_switched_off: bool = False  # by the inputs of a blueprint
    scope: Scope = field(default_factory=Scope)  # the variables that its templates see

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.path} at {self.node.location})"

    @cached_property
    def enabled(self) -> bool:
        return not literals.is_false(self.node["enabled"])

    @property
    def is_live(self) -> bool:
        """Neither disabled nor switched off."""
        return self.enabled and not self.is_switched_off

    @property
    def may_be_disabled(self) -> bool:
        """Its `enabled` is a template."""
        return self.node["enabled"].is_template

    @cached_property
    def action(self) -> Node:
        """The name of the action that this step calls; absent for any other part."""
        return self.node[None]

    @cached_property
    def data(self) -> Node:
        return self.node.first("data", "data_template")

    @cached_property
    def target(self) -> WrittenTarget:
        own = self.node["target"]
        return literals.target([self.node, own, self.data], [own])

    def targets(self) -> list[Node]:
        """Every `entity_id` that the part itself names."""
        holders = (self.node, self.node["target"], self.data)
        return [item for holder in holders for item in holder["entity_id"].as_list()]

    def option(self, key: str) -> Node:
        """A setting. Newer triggers and conditions keep theirs under `options`."""
        return self.node[key] or self.node["options"][key]

    @property
    def durations(self) -> list[Duration]:
        """Every length of time that the part itself holds."""
        keys = ("for", "delay", "timeout", "offset", "after_offset", "before_offset")
        options = self.node["options"]
        written = (self.option(key) for key in keys if key in self.node or key in options)
        return [found for node in written if (found := literals.duration(node))]

    def own_nodes(self) -> Iterator[Node]:
        """What it holds, but for the parts within it and prose."""
        return iter(self._own_nodes)

    @cached_property
    def _own_nodes(self) -> list[Node]:
        inner = {child.node for child in self.children}
        found, pending = [], [self.node]
        while pending:
            found.append(node := pending.pop())
            is_outer = node is self.node and node.is_mapping
            below = [v for k, v in node.items() if k not in PROSE] if is_outer else node.children()
            pending += [child for child in reversed(below) if child not in inner]
        return found

    @property
    def templates(self) -> dict[Node, Template]:
        """Each template that it holds, read with the variables that are set there."""
        return {node: scope.template(node) for node, scope in self.scopes.items()}

    @cached_property
    def scopes(self) -> dict[Node, Scope]:
        """The scope of each of its templates. In `variables`, each sees those above it."""
        found = {node: self.scope for node in self.own_nodes() if node.is_template}
        scope = self.scope
        for name, value in self.node["variables"].items():
            found |= {node: scope for node in value.walk() if node.is_template}
            scope = scope.setting(str(name), Variable(value, scope))
        return found

    def walk(self) -> Iterator[Part]:
        """This part and those within it, leaving out what is disabled or switched off."""
        if self.is_live:
            yield self
            for child in self.children:
                yield from child.walk()

    @property
    def guards(self) -> list[Precondition]:
        """The conditions that decided whether a run gets here, from the first to the last."""
        found: list[Precondition] = []
        part: Part | None = self
        is_fresh = True
        while part:
            if branch := part.branch:
                is_step = part in branch.steps
                for step in reversed(branch.steps[: branch.steps.index(part)] if is_step else []):
                    if step.role == "condition":
                        found.append(Precondition([step], True, is_fresh))
                    is_fresh = is_fresh and not any(inner.is_eventful for inner in step.walk())
                is_fresh = is_fresh and not (is_step and branch.may_wait)
                if not branch.tests_afterwards:
                    own = branch.conditions[: None if is_step else branch.conditions.index(part)]
                    found += [
                        Precondition([condition], True, is_fresh) for condition in reversed(own)
                    ]
                found += [
                    Precondition(b.conditions, False, is_fresh)
                    for b in reversed(branch.passed_over)
                ]
                is_fresh = is_fresh and branch.kind != "repeat"
            part = part.parent
        return [guard for guard in reversed(found) if guard.is_binding]


PROSE = frozenset(("alias", "description", "metadata", "note"))


class Precondition(NamedTuple):
    """All of these conditions held or, where `holds` is false, one of them failed."""

    conditions: list[Part]
    holds: bool
    is_fresh: bool  # nothing has waited or acted since, so no state has changed

    @property
    def is_binding(self) -> bool:
        tested = [condition for condition in self.conditions if condition.enabled]
        return not self.holds or any(not condition.may_be_disabled for condition in tested)


@dataclass(eq=False, repr=False)
class Branch:
    """A sequence of steps, and the conditions under which it is entered."""

    kind: BranchKind
    node: Node
    path: str  # its steps are numbered below this
    steps: list[Part]
    conditions: list[Part] = field(default_factory=list)
    passed_over: list[Branch] = field(default_factory=list)  # it runs only if none of these does
    tests_afterwards: bool = False  # the conditions end a loop, as `until` does
    may_wait: bool = False  # others may act before its first step, as in a queue or in parallel

    def __post_init__(self) -> None:
        for part in self.parts:
            part.branch = self

    def __repr__(self) -> str:
        return f"Branch({self.kind} {self.path})"

    @property
    def parts(self) -> list[Part]:
        return [*self.conditions, *self.steps]

    @property
    def is_a_choice(self) -> bool:
        return self.kind in ("option", "default", "then", "else")


class Watching(Part):
    """A trigger or condition on the states of the entities in its `target`."""

    @property
    def attribute(self) -> str:
        """The attribute that it looks at, in place of the state."""
        return self.option("attribute").text

    @property
    def hold(self) -> Duration | None:
        """Its `for`."""
        return literals.duration(self.option("for"))


class Ranged(Watching):
    @property
    def above(self) -> Limit | None:
        return literals.limit(self.option("above"))

    @property
    def below(self) -> Limit | None:
        return literals.limit(self.option("below"))


class Named(Ranged):
    """One that an integration offers: a device's, or a named one such as `light.turned_on`."""

    @property
    def meaning(self) -> str:
        """`turned_on`, `is_open`, `temperature`."""
        return self.node["type"].text or self.type.partition(".")[2]


class Templated(Part):
    """A part that turns on one template."""

    @property
    def template_node(self) -> Node:
        if not self.node.is_mapping:
            return self.node
        shorthand = self.node["condition"] if self.node["condition"].is_template else None
        return shorthand or self.option("value_template") or self.node["wait_template"]

    @property
    def template(self) -> Template:
        return self.scope.template(self.template_node)
