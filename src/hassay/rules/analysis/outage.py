"""What a test comes to while one source has no value."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from hassay.logic.conditions import (
    GroupCondition,
    NumericCondition,
    StateCondition,
    TemplateCondition,
)
from hassay.logic.parts import Part
from hassay.logic.templates import Expression, operators
from hassay.logic.templates.expressions import within
from hassay.logic.templates.values import UNKNOWN
from hassay.rules.analysis.expressions import (
    LOOK_UPS,
    attribute_read,
    behind,
    entities_of,
    is_state,
    key_of,
    sole_result,
)
from hassay.rules.analysis.reaching import preconditions
from hassay.rules.analysis.sites import Site

_TAKE_AN_ENTITY = ("has_value", "is_state", "is_state_attr", "state_attr", "states")
_DEEPEST = 30


def source_of(site: Site, expression: Expression) -> str | None:
    """The entity that it looks at or, where only a run can tell, the words that name it."""
    if expression.callee in _TAKE_AN_ENTITY and expression.operands:
        named = expression.operands[0]
        return named.value.only if isinstance(named.value.only, str) else site.source(named)
    if expression.kind not in LOOK_UPS:
        return None
    if key_of(expression) == "state" and is_state(expression):
        entities, text = entities_of(expression), site.source(expression.operands[0])
        return entities[0] if len(entities) == 1 and text.startswith("states") else text
    return next((reading.entity for reading in attribute_read(expression)), None)


def tests_on_the_way(site: Site, expression: Expression) -> Iterator[tuple[Site, Expression]]:
    """Every expression of the templates that decide whether it is rendered."""
    parts = (p for guard in preconditions(site) for one in guard.conditions for p in one.walk())
    sites = [
        Site(site.owner, p.template_node, p.scope)
        for p in parts
        if isinstance(p, TemplateCondition)
    ]
    if availability := availability_of(site):
        sites.append(availability)
    yield from ((other, one) for other in sites for one in other.template.expressions)
    yield from ((site, one) for test, _ in expression.guards for one in within(test))


def availability_of(site: Site) -> Site | None:
    holders = (site.entry, site.entry["advanced_options"]) if site.entry else ()  # as the UI has it
    node = next(filter(None, (holder["availability"] for holder in holders)), None)
    is_other = node is not None and node.is_template and node is not site.node
    return Site(site.owner, node, site.scope, use="switch") if node and is_other else None


@dataclass(frozen=True)
class Outage:
    source: str
    state: str  # unavailable or unknown

    def may_stop(self, site: Site, expression: Expression) -> bool:
        """Whether something on the way keeps a run from it, or might."""
        if any(self._may_differ(site, test, outcome) for test, outcome in expression.guards):
            return True
        if (availability := availability_of(site)) and self._template_may_stop(availability, True):
            return True
        guards = preconditions(site)
        return any(self._part_may_stop(site, c, g.holds) for g in guards for c in g.conditions)

    def _part_may_stop(self, site: Site, part: Part, holds: bool) -> bool:
        if isinstance(part, TemplateCondition):
            return self._template_may_stop(Site(site.owner, part.template_node, part.scope), holds)
        if isinstance(part, GroupCondition):
            inner = holds != (part.type == "not")
            return any(self._part_may_stop(site, one, inner) for one in part.conditions)
        named = [name.text for name in part.target.entities]
        is_about_it = self.source in named or (bool(named) and self.source.startswith("trigger."))
        if is_about_it and isinstance(part, StateCondition) and not part.attribute:
            return (self.state in (one.value for one in part.expected)) != holds
        return is_about_it and (holds or not isinstance(part, NumericCondition))

    def _template_may_stop(self, site: Site, holds: bool) -> bool:
        if result := sole_result(site):
            return self._may_differ(site, result, holds)
        return not site.template.expressions or any(
            self.concerns(site, one) for one in site.template.expressions
        )

    def _may_differ(self, site: Site, test: Expression, outcome: bool) -> bool:
        site, test = behind(site, test)
        if test.kind == "not":
            return self._may_differ(site, test.operands[0], not outcome)
        if test.kind == ("and" if outcome else "or"):
            return any(self._may_differ(site, one, outcome) for one in test.operands)
        value = self.value(site, test)
        if value is not UNKNOWN:
            return bool(value) != outcome
        return any(self.concerns(site, one) for one in within(test))

    def concerns(self, site: Site, expression: Expression, depth: int = 0) -> bool:
        """Whether it may tell of this source."""
        text = expression.value.only
        if source_of(site, expression) == self.source or (
            isinstance(text, str) and self.source in text
        ):
            return True
        if expression.kind != "variable":
            return expression.kind == "macro"
        inner, definition = behind(site, expression)
        if definition.kind == "variable" or depth > _DEEPEST:
            return not expression.value.is_finite or len(expression.value.options) > 1
        return any(self.concerns(inner, one, depth + 1) for one in within(definition))

    def value(self, site: Site, expression: Expression, depth: int = 0) -> Any:
        site, expression = behind(site, expression)
        if expression.value.only is not UNKNOWN or depth > _DEEPEST:
            return expression.value.only
        given = [self.value(site, operand, depth + 1) for operand in expression.operands]
        if source_of(site, expression) == self.source:
            return self._read(expression, given)
        kind, name = expression.kind, expression.name
        if kind in ("and", "or") and given[0] is not UNKNOWN:
            return given[0] if bool(given[0]) == (kind == "or") else given[1]
        if not given or any(one is UNKNOWN for one in given):
            return UNKNOWN
        if kind in operators.COMPARISONS:
            with suppress(TypeError):
                return operators.COMPARISONS[kind](*given)
        if kind in ("list", "not"):
            return given if kind == "list" else not given[0]
        if name in ("d", "default") and expression.callee and not expression.keywords:
            return given[1] if len(given) > 2 and given[2] and not given[0] else given[0]
        if given[0] in (self.state, None) and kind != "attribute":
            return self._converted(name, given)
        return UNKNOWN

    def _read(self, expression: Expression, given: list[Any]) -> Any:
        if expression.callee == "is_state" and len(given) == 2 and given[1] is not UNKNOWN:
            return self.state in (given[1] if isinstance(given[1], list) else [given[1]])
        if expression.callee in ("has_value", "is_state_attr"):
            return False
        return (
            self.state
            if is_state(expression)
            else None
            if expression.callee == "state_attr"
            else UNKNOWN
        )

    def _converted(self, name: str, given: list[Any]) -> Any:
        value = given[0]
        if name in ("float", "int") and len(given) == 2:
            return given[1]
        if name in ("lower", "trim"):
            return str(value).lower()
        outcomes = {"defined": True, "none": value is None, "string": value is not None}
        return {**outcomes, "is_number": False, "number": False}.get(name, UNKNOWN)
