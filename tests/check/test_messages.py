"""What the engine's findings say, and where they point."""

import re

import pytest

from hassay.findings.messages import without_python
from support import small_home, write

PYTHON = re.compile(
    r"<\w|Error\b|NoneType|Extension|positional|data\[|\['|Node\w+Class|[A-Z]\w+Class"
)
FAULTY = """
script:
  dim:
    sequence:
      - {action: light.turn_on, data: {brightness_pct: 10}}
      - {action: light.turn_on, entity_id: light.hall, data: {brightness: high}}
      - {action: climate.set_hvac_mode, entity_id: climate.lounge, data: {hvac_mode: warm}}
      - {action: climate.set_temperature, entity_id: climate.lounge}
      - {action: media_player.repeat_set, entity_id: all, data: {repeat: twice}}
template:
  - sensor:
      - {name: A, state: "{{ is_state_attr('light.hall', 'x') }}"}
      - {name: B, state: "{{ none + 1 }}"}
      - {name: C, state: "{{ 'a' > 1 }}"}
      - {name: D, state: "{{ 'a' | float }}"}
      - {name: E, state: "{{ 3 | length }}"}
      - {name: F, state: word, unit_of_measurement: W}
  - sensor: {name: G, state: "1", device_class: money}
"""


def test_messages_hold_no_python(tmp_path, warm, version):
    report = warm.check(small_home(tmp_path, {"packages/a.yaml": FAULTY}), version, tiers=[1, 4])
    said = {finding.line: finding for finding in report.findings}
    assert said.keys() == {5, 6, 7, 8, 9, 12, 13, 14, 15, 16, 17, 18}
    assert [f.message for f in report.findings if PYTHON.search(f.message)] == []
    assert said[5].message == "light.turn_on: the call has no target"
    assert said[5].hint.startswith("add a target")
    assert said[12].message == "is_state_attr() needs a value for 'value'"
    assert said[13].message == "`+` cannot combine none and a whole number"
    assert said[14].message == "`>` cannot compare text and a whole number"
    assert all(without_python(f.message) == f.message for f in report.findings)


@pytest.mark.parametrize(
    "text", ["'list' is not a valid key here", "float got invalid input 'str'"]
)
def test_a_users_word_is_not_taken_for_a_type(text):
    assert without_python(text) == text


def test_a_fault_in_a_blueprint_names_those_that_use_it(tmp_path, warm):
    files = {
        "configuration.yaml": """
        automation:
          - {id: a, alias: Porch, use_blueprint: {path: b.yaml}}
          - {id: b, alias: Shed, use_blueprint: {path: b.yaml}}
        """,
        "blueprints/automation/b.yaml": """
        blueprint: {name: B, domain: automation}
        triggers: {trigger: event, event_type: go}
        actions: [{action: light.turn_on}, {action: script.gone}]
        """,
    }
    found = warm.check(write(tmp_path, files)).findings
    assert [finding.rule for finding in found] == ["invalid-action-data", "undefined-reference"]
    for finding in found:
        assert finding.message.endswith('(in the blueprint used by "Porch", "Shed")')
        assert [(one.file, one.line) for one in finding.related] == [
            ("configuration.yaml", 3),
            ("configuration.yaml", 4),
        ]


def test_it_names_only_those_whose_inputs_bring_the_fault_out(tmp_path, warm):
    files = {
        "configuration.yaml": """
        automation:
          - {id: a, alias: Porch, use_blueprint: {path: b.yaml, input: {n: 0, calls: false}}}
          - {id: b, alias: Shed, use_blueprint: {path: b.yaml, input: {n: 1, calls: true}}}
        """,
        "blueprints/automation/b.yaml": """
        blueprint: {name: B, domain: automation, input: {n: , calls: }}
        variables: {n: !input n}
        triggers: {trigger: homeassistant, event: start}
        actions:
          - delay: "{{ 1 / n }}"
          - {action: script.gone, enabled: !input calls}
        """,
    }
    assert [finding.message for finding in warm.check(write(tmp_path, files)).findings] == [
        'division by zero (in the blueprint used by "Porch")',
        'the action script.gone does not exist (in the blueprint used by "Shed")',
    ]


REPAIRS = """
template:
  - sensor:
      - {name: Watts, state: "1", unit_of_measurement: W}
      - {name: Volts, state: "1", unit_of_measurement: V}
      - {name: Bell, state: "{{ as_timestamp(states('event.doorbell')) }}"}
  - light:
      - {name: New, turn_on: [], turn_off: []}
      - {name: Old, turn_on: [], turn_off: [], temperature: "{{ 200 }}", set_temperature: []}
sensor:
  - {platform: group, name: Sound, type: sum, entities: [sensor.watts]}
  - {platform: group, name: Mixed, type: sum, entities: [sensor.watts, sensor.volts]}
"""


def test_a_repair_issue_and_what_is_set_aside_name_their_own_entities(tmp_path, warm):
    report = warm.check(small_home(tmp_path, {"packages/a.yaml": REPAIRS}), tiers=[4])
    assert [(f.rule, f.line) for f in report.findings] == [
        ("repair-issue", 9),
        ("repair-issue", 12),
    ]
    assert [skip.what.partition(" (")[0] for skip in report.skipped] == [
        "sensor.bell at packages/a.yaml:6"
    ]
