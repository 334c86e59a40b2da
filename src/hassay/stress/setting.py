"""Works out the states and the time at which conditions hold."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from random import Random
from typing import Any

import jinja2
from jinja2 import nodes

from hassay.client.home import DEFAULT_START
from hassay.logic.routines import Part, Routine
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node
from hassay.stress.values import Values, as_number, as_states, duration, merged, wanted

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_JINJA = jinja2.Environment(extensions=["jinja2.ext.loopcontrols", "jinja2.ext.do"])
_MIRRORED = {"gt": "lt", "gteq": "lteq", "lt": "gt", "lteq": "gteq"}
_NEGATIVE = re.compile(r"off$|^(is_)?(no|not)_|closed$|^(is_)?locked$")
Reading = tuple[str, str]  # an entity, and one of its attributes or nothing


class Setting:
    """The first demand on a value wins; a later one that disagrees is counted as a clash."""

    def __init__(self, values: Values, chance: Random | None = None) -> None:
        self.values = values
        self.states: dict[str, StateUpdate] = {}
        self.moment = datetime.fromisoformat(DEFAULT_START)
        self.is_timed = False
        self.lead = 0.0  # how long the states must have held
        self.clashes = 0
        self.source = ""  # the entity that `trigger.to_state` is
        self.trigger_ids: list[str] = []
        self._chance = chance  # picks among alternatives; without it the first is taken
        self._variables: dict[str, nodes.Node] = {}

    def current(self, entity_id: str, attribute: str = "") -> Any:
        held = self.states.get(entity_id, StateUpdate())
        return held.get("attributes", {}).get(attribute) if attribute else held.get("state")

    def put(self, entity_id: str, value: Any, attribute: str = "") -> None:
        if self.values.wiring.exists(entity_id) and self.current(entity_id, attribute) is None:
            before = self.states.get(entity_id, StateUpdate())
            self.states[entity_id] = merged(before, wanted(value, attribute))

    def one_of(self, reading: Reading, options: list[Any], want: bool = True) -> None:
        entity_id, attribute = reading
        if (held := self.current(*reading)) is not None:
            self.clashes += (str(held) in map(str, options)) != want
        elif options:
            other = "other" if attribute else self.values.other(entity_id, options)
            self.put(entity_id, self._pick(options) if want else other, attribute)

    def within(
        self, reading: Reading, above: float | None, below: float | None, want: bool = True
    ) -> None:
        if (held := as_number(self.current(*reading))) is not None:
            is_inside = (above is None or held > above) and (below is None or held < below)
            self.clashes += is_inside != want
            return
        if not want:
            above, below = (None, above) if above is not None else (below, None)
        self.put(reading[0], self.values.between(reading[0], above, below), reading[1])

    def at(self, clock: time) -> None:
        if not self.is_timed:
            self.moment, self.is_timed = datetime.combine(self.moment, clock), True

    def on(self, days: list[str]) -> None:
        ahead = [(WEEKDAYS.index(d) - self.moment.weekday()) % 7 for d in days if d in WEEKDAYS]
        self.moment += timedelta(min(ahead, default=0))

    def reach(self, routine: Routine, goal: Part) -> None:
        """Meets every condition on the way to a step."""
        for part in _guards(routine.parts, goal):
            block = part.path.partition("/if/condition/")[0]
            self.meet(part, not goal.path.startswith(f"{block}/else/"))

    def meet(self, part: Part, want: bool = True) -> None:
        node, kind = part.node, part.type
        if not part.enabled:
            return
        if part.children:
            kind = kind or next((key for key in ("or", "not") if key in node), "and")
            needs_all = (kind == "or") != want
            for child in part.children if needs_all else [self._best(part.children, want)]:
                self.meet(child, want != (kind == "not"))
        elif kind == "trigger":
            self.clashes += bool({*as_states(node["id"])} & {*self.trigger_ids}) != want
        elif kind in ("time", "sun"):
            self._time(node, want)
        elif kind in ("state", "numeric_state", "zone", "device") or "." in kind:
            self.lead = max(self.lead, duration(node["for"], 600))
            for entity_id in self.values.wiring.targets(part):
                self._entity(part, entity_id, want)
        else:
            template = node if node.is_template else node.first("value_template", "condition")
            self.template(template.text, want)

    def template(self, text: str, want: bool = True) -> None:
        with suppress(jinja2.TemplateSyntaxError, RecursionError):
            tree = _JINJA.parse(text)
            for binding in tree.find_all(nodes.Assign):
                if isinstance(binding.target, nodes.Name):
                    self._variables[binding.target.name] = binding.node
            if branch := tree.find(nodes.If):
                self._make(branch.test, want)
            for output in tree.find_all(nodes.Output):
                for expression in output.nodes:
                    self._make(expression, want)

    def _pick(self, options: list[Any]) -> Any:
        return self._chance.choice(options) if self._chance else options[0]

    def _best(self, alternatives: list[Part], want: bool) -> Part:
        def clashes(part: Part) -> int:
            trial = Setting(self.values)
            vars(trial).update(vars(self), states=dict(self.states), _chance=None)
            trial.meet(part, want)
            return trial.clashes

        counts = [clashes(part) for part in alternatives]
        best: Part = self._pick(
            [part for part, n in zip(alternatives, counts, strict=True) if n == min(counts)]
        )
        return best

    def _entity(self, part: Part, entity_id: str, want: bool) -> None:
        node, values = part.node, self.values
        reading = (entity_id, node["attribute"].text)
        if "above" in node or "below" in node:
            self.within(reading, values.number(node["above"]), values.number(node["below"]), want)
        elif part.type == "state":
            raw = [item.value for item in node["state"].as_list()]
            self.one_of(reading, raw if reading[1] else as_states(node["state"]), want)
        elif part.type == "zone":
            for key, value in self.place(node["zone"].text, want).items():
                self.put(entity_id, value, key)
            self.put(entity_id, "home" if want else "not_home")
        else:
            kind = node["type"].text or part.type.partition(".")[2]
            self.one_of(reading, [named_state(values, entity_id, kind)], want)

    def place(self, zone: str, is_inside: bool) -> dict[str, Any]:
        latitude = as_number(self.values.attribute(zone, "latitude")) or 0
        return {
            "latitude": latitude if is_inside else latitude - 1,
            "longitude": self.values.attribute(zone, "longitude") or 0,
            "gps_accuracy": 1,
            "in_zones": [zone] * is_inside,
        }

    def _time(self, node: Node, want: bool) -> None:
        if want:
            self.on(as_states(node["weekday"]))
        after, before = (node[key].text for key in ("after", "before"))
        if not want:
            after, before = before, after
        if after == "sunset" or before == "sunrise":
            self.at(time(23, 30) if after == "sunset" else time(1))
        elif start := clock_of(after):
            self.at((datetime.combine(self.moment, start) + timedelta(minutes=1)).time())
        elif (end := clock_of(before)) and end <= self.moment.time():
            self.at(time(end.hour // 2, end.minute // 2))

    def _make(self, node: nodes.Node, want: bool) -> None:
        """Makes an expression true or false, where it is of a common shape."""
        node = self._plain(node)
        if isinstance(node, nodes.Not):
            self._make(node.node, not want)
        elif isinstance(node, nodes.And | nodes.Or):
            sides = [node.left, node.right]
            for side in sides if isinstance(node, nodes.And) == want else [self._pick(sides)]:
                self._make(side, want)
        elif isinstance(node, nodes.Compare):
            operator, right = node.ops[0].op, node.ops[0].expr
            self._compare(node.expr, operator, right, want)
            self._compare(right, _MIRRORED.get(operator, operator), node.expr, want)
        elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name):
            first, *rest = [*map(self._constant, node.args)] or [None]
            if node.node.name in ("is_state", "is_state_attr") and rest and rest[-1] is not None:
                reading = (str(first), str(rest[0]) if len(rest) > 1 else "")
                self.one_of(reading, rest[-1] if isinstance(rest[-1], list) else rest[-1:], want)

    def _compare(self, left: nodes.Node, operator: str, right: nodes.Node, want: bool) -> None:
        reading, value = self._reading(left), self._constant(right)
        if reading and value is None and (other := self._reading(right)) and not other[1]:
            self.put(other[0], self.values.usual(other[0]))
            value = self.current(*other)
        if reading is None or value is None:
            return
        if operator not in _MIRRORED:
            options = value if isinstance(value, list) else [value]
            self.one_of(reading, options, want == (operator in ("eq", "in")))
        elif (number := as_number(value)) is not None:
            above, below = (number, None) if operator.startswith("gt") else (None, number)
            self.within(reading, above, below, want)

    def _plain(self, node: nodes.Node) -> nodes.Node:
        for _ in range(20):  # a variable may be defined by itself
            if isinstance(node, nodes.Name) and node.name in self._variables:
                node = self._variables[node.name]
            elif isinstance(node, nodes.Filter) and node.node:
                node = node.node
        return node

    def _constant(self, node: nodes.Node) -> Any:
        node = self._plain(node)
        if isinstance(node, nodes.List | nodes.Tuple):
            return [value for item in node.items if (value := self._constant(item)) is not None]
        if isinstance(node, nodes.Neg) and isinstance(node.node, nodes.Const):
            return -(as_number(node.node.value) or 0)
        return node.value if isinstance(node, nodes.Const) else None

    def _reading(self, node: nodes.Node) -> Reading | None:
        node, path = self._plain(node), ""
        if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name):
            first, second, *_ = [*map(self._constant, node.args), None, None]
            is_lookup = node.node.name in ("states", "state_attr") and isinstance(first, str)
            return (first, second if isinstance(second, str) else "") if is_lookup else None
        while isinstance(node, nodes.Getattr):
            path = f".{node.attr}{path}"
            node = node.node
        path = f"{getattr(node, 'name', '')}{path}".replace(
            "trigger.to_state", f"states.{self.source}"
        )
        match = re.fullmatch(r"states\.(\w+\.\w+)\.(?:state|attributes\.(\w+))", path)
        return (match[1], match[2] or "") if match else None


def _guards(parts: list[Part], goal: Part) -> list[Part]:
    """The conditions before `goal` in its own sequence and in those around it."""
    found: list[Part] = []
    for part in parts:
        if part is goal or goal.path.startswith(f"{part.path}/"):
            return found + _guards(part.children, goal)
        branch = re.sub(r"/(conditions|if/condition)/\d+$|/?\d+$", "", part.path)
        if part.role == "condition" and (branch == "condition" or goal.path.startswith(branch)):
            found.append(part)
    return found


def named_state(values: Values, entity_id: str, kind: str) -> str:
    """The state that a device automation's type, such as `turned_off` or `no_motion`, means."""
    word = kind.removeprefix("is_").replace("opened", "open")
    choices = values.choices(entity_id)
    if {"on", "off"} >= set(choices):
        is_off = _NEGATIVE.search(kind) or kind.endswith("cleared")
        return "off" if is_off else "on"
    return word.removeprefix("turned_")


def clock_of(text: str) -> time | None:
    match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]?\d)(?::([0-5]?\d))?", text.strip())
    return time(int(match[1]), int(match[2]), int(match[3] or 0)) if match else None
