"""The rules on templates: each case of templates.txt, and what needs a home of its own."""

import random
import re
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from logic_support import JINJA, JINJA_FORMS, LITERALS, ask_home_assistant, expression

from hassay.project.project import Project
from hassay.rules.analysis import running
from hassay.rules.registry import built_in_rules
from support import LATEST, findings, places, small_home, write

FOLDERS = ("jinja", "names", "outages", "types")
RULES = {
    r.id
    for r in built_in_rules().values()
    if r.check and r.check.__module__.split(".")[2] in FOLDERS
}
KETTLE = {"trigger": "state", "entity_id": "switch.kettle", "id": "kettle"}
MORNING = {"trigger": "time", "at": "07:00:00", "id": "morning"}
FROM_KETTLE = {"condition": "trigger", "id": "kettle"}
VARIABLES = {
    "began": "{{ now() }}",
    "stamp": "{{ now().timestamp() }}",
    "last_run": "{{ state_attr('script.lock_up', 'last_triggered') }}",
    "source": "sensor.house_power",
    "raw": "{{ states('sensor.house_power') }}",
    "watts": "{{ states('sensor.house_power') | float(0) }}",
    "motion": "{{ states('binary_sensor.hall_motion') }}",
    "lower_case": "{% if now().hour > 22 %}true{% else %}false{% endif %}",
    "room_name": "Hall",
}
BLUEPRINT = """\
blueprint: {name: It, domain: automation, input: {source: {}, threshold: {default: 5}}}
variables: {source: !input source}
triggers: [{trigger: state, entity_id: switch.kettle}]
actions: [{delay: 1}]
"""


def read_cases():
    cases, expected = [], None
    for line in Path(__file__).with_name("templates.txt").read_text().splitlines():
        if heading := re.fullmatch(r"\[(.*)\]", line):
            expected = [] if heading[1] == "clean" else [tuple(heading[1].split())]
        elif line and not line.startswith("#"):
            cases.append((*line.split(": ", 1), expected))
    return cases


CASES = read_cases()


def say(text):
    return {"action": "notify.mobile_app_phone", "data": {"message": text}}


def files_for(name, place, text):
    def automation(*actions, triggers=(KETTLE,), **more):
        whole = {"id": name, "alias": name, "triggers": [*triggers], **more}
        return {"automation": [whole | {"actions": [*actions] or [{"delay": 1}]}]}

    def sensor(**keys):
        entry = {"name": name, "unique_id": name, "unit_of_measurement": "W", "state": "{{ 1 }}"}
        return {"template": [{"sensor": [entry | keys]}]}

    text = text.replace("SELF", name)
    numeric = {"trigger": "numeric_state", "entity_id": "climate.lounge", "above": 1}
    used = {"path": f"{name}.yaml", "input": {"source": "sensor.house_power"}}
    package = {
        "condition": automation(conditions=text),
        "message": automation({"variables": VARIABLES}, say(text)),
        "variable": automation(variables={"first": text, "further_on": 1}),
        "trigger": automation(
            triggers=[{"trigger": "template", "value_template": text}],
            trigger_variables={"early": 5},
            variables={"limit": 5},
        ),
        "numeric": automation(triggers=[numeric | {"value_template": text}]),
        "wait": automation({"wait_template": text}),
        "timed": automation(say(text), triggers=[MORNING]),
        "event": automation(say(text), triggers=[{"trigger": "event", "event_type": "it"}]),
        "webhook": automation(say(text), triggers=[{"trigger": "webhook", "webhook_id": name}]),
        "either": automation(say(text), triggers=[MORNING, KETTLE]),
        "then": automation({"if": [FROM_KETTLE], "then": [say(text)]}, triggers=[MORNING, KETTLE]),
        "else": automation(
            {"if": [FROM_KETTLE], "then": [{"delay": 1}], "else": [say(text)]},
            triggers=[MORNING, KETTLE],
        ),
        "counted": automation({"repeat": {"count": 2, "sequence": [say(text)]}}),
        "waited": automation({"wait_template": "{{ now().hour > 5 }}"}, say(text)),
        "timeout": automation({"wait_for_trigger": [KETTLE], "timeout": 60}, say(text)),
        "script": {"script": {name: {"fields": {"words": {}}, "sequence": [say(text)]}}},
        "sensor": sensor(state=text),
        "attribute": sensor(attributes={"more": text}),
        "availability": sensor(availability=text),
        "guarded": sensor(state=text, availability="{{ has_value('sensor.house_power') }}"),
        "half guarded": sensor(
            state=text, availability="{{ states('sensor.house_power') != 'unavailable' }}"
        ),
        "mqtt": {"mqtt": {"sensor": [{"name": name, "state_topic": "a", "value_template": text}]}},
        "blueprint": {"automation": [{"id": name, "alias": name, "use_blueprint": used}]},
        "macro": None,
    }[place]
    if place == "blueprint":
        yield f"blueprints/automation/{name}.yaml", BLUEPRINT + yaml.dump({"conditions": text})
    if package:
        yield f"packages/{name}.yaml", yaml.dump(package, sort_keys=False, width=1000)
    else:
        yield f"custom_templates/{name}.jinja", text


def found_in(home):
    return [finding for finding in findings(home) if finding.rule in RULES]


def without_snapshot(home):
    (home / "tests/fixtures/snapshot.json").unlink()
    return home


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """By the case's number: with the snapshot, and without."""
    each = (files_for(f"case_{n}", place, text) for n, (place, text, _) in enumerate(CASES))
    home = small_home(tmp_path_factory.mktemp("home"), [file for files in each for file in files])
    both = defaultdict(list), defaultdict(list)
    for by_case in both:
        for finding in found_in(home if by_case is both[0] else without_snapshot(home)):
            by_case[int(re.search(r"\d+", finding.file)[0])].append(
                (finding.rule, finding.severity)
            )
    return both


@pytest.mark.parametrize("number", range(len(CASES)), ids=[": ".join(case[:2]) for case in CASES])
def test_each_case_gives_its_one_finding(number, verdicts):
    expected = CASES[number][2]
    assert verdicts[0][number] == expected
    assert verdicts[1][number] in (expected, [])  # less is known with no snapshot


def test_errors_need_no_snapshot(verdicts):
    errors = [n for n, case in enumerate(CASES) if case[2] and case[2][0][1] == "error"]
    missed = [CASES[number][1] for number in errors if not verdicts[1][number]]
    # Only the snapshot says that this sensor's state has a zone.
    assert missed == [
        "{{ now().replace(tzinfo=none) < states('sensor.sun_next_dawn') | as_datetime }}"
    ]


def test_home_assistant_raises_on_each_error_and_on_no_valid_case():
    unknown = re.compile(
        r"\b(trigger|this|context|began|last_run|watts|raw|source|stamp)\b|last_trig|\{\{ room"
    )
    alone = [
        c for c in CASES if c[0] in ("condition", "message", "sensor") and not unknown.search(c[1])
    ]
    alone = [case for case in alone if not case[2] or case[2][0][1] == "error"]
    dawn = "2026-12-02T07:04:46+00:00"
    states = {
        "sensor.house_power": ["412.0", {}],
        "sensor.tou_rate": ["0.27", {}],
        "sensor.sun_next_dawn": [dawn, {}],
        "sensor.sun_next_dusk": [dawn, {}],
        "input_datetime.alarm": ["2026-12-02 07:00:00", {}],
        "sun.sun": ["above_horizon", {"next_rising": dawn}],
        "light.hall": ["off", {}],
        "climate.lounge": [
            "heat",
            {"temperature": 20, "current_temperature": 19, "hvac_modes": []},
        ],
    }
    texts = [text for _, text, _ in alone]
    answers = ask_home_assistant(
        LATEST, states=states, templates=texts, durations=[], clocks=[], scripts=[]
    )
    raised = {
        text: answer["raised"] for text, answer in zip(texts, answers["templates"], strict=True)
    }
    assert raised == {text: bool(expected) for _, text, expected in alone}
    assert len(alone) > 100


def test_a_misspelt_domain_is_found_with_no_snapshot_and_once_with_one(tmp_path):
    ids = ["binary_sensr.kitchen_leak", "input_bool.holiday", "pyscript.a", "plant.fern", "var.b"]
    trigger = {"trigger": "state", "entity_id": ids}
    package = {"automation": [{"id": "a", "alias": "A", "triggers": [trigger], "actions": []}]}
    home = small_home(tmp_path, {"packages/a.yaml": yaml.dump(package)})
    assert found_in(home) == []
    assert [finding.hint for finding in found_in(without_snapshot(home))] == [
        "did you mean binary_sensor.kitchen_leak?",
        "did you mean input_boolean.holiday?",
    ]


@pytest.mark.parametrize(("used", "reported"), [(1, 1), (3, 0)])
def test_a_home_that_goes_by_unique_ids_has_renamed_its_entities(used, reported, tmp_path):
    sensors = [{"name": f"Name {c}", "unique_id": f"own_{c}", "state": "{{ 1 }}"} for c in "abc"]
    reads = "".join(f"{{{{ states('sensor.own_{c}') }}}}" for c in "abc"[:used])
    package = {"template": [{"sensor": sensors}], "script": {"it": {"sequence": [say(reads)]}}}
    home = without_snapshot(small_home(tmp_path, {"packages/a.yaml": yaml.dump(package)}))
    assert [finding.rule for finding in found_in(home)] == ["unique-id-as-entity-id"] * reported


def test_a_variable_may_come_from_a_caller_that_is_added_later(tmp_path):
    def package(*steps):
        return yaml.dump(
            {
                "automation": [
                    {"id": "a", "alias": "A", "triggers": [KETTLE], "actions": steps and [*steps]}
                ]
            }
        )

    greet = {"script": {"greet": {"alias": "Greet", "sequence": [say("Hello {{ who }}")]}}}
    home = small_home(tmp_path, {"packages/greet.yaml": yaml.dump(greet)})
    assert found_in(home) == []
    write(home, {"packages/a.yaml": package({"action": "script.greet"})})
    assert [place[:2] for place in places(found_in(home))] == [
        ("unset-variable", "packages/greet.yaml")
    ]
    write(home, {"packages/a.yaml": package({"action": "script.greet", "data": {"who": "you"}})})
    assert found_in(home) == []


def test_a_second_run_reads_only_what_has_changed_or_is_faulty(tmp_path):
    home, read = small_home(tmp_path), []

    @running.each_template
    def check(site):
        read.append(site.node.location.file)
        return [site.problem("", "no", "")] * ("faulty" in site.node.text)

    def run(text):
        read.clear()
        write(home, dict(files_for("mine", "condition", text)))
        return len(list(check(Project(home)))), set(read)

    assert run("{{ 1 }}")[1] > {"packages/mine.yaml"}
    assert run("{{ 1 }}") == (0, set())
    assert run("{{ faulty }}") == run("{{ faulty }}") == (1, {"packages/mine.yaml"})


def test_a_verdict_is_not_kept_once_the_entity_that_it_reads_has_changed(tmp_path):
    def sensor(attribute):
        entry = {
            "name": "Tank",
            "unique_id": "t",
            "state": "{{ 1 }}",
            "attributes": {attribute: "a"},
        }
        return {"packages/tank.yaml": yaml.dump({"template": [{"sensor": [entry]}]})}

    reader = dict(files_for("mine", "message", "{{ state_attr('sensor.tank', 'depth') }}"))
    home = small_home(tmp_path, reader | sensor("depth"))
    assert found_in(home) == []
    assert [finding.rule for finding in found_in(write(home, sensor("level")))] == [
        "unknown-attribute"
    ]


@pytest.mark.parametrize(("measure", "reported"), [("temperature", 1), ("last_seen", 0)])
def test_with_no_snapshot_a_sensors_name_says_that_it_is_a_number(measure, reported, tmp_path):
    text = f"{{{{ states('sensor.attic_{measure}') < states('sensor.yard_{measure}') }}}}"
    home = without_snapshot(small_home(tmp_path, files_for("mine", "condition", text)))
    assert [finding.rule for finding in found_in(home)] == ["number-as-text"] * reported


def test_an_imported_macro_gives_text(tmp_path):
    text = "{% from 'sums.jinja' import five %}{{ five() > 1 }}"
    macro = "{% macro made(returns) %}{% do returns(5) %}{% endmacro %}"
    files = {"custom_templates/sums.jinja": macro + "{% set five = made | as_function %}"}
    home = small_home(tmp_path, files | dict(files_for("mine", "condition", text)))
    assert found_in(home) == []
    write(home, {"custom_templates/sums.jinja": "{% macro five() %}5{% endmacro %}"})
    assert [finding.rule for finding in found_in(home)] == ["mismatched-types"]


def test_a_fault_in_a_blueprint_that_nothing_uses_is_a_warning(tmp_path):
    text = BLUEPRINT + yaml.dump({"conditions": "{{ states(source) | float(0) > threshold }}"})
    found = found_in(small_home(tmp_path, {"blueprints/automation/spare.yaml": text}))
    assert [(finding.rule, finding.severity) for finding in found] == [
        ("unset-variable", "warning")
    ]
    assert "threshold: !input threshold" in found[0].hint


def test_a_private_value_is_masked_before_an_expression_is_cut_short(tmp_path):
    secret = "Zq81xK0pLm3vTr55aaBB77ccDD99eeFF"
    text = f"{{{{ states('sensor.house_power') ~ '{secret}' ~ 'and much more after it' > 5 }}}}"
    home = small_home(tmp_path, files_for("mine", "condition", text))
    with (home / "tests/fixtures/ci_secrets.yaml").open("a") as secrets:
        secrets.write(f"\ntoken: {secret}\n")
    write(home, {"secrets.yaml": f"latitude: 51.5\ntoken: {secret}\n"})
    [finding] = found_in(home)
    assert secret[:6] not in finding.message


def random_home(folder, seed, count, leaves, forms, where):
    chance = random.Random(seed)
    texts = [f"{{{{ {expression(chance, leaves, forms, 3)} }}}}" for _ in range(count)]
    each = (files_for(f"case_{n}", chance.choice(where), text) for n, text in enumerate(texts))
    return texts, small_home(folder, [file for files in each for file in files])


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_jinja_raises_on_each_random_expression_that_is_called_an_error(tmp_path):
    forms = [form for form in JINJA_FORMS if not re.search(r"\b(if|and|or)\b|<.*<", form)]
    texts, home = random_home(tmp_path, 1, 150, LITERALS, forms, ["message"])
    errors = [f for f in found_in(home) if f.severity == "error"]
    assert len(errors) > 20
    for finding in errors:
        text = texts[int(re.search(r"\d+", finding.file)[0])]
        with pytest.raises(Exception):  # noqa: B017
            JINJA.from_string(text).render()


def test_no_misuse_of_a_function_trips_a_rule(tmp_path):
    called = """abs as_datetime count default float has_value iif int is_state is_state_attr map max
        range round select selectattr state_attr states sum timestamp_custom"""
    shapes = ("F()", "F(X)", "F(X, X)", "F(X, X, X)", "F(a=X)", "X | F", "X | F(X, X, X)", "X.F(X)")
    forms = [shape.replace("F", name) for name in called.split() for shape in shapes]
    leaves = (*LITERALS, "states('sensor.house_power')", "'light.hall'", "'state'", "'gt'", "now()")
    leaves += ("trigger", "trigger.to_state", "wait", "this.state", "states.light", "now().day")
    where = ["condition", "either", "guarded", "script", "timeout"]
    _, home = random_home(tmp_path, 2, 200, leaves, [*forms, *JINJA_FORMS * 3], where)
    assert len({finding.rule for finding in found_in(home)}) > 5


@pytest.mark.parametrize("step", ["{condition: IT}", "{if: [{condition: IT}], then: [{delay: 1}]}"])
def test_names_are_checked_in_a_template_that_stands_for_the_condition(tmp_path, step):
    step = step.replace("IT", "\"{{ is_state('light.nowhere_at_all', 'on') }}\"")
    home = small_home(tmp_path, {"packages/a.yaml": f"script: {{a: {{sequence: [{step}]}}}}"})
    assert [f.cause for f in findings(home) if f.rule == "unknown-entity"] == [
        "light.nowhere_at_all"
    ]
