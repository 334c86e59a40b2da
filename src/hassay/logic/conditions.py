"""The kinds of condition."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hassay.ha.domains import ENTITY_ID, HELPERS, domain_of
from hassay.logic import literals
from hassay.logic.literals import Duration, ExpectedState, Name, TimeOfDay
from hassay.logic.parts import Named, Part, Ranged, Templated, Watching
from hassay.source.nodes import Kind, Node

GROUPS = ("and", "or", "not")


class Condition(Part):
    """As a step, one that fails ends its own branch, and no more."""

    role = "condition"
    depends_on_inputs = False  # if so, to be constant is a setting of a blueprint, and no fault

    @property
    def truth(self) -> bool | None:
        """Whether it holds, where no state can change that."""
        return None


class GroupCondition(Condition):
    """`type` is `and`, `or` or `not`. A `not` holds when none of its conditions does."""

    @property
    def conditions(self) -> list[Condition]:
        """Those that count: a disabled one is passed over."""
        return [part for part in self.children if isinstance(part, Condition) and part.is_live]

    @property
    def truth(self) -> bool | None:
        if _is_open(self.node):
            return None
        if self.type == "and":
            return all_hold(self.conditions)
        any_holds = _decided(self.conditions, True)
        return any_holds if self.type == "or" or any_holds is None else not any_holds


class StateCondition(Condition, Watching):
    @property
    def expected(self) -> list[ExpectedState]:
        """Any one of these will do, as will the state of any of `helpers`."""
        listed = literals.expected(self.option("state"), bool(self.attribute))
        return [one for one in listed if not _is_input_helper(one.node.text)]

    @property
    def helpers(self) -> list[Name]:
        return [
            name for name in literals.words(self.option("state")) if _is_input_helper(name.text)
        ]

    @property
    def needs_all(self) -> bool:
        """Whether every entity must match, rather than any."""
        return self.option("match").text.lower() != "any"


class NumericCondition(Condition, Ranged, Templated):
    """With a `template_node`, that gives the number in place of the state."""


class TemplateCondition(Condition, Templated):
    @property
    def truth(self) -> bool | None:
        return self.template.truth


class TimeCondition(Condition):
    @property
    def after(self) -> TimeOfDay | None:
        return literals.moment(self.option("after"))

    @property
    def before(self) -> TimeOfDay | None:
        return literals.moment(self.option("before"))

    @property
    def weekdays(self) -> list[str]:
        return [day.text for day in literals.words(self.option("weekday"))]


class SunCondition(Condition):
    """`after` and `before` are `sunrise`, `sunset` or empty."""

    @property
    def after(self) -> str:
        return self.option("after").text.lower()

    @property
    def before(self) -> str:
        return self.option("before").text.lower()

    @property
    def after_offset(self) -> Duration | None:
        return literals.duration(self.option("after_offset"))

    @property
    def before_offset(self) -> Duration | None:
        return literals.duration(self.option("before_offset"))


class ZoneCondition(Condition, Watching):
    @property
    def zones(self) -> list[Name]:
        return literals.words(self.option("zone"))


class TriggerCondition(Condition):
    @property
    def ids(self) -> list[Name]:
        listed = self.option("id").as_list()
        return [Name(str(node.value), node) for node in listed if node.kind is not Kind.INPUT]

    @property
    def truth(self) -> bool | None:
        possible = self.scope.trigger_ids
        is_never = possible is not None and possible.isdisjoint(name.text for name in self.ids)
        return False if is_never and not _is_open(self.option("id")) else None


class NamedCondition(Condition, Named):
    pass


_CLASSES: dict[str, Callable[[Node, str, str], Condition]] = {
    **dict.fromkeys(GROUPS, GroupCondition),
    "device": NamedCondition,
    "numeric_state": NumericCondition,
    "state": StateCondition,
    "sun": SunCondition,
    "template": TemplateCondition,
    "time": TimeCondition,
    "trigger": TriggerCondition,
    "zone": ZoneCondition,
}


def all_hold(conditions: Iterable[Part]) -> bool | None:
    """None where it depends on the home."""
    any_fails = _decided([condition for condition in conditions if condition.is_live], False)
    return None if any_fails is None else not any_fails


def read_conditions(block: Node, path: str) -> list[Part]:
    """An input that is not filled in stands as a condition of no known kind."""
    return [read_condition(node, f"{path}/{index}") for index, node in enumerate(block.as_list())]


def read_condition(node: Node, path: str) -> Condition:
    named = node["condition"]
    shorthand = next((word for word in GROUPS if word in node), None)
    if node.is_template or named.is_template:
        kind, nested = "template", node[None]
    elif named.is_list:
        kind, nested = "and", named
    else:
        kind, nested = shorthand or named.text, node[shorthand or "conditions"]
    make = _CLASSES.get(kind, NamedCondition if "." in kind else Condition)
    condition = make(node, path, kind)
    condition.children = read_conditions(nested, f"{path}/conditions")
    for child in condition.children:
        child.parent = condition
    return condition


def _decided(conditions: Iterable[Part], outcome: bool) -> bool | None:
    """Whether any of them comes out this way."""
    truths = {
        c.truth if isinstance(c, Condition) and not c.may_be_disabled else None for c in conditions
    }
    return True if outcome in truths else None if None in truths else False


def _is_open(node: Node) -> bool:
    return any(part.kind in (Kind.INPUT, Kind.BROKEN) for part in node.walk())


def _is_input_helper(text: str) -> bool:
    is_id = bool(ENTITY_ID.fullmatch(text))
    return is_id and text.startswith("input_") and domain_of(text) in HELPERS
