"""Typed parts, their variables and guards, ids, and what a blueprint's inputs switch off."""

from datetime import time

import pytest
from logic_support import automation, script

from hassay.logic.routines import blueprint_routine
from hassay.project.project import Project
from hassay.rules import model
from hassay.rules.model import Type
from support import findings, small_home, write

ON = {"condition": "state", "entity_id": "light.hall", "state": "on"}
CALL = {"action": "light.turn_on"}


def test_every_spelling_gives_the_same_parts():
    def shape(routine):
        return [(type(part), part.path, part.type) for part in routine.walk()]

    template = "{{ is_state('light.hall', 'on') }}"
    long = {"condition": "template", "value_template": template}
    old = automation(
        trigger={"platform": "state", "entity_id": "Light.A, light.b", "to": True, "for": "1:30"},
        condition=[template, {"or": [ON]}, {"condition": [ON]}],
        action=[
            {"service": "light.turn_on", "data_template": {"area_id": "hall"}},
            {"condition": template},
        ],
    )
    new = automation(
        triggers=[
            {
                "triggers": [
                    {
                        "trigger": "state",
                        "entity_id": ["light.a", "light.b"],
                        "to": "on",
                        "for": {"minutes": 90},
                    }
                ]
            }
        ],
        conditions=[long, *({"condition": word, "conditions": [ON]} for word in ("or", "and"))],
        actions=[{"action": "light.turn_on", "target": {"area_id": ["hall"]}}, long],
    )
    assert shape(old) == shape(new)
    for routine in (old, new):
        trigger, call = routine.triggers[0], routine.find(model.Call)[0]
        assert [name.text for name in trigger.target.entities] == ["light.a", "light.b"]
        assert (trigger.to[0].value, trigger.hold.seconds) == ("on", 5400)
        assert (call.name, call.target.places["area"][0].text) == ("light.turn_on", "hall")
        assert {c.template.text for c in routine.find(model.TemplateCondition)} == {template}


def test_times():
    at = ["7:30", {"entity_id": "sensor.alarm", "offset": "-00:05"}]
    patterns = [{"hours": "/12"}, {"minutes": 5}]
    triggers = [
        {"trigger": "time", "at": at},
        *({"trigger": "time_pattern", **p} for p in patterns),
    ]
    fixed, twice, hourly = automation(triggers=triggers).triggers
    assert fixed.at[0].clock == time(7, 30)
    assert (fixed.at[1].entity, fixed.at[1].offset.seconds) == ("sensor.alarm", -300)
    assert [twice.matching(unit) for unit in ("hours", "minutes")] == [[0, 12], [0]]
    assert [len(hourly.matching(unit)) for unit in ("hours", "minutes", "seconds")] == [24, 1, 1]


def test_guards_hold_earlier_options_and_go_stale_when_time_passes():
    options = [{"conditions": [ON], "sequence": []}, {"conditions": [ON], "sequence": [ON, CALL]}]
    routine = automation(
        conditions=[ON, ON | {"enabled": False}], actions=[{"delay": 1}, {"choose": options}]
    )
    guards = routine.find(model.Call)[0].guards
    assert [(guard.conditions[0].path, guard.holds, guard.is_fresh) for guard in guards] == [
        ("condition/0", True, False),
        ("action/1/choose/0/conditions/0", False, True),
        ("action/1/choose/1/conditions/0", True, True),
        ("action/1/choose/1/sequence/0", True, True),
    ]


def test_trigger_is_that_of_the_triggers_that_can_lead_to_a_step():
    say = {"action": "notify.a", "data": {"message": "{{ trigger.to_state.state }}{{ typo }}"}}
    routine = automation(
        triggers=[
            {"trigger": "time", "at": "7:00"},
            {"trigger": "state", "entity_id": "fan.a", "id": "fan"},
        ],
        actions=[{"if": {"condition": "trigger", "id": name}, "then": say} for name in (0, "fan")],
    )
    at_seven, on_a_change = routine.find(model.Call)
    (first,), (second,) = at_seven.templates.values(), on_a_change.templates.values()
    assert not first.value.options
    assert second.outputs[0].operands[0].value.sources == [("fan.a", "")]
    assert [variable.name for variable in on_a_change.scope.unset(second)] == ["typo"]
    assert not on_a_change.scope.is_open


def test_a_later_option_is_not_for_the_triggers_that_an_earlier_one_took():
    triggers = [{"trigger": "event", "event_type": name, "id": name} for name in "abc"]
    first = {"conditions": {"condition": "trigger", "id": "a"}, "sequence": CALL}
    second = {"conditions": [{"condition": "trigger", "id": "b"}, ON], "sequence": CALL}
    actions = [{"choose": [first, second], "default": CALL}, CALL]
    calls = automation(triggers=triggers, actions=actions).find(model.Call)
    assert ["".join(sorted(call.scope.trigger_ids)) for call in calls] == ["a", "b", "bc", "abc"]


def test_a_queued_run_may_wait_after_its_conditions():
    for mode, is_fresh in (("single", True), ("queued", False)):
        (call,) = automation(mode=mode, conditions=ON, actions=CALL).find(model.Call)
        assert call.guards[0].is_fresh is is_fresh


def test_each_variable_of_a_block_sees_those_above_it():
    (step,) = script({"variables": {"a": 1, "b": "{{ a + 1 }}", "c": "{{ b + 1 }}"}}).parts
    assert [template.value.only for template in step.templates.values()] == [2, 3]


def test_a_scripts_variable_gives_way_to_what_its_caller_passes():
    variables = {"given": 1, "own": "{{ now() }}"}
    reply = CALL | {"response_variable": "reply"}
    first, second = script(reply, CALL, fields={"given": {}}, variables=variables).find(model.Call)
    assert first.scope.value("given").types == {Type.NUMBER, Type.ANY}
    assert first.scope.value("own").types == {Type.TEXT}
    assert ("reply" in first.scope, "reply" in second.scope) == (False, True)


def test_a_template_entitys_actions_are_logic_and_see_its_variables(tmp_path):
    switch = {"name": "A", "variables": {"own": 2}, "turn_on": [{"if": ON, "then": CALL}]}
    write(
        tmp_path,
        {"configuration.yaml": {"template": [{"variables": {"shared": 1}, "switch": [switch]}]}},
    )
    (call,) = Project(tmp_path).routines[0].find(model.Call)
    assert call.path == "turn_on/0/then/0"
    assert [call.scope.value(name).only for name in ("shared", "own")] == [1, 2]


def test_ids_survive_an_edit(tmp_path):
    def ids(folder, first, step):
        automations = [
            {"id": "a", "alias": str(step), "actions": step},
            {"alias": "B", "actions": step},
            {"alias": "B", "actions": step},
            {"triggers": {"trigger": "event", "event_type": "c"}, "actions": step},
        ]
        template = [{"sensor": [{"name": "D", "state": str(step)}]}]
        content = {
            "automation": first + automations,
            "script": {"e": {"sequence": step}},
            "template": template,
        }
        return [
            routine.id
            for routine in Project(write(folder, {"configuration.yaml": content})).routines
        ]

    before = ids(tmp_path / "before", [], CALL)
    assert len(set(before)) == 6
    assert ids(tmp_path / "after", [{"id": "new"}], {"delay": 1}) == ["automation:new", *before]


BLUEPRINT = """
blueprint:
  name: Options
  domain: automation
  input:
    helper: {default: ""}
    more: {default: false}
    modes: {default: []}
trigger_variables: {more: !input more}
variables:
  helper: !input helper
  modes: !input modes
  has_helper: "{{ helper | length > 0 }}"
triggers:
  - {trigger: event, event_type: always}
  - {trigger: event, event_type: more, id: more, enabled: !input more}
  - {trigger: event, event_type: most, enabled: "{{ more }}"}
actions:
  - {event: enabled, enabled: !input more}
  - {event: templated, enabled: "{{ 'x' in modes }}"}
  - if: "{{ has_helper and is_state(helper, 'on') }}"
    then: {event: helper}
  - if: {condition: trigger, id: more}
    then: {event: by_trigger}
  - choose: {conditions: "{{ not more }}", sequence: {event: less}}
    default: {event: default}
  - if: "{{ 1 > 2 }}"
    then: {event: never_whatever_the_inputs}
  - {or: ["{{ more }}", {condition: state, entity_id: sun.sun, state: x}]}
  - {event: either}
  - condition: "{{ more }}"
  - {event: last}
"""
ALWAYS = {"always", "never_whatever_the_inputs", "either"}
WITH_ALL = {"more", "most", "enabled", "templated", "helper", "by_trigger", "default", "last"}


def events(routine):
    heard = {trigger.event_types[0].text for trigger in routine.triggers}
    return heard | {step.event_type.text for step in routine.find(model.FireEvent)}


@pytest.mark.parametrize(
    ("inputs", "live"),
    [({}, {"less"}), ({"helper": "fan.a", "more": True, "modes": ["x"]}, WITH_ALL)],
)
def test_inputs_switch_parts_of_a_blueprint_off(tmp_path, inputs, live):
    use = {"use_blueprint": {"path": "b.yaml", "input": inputs}}
    files = {"configuration.yaml": {"automation": [use]}, "blueprints/automation/b.yaml": BLUEPRINT}
    project = Project(write(tmp_path, files))
    assert events(project.routines[0]) == ALWAYS | live
    alone = blueprint_routine(*next(iter(project.configuration.blueprints.items())))
    assert events(alone) == ALWAYS | WITH_ALL | {"less"}


RULES = '''
from hassay.rules import Problem, rule
from hassay.rules.model import NumericCondition, TemplateCondition, Type


@rule("empty-range", tier=2)
def empty_range(project):
    """No number is in the range."""
    for routine in project.routines:
        for condition in routine.find(NumericCondition):
            above, below = condition.above, condition.below
            if above and below and above.number >= below.number:
                yield Problem(below.node, "no number is in this range")


@rule("ordered-text", tier=2)
def ordered_text(project):
    """Text is ordered against a number."""
    for routine in project.routines:
        for condition in routine.find(TemplateCondition):
            for expression in condition.template.expressions:
                if (Type.TEXT, Type.NUMBER) in expression.clashes:
                    source = condition.template.source(expression)
                    yield Problem(condition.template_node, f"{source} raises")
'''
WITH_FAULTS = """
automation:
  - id: a
    alias: A
    triggers: {trigger: event, event_type: a}
    variables: {began: "{{ now() }}", power: "{{ states('sensor.house_power') | int(0) }}"}
    conditions:
      - or:
          - "{{ power > 5 and began > 5 }}"
          - {condition: numeric_state, entity_id: sensor.house_power, above: 9, below: 1}
          - {condition: numeric_state, entity_id: sensor.a, above: 9, below: 1, enabled: no}
    actions: []
"""


def test_a_rule_about_conditions_reads_no_key_and_no_text(tmp_path):
    small_home(tmp_path, {"own.py": RULES, "packages/a.yaml": WITH_FAULTS})
    settings = tmp_path / "hassay.toml"
    settings.write_text(f'rule_files = ["own.py"]\n{settings.read_text()}')
    own = [
        f
        for f in findings(tmp_path, (2,))
        if f.rule
        in (
            "empty-range",
            "ordered-text",
        )
    ]
    assert [(f.line, f.message) for f in own] == [
        (9, "began > 5 raises"),
        (10, "no number is in this range"),
    ]
