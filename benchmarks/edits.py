"""Small changes to a loaded home, and rewordings of it, picked at random."""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from random import Random
from typing import Any, NamedTuple

from hassay.ha.domains import domain_of
from hassay.logic import literals
from hassay.logic.conditions import GroupCondition, StateCondition, TemplateCondition
from hassay.logic.parts import Part, Ranged, Watching
from hassay.logic.routines import Routine
from hassay.logic.steps import Call, Repeat
from hassay.logic.templates import read_template
from hassay.logic.triggers import StateTrigger
from hassay.project.project import Project
from hassay.source.configuration import Configuration
from hassay.source.nodes import Kind, Node

KINDS = ("threshold", "operator", "state", "target", "delay", "removed condition")
GONE = object()

_OPPOSITES = {"on": "off", "home": "not_home", "open": "closed", "locked": "unlocked"}
_OPPOSITES |= {"playing": "paused", "above_horizon": "below_horizon"}
_OPPOSITES |= {value: key for key, value in _OPPOSITES.items()}
_SWAPS = {
    ">": "<",
    "<": ">",
    ">=": "<",
    "<=": ">",
    "==": "!=",
    "!=": "==",
    "and": "or",
    "or": "and",
}
_ONE_TEST = re.compile(r"\{\{ (is_state\([^()]*\)) \}\}\s*")
_SPELLINGS = {"trigger": ("trigger", "platform"), "action": ("action", "service")}


class Edit(NamedTuple):
    kind: str
    owner: Routine | str  # or a computed entity
    node: Node
    value: Any  # in its place; nodes within it are kept

    def __str__(self) -> str:
        old = repr(self.node.plain())
        new = "nothing" if self.value is GONE else repr(_plain(self.value))
        differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
        start = max(0, next(differing, 0) - 100)  # of a long template, what changed
        return f"{self.kind} at {self.node.location}: {old[start:]:.200} -> {new[start:]:.200}"


def edited(project: Project, edits: list[Edit]) -> Project:
    values: Mapping[Node, Any] = {edit.node: edit.value for edit in edits}

    def made(value: Any, at: Node) -> Node:
        if isinstance(value, Node):
            at, value = value, values.get(value, value.value)
        if isinstance(value, dict):
            kept = {k: made(v, at) for k, v in value.items() if not _is_gone(v, values)}
            return replace(at, value=kept, bare=None)
        if isinstance(value, list):
            return replace(at, value=[made(v, at) for v in value if not _is_gone(v, values)])
        return replace(at, value=value, bare=at.bare if value is at.value else None)

    result = copy.copy(project)
    for cached in ("routines", "inventory", "references", "graph"):
        vars(result).pop(cached, None)
    whole = project.configuration
    result.configuration = Configuration(made(whole.root, whole.root))
    result.configuration.blueprints = whole.blueprints
    result.configuration.helper_entries = whole.helper_entries
    return result


def changes(project: Project, chance: Random) -> Iterator[Edit]:
    entities = sorted(name for name in project.graph.named_in(project.configuration.root))
    for routine in _written(project):
        for part in routine.walk():
            found = [*_of_part(part, entities, chance)]
            found += [one for node in part.scopes for one in _of_template(node)]
            yield from (Edit(k, routine, n, v) for k, n, v in found if not n.secret)
    for name, definition in project.inventory.defined.items():
        if definition.platform == "template" and definition.node["state"].is_template:
            yield from (Edit(k, name, n, v) for k, n, v in _of_template(definition.node["state"]))


def rewordings(project: Project) -> Iterator[Edit]:
    for routine in _written(project):
        body = routine.body
        if routine.key and body["alias"]:
            yield Edit("alias", routine, body["alias"], f"{body['alias'].text}, reworded")
        yield Edit("order of keys", routine, body, dict(reversed(body.value.items())))
        for part in routine.walk():
            yield from (Edit(kind, routine, *rest) for kind, *rest in _other_words(part))


def _written(project: Project) -> list[Routine]:
    own = (r for r in project.routines if r.domain in ("automation", "script"))
    return [
        routine for routine in own if routine.body is routine.source and routine.body.is_mapping
    ]


def _of_part(part: Part, entities: list[str], chance: Random) -> Iterator[tuple[str, Node, Any]]:
    node = part.node
    limits = (
        [limit for limit in (part.above, part.below) if limit] if isinstance(part, Ranged) else []
    )
    for limit in limits:
        if limit.number is not None:
            yield "threshold", limit.node, _nudged(limit.number)
    if len(limits) == 1 and ("above" in node or "below" in node):
        yield "operator", node, _renamed(node, {"above": "below", "below": "above"})
    if isinstance(part, GroupCondition) and part.type != "not" and len(part.conditions) > 1:
        written = node["condition"]
        if written.text:
            yield "operator", written, _SWAPS[part.type]
        elif part.type in node:
            yield "operator", node, _renamed(node, _SWAPS)
    for key in ("at", "after", "before") if part.type == "time" else ():
        if clock := literals.clock_of(node[key].text):
            later = datetime.combine(datetime(2026, 1, 1), clock) + timedelta(minutes=30)
            yield "threshold", node[key], f"{later:%H:%M:%S}"
    for one in part.expected if isinstance(part, StateTrigger | StateCondition) else ():
        if isinstance(one.value, str) and one.value in _OPPOSITES:
            yield "state", one.node, _OPPOSITES[one.value]
    own = [name.text for name in part.target.entities]
    for name in part.target.entities if isinstance(part, Call | Watching) else ():
        alike = [e for e in entities if domain_of(e) == domain_of(name.text) and e not in own]
        if alike and name.node.text == name.text:
            yield "target", name.node, chance.choice(alike)
    for length in part.durations:
        if length.seconds and length.seconds > 0:
            yield "delay", length.node, {"seconds": 2 * length.seconds}
    siblings = part.parent.children if part.parent else []
    is_last = len([one for one in siblings if one.role == "condition"]) == 1
    if part.role == "condition" and not isinstance(part.parent, Repeat):
        always = {"condition": "template", "value_template": "{{ true }}"}
        yield "removed condition", node, always if is_last else GONE


def _of_template(node: Node) -> Iterator[tuple[str, Node, Any]]:
    text = node.text

    def spliced(start: int, end: int, new: object) -> str:
        return f"{text[:start]}{new}{text[end:]}"

    for one in read_template(text).expressions:
        if one.kind in _SWAPS and len(one.operands) == 2:
            start, end = one.operands[0].span[1], one.operands[1].span[0]
            if (at := text.find(one.kind, start, end)) >= 0:
                yield "operator", node, spliced(at, at + len(one.kind), _SWAPS[one.kind])
        is_compared = one.parent and (one.parent.kind in _SWAPS or one.parent.callee == "is_state")
        if one.kind == "constant" and is_compared:
            value = one.value.only
            if type(value) in (int, float) and one.parent and one.parent.kind[0] in "<>":
                yield "threshold", node, spliced(*one.span, _nudged(value))
            elif isinstance(value, str) and value in _OPPOSITES:
                yield "state", node, spliced(*one.span, repr(_OPPOSITES[value]))


def _other_words(part: Part) -> Iterator[tuple[str, Node, Any]]:
    """The first few need no engine to be seen through. The rest do."""
    node = part.node
    spellings = _SPELLINGS.get(part.role, ())
    if any(key in node for key in spellings):
        yield "spelling", node, _renamed(node, dict(zip(spellings, spellings[::-1], strict=True)))
    for length in part.durations:
        if length.seconds and length.seconds > 0:
            yield "duration", length.node, {"seconds": length.seconds}
    for template in part.scopes:
        if "{{ " in template.text and "'{{" not in template.text:
            yield "spaces in a template", template, template.text.replace("{{ ", "{{   ", 1)
    if part.role == "condition" and node.is_mapping:
        yield "wrapped in and", node, {"condition": "and", "conditions": [dict(node.value)]}
    if isinstance(part, StateCondition) and set(node.value) == {"condition", "entity_id", "state"}:
        names, states = part.target.entities, part.expected
        if len(names) == len(states) == 1 and not part.helpers and "." in names[0].text:
            text = f"{{{{ is_state('{names[0].text}', {states[0].value!r}) }}}}"
            yield "as a template", node, {"condition": "template", "value_template": text}
    if isinstance(part, TemplateCondition) and (test := _ONE_TEST.fullmatch(part.template.text)):
        yield "as an if", part.template_node, f"{{{{ true if {test[1]} else false }}}}"
    if part.type == "if" and set(node.value) <= {"if", "then", "else"}:
        option = {"conditions": node["if"], "sequence": node["then"]}
        otherwise = {"default": node["else"]} if node["else"] else {}
        yield "if as choose", node, {"choose": [option], **otherwise}
    if isinstance(part, Call) and not part.response_variable:
        yield "wrapped in a sequence", node, {"sequence": [dict(node.value)]}


def _nudged(number: float) -> float:
    moved = round(number + max(abs(number) / 10, 1 if float(number).is_integer() else 0.1), 3)
    return int(moved) if float(number).is_integer() else moved


def _renamed(node: Node, keys: Mapping[str, str]) -> dict[str, Node]:
    return {keys.get(key, key): value for key, value in node.items()}


def _is_gone(value: Any, values: Mapping[Node, Any]) -> bool:
    return isinstance(value, Node) and value.kind is Kind.WRITTEN and values.get(value) is GONE


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.plain() if isinstance(value, Node) else value
