"""A template's tests, as formulas. Whatever is not understood may hold or not."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from hassay.logic.literals import as_number, clock_of
from hassay.logic.reasoning.formulas import (
    All,
    Either,
    Formula,
    Not,
    Quantity,
    Test,
    one_of,
    unknown,
)
from hassay.logic.reasoning.moment import FROM_STATE, TO_STATE, TRIGGER_ID, Moment, seconds_of
from hassay.logic.scopes import Scope
from hassay.logic.templates import Expression, Template, Type
from hassay.logic.templates.expressions import resolved, within
from hassay.logic.templates.operators import COMPARISONS, MIRRORED
from hassay.logic.templates.values import UNKNOWN

_MIRRORED = {**MIRRORED, "==": "==", "!=": "!="}
_OF_THE_TRIGGER = {
    ("id",): TRIGGER_ID,
    ("to_state", "state"): TO_STATE,
    ("from_state", "state"): FROM_STATE,
}
_CALENDAR = {"month": (1, 12), "day": (1, 31), "minute": (0, 59), "second": (0, 59)}
_BY_CHANCE = ("random", "shuffle")
_CLOCK_FORMATS = {"%H:%M": 60, "%H:%M:%S": 1}


class _Term(NamedTuple):
    """A quantity, as an expression shows it."""

    quantity: Quantity
    shown: Callable[[Any], Any] = lambda value: value  # UNKNOWN where that cannot be told
    landmarks: Callable[[Any], Iterable[Any]] = lambda compared: [compared]
    is_text: bool = False
    is_plain: bool = True


class ExpressionFormulas:
    def __init__(self, template: Template, scope: Scope, moment: Moment) -> None:
        self._template, self._scope, self._moment = template, scope, moment
        self._made: dict[Expression, Formula] = {}

    def whole(self) -> Formula:
        """That it gives true."""
        printed = [
            piece
            for output in self._template.outputs
            for piece in output.operands
            if piece.kind != "text" or piece.name.strip()
        ]
        if len(printed) == 1 and not printed[0].guards and self._template.rendered.is_finite:
            is_boolean = printed[0].value.types == {Type.BOOLEAN}
            if is_boolean and self._template.truth is None:
                return self.of(printed[0])
        is_open = self._template.truth is None and not self._template.error
        return self._as_written(self._template.text, self._template.expressions, is_open)

    def of(self, expression: Expression) -> Formula:
        """That an `if` takes it as true."""
        if expression not in self._made:
            defined = resolved(expression)
            self._made[expression] = self._read(defined) or self._by_its_text(defined)
        return self._made[expression]

    def _by_its_text(self, expression: Expression) -> Formula:
        parts = within(expression)
        is_own = any(part.kind == "variable" and part.origin != "outside" for part in parts)
        is_open = not is_own and expression.value.truth is None
        return self._as_written(self._template.source(expression), parts, is_open)

    def _as_written(self, text: str, parts: list[Expression], is_open: bool) -> Formula:
        """The same words, with the same variables, give the same answer."""
        if not is_open or any(p.kind == "macro" or p.callee in _BY_CHANCE for p in parts):
            return unknown()
        settings = tuple(self._scope.variables.get(p.name) for p in parts if p.kind == "variable")
        return unknown((self._moment.instant, text.strip(), settings))

    def _read(self, expression: Expression) -> Formula | None:
        kind, operands = expression.kind, expression.operands
        if kind in ("and", "or"):
            return (All if kind == "and" else Either)(map(self.of, operands))
        if kind == "not":
            return Not(self.of(operands[0]))
        if kind in COMPARISONS:
            found = self._compared(operands[0], kind, self._constant(operands[1]))
            if not found and kind in _MIRRORED:
                found = self._compared(operands[1], _MIRRORED[kind], self._constant(operands[0]))
            return found or self._against_the_clock(expression)
        known = [operand.value.only for operand in operands]
        if expression.keywords or not known or not all(isinstance(k, str) for k in known[:-1]):
            return None
        if expression.callee == "is_state" and len(known) == 2:
            states = known[1] if isinstance(known[1], list) else [known[1]]
            if all(isinstance(state, str) for state in states):
                return one_of(self._moment.state(known[0].lower()), states)
        if expression.callee == "is_state_attr" and len(known) == 3 and _is_scalar(known[2]):
            return one_of(self._moment.state(known[0].lower(), known[1]), known[2:])
        return None

    def _constant(self, expression: Expression) -> Any:
        """In a blueprint, a variable may be a default that switches something off on purpose."""
        parts = within(expression) if self._moment.defaults else ()
        is_setting = any(part.kind == "variable" for part in parts)
        return UNKNOWN if is_setting else expression.value.only

    def _compared(self, subject: Expression, symbol: str, other: Any) -> Formula | None:
        is_listed = symbol not in _MIRRORED
        if is_listed and not isinstance(other, list | tuple):
            return None
        each = list(other) if is_listed else [other]
        term = self._term(subject) if each and all(map(_is_scalar, each)) else None
        if term is None or not _is_sensible(term, symbol, each):
            return None
        if term.quantity is TRIGGER_ID and self._moment.trigger_ids.isdisjoint(each):
            return None

        def outcome(value: Any) -> bool | None:
            shown = term.shown(value)
            try:
                return None if shown is UNKNOWN else bool(COMPARISONS[symbol](shown, other))
            except TypeError:
                return None

        marks = [mark for one in each for mark in term.landmarks(one)]
        holds = Test(term.quantity, lambda value: outcome(value) is True, marks)
        if term.quantity.span:
            return holds
        # Where it raises, neither it nor its opposite holds. Either is allowed, to claim nothing.
        raises = Test(term.quantity, lambda value: outcome(value) is None, marks)
        return Either([holds, All([raises, unknown()])])

    def _against_the_clock(self, comparison: Expression) -> Formula | None:
        """`now() > today_at('22:00')`."""
        symbol, (left, right) = comparison.kind, map(resolved, comparison.operands)
        if _is_now(right):
            symbol, left, right = _MIRRORED.get(symbol, ""), right, left
        written = right.operands[0].value.only if right.operands else None
        clock = clock_of(written) if isinstance(written, str) else None
        if symbol[:1] not in ("<", ">") or not (_is_now(left) and right.callee == "today_at"):
            return None
        if clock is None:
            return None
        edge, is_after = seconds_of(clock), symbol.startswith(">")
        return Test(self._moment.clock, lambda now: (now >= edge) == is_after, [edge])

    def _term(self, expression: Expression) -> _Term | None:
        expression = resolved(expression)
        known = [operand.value.only for operand in expression.operands]
        is_named = all(isinstance(name, str) for name in known) and not expression.keywords
        if expression.callee == "states" and len(known) == 1 and is_named:
            return _Term(self._moment.state(known[0].lower()), is_text=True)
        if expression.callee == "state_attr" and len(known) == 2 and is_named:
            return _Term(self._moment.state(known[0].lower(), known[1]))
        if expression.callee in ("int", "float") and expression.operands:
            inner = self._term(expression.operands[0])
            return _converted(inner, expression) if inner and inner.is_plain else None
        if expression.kind in ("attribute", "method") and _is_now(expression.operands[0]):
            return self._of_now(expression)
        return self._looked_up(expression)

    def _of_now(self, part: Expression) -> _Term | None:
        moment, name = self._moment, part.name
        if part.kind == "attribute" and name == "hour":
            return _number(
                moment.clock, lambda now: now // 3600, lambda n: [n * 3600, n * 3600 + 3600]
            )
        if part.kind == "attribute" and name in _CALENDAR:
            return _number(moment.quantity(name, _CALENDAR[name]), int, lambda n: [n])
        if part.kind == "method" and name in ("weekday", "isoweekday"):
            first = int(name == "isoweekday")
            return _number(moment.weekday, lambda day: day + first, lambda n: [n - first])
        form = part.operands[-1].value.only
        if name == "strftime" and isinstance(form, str) and (step := _CLOCK_FORMATS.get(form)):

            def shown(now: int) -> str:
                text = f"{now // 3600:02}:{now // 60 % 60:02}:{now % 60:02}"
                return text if step == 1 else text[:5]

            def landmarks(text: Any) -> list[int]:
                clock = clock_of(str(text))
                edges = [seconds_of(clock), seconds_of(clock) + step] if clock else []
                return [*edges, *range(0, 86400, 3600)]

            return _Term(moment.clock, shown, landmarks, is_text=True, is_plain=False)
        return None

    def _looked_up(self, expression: Expression) -> _Term | None:
        """A variable, or a path of attributes from one."""
        path: tuple[str, ...] = ()
        while expression.kind == "attribute":
            path, expression = (expression.name, *path), expression.operands[0]
        if expression.kind != "variable" or expression.origin != "outside":
            return None
        name, settings = expression.name, self._scope.variables.get(expression.name, ())
        if name == "states" and path[2:] == ("state",):
            return _Term(self._moment.state(".".join(path[:2]).lower()), is_text=True)
        if name == "trigger" and path in _OF_THE_TRIGGER and not any(s.node for s in settings):
            return _Term(_OF_THE_TRIGGER[path], is_text=True)
        if expression.value.only is not UNKNOWN:  # a setting, which is meant to be changed by hand
            return None
        return _Term(self._moment.quantity((name, path, settings)))


def _is_now(expression: Expression) -> bool:
    expression = resolved(expression)
    return expression.kind == "function" and expression.name == "now"


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str) or (type(value) in (int, float) and abs(value) < 1e12)


def _is_sensible(term: _Term, symbol: str, compared: list[Any]) -> bool:
    """A comparison of the wrong types is a fault of another kind."""
    is_ordered = symbol[0] in "<>"
    if term.is_text:
        return all(isinstance(one, str) for one in compared) and not (is_ordered and term.is_plain)
    return not any(isinstance(one, str) for one in compared) or (term.is_plain and not is_ordered)


def _number(
    quantity: Quantity, shown: Callable[[Any], Any], landmarks: Callable[[int], list[int]]
) -> _Term:
    return _Term(quantity, shown, lambda n: landmarks(math.floor(n)), is_plain=False)


def _converted(term: _Term, call: Expression) -> _Term | None:
    given = [*call.operands[1:], *call.keywords.values()]
    if len(given) > 1 or call.keywords.keys() - {"default"}:
        return None
    default = given[0].value.only if given else UNKNOWN
    convert = int if call.name == "int" else float

    def shown(value: Any) -> Any:
        number = as_number(value)
        return default if number is None else convert(number)

    def landmarks(compared: float) -> list[float]:
        return [compared, *(math.floor(compared) + step for step in (-1, 0, 1))]

    return _Term(term.quantity, shown, landmarks, is_plain=False)
