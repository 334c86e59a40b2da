"""The triggers, conditions and actions of a configuration, with their trace paths."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from hassay.ha.domains import ENTITY_ID, LOGIC, PLATFORMS, names
from hassay.source.configuration import Configuration
from hassay.source.nodes import Kind, Node

Role = Literal["trigger", "condition", "action"]

_STEP_KEYS = names(
    """action service service_template delay wait_template wait_for_trigger event scene repeat
    choose if parallel sequence condition device_id stop variables"""
)
_NOT_ACTION_LISTS = frozenset(("attributes", "variables", "trigger_variables", "use_blueprint"))


@dataclass(eq=False)
class Part:
    """One trigger, condition or action."""

    role: Role
    node: Node
    path: str
    children: list[Part] = field(default_factory=list)

    @property
    def enabled(self) -> bool:
        return str(self.node["enabled"].value).lower() not in ("false", "off", "no", "0")

    @property
    def type(self) -> str:
        """`state`, `device`, `light.turned_on`: what kind of trigger or condition this is."""
        if self.role == "action":
            return "device" if "device_id" in self.node and not self.action else ""
        keys = ("trigger", "platform") if self.role == "trigger" else ("condition",)
        return self.node.first(*keys).text

    @property
    def action(self) -> Node:
        """The name of the action that this step calls; absent for any other part."""
        keys = ("action", "service", "service_template") if self.role == "action" else ("",)
        return self.node.first(*keys)

    @property
    def data(self) -> Node:
        return self.node.first("data", "data_template")

    def targets(self) -> list[Node]:
        """Every `entity_id` that the part itself names."""
        holders = (self.node, self.node["target"], self.data)
        return [item for holder in holders for item in holder["entity_id"].as_list()]

    def walk(self) -> Iterator[Part]:
        """This part and those within it, leaving out what is disabled."""
        if self.enabled:
            yield self
            for child in self.children:
                yield from child.walk()


@dataclass(eq=False)
class Routine:
    """An automation, a script, or any other entry that holds actions, such as a template."""

    domain: str
    key: str | None  # an automation's id, or a script's key
    source: Node  # as written
    body: Node  # with its blueprint expanded
    parts: list[Part]
    heading: Node  # what a finding about the whole routine points at

    @property
    def name(self) -> str:
        return (
            self.body["alias"].text or self.key or f"the {self.domain} at {self.heading.location}"
        )

    def lacks(self, key: str) -> bool:
        value = self.body[key]
        is_blank = value.value is None or not str(value.value).strip()
        return self.body.is_mapping and is_blank and value.kind is not Kind.BROKEN

    def walk(self) -> Iterator[Part]:
        for part in self.parts:
            yield from part.walk()


def find_routines(configuration: Configuration) -> list[Routine]:
    routines = []
    for entry in configuration.listed("automation"):
        body = configuration.expanded("automation", entry)
        key = None if body["id"].value is None else str(body["id"].value)
        routines.append(Routine("automation", key, entry, body, _automation_parts(body), entry))
    for name, entry in configuration.named("script"):
        body = configuration.expanded("script", entry)
        parts = _actions(body["sequence"], "sequence")
        routines.append(Routine("script", str(name.value), entry, body, parts, name))
    for entry in configuration.listed("template"):
        body = configuration.expanded("template", entry)
        parts = _automation_parts(body)
        for key, entities in body.items():
            if key in PLATFORMS:
                parts += _embedded_actions(entities)
        routines.append(Routine("template", None, entry, body, parts, entry))
    for domain in ("intent_script", *sorted(PLATFORMS - {"scene", "notify"})):
        for entry in configuration.listed(domain):
            is_logic = domain == "intent_script" or entry["platform"].text in LOGIC
            if is_logic and (parts := _embedded_actions(entry)):
                routines.append(Routine(domain, None, entry, entry, parts, entry))
    return routines


def _automation_parts(body: Node) -> list[Part]:
    return [
        *_triggers(body.first("triggers", "trigger"), "trigger"),
        *_conditions(body.first("conditions", "condition"), "condition"),
        *_actions(body.first("actions", "action"), "action"),
    ]


def _embedded_actions(node: Node) -> list[Part]:
    """Action lists under keys that differ for every platform: `turn_on`, `press`, `set_value`."""
    parts = []
    for entry in node.as_list():
        for key, value in entry.items():
            if key in _NOT_ACTION_LISTS:
                continue
            if any(map(_is_step, value.as_list())):
                parts += _actions(value, str(key))
            else:
                parts += _embedded_actions(value)
    return parts


def _is_step(node: Node) -> bool:
    name = node.first("action", "service")
    if name:
        return name.is_template or bool(ENTITY_ID.fullmatch(name.text.lower()))
    return "state" not in node and any(key in _STEP_KEYS - {"variables"} for key, _ in node.items())


def _present(nodes: Iterable[Node]) -> Iterator[tuple[int, Node]]:
    return ((index, node) for index, node in enumerate(nodes) if node.kind is not Kind.INPUT)


def _triggers(block: Node, path: str) -> list[Part]:
    flat = [
        trigger
        for item in block.as_list()
        for trigger in (item["triggers"].as_list() if "triggers" in item else [item])
    ]
    return [Part("trigger", node, f"{path}/{index}") for index, node in _present(flat)]


def _conditions(block: Node, path: str) -> list[Part]:
    return [_condition(node, f"{path}/{index}") for index, node in _present(block.as_list())]


def _condition(node: Node, path: str) -> Part:
    nested = node["condition"] if node["condition"].is_list else None
    nested = nested or node.first("conditions", "and", "or", "not")
    return Part("condition", node, path, _conditions(nested, f"{path}/conditions"))


def _actions(block: Node, path: str) -> list[Part]:
    return [_action(node, f"{path}/{index}") for index, node in _present(block.as_list())]


def _action(node: Node, path: str) -> Part:
    if any(key in node for key in ("condition", "and", "or", "not")):
        return _condition(node, path)
    children = []
    for index, option in enumerate(node["choose"].as_list()):
        children += _conditions(option["conditions"], f"{path}/choose/{index}/conditions")
        children += _actions(option["sequence"], f"{path}/choose/{index}/sequence")
    children += _conditions(node["if"], f"{path}/if/condition")
    for key in ("default", "then", "else", "sequence"):
        children += _actions(node[key], f"{path}/{key}")
    for key in ("while", "until"):
        children += _conditions(node["repeat"][key], f"{path}/repeat/{key}")
    children += _actions(node["repeat"]["sequence"], f"{path}/repeat/sequence")
    for index, branch in enumerate(node["parallel"].as_list()):
        steps = branch["sequence"] or branch
        if Part("action", branch, path).enabled:
            children += _actions(steps, f"{path}/parallel/{index}/sequence")
    children += _triggers(node["wait_for_trigger"], f"{path}/wait_for_trigger")
    return Part("action", node, path, children)
