"""What counts as changed. No engine runs."""

import pytest
from diff_support import projects

from hassay.client.engines import Engines
from hassay.diff.changes.subjects import Changes
from hassay.diff.changes.version import Version
from hassay.diff.search.evidence import Evidence, has_other_settings

MACROS = "{% macro a() %}«1¦2»{% endmacro %}{% macro b() %}3{% endmacro %}"
MACROS += "{% macro c() %}{{ a() }}{% endmacro %}"


def changes_in(folder, files):
    base, head = projects(folder, files)
    return Changes(Version("base", Engines(base)), Version("head", Engines(head)))


def automation(step="{action: light.turn_on, entity_id: light.a}", condition="[]", more=""):
    trigger = "{trigger: state, entity_id: sensor.a}"
    text = f"{{id: a, triggers: {trigger}, conditions: {condition}, actions: [{step}]{more}}}"
    return {"configuration.yaml": f"automation:\n  - {text}\n"}


@pytest.mark.parametrize(
    "files",
    [
        automation(more=", alias: «One¦Another», description: «a¦b»«¦, mode: single»"),
        automation("{«service¦action»: a.b, «entity_id: light.a¦target: {entity_id: [light.a]}»}"),
        automation("{action: notify.a, «data_template¦data»: {message: '{{«now()¦  now( ) »}}'}}"),
        automation("{delay: «'00:01:30'¦{minutes: 1, seconds: 30}»«¦, alias: Wait»}"),
        automation(condition="«'{{ x }}'¦[{condition: template, value_template: '{{ x }}'}]»"),
        automation(
            condition="{«or¦condition: or, conditions»: {condition: time, after: '7:00«¦:00»'}}"
        ),
        {
            "configuration.yaml": "automation: !include «a¦b».yaml",
            "a.yaml": "- {trigger: {platform: sun, event: sunset}, action: {service: notify.a}}",
            "b.yaml": "- {actions: [{action: notify.a}], triggers: {trigger: sun, event: sunset}}",
        },
        {
            **automation(condition="\"{% from 'm.jinja' import b %}{{ b() }}\""),
            "custom_templates/m.jinja": MACROS,
        },
        {
            "configuration.yaml": "template:\n"
            "- sensor: {name: «A¦B», unique_id: a, state: '{{ 1 }}'}"
        },
    ],
)
def test_a_rewording_is_no_change(tmp_path, files):
    changes = changes_in(tmp_path, files)
    assert (changes.subjects, changes.others()) == ([], [])


@pytest.mark.parametrize(
    "files",
    [
        automation(more="«¦, mode: restart»"),
        automation("{action: light.turn_on«¦, service: light.turn_on»}"),
        automation("{action: notify.a, data: {alias: «a¦b»}}"),
        automation("{action: notify.a, data: {delay: «60¦'00:01:00'»}}"),
        automation("{variables: {«a: 1, b: '{{ a }}'¦b: '{{ a }}', a: 1»}}"),
        automation("{action: notify.a, data: {message: '{{ this.name }}'}}", more=", alias: «a¦b»"),
        {
            **automation(condition="\"{% from 'm.jinja' import c %}{{ c() }}\""),
            "custom_templates/m.jinja": MACROS,
        },
    ],
)
def test_what_only_looks_like_one_is_a_change(tmp_path, files):
    assert len(changes_in(tmp_path, files).subjects) == 1


def template(text):
    return automation(condition=f'"{{{{ {text} }}}}"')


@pytest.mark.parametrize(
    ("files", "is_more"),
    [
        (template("«a > 3¦3 < a»"), False),
        (template("«is_state('fan.a', 'on')¦states('fan.a') == 'on'»"), False),
        (template("«a and b¦b and a»"), False),
        (automation("«{action: a.b}¦{sequence: {action: a.b}}»"), False),
        (template("a or b «or¦and» c"), True),
        (template("«a > b¦b > a»"), True),
        (template("a == 'on' or b == 'off' or c == '«on¦off»'"), True),
        (template("[a, b] | «max¦min»"), True),
        (automation(condition="{condition: time, «after¦before»: '7:00'}"), True),
        (automation(more="«¦, initial_state: false»"), True),
    ],
)
def test_what_is_more_than_a_rewording_is_told_without_a_run(tmp_path, files, is_more):
    changes = changes_in(tmp_path, files)
    (subject,) = changes.subjects
    is_odd = any(Evidence(changes.head).without_effect(subject)) or has_other_settings(subject)
    assert is_odd == is_more


def test_a_change_is_followed_through_entities_and_scripts(tmp_path):
    text = """
    template:
      - sensor:
          - {name: A, state: "{{ «1¦2» }}"}
          - {name: B, state: "{{ states('sensor.a') }}"}
    script:
      inner: {sequence: {condition: state, entity_id: sensor.b, state: "1"}}
      outer: {sequence: {action: script.inner}}
    automation:
      - {alias: Caller, triggers: {trigger: sun, event: sunset}, actions: {action: script.outer}}
      - {alias: Other, triggers: {trigger: sun, event: sunset}, actions: {action: notify.a}}
    rest_command:
      ring: {url: "https://example.invalid/«a¦b»"}
    """
    changes = changes_in(tmp_path, {"configuration.yaml": text})
    assert [subject.name for subject in changes.subjects] == ["sensor.a", "Caller", "inner"]
    assert changes.others() == ["rest_command"]
