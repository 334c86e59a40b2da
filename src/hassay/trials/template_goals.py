"""Makes a template true or false, where it is of a common shape."""

from collections.abc import Callable, Iterable
from datetime import time
from functools import lru_cache, partial
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

from hassay.logic.flow import given_by
from hassay.logic.literals import as_number
from hassay.logic.scopes import Scope, Variable
from hassay.logic.templates import Expression, Reading
from hassay.logic.templates.functions import TESTS_THAT_COMPARE
from hassay.logic.templates.operators import MIRRORED
from hassay.logic.templates.paths import Path, key_of
from hassay.logic.templates.values import UNKNOWN
from hassay.logic.triggers import StateTrigger, Trigger
from hassay.source.nodes import Node
from hassay.trials.situation import Situation

Goals = list[tuple[Expression, bool]]
_Case = tuple[Scope, Goals, Expression]  # how a branch comes to be taken, and what it gives

_FIND_A_TEXT = ("startswith", "endswith", "search", "match", "regex_search", "regex_match")
_TRUE = ("true", "on", "yes", "1", "enable")
_KEEP_THE_NUMBER = ("abs", "default", "float", "int", "round", "lower", "string", "trim")
_ORDINARY = 20  # for an attribute that nothing is known of
_MOST_STEPS = 500  # variables can make a short template a very large expression


class _Test(NamedTuple):
    left: Expression
    symbol: str
    right: Expression


class _Measure(NamedTuple):
    """An expression that is a reading times `scale`, plus `offset`."""

    reading: Reading
    scale: float = 1
    offset: float = 0


def meet_template(situation: Situation, scope: Scope, node: Node, want: bool = True) -> None:
    _Solver().template(situation, _in(situation, scope), node, want)


def ways_through(scope: Scope, node: Node, trigger: Trigger | None) -> list[Goals]:
    """How its tests must come out for each of a template's branches to be taken."""
    template = _started_by(trigger, scope).template(node)
    ways = dict.fromkeys(e.guards for e in template.expressions if e.guards and e.is_reached)
    return [list(way) for way in ways]


def meet_goals(situation: Situation, scope: Scope, goals: Goals) -> None:
    _Solver()._all(situation, _in(situation, scope), goals)


def _in(situation: Situation, scope: Scope) -> Scope:
    """Of a trigger's many entities, only the one that fires it is followed into `trigger`."""
    trigger = situation.trigger
    watched = situation.guesses.wiring.targets(trigger) if isinstance(trigger, StateTrigger) else []
    return _started_by(trigger, scope, *watched[situation.which :][: len(watched) > 1])


@lru_cache(maxsize=1024)
def _started_by(trigger: Trigger | None, scope: Scope, fired: str = "") -> Scope:
    if trigger and fired:
        return scope.setting("trigger", Variable(None, supplied=partial(trigger.gives_from, fired)))
    return scope.setting("trigger", given_by([trigger])) if trigger else scope


class _Solver:
    def __init__(self) -> None:
        self._steps = 0

    def template(self, situation: Situation, scope: Scope, node: Node, want: bool) -> None:
        ways: list[Goals] = []
        for output in scope.template(node).outputs:
            pieces = _pieces(output)
            if len(pieces) != 1:
                continue
            if (text := pieces[0].value.only) is not None and not isinstance(text, str | bool):
                ways.append([*output.guards, (pieces[0], want)])
            elif (str(text).strip().lower() in _TRUE) == want:
                ways.append([*output.guards])
            elif not want:
                ways += [[(test, not outcome)] for test, outcome in output.guards[-1:]]
        situation.any_of(ways, lambda one, goals: self._all(one, scope, goals))

    def _all(self, situation: Situation, scope: Scope, goals: Goals) -> None:
        for expression, want in sorted(goals, key=lambda goal: not goal[1]):
            self._make(situation, scope, expression, want)

    def _make(self, situation: Situation, scope: Scope, goal: Expression, want: bool) -> None:
        self._steps += 1
        kind, operands = goal.kind, goal.operands
        if goal.value.truth is not None or self._steps > _MOST_STEPS:
            situation.clashes += goal.value.truth is (not want)
        elif kind == "not" or goal.callee in ("bool", "default"):
            self._all(situation, scope, [(one, want != (kind == "not")) for one in operands[:1]])
        elif kind in ("and", "or", "if"):
            situation.any_of(_ways(goal, want), lambda one, way: self._all(one, scope, way))
        elif kind == "variable" and (definition := _definition(goal)):
            self._make(situation, scope, definition, want)
        elif kind == "variable" and len(goal.definitions) > 1:
            ways = [[*guards, (one, want)] for _, guards, one in _cases(situation, scope, goal)]
            situation.any_of(ways, lambda one, way: self._all(one, scope, way))
        elif goal.origin == "outside" and not _free(situation, scope, goal):
            for setting in scope.variables.get(goal.name, ())[:1]:
                if setting.node and setting.scope and setting.node.is_template:
                    inner = _in(situation, setting.scope)
                    self.template(situation, inner, setting.node, want)
        elif goal.callee in ("is_state", "is_state_attr") and len(operands) > 1:
            _is_state(situation, operands, want)
        elif goal.callee == "has_value" and not want:
            for name in _options(operands[0], may_be_many=False) if operands else ():
                situation.one_of(Reading(str(name)), ["unavailable"])
        elif symbol := TESTS_THAT_COMPARE.get(goal.name if kind == "test" else kind):
            if len(operands) == 2:
                self._compare(situation, scope, _Test(operands[0], symbol, operands[1]), want)
        elif kind != "attribute" and goal.name in _FIND_A_TEXT and len(operands) > 1:
            _holding_text(situation, scope, operands, want)
        elif (measure := _measure(situation, scope, goal)) and measure.reading.attribute:
            situation.put(measure.reading, want)

    def _compare(self, situation: Situation, scope: Scope, test: _Test, want: bool) -> None:
        """A value that branches choose is compared through one of those branches."""
        self._steps += 1
        left, symbol, right = test
        cases = _cases(situation, scope, left) if self._steps <= _MOST_STEPS else []
        if not cases or right.value.only is UNKNOWN:
            _compare(situation, scope, left, symbol, right, want)
            return

        def meet(attempt: Situation, case: _Case) -> None:
            there, guards, one = case
            self._all(attempt, there, guards)
            if (value := one.value.only) is UNKNOWN:
                self._compare(attempt, there, _Test(one, symbol, right), want)
            else:
                attempt.clashes += _holds(value, symbol, right.value.only) is (not want)

        situation.any_of(cases, meet)


def _cases(situation: Situation, scope: Scope, expression: Expression) -> list[_Case]:
    """What it comes to on each branch, if branches choose it."""
    operands = expression.operands
    if expression.kind == "if":
        return [(scope, [(operands[0], not n)], side) for n, side in enumerate(operands[1:])]
    if operands and expression.callee in _KEEP_THE_NUMBER:
        return _cases(situation, scope, operands[0])
    if definition := _definition(expression):
        return _cases(situation, scope, definition)
    if len(written := expression.definitions) > 1:
        return [
            (scope, [*one.guards, *_passed_over(one, written[number + 1 :])], one)
            for number, one in enumerate(written)
        ]
    there, outputs = _outputs(situation, scope, expression)
    if len(outputs) == 1:
        return _cases(situation, there, outputs[0])
    return [(there, [*one.guards], one) for one in outputs]


def _passed_over(definition: Expression, later: Iterable[Expression]) -> Goals:
    """A later `set` would replace it."""
    tested = {test for test, _ in definition.guards}
    lasts = (guard for one in later for guard in one.guards[-1:])
    return [(test, not outcome) for test, outcome in lasts if test not in tested]


def _outputs(situation: Situation, scope: Scope, use: Expression) -> tuple[Scope, list[Expression]]:
    """What the template of a variable from outside can print."""
    for setting in scope.variables.get(use.name, ())[:1] if use.origin == "outside" else ():
        if setting.node and setting.scope and setting.node.is_template:
            there = _in(situation, setting.scope)
            return there, [p for out in there.template(setting.node).outputs for p in _pieces(out)]
    return scope, []


def _holds(value: Any, symbol: str, other: Any) -> bool | None:
    value = value.strip() if isinstance(value, str) else value
    if type(other) in (int, float) and (number := as_number(value)) is not None:
        value = number
    try:
        if symbol in _ORDERS:
            return bool(_ORDERS[symbol](value, other))
        return (value in other) == (symbol == "in")
    except TypeError:
        return None


def _pieces(output: Expression) -> list[Expression]:
    return [piece for piece in output.operands if piece.kind != "text" or piece.name.strip()]


def _ways(goal: Expression, want: bool) -> list[Goals]:
    if goal.kind == "if":
        test, *sides = goal.operands
        ways = [[(test, index == 0), (side, want)] for index, side in enumerate(sides)]
        return ways + [[(test, False)]] * (len(sides) == 1 and not want)
    each = [(operand, want) for operand in goal.operands]
    return [each] if (goal.kind == "and") == want else [[one] for one in each]


def _definition(variable: Expression) -> Expression | None:
    """What it was set to. A loop's variable is only one item of that."""
    return next((one for one in variable.definitions if one.value is variable.value), None)


def _is_state(situation: Situation, operands: list[Expression], want: bool) -> None:
    *names, wanted = operands[:3]
    texts = [[text for text in one.value.constants if isinstance(text, str)] for one in names]
    if all(texts) and (options := _options(wanted, may_be_many=len(names) == 1)):
        readings = [Reading(name.lower(), *(rest[0] for rest in texts[1:])) for name in texts[0]]
        situation.one_of(_likeliest(situation, readings), options, want)


def _holding_text(
    situation: Situation, scope: Scope, operands: list[Expression], want: bool
) -> None:
    """The text that is looked for will do. So may any other, which is therefore no clash."""
    measure, text = _measure(situation, scope, operands[0]), operands[1].value.only
    is_field = measure and not (measure.reading.entity or situation.trigger)  # it has an example
    if want and measure and isinstance(text, str) and not is_field:
        situation.put(measure.reading, text)


def _options(expression: Expression, may_be_many: bool) -> list[Any]:
    known = [value for value in expression.value.constants if value is not None]
    if not (known and expression.value.is_finite and isinstance(known[0], _PLAIN)):
        return []
    return list(known[0]) if may_be_many and isinstance(known[0], list | tuple) else known[:1]


_PLAIN = (str, int, float, list, tuple)


def _compare(
    situation: Situation, scope: Scope, left: Expression, symbol: str, right: Expression, want: bool
) -> None:
    if left.kind == "attribute" and left.name == "hour" and left.operands[0].callee == "now":
        _at_an_hour(situation, symbol, right.value.only, want)
        return
    measure, other = _measure(situation, scope, left), _measure(situation, scope, right)
    if other and not measure:
        left, right, measure, other = right, left, other, None
        symbol = MIRRORED.get(symbol, symbol)
    if not measure:
        return
    options = _options(right, may_be_many=symbol in ("in", "not in"))
    if other:
        held = _pinned(situation, other.reading)
        number = as_number(held)
        options = [held if number is None else number * other.scale + other.offset] * bool(held)
    if symbol not in MIRRORED:
        if measure[1:] == (1, 0):
            situation.one_of(measure.reading, options, want == (symbol in ("==", "in")))
    elif options and (number := as_number(options[0])) is not None:
        edge = (number - measure.offset) / measure.scale
        is_above = symbol.startswith(">") == (measure.scale > 0)
        is_strict = len(symbol) == 1
        # `>=` holds wherever `<` does not, and that is a range without its end.
        bounds = (edge, None) if is_above == is_strict else (None, edge)
        situation.within(measure.reading, bounds, want == is_strict)


def _at_an_hour(situation: Situation, symbol: str, limit: Any, want: bool) -> None:
    if isinstance(limit, int) and symbol in _ORDERS:
        hours = (situation.moment.hour, limit, limit + 1, limit - 1)
        fitting = [h for h in hours if 0 <= h < 24 and _ORDERS[symbol](h, limit) == want]
        if fitting and fitting[0] != situation.moment.hour:
            situation.clashes += situation.is_timed
            situation.at(time(fitting[0], 30))


_ORDERS = {"<": lt, "<=": le, ">": gt, ">=": ge, "==": eq, "!=": ne}


def _pinned(situation: Situation, reading: Reading) -> Any:
    """Its value, which is an ordinary one unless something has been asked of it."""
    is_state = not reading.attribute
    situation.put(reading, situation.guesses.usual(reading.entity) if is_state else _ORDINARY)
    held = situation.current(reading)
    return situation.guesses.attribute(*reading) if held is None and not is_state else held


def _free(situation: Situation, scope: Scope, expression: Expression) -> Reading | None:
    return situation.reading_at(_path(situation, scope, expression)) if situation.free else None


def _path(situation: Situation, scope: Scope, expression: Expression) -> Path | None:
    """Through the variables that stand for a part of another."""
    if expression.kind != "variable":
        key = key_of(expression)
        holder = None if key is None else _path(situation, scope, expression.operands[0])
        return (*holder, key) if holder and key is not None else None
    if definition := _definition(expression):
        return _path(situation, scope, definition)
    there, outputs = _outputs(situation, scope, expression)
    if len(outputs) == 1 and (path := _path(situation, there, outputs[0])):
        return path
    return (expression.name,) if expression.origin != "template" else None


def _measure(
    situation: Situation, scope: Scope, expression: Expression, depth: int = 20
) -> _Measure | None:
    if reading := _free(situation, scope, expression):
        return _Measure(reading)
    there, outputs = _outputs(situation, scope, expression)
    if depth and len(outputs) == 1 and (found := _measure(situation, there, outputs[0], depth - 1)):
        return found
    if sources := expression.value.sources:
        return _Measure(_likeliest(situation, sources))
    operands = expression.operands
    inner = operands[0] if operands and expression.callee in _KEEP_THE_NUMBER else None
    if depth and (inner := inner or _definition(expression)):
        return _measure(situation, scope, inner, depth - 1)
    if not depth or expression.kind not in _ARITHMETIC:
        return None
    left, right = (_measure(situation, scope, one, depth // 2) for one in operands)
    numbers = [as_number(one.value.only) for one in operands]
    if left and right:  # one of two readings stays where it is
        held = as_number(_pinned(situation, right.reading))
        is_apart = held is not None and left.reading != right.reading
        numbers[1] = (held or 0) * right.scale + right.offset if is_apart else None
    if left and numbers[1] is not None and (numbers[1] or expression.kind in ("+", "-")):
        return _ARITHMETIC[expression.kind](left, numbers[1])
    if right and numbers[0] and expression.kind != "/":
        if expression.kind == "-":
            return _Measure(right.reading, -right.scale, numbers[0] - right.offset)
        return _ARITHMETIC[expression.kind](right, numbers[0])
    return None


_ARITHMETIC: dict[str, Callable[[_Measure, float], _Measure]] = {
    "+": lambda m, number: m._replace(offset=m.offset + number),
    "-": lambda m, number: m._replace(offset=m.offset - number),
    "*": lambda m, number: _Measure(m.reading, m.scale * number, m.offset * number),
    "/": lambda m, number: _Measure(m.reading, m.scale / number, m.offset / number),
}


def _likeliest(situation: Situation, readings: list[Reading]) -> Reading:
    """The one of the entity that fires the trigger, if there is a choice."""
    watched = situation.guesses.wiring.targets(situation.trigger) if situation.trigger else []
    fired = watched[situation.which :][:1]
    return next((reading for reading in readings if reading.entity in fired), readings[0])
