"""One form for all the spellings of a piece of logic.

Equal forms behave alike. Unequal ones may too, which only the engine can tell.
"""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import jinja2
from jinja2 import nodes

from hassay.ha.domains import names
from hassay.logic import literals
from hassay.logic.conditions import GroupCondition, TemplateCondition
from hassay.logic.parts import PROSE, Part
from hassay.logic.routines import Routine
from hassay.logic.scopes import Scope
from hassay.logic.steps import Call
from hassay.logic.templates import read_template
from hassay.logic.templates.syntax import parse
from hassay.source.nodes import Kind, Node

Scoped = tuple[Scope, Node]  # a value, with the variables that its templates see

_OF_A_ROUTINE = PROSE | names("id icon trace")
_OLD_KEYS = {
    "routine": {"trigger": "triggers", "condition": "conditions", "action": "actions"},
    "trigger": {"platform": "trigger"},
    "action": {"service": "action", "service_template": "action", "data_template": "data"},
}
_DEFAULTS = {"enabled": True, "mode": "single", "continue_on_error": False}
_ONE_OR_MANY = names("to from not_to not_from state weekday event_type area_id label_id floor_id")
_LENGTHS = names("for delay timeout offset after_offset before_offset")
_CLOCKS = names("at after before")
_READS_ITS_ALIAS = re.compile(r"this\.(name|attributes\.friendly_name)|trigger\.alias")


class Forms:
    """Of the values in one routine, or in none."""

    def __init__(self, macros: Mapping[str, Node], routine: Routine | None = None) -> None:
        self._macros = macros
        self._parts = {part.node: part for part in routine.every_part()} if routine else {}
        texts = (node.text for node in routine.body.walk()) if routine else ()
        self._spoken = {"alias"} if any(map(_READS_ITS_ALIAS.search, texts)) else set()

    def whole(self, body: Node, without: Iterable[str] = ()) -> Hashable:
        fields = _renamed(body, _OLD_KEYS["routine"])
        left_out = (_OF_A_ROUTINE - self._spoken) | set(without)
        return self._fields({k: v for k, v in fields.items() if k not in left_out}, True)

    def own(self, part: Part) -> Hashable:
        """Less the parts within it, and with the variables that it reads."""
        return self._part(part, False), tuple(self.value(node) for _, node in variables_of(part))

    def value(self, node: Node, is_deep: bool = True) -> Hashable:
        listed = node.as_list()
        if listed and all(item in self._parts for item in listed):
            return tuple(self._part(self._parts[item], True) for item in listed if is_deep)
        if node.kind is Kind.MADE_UP:
            return "!secret", node.secret
        if node.is_list:
            items = tuple(self.value(item, is_deep) for item in listed)
            return () if not is_deep and all("sequence" in item for item in listed) else items
        if node.is_mapping:
            prose = PROSE if "sequence" in node else ()  # an option of a `choose`
            kept = ((str(k), self.value(v, is_deep)) for k, v in node.items() if k not in prose)
            return frozenset(kept)
        return self._template(node.text) if node.is_template else repr(node.value)

    def _part(self, part: Part, is_deep: bool) -> Hashable:
        node = part.node
        if not (node.is_mapping or isinstance(part, TemplateCondition)):
            return part.role, repr(node.plain())
        fields = _renamed(node, _OLD_KEYS.get(part.role, {}))
        if isinstance(part, TemplateCondition):
            template = part.template_node.holding(part.template_node.value)  # it may be the part
            fields = {**fields, "condition": node[None], "value_template": template}
        elif isinstance(part, GroupCondition):
            held = node["condition"] if node["condition"].is_list else node[part.type]
            rest = {k: v for k, v in fields.items() if k not in ("condition", part.type)}
            fields = rest | ({"conditions": held} if held else {})
        kept = {k: v for k, v in fields.items() if k not in PROSE - self._spoken}
        sent = _sent(kept) if isinstance(part, Call) else {}
        data = frozenset((key, self._setting(key, v, True, False)) for key, v in sent.items())
        return part.role, part.type, self._fields(kept, is_deep), data

    def _fields(self, fields: dict[str, Node], is_deep: bool) -> Hashable:
        return frozenset(
            (key, self._setting(key, value, is_deep, True))
            for key, value in fields.items()
            if value and (key in _ONE_OR_MANY or value.value not in ([], {}))
            if key not in _DEFAULTS or value.value != _DEFAULTS[key]
        )

    def _setting(self, key: str, node: Node, is_deep: bool, is_own: bool) -> Hashable:
        """`is_own` is false for data, whose keys mean what the action makes of them."""
        if key == "entity_id" and all(map(literals.entity_ids, node.as_list())):
            return frozenset(name for item in node.as_list() for name in literals.entity_ids(item))
        if is_own and key in _ONE_OR_MANY and node.value is not None:
            return tuple(self.value(item) for item in node.as_list())
        if is_own and key in _LENGTHS and (seconds := literals.seconds_in(node)) is not None:
            return seconds
        if is_own and key in _CLOCKS and (clock := literals.clock_of(node.text)):
            return clock
        if is_own and key == "variables":  # each sees those above it
            return tuple(node.value) if node.is_mapping else (), self.value(node)
        return self.value(node, is_deep)

    def _template(self, text: str) -> Hashable:
        try:
            tree = parse(text.strip()).tree
        except (jinja2.TemplateSyntaxError, RecursionError, ValueError):
            return text
        imports = read_template(text).imports if "import" in text else []
        return repr(tree), tuple(self._imported(file, taken) for file, taken in imports)

    def _imported(self, file: str, taken: list[str], within: tuple[str, ...] = ()) -> Hashable:
        """The macros that are taken, those that they use, and the file's other statements."""
        text = self._macros[file].text if file in self._macros and file not in within else ""
        if (template := read_template(text)).error:
            return text
        body = [one for one in parse(text).tree.body if not isinstance(one, nodes.Output)]
        macros = {one.name: one for one in body if isinstance(one, nodes.Macro)}
        needed: list[Any] = [one for one in body if not isinstance(one, nodes.Macro)]
        needed += [macros.pop(name) for name in taken or list(macros) if name in macros]
        for one in needed:
            needed += [macros.pop(n.name) for n in one.find_all(nodes.Name) if n.name in macros]
        inner = (self._imported(*imported, (*within, file)) for imported in template.imports)
        return repr(needed), tuple(inner)


def templates_of(part: Part) -> list[Scoped]:
    """Its own, then those of the variables that it reads."""
    held = ((scope, n) for scope, node in variables_of(part) for n in node.walk() if n.is_template)
    return [*((scope, node) for node, scope in part.scopes.items()), *held]


def variables_of(part: Part) -> list[Scoped]:
    return variables_behind([(scope, node) for node, scope in part.scopes.items()])


def variables_behind(templates: list[Scoped]) -> list[Scoped]:
    """What each variable that these read is set to, at any remove."""
    found: dict[Node, Scope] = {}
    pending = list(templates)
    for scope, node in pending:
        for use in scope.template(node).variables:
            for setting in scope.variables.get(use.name, ()):
                if setting.node and setting.scope and setting.node not in found:
                    found[setting.node] = setting.scope
                    pending += [(setting.scope, n) for n in setting.node.walk() if n.is_template]
    return [(scope, node) for node, scope in found.items()]


def _renamed(node: Node, old_keys: Mapping[str, str]) -> dict[str, Node]:
    """Both spellings at once are a fault, and stay as they are."""
    return {
        str(key if old_keys.get(key, key) in node else old_keys[key]): value
        for key, value in node.items()
    }


def _sent(fields: dict[str, Node]) -> dict[str, Node]:
    """Takes out a call's target and data, which Home Assistant merges."""
    sent: dict[str, Node] = {}
    for key in ("data", "target"):
        if key in fields and fields[key].is_mapping:
            held = {str(name): value for name, value in fields[key].items()}
            if key == "data" or all(name.endswith("_id") for name in held):
                sent |= held
                del fields[key]
    if "entity_id" in fields and "entity_id" not in sent:
        sent["entity_id"] = fields.pop("entity_id")
    return sent
