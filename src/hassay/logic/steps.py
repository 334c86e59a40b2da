"""The kinds of step."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from hassay.ha.domains import ENTITY_DOMAINS, ENTITY_ID, domain_of
from hassay.logic import literals
from hassay.logic.conditions import GROUPS, read_condition, read_conditions
from hassay.logic.literals import Duration, Name, WrittenTarget
from hassay.logic.parts import Branch, BranchKind, Part, Templated
from hassay.logic.triggers import Trigger, read_triggers
from hassay.source.nodes import Kind, Node

_ACTION_KEYS = ("action", "service", "service_template")
_OF_ANOTHER_DOMAIN = re.compile(r"\s*(?!script\.)[a-z_]+\.")


class Step(Part):
    role = "action"
    is_eventful = True

    @property
    def continues_on_error(self) -> bool:
        written = self.node["continue_on_error"]
        return bool(written) and not literals.is_false(written)


class Command(Step):
    """A step that tells the home to do something."""

    @property
    def name(self) -> str:
        """`light.turn_on`; empty where a template chooses the action."""
        raise NotImplementedError


class Call(Command):
    @cached_property
    def action(self) -> Node:
        return self.node.first(*_ACTION_KEYS)

    @property
    def name(self) -> str:
        return _action_name(self.action.text)

    @property
    def targets_by_data(self) -> bool:
        """Other integrations may mean something of their own by `device_id` in the data."""
        return domain_of(self.name) in (ENTITY_DOMAINS - {"notify"}) | {"homeassistant"}

    @cached_property
    def target(self) -> WrittenTarget:
        own = self.node["target"]
        places = [own, self.data] if self.targets_by_data else [own]
        return literals.target([self.node, own, self.data], places)

    @property
    def response_variable(self) -> str:
        return self.node["response_variable"].text

    @property
    def scripts(self) -> list[str]:
        """The scripts that it starts: by their keys, or through `turn_on` by their entities."""
        if self.name in _STARTERS:
            return [name.text for name in self.target.entities if name.text.startswith("script.")]
        is_script = domain_of(self.name) == "script" and self.name not in _ABOUT_SCRIPTS
        return [self.name] if is_script else []

    @property
    def chosen_scripts(self) -> list[str] | None:
        """Those that a template in it may start. None if that may be any."""
        names = [self.name]
        if not self.name:
            if not (value := self.scope.value_of(self.action)).is_finite:
                return [] if _OF_ANOTHER_DOMAIN.match(self.action.text) else None
            names = [_action_name(str(constant)) for constant in value.constants]
        if "script.turn_on" in names and self.target.is_templated:
            return None
        return [name for name in names if domain_of(name) == "script" and name != self.name]

    @property
    def passed(self) -> Node:
        """The variables that it gives to those scripts."""
        return (
            self.data["variables"] if self.name in _STARTERS and self.data.is_mapping else self.data
        )


@lru_cache(maxsize=4096)
def _action_name(text: str) -> str:
    name = text.strip().lower()
    return name if ENTITY_ID.fullmatch(name) else ""


_STARTERS = ("script.turn_on", "script.toggle", "homeassistant.turn_on", "homeassistant.toggle")
_ABOUT_SCRIPTS = ("script.turn_off", "script.reload")


class DeviceCommand(Command):
    @property
    def name(self) -> str:
        return f"{self.node['domain'].text}.{self.node['type'].text}"


class SceneCommand(Command):
    @property
    def name(self) -> str:
        return "scene.turn_on"

    @cached_property
    def target(self) -> WrittenTarget:
        return literals.target([self.node.holding({"entity_id": self.node["scene"]})], [])


class FireEvent(Step):
    @property
    def event_type(self) -> Name:
        return Name(self.node["event"].text, self.node["event"])


class Pause(Step):
    @property
    def length(self) -> Duration | None:
        """The delay, or the longest that it waits."""
        return literals.duration(self.node.first("delay", "timeout"))


class Delay(Pause):
    pass


class Wait(Pause):
    @property
    def continues_on_timeout(self) -> bool:
        return not literals.is_false(self.node["continue_on_timeout"])


class WaitForTemplate(Wait, Templated):
    pass


class WaitForTrigger(Wait):
    @property
    def triggers(self) -> list[Trigger]:
        return [part for part in self.children if isinstance(part, Trigger) and part.is_live]


class SetVariables(Step):
    is_eventful = False

    @property
    def variables(self) -> Node:
        return self.node["variables"]


class Stop(Step):
    is_eventful = False


class Compound(Step):
    """A step that only holds `branches`."""

    is_eventful = False


class Choose(Compound):
    """`choose`, or `if`: the first of its branches whose conditions hold is run."""


class Repeat(Compound):
    @property
    def count(self) -> Node:
        return self.node["repeat"]["count"]

    @property
    def for_each(self) -> Node:
        return self.node["repeat"]["for_each"]


class Parallel(Compound):
    pass


class Sequence(Compound):
    pass


# By the key that marks it: its type, and its class.
_KINDS: dict[str, tuple[str, Callable[[Node, str, str], Step]]] = {
    **dict.fromkeys(_ACTION_KEYS, ("call", Call)),
    "choose": ("choose", Choose),
    "if": ("if", Choose),
    "repeat": ("repeat", Repeat),
    "parallel": ("parallel", Parallel),
    "sequence": ("sequence", Sequence),
    "wait_for_trigger": ("wait_for_trigger", WaitForTrigger),
    "wait_template": ("wait_template", WaitForTemplate),
    "delay": ("delay", Delay),
    "event": ("event", FireEvent),
    "device_id": ("device", DeviceCommand),
    "scene": ("scene", SceneCommand),
    "stop": ("stop", Stop),
    "variables": ("variables", SetVariables),
}


def is_step(node: Node) -> bool:
    """For where any configuration may stand, as under a template entity's keys."""
    if name := node.first("action", "service"):
        return name.is_template or bool(ENTITY_ID.fullmatch(name.text.lower()))
    marks = (key for key, _ in node.items() if key in _KINDS or key == "condition")
    return "state" not in node and any(key != "variables" for key in marks)


def read_branch(
    kind: BranchKind, block: Node, path: str, conditions: list[Part] | None = None
) -> Branch:
    listed = enumerate(block.as_list())
    steps = [
        _step(node, f"{path}/{index}") for index, node in listed if node.kind is not Kind.INPUT
    ]
    return Branch(kind, block, path, steps, conditions or [])


def _step(node: Node, path: str) -> Part:
    if any(key in node for key in ("condition", *GROUPS)):
        return read_condition(node, path)
    kind, make = next((found for key, found in _KINDS.items() if key in node), ("", Step))
    step = make(node, path, kind)
    step.branches = _branches(kind, node, path)
    step.children = [part for branch in step.branches for part in branch.parts]
    step.children += read_triggers(node["wait_for_trigger"], f"{path}/wait_for_trigger")
    for child in step.children:
        child.parent = step
    return step


def _branches(kind: str, node: Node, path: str) -> list[Branch]:
    if kind in ("choose", "if"):
        branches = _options(node, path) if kind == "choose" else [_then(node, path)]
        last: BranchKind = "default" if kind == "choose" else "else"
        branches += [read_branch(last, node[last], f"{path}/{last}")] if last in node else []
        for index, branch in enumerate(branches):
            branch.passed_over = branches[:index]
        return branches
    if kind == "repeat":
        loop, key = node["repeat"], "until" if "until" in node["repeat"] else "while"
        conditions = read_conditions(loop[key], f"{path}/repeat/{key}")
        body = read_branch("repeat", loop["sequence"], f"{path}/repeat/sequence", conditions)
        body.tests_afterwards = key == "until"
        return [body]
    if kind == "parallel":
        listed = enumerate(node["parallel"].as_list())
        return [_strand(one, f"{path}/parallel/{index}/sequence") for index, one in listed]
    return [read_branch("sequence", node[kind], f"{path}/{kind}")] if kind == "sequence" else []


def _options(node: Node, path: str) -> list[Branch]:
    branches = []
    for index, option in enumerate(node["choose"].as_list()):
        own = f"{path}/choose/{index}"
        written = option if option.kind is Kind.INPUT else option["conditions"]
        conditions = read_conditions(written, f"{own}/conditions")
        branches.append(read_branch("option", option["sequence"], f"{own}/sequence", conditions))
    return branches


def _strand(node: Node, path: str) -> Branch:
    branch = read_branch("parallel", node["sequence"] or node, path)
    branch.may_wait = True
    for step in branch.steps if literals.is_false(node["enabled"]) else ():
        step.enabled = False
    return branch


def _then(node: Node, path: str) -> Branch:
    conditions = read_conditions(node["if"], f"{path}/if/condition")
    return read_branch("then", node["then"], f"{path}/then", conditions)
