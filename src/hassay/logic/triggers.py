"""The kinds of trigger, and the `trigger` variable that each gives."""

from collections.abc import Callable
from typing import Any

from hassay.ha.domains import ENTITY_ID, names
from hassay.logic import literals
from hassay.logic.literals import Duration, ExpectedState, Name, TimeOfDay
from hassay.logic.parts import Named, Part, Ranged, Templated, Watching
from hassay.logic.templates import values
from hassay.logic.templates.values import ANY, DATETIME, NONE, STATE, TEXT, Value
from hassay.source.nodes import Kind, Node


class Trigger(Part):
    role = "trigger"

    @property
    def position(self) -> int:
        return int(self.path.rpartition("/")[2])

    @property
    def id(self) -> str:
        """One with no id of its own goes by its position."""
        return str(self.node["id"].value if "id" in self.node else self.position)

    @property
    def variables(self) -> Node:
        return self.node["variables"]

    @property
    def gives(self) -> Value:
        """The `trigger` variable of a run that this starts."""
        return self._record(self._fields())

    def gives_from(self, entity_id: str) -> Value:
        """The same, where it is known which of its entities changed."""
        own = self._fields()
        return self._record(own | _of_a_change([entity_id]) if own and "to_state" in own else own)

    def _record(self, own: dict[str, Value] | None) -> Value:
        common = {
            "id": TEXT if self.node["id"].kind is Kind.INPUT else values.constant(self.id),
            "idx": values.constant(str(self.position)),
            "alias": TEXT | NONE,
            "platform": TEXT if own is None else values.constant(self.type),
            "description": TEXT,
        }
        return values.record(common | (own or {}), is_open=own is None)

    def _fields(self) -> dict[str, Value] | None:
        """None where they are not known."""
        return None

    def _change(self, *others: str) -> dict[str, Value]:
        named = [name.text for name in self.target.entities]
        is_known = named and all(map(ENTITY_ID.fullmatch, named)) and not self.target.is_templated
        return _of_a_change(named if is_known else []) | dict.fromkeys(others, ANY)


def _of_a_change(named: list[str]) -> dict[str, Value]:
    state = values.state_of(named) if named else STATE
    return {
        "entity_id": values.union(map(values.constant, named)) if named else TEXT | NONE,
        "from_state": state | NONE,
        "to_state": state | NONE,
    }


class StateTrigger(Trigger, Watching):
    """Each list is empty where the key is absent or null."""

    def _expected(self, key: str) -> list[ExpectedState]:
        return literals.expected(self.option(key), bool(self.attribute))

    @property
    def to(self) -> list[ExpectedState]:
        return self._expected("to")

    @property
    def from_(self) -> list[ExpectedState]:
        return self._expected("from")

    @property
    def not_to(self) -> list[ExpectedState]:
        return self._expected("not_to")

    @property
    def not_from(self) -> list[ExpectedState]:
        return self._expected("not_from")

    @property
    def expected(self) -> list[ExpectedState]:
        return [*self.to, *self.from_, *self.not_to, *self.not_from]

    def _fields(self) -> dict[str, Value]:
        return self._change("for", "attribute")


class NumericTrigger(Trigger, Ranged, Templated):
    """With a `template_node`, that gives the number in place of the state."""

    def _fields(self) -> dict[str, Value]:
        return self._change("for", "above", "below")


class TemplateTrigger(Trigger, Watching, Templated):
    def _fields(self) -> dict[str, Value]:
        return self._change("for")


class ZoneTrigger(Trigger, Watching):
    @property
    def zone(self) -> str:
        return self.option("zone").text

    @property
    def is_entry(self) -> bool:
        return self.option("event").text != "leave"


class NamedTrigger(Trigger, Named):
    pass


class TimeTrigger(Trigger):
    @property
    def at(self) -> list[TimeOfDay]:
        return [found for node in self.option("at").as_list() if (found := literals.moment(node))]

    @property
    def weekdays(self) -> list[str]:
        return [day.text for day in literals.words(self.option("weekday"))]

    def _fields(self) -> dict[str, Value]:
        return {"now": DATETIME, "entity_id": TEXT | NONE}


class TimePatternTrigger(Trigger):
    def matching(self, unit: str) -> list[int]:
        """The `hours`, `minutes` or `seconds` at which it fires."""
        units = ("hours", "minutes", "seconds")
        every = range(24 if unit == "hours" else 60)
        written = self.option(unit).value
        if written is None:  # 0 below the largest unit that is given, and any above it
            larger = units[: units.index(unit)]
            return [0] if any(self.option(u).value is not None for u in larger) else list(every)
        text = str(written)
        number = literals.as_number(text.removeprefix("/"))
        if text.startswith("/") and number:
            return [n for n in every if n % number == 0]
        return [n for n in every if text == "*" or n == number]

    def _fields(self) -> dict[str, Value]:
        return {"now": DATETIME}


class SunTrigger(Trigger):
    @property
    def event(self) -> str:
        return self.option("event").text

    @property
    def offset(self) -> Duration | None:
        return literals.duration(self.option("offset"))

    def _fields(self) -> dict[str, Value]:
        return {"event": TEXT, "offset": ANY}


class EventTrigger(Trigger):
    @property
    def event_types(self) -> list[Name]:
        return literals.words(self.option("event_type"))

    @property
    def event_data(self) -> dict[str, Any]:
        return {str(key): value.plain() for key, value in self.option("event_data").items()}

    def _fields(self) -> dict[str, Value]:
        return {"event": ANY}


class StartOrStopTrigger(Trigger):
    @property
    def is_start(self) -> bool:
        return self.option("event").text != "shutdown"

    def _fields(self) -> dict[str, Value]:
        return {"event": TEXT}


class MqttTrigger(Trigger):
    @property
    def topic(self) -> str:
        return self.option("topic").text

    @property
    def payload(self) -> Name | None:
        return next(iter(literals.words(self.option("payload"))), None)

    def _fields(self) -> dict[str, Value]:
        return dict.fromkeys(names("topic payload payload_json qos"), ANY)


_CLASSES: dict[str, Callable[[Node, str, str], Trigger]] = {
    "device": NamedTrigger,
    "event": EventTrigger,
    "homeassistant": StartOrStopTrigger,
    "mqtt": MqttTrigger,
    "numeric_state": NumericTrigger,
    "state": StateTrigger,
    "sun": SunTrigger,
    "template": TemplateTrigger,
    "time": TimeTrigger,
    "time_pattern": TimePatternTrigger,
    "zone": ZoneTrigger,
}
# What an automation gets when a person or `automation.trigger` runs it.
BY_HAND = values.constant({"platform": None})


def read_triggers(block: Node, path: str) -> list[Trigger]:
    flat = [
        trigger
        for item in block.as_list()
        for trigger in (item["triggers"].as_list() if "triggers" in item else [item])
    ]
    triggers = []
    for index, node in enumerate(flat):
        kind = node.first("trigger", "platform").text
        make = _CLASSES.get(kind, NamedTrigger if "." in kind else Trigger)
        triggers += [make(node, f"{path}/{index}", kind)] * (node.kind is not Kind.INPUT)
    return triggers
