"""The solver, and the reading of templates as formulas, against trying every value."""

import random
from datetime import datetime
from itertools import product

import jinja2
import pytest

from hassay.logic.reasoning import ExpressionFormulas, Moment, formulas
from hassay.logic.reasoning.formulas import All, Either, Not, Quantity, conflict, satisfiable
from hassay.logic.scopes import Scope
from hassay.logic.templates import read_template

A, B, DAY = Quantity("a"), Quantity("b"), Quantity("day", (0, 6))
NUMBERS = [half / 2 for half in range(-1, 8)]
ANY_STATE = [*NUMBERS, "on", "off", "1", "something else"]
WORLDS = [dict(zip((A, B, DAY), v, strict=True)) for v in product(ANY_STATE, ANY_STATE, range(7))]


def any_formula(chance, depth):
    if depth == 0 or chance.random() < 0.2:
        quantity = chance.choice((A, B, DAY))
        if chance.random() < 0.5:
            return formulas.between(quantity, *(chance.choice((None, 0, 1, 2, 3)) for _ in "ab"))
        words = range(8) if quantity is DAY else ("on", "off", "1")
        return formulas.one_of(quantity, chance.sample(words, chance.randint(1, 2)))
    kind = chance.choice((All, All, Either, Not))
    parts = [any_formula(chance, depth - 1) for _ in range(chance.randint(2, 3))]
    return Not(parts[0]) if kind is Not else kind(parts)


def holds(formula, world):
    if isinstance(formula, formulas.Test):
        return formula.holds(world[formula.quantity])
    each = (holds(part, world) for part in formula.parts)
    return {All: all, Either: any, Not: lambda one: not next(one)}[type(formula)](each)


def is_ever_true(*parts):
    return any(holds(All(parts), world) for world in WORLDS)


def test_the_solver_agrees_with_trying_every_value():
    chance = random.Random(15)
    made = [any_formula(chance, 3) for _ in range(400)]
    expected = list(map(is_ever_true, made))
    assert list(map(satisfiable, made)) == expected
    assert 80 < sum(expected) < 320


def test_a_conflict_names_no_more_than_it_needs():
    chance, found = random.Random(16), 0
    for _ in range(100):
        formula, *others = (any_formula(chance, 1) for _ in range(4))
        if (positions := conflict(formula, others)) is not None:
            found += bool(positions)
            needed = [others[position] for position in positions]
            assert not is_ever_true(formula, *needed)
            assert all(is_ever_true(formula, *(n for n in needed if n is not s)) for s in needed)
    assert found > 15


def test_a_formula_too_hard_to_settle_is_taken_to_be_satisfiable():
    def pigeons(count):
        holes = [Quantity(n, (0, count - 1)) for n in range(count - 1)]
        return All(Either(formulas.one_of(hole, [n]) for hole in holes) for n in range(count))

    assert not satisfiable(pigeons(5))
    assert satisfiable(pigeons(12))


def converted(kind):
    def convert(value, default):
        try:
            return kind(float(value))
        except ValueError:
            return default

    return convert


@pytest.mark.parametrize(
    ("subjects", "constants", "worlds"),
    [
        (
            ["states('a.b') | int(0)", "states('a.b') | float(2)"],
            [-1, 0, 1, 1.5, 2],
            [(str(n / 4), 0) for n in range(-10, 14)] + [("unavailable", 0)],
        ),
        (["now().hour"], [0, 6, 22, 23, 24], [("", hour * 60) for hour in range(24)]),
        (
            ["now().strftime('%H:%M')"],
            ["06:00", "06:01", "22:30"],
            [("", minute) for minute in (0, 359, 360, 361, 362, 1349, 1350, 1351)],
        ),
    ],
)
def test_templates_are_read_as_jinja_runs_them(subjects, constants, worlds):
    chance, jinja, seen = random.Random(17), jinja2.Environment(), set()
    jinja.filters |= {"int": converted(int), "float": converted(float)}

    def any_test(depth):
        if depth:
            word, negation = chance.choice(("and", "and", "or")), chance.choice(("", "", "not "))
            return f"{negation}({any_test(depth - 1)} {word} {any_test(depth - 1)})"
        sides = chance.sample([chance.choice(subjects), repr(chance.choice(constants))], 2)
        return f" {chance.choice(('<', '<=', '>', '>=', '==', '!='))} ".join(sides)

    for _ in range(120):
        text = any_test(2)
        run = jinja.compile_expression(text)
        expected = any(
            run(states=lambda _, s=state: s, now=lambda m=at: datetime(2026, 1, 1, *divmod(m, 60)))
            for state, at in worlds
        )
        formula = ExpressionFormulas(read_template(f"{{{{ {text} }}}}"), Scope(), Moment()).whole()
        assert satisfiable(formula) == expected, text
        seen.add(expected)
    assert seen == {True, False}
