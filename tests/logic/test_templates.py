"""The template reader, on the cases that rules hang on."""

import pytest

from hassay.logic.templates import Reading, Type, analyse, read_template


def found(template, source):
    return next(e for e in template.expressions if template.source(e) == source)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("{{ states('sensor.a') | float * 2 }}", "<a number>"),
        ("{{ states('sensor.a') | float('n/a') }}", "<a number | 'n/a'>"),
        ("{{ 255 if is_state('sun.sun', 'x') else 50 }}", "<255 | 50>"),
        ("{% if x %}\n Empty\n{% else %}\n Lived in\n{% endif %}", "<'Empty' | 'Lived in'>"),
        ("{% if x %}1{% endif %}", "<1 | ''>"),
        ("{{ now() }}", "<text>"),
        ("{{ states('sensor.a') == true }}", "<False>"),
        ("{{ states('sensor.a') == 'x' or 'done' }}", "<True | 'done'>"),
        ("{% set n = 0 %}{% for x in y %}{% set n = n + 1 %}{% endfor %}{{ n }}", "<0>"),
        ("{% set n = namespace(v=0) %}{% set n.v = 1 %}{{ n.v }}", "<anything>"),
        ("{{ '007' }}", "<'007'>"),
        ("Power {{ x }}", "<text>"),
    ],
)
def test_values(text, value):
    assert repr(read_template(text).value) == value


@pytest.mark.parametrize(
    ("source", "clash"),
    [
        ("states('sensor.a') > 3000", (Type.TEXT, Type.NUMBER)),
        ("now() - strptime(x, '%H:%M')", (Type.DATETIME, Type.NAIVE_DATETIME)),
        ("now().timestamp + 1", (Type.METHOD, Type.NUMBER)),
        ("now().nothing.more", (Type.UNDEFINED,)),
    ],
)
def test_an_expression_that_always_raises_says_why(source, clash):
    template = read_template(f"Before\n  {{{{- ({source}) | string }}}}")
    expression = found(template, source)
    assert (expression.clashes, expression.value.options) == ([clash], ())
    assert not template.value.options


def test_an_expression_knows_its_guards_and_what_it_was_read_from():
    template = read_template(
        "{% set t = state_attr('climate.a', 'temperature') %}"
        "{% if false %}{{ 1 }}{% elif t is none %}{% else %}{{ 10 < t | float < 20 }}{% endif %}"
    )
    assert not found(template, "1").is_reached
    reading = found(template, "t | float")
    assert reading.value.sources == [Reading("climate.a", "temperature")]
    guards = [(template.source(test), outcome) for test, outcome in reading.guards]
    assert guards == [("false", False), ("t is none", False)]
    assert [part.kind for part in found(template, "10 < t | float < 20").operands] == ["<", "<"]


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        (
            "{% for r in ['a', 'b'] %}{{ states('fan.' ~ r) }}{% endfor %}",
            "entity fan.a,entity fan.b",
        ),
        ("{{ ['fan.a'] | select('is_state', 'on') | list }}", "entity fan.a"),
        ("{{ states.fan.a.attributes['speed'] }}", "attribute fan.a speed,entity fan.a"),
        ("{{ [states.fan.a] | map(attribute='attributes.x') }}", "attribute fan.a x,entity fan.a"),
        ("{{ area_entities('Hall') }}", "area Hall,registry"),
        ("{{ states.fan | count }}", "domain fan"),
        ("{{ states | count }}", "everything"),
        ("{{ expand('group.a') }}", "entity group.a,members group.a"),
        ("{{ today_at('7:00') }}", "time"),
        ("{{ 'states | now()' }}{# states.fan.a #}", ""),
        ("{% macro now() %}{% endmacro %}{{ now() }}", ""),
    ],
)
def test_reads(text, reads):
    each = {
        " ".join(filter(None, (r.kind, r.name, r.attribute))) for r in read_template(text).reads
    }
    assert ",".join(sorted(each - {"attribute"})) == reads


def test_a_name_means_what_it_is_bound_to_where_it_is_used():
    text = (
        "{% for item in ['light.hall'] %}{{ states(item) }}{% endfor %}"
        "{% for item in ['hall'] %}{{ area_entities(item) | count }}{% endfor %}{{ states(item) }}"
    )
    analysis = analyse(text)
    certain = [name[:2] for name in analysis["names"] if name[2]]
    assert certain == [("entity", "light.hall"), ("area", "hall")]
    assert analysis["variables"] == ["item"]


@pytest.mark.parametrize(
    "text",
    [
        "{% set a = 'xx' %}" + "{% set a = a ~ a %}" * 200 + "{{ a }}",
        "{% set a = [1] %}" + "{% set a = [a, a] %}" * 200 + "{{ a }}",
        "{% set a = 9 %}" + "{% set a = a * a %}" * 200 + "{{ a }}",
        "{{ 9 ** (9 ** 99) }}{{ 'x' * 10 ** 12 }}{{ '%999999999999s' % 1 }}",
        "{% if a %}1{% else %}2{% endif %}" * 200,
    ],
)
def test_a_value_that_grows_without_bound_is_not_worked_out(text):
    template = read_template(text)
    assert (template.error, template.value.is_finite) == (None, False)


def test_a_template_that_cannot_be_read_gives_its_line():
    assert read_template("a\n{{ 1 }}\n{{ 1 + }}").error[0] == 3
    assert "nested too deeply" in read_template("{{" + "(" * 999 + "1" + ")" * 999 + "}}").error[1]
