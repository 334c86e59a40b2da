"""Random templates: what the reader says of each, against what Jinja does with it."""

from random import Random

import jinja2
import pytest
from jinja2 import meta, nodes
from logic_support import JINJA, NAMES, allows, statements

from hassay.logic.templates import read_template
from hassay.logic.templates.values import UNDEFINED, constant

TEXTS = [statements(Random(seed)) for seed in range(300)]
GIVEN = (0, 3, "x", "", None, True, [1, "x"], {"k": 2})


def render(compiled, variables):
    try:
        return compiled.render(variables).strip()
    except (TypeError, ArithmeticError, ValueError, AttributeError, jinja2.UndefinedError):
        return None


@pytest.mark.filterwarnings("ignore::SyntaxWarning")  # Python's, on code such as `1[0]`
def test_what_is_rendered_is_among_the_values_and_hangs_on_no_other_variable():
    exact = raising = 0
    for seed, text in enumerate(TEXTS):
        chance = Random(seed)
        given = {name: chance.choice(GIVEN) for name in NAMES if chance.random() < 0.8}
        compiled = JINJA.from_string(text)
        known = read_template(
            text, lambda n, given=given: constant(given[n]) if n in given else UNDEFINED
        )
        unknown = read_template(text)
        if (real := render(compiled, given)) is None:
            raising += not known.rendered.options
            continue
        assert allows(known.rendered, real), (text, given)
        assert allows(unknown.rendered, real), (text, given)
        exact += known.rendered.only == real
        used = {variable.name for variable in unknown.variables}
        assert render(compiled, {n: v for n, v in given.items() if n in used}) == real, text
    assert exact > len(TEXTS) / 4  # "anything" would pass the rest
    assert raising > len(TEXTS) / 20


def test_the_variables_from_outside_are_those_that_jinja_looks_up():
    for text in TEXTS:
        tree = JINJA.parse(text)
        theirs = meta.find_undeclared_variables(tree)
        ours = {variable.name for variable in read_template(text).variables}
        # Jinja also looks up a name that only some branches set, whether or not it is then used.
        assigned = {name.name for name in tree.find_all(nodes.Name) if name.ctx == "store"}
        assert ours - assigned == theirs - assigned - {"m"}, text


def test_the_text_at_an_expressions_place_is_that_expression():
    def shape(expression):
        inner = [*expression.operands, *expression.keywords.values()]
        own = expression.value.only if expression.kind == "constant" else expression.name
        return expression.kind, own, list(map(shape, inner))

    count = 0
    for text in TEXTS[:100]:
        template = read_template(text)
        for expression in template.expressions:
            if expression.kind == "text":
                assert template.source(expression) == expression.name, text
            elif expression.kind == "test" and "is not" in template.source(expression)[-12:]:
                continue  # the test within `x is not none`
            elif expression.kind not in ("output", "slice", "macro"):
                alone = read_template(f"{{{{ ({template.source(expression)}) }}}}")
                assert not alone.error, (text, expression)
                assert shape(alone.outputs[0].operands[0]) == shape(expression), text
                count += 1
    assert count > 1000
