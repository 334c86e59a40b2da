"""Random templates and scripts: what the model says of each, against what Home Assistant does."""

import ast
from itertools import count
from random import Random

import pytest
from logic_support import (
    JINJA_FORMS,
    LITERALS,
    NAMES,
    allows,
    ask_home_assistant,
    expression,
    node_of,
    script,
)

from hassay.logic.graph import DependencyGraph
from hassay.logic.literals import clock_of, seconds_in
from hassay.logic.steps import FireEvent
from hassay.logic.templates import Type, analyse, read_template
from support import VERSIONS

STATES = {
    "sensor.power": ("20.5", {"unit": "W"}),
    "sensor.word": ("washing", {}),
    "sensor.gone": ("unavailable", {}),
    "light.hall": ("on", {"brightness": 80, "effects": ["x"]}),
}
READINGS = (
    *(f"states('{name}')" for name in STATES),
    *("states.light.hall", "states['sensor.power'].state", "states.light.hall.attributes.effects"),
    *("state_attr('light.hall', 'brightness')", "is_state('light.hall', 'on')", "states.sensor"),
    *("states.light.hall.last_changed", "states('sensor.' ~ 'word')", "'sensor.gone' | has_value"),
    *("now()", "today_at('07:00')", "timedelta(minutes=5)", "now().date()", "now().time()"),
    *("strptime('2026-01-02', '%Y-%m-%d')", "'2026-01-02 03:04'", "now().timestamp"),
)
FORMS = (
    *JINJA_FORMS,
    *(
        f"X | {name}"
        for name in ["float", "int", "round(1)", "bool", "as_datetime", "as_local", "as_timestamp"]
    ),
    *(
        f"X | {name}"
        for name in ["is_number", "as_timedelta", "timestamp_local", "to_json", "count"]
    ),
    *("X | float(X)", "int(X, default=X)", "X | round(0, 'floor', X)", "iif(X, X, X)", "iif(X)"),
    *("as_datetime(X, X)", "X | multiply(2, X)", "X | bool(X)", "X.hour", "X.state", "X.days"),
    *("X.strftime('%H')", "X.total_seconds()", "X.replace(tzinfo=none)", "X | map('string')"),
    *("X | timestamp_custom('%H', true, X)", "sqrt(X, X)", "X | slugify", "X | sort", "X | last"),
)
WRAPPINGS = ("{{ X }}",) * 4 + (
    " {{ X }}\n",
    "Now {{ X }}",
    "{{ X }} W",
    "{{ X }}{{ 1 }}",
    "[{{ X }}]",
)
TEMPLATES = [
    chance.choice(WRAPPINGS).replace(
        "X", expression(chance, (*READINGS, *LITERALS), FORMS, 1 + n % 2)
    )
    for n, chance in enumerate(map(Random, range(600)))
]
DURATIONS = [
    *(5, 1.5, "90", "-5", "1:30", "01:02:03", "-00:10", "+0:0:1.5", "100:00:00", "1:2:3:4", "soon"),
    *({"minutes": 5}, {"days": 1, "hours": "2", "milliseconds": 500}, {"weeks": 1}, {}, "1:x"),
]
CLOCKS = ["07:00", "7:5", "23:59:59", "24:00", "12:60", "12", "noon", "00:00:00"]


def steps(chance, numbers, depth=3):
    def condition(depth=2):
        holds = chance.random() < 0.6
        state = {"condition": "state", "entity_id": "light.hall", "state": "on" if holds else "off"}
        forms = [
            state,
            state | {"enabled": False},
            {
                "condition": "numeric_state",
                "entity_id": "sensor.power",
                "above": 0 if holds else 99,
            },
            {"condition": "template", "value_template": f"{{{{ {holds} }}}}"},
        ]
        if not depth or chance.random() < 0.5:
            return chance.choice(forms)
        word, inner = chance.choice(("and", "or", "not")), conditions(depth - 1)
        return chance.choice(
            [{word: inner}, {"condition": word, "conditions": inner}, {"condition": inner}]
        )

    def conditions(depth=2):
        listed = [condition(depth) for _ in range(chance.randint(1, 2))]
        return chance.choice([listed, listed, [*listed, "{{ is_state('light.hall', 'on') }}"]])

    def block():
        return steps(chance, numbers, depth - 1)

    def seen():
        shown = {name: f"{{{{ {name} | default('unset') }}}}" for name in NAMES}
        shown["repeat"] = "{{ repeat | list if repeat is defined else 'unset' }}"
        shown["wait"] = "{{ wait | list if wait is defined else 'unset' }}"
        return {"event": "seen", "event_data": {"number": next(numbers), **shown}}

    def assignment():
        value = chance.choice([next(numbers), f"{{{{ {chance.choice(NAMES)} | default(0) + 1 }}}}"])
        return {"variables": {chance.choice(NAMES): value}, "enabled": chance.random() < 0.9}

    forms = [seen, seen, seen, assignment, assignment, assignment, condition]
    forms += [lambda: {"wait_template": "{{ true }}"}]
    forms += [
        lambda: {"if": conditions(), "then": block()},
        lambda: {"if": "{{ is_state('light.hall', 'off') }}", "then": block(), "else": block()},
        lambda: {
            "choose": [{"conditions": conditions(), "sequence": block()} for _ in "12"],
            "default": block(),
        },
        lambda: {"choose": {"conditions": conditions(), "sequence": block()}},
        lambda: {"repeat": {"count": chance.randint(0, 2), "sequence": block()}},
        lambda: {"repeat": {"for_each": [1, 2], "sequence": block()}},
        lambda: {"repeat": {"while": [condition(), "{{ repeat.index < 3 }}"], "sequence": block()}},
        lambda: {"repeat": {"until": "{{ repeat.index > 1 }}", "sequence": block()}},
        lambda: {"parallel": [{"sequence": block()}, assignment(), seen()]},
        lambda: {"sequence": block()},
        lambda: {"if": conditions(), "then": [{"stop": "done"}]},
    ] * bool(depth)
    return [chance.choice(forms)() for _ in range(chance.randint(1, 3))] + [seen()]


SCRIPTS = [steps(Random(seed), count(100), 2) for seed in range(30)]


@pytest.fixture(scope="module", params=VERSIONS)
def answers(request):
    questions = {
        "templates": TEMPLATES,
        "scripts": SCRIPTS,
        "durations": DURATIONS,
        "clocks": CLOCKS,
    }
    return ask_home_assistant(request.param, states=STATES, **questions)


def test_a_templates_result_is_among_its_values(answers):
    typed = raising = 0
    for text, answer in zip(TEMPLATES, answers["templates"], strict=True):
        value = read_template(text).value
        if answer["raised"]:
            raising += not value.options
        else:
            assert allows(value, ast.literal_eval(answer["result"])), (text, answer["result"])
            typed += Type.ANY not in value.types
    assert typed > len(TEMPLATES) / 3  # "anything" would pass the rest
    assert raising > len(TEMPLATES) / 30


def test_a_template_reads_what_home_assistant_sees_it_read(answers):
    for text, answer in zip(TEMPLATES, answers["templates"], strict=True):
        reads = set(analyse(text)["reads"])
        domains = {name for kind, name in reads if kind == "domain"}
        assert set(answer["domains"]) <= domains, text
        for entity in answer["entities"]:
            assert ("entity", entity) in reads or entity.partition(".")[0] in domains, text
        assert not answer["time"] or ("time", "") in reads, text
    assert {entity for answer in answers["templates"] for entity in answer["entities"]} >= {*STATES}


def test_durations_and_clock_times(answers):
    assert [seconds_in(node_of(value)) for value in DURATIONS] == answers["durations"]
    assert [clock and clock.isoformat() for clock in map(clock_of, CLOCKS)] == answers["clocks"]


def test_each_path_of_a_trace_is_a_parts_and_its_guards_came_out_as_they_say(answers):
    checked = 0
    for sequence, answer in zip(SCRIPTS, answers["scripts"], strict=True):
        routine = script(*sequence)
        parts = {part.path: part for part in routine.every_part()}
        outcomes = {
            path: {(result or {}).get("result") for result in results}
            for path, results in answer["paths"].items()
        }
        for path in outcomes.keys() - parts.keys():
            # Home Assistant also traces each option as a whole, and each entity of a condition.
            assert path.endswith(("/if", "/repeat")) or path.split("/")[-2] in (
                "choose",
                "entity_id",
            ), path
        for part in (parts[path] for path in outcomes.keys() & parts.keys()):
            for guard in part.guards:
                assert any(guard.holds in outcomes.get(c.path, ()) for c in guard.conditions), part
                checked += 1
            if part.role == "condition" and part.enabled and part.truth is not None:
                assert outcomes[part.path] == {part.truth}, part
    assert checked > 100


def test_each_variable_is_among_the_values_that_its_scope_gives(answers):
    exact = total = 0
    for sequence, answer in zip(SCRIPTS, answers["scripts"], strict=True):
        steps = {
            step.node["event_data"]["number"].value: step
            for step in script(*sequence).find(FireEvent)
        }
        for seen in answer["seen"]:
            scope = steps[seen["number"]].scope
            for name in (*NAMES, "repeat", "wait"):
                value, real = scope.value(name), seen[name]
                if real == "unset":
                    assert value is None or Type.UNDEFINED in value.types, (sequence, seen, name)
                elif name in NAMES:
                    assert allows(value, real), (sequence, seen, name)
                    exact, total = exact + (value.only == real), total + 1
                else:
                    assert any(
                        o.type is Type.ANY or {*real} == {*(o.fields or ())} for o in value.options
                    )
    assert exact > total / 5


def test_the_graph_has_the_entities_that_home_assistant_lists_for_a_script(answers):
    for sequence, answer in zip(SCRIPTS, answers["scripts"], strict=True):
        routine = script(*sequence)
        graph = DependencyGraph([routine], {}, STATES, {}, {}, lambda node: analyse(node.text))
        assert (
            set(answer["entities"])
            <= set(graph.named_in(routine.body))
            <= {"light.hall", "sensor.power"}
        )
    assert any(answer["entities"] for answer in answers["scripts"])
