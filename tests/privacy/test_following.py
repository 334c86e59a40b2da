"""What templates make of a secret is masked, and the rest of what they write is not."""

import json

from support import outcomes, write

SECRETS = 'short: 739\npin: "4821"\ntoken: Zq7PLANTEDtoken\nphone: "+447700900123"\n'
# A message's template, and how it is shown.
MESSAGES = {
    "{{ t | base64_encode }} {{ p | int }} {{ states('input_text.hidden') }}": "*** *** ***",
    "Use {{ s }} at {{ trigger.event.event_type }}": "Use *** at go",
    "{{ t[:3] }}/{{ s * 3 }}/{{ t | sha256 }}": "***/***/***",
    "{{ 'Key ' ~ t ~ ' it is' }}": "Key *** it is",
    "{% set r = t | reverse %}{% set n = 5 %}{{ r[2:8] }} of {{ n }}": "*** of 5",
    "{% for c in s | string %}{{ c }}-{% endfor %}": "***-***-***-",
    "{% macro m(x) %}{{ x | md5 }}{% endmacro %}in {{ m(t) }}": "in ***",
    "{% filter base64_encode %}a {{ t }}{% endfilter %}": "***",
    "{% from 'a.jinja' import digest %}is {{ digest() }}": "is ***",
    "{{ states('input_text.' ~ 'note')[2:9] | upper }} in {{ now().year }}": "*** in 2026",
    "{{ states.input_text | map(attribute='state') | map('md5') | join }}": "***",
    "{{ trigger.event.data.who }} typed {{ trigger.event.data.code[1:] }}": "Sam typed ***",
    "near {{ state_attr('device_tracker.p', 'breite') | round(3) }}": "near ***",
    "{{ 'right' if s == 739 else 'wrong' }} {{ [1, 2, 3] | random < 4 }}": "right True",
    "Power is {{ states('sensor.power') }} W": "Power is 739 W",
}
STEPS = [
    {
        "action": "input_text.set_value",
        "entity_id": "input_text.note",
        "data": {"value": "{{ t | md5 }}"},
    },
    *({"action": "notify.x", "data": {"message": template}} for template in MESSAGES),
    {"action": "script.s", "data": {"field": "{{ s + 1 }}"}},
]
CONFIGURATION = f"""\
input_text: {{note: , hidden: {{mode: password, initial: PLANTEDinit}}}}
script:
  s: {{sequence: [{{action: notify.x, data: {{message: "got {{{{ field * 2 }}}}"}}}}]}}
automation:
  - id: a
    alias: A
    triggers: [{{trigger: event, event_type: go}}]
    variables: {{t: !secret token, p: !secret phone, s: !secret short}}
    actions: {json.dumps(STEPS)}
  - id: b
    alias: B
    triggers: [{{trigger: event, event_type: open}}]
    actions:
      - {{action: zwave_js.set_lock_usercode, data: {{usercode: "902817", slot: 739}}}}
      - {{action: notify.x, data: {{message: !secret pin, data: {{volume: 4821}}}}}}
  - id: c
    alias: C
    triggers: [{{trigger: state, entity_id: sensor.load}}]
    actions: [{{action: notify.x, data: {{title: "Load {{{{ trigger.to_state.state }}}}"}}}}]
"""
MACRO = "{% macro digest() %}{{ states('input_text.hidden') | sha1 }}{% endmacro %}"
TESTS = """\
tests:
  - name: made
    given:
      sensor.power: 739
      device_tracker.p: {state: home, attributes: {breite: 48.858412}}
    steps: [{fire: {event_type: go, data: {who: Sam, code: "550912"}}}, {expect_calls: []}]
  - {name: inline, steps: [{fire: {event_type: open}}, {expect_calls: []}]}
  - {name: own, steps: [{expect_template: "{{ states('input_text.hidden')[:2] }}"}]}
  - {name: equal, steps: [{set: {sensor.load: 4821}}, {expect_calls: []}]}
  - {name: chance, steps: [{set: {sensor.power: 4821}}, {expect: {sensor.power: 739}}]}
"""


def test_what_a_template_makes_of_a_secret(tmp_path, warm, version):
    files = {
        "configuration.yaml": CONFIGURATION,
        "secrets.yaml": SECRETS,
        "custom_templates/a.jinja": MACRO,
        "tests/a.test.yaml": TESTS,
    }
    told = outcomes(warm.test(write(tmp_path, files), version))
    calls = (line for line in told["made"].splitlines() if line.startswith("  notify.x"))
    shown = [json.loads(line[line.index("{") : line.rindex("}") + 1])["message"] for line in calls]
    assert shown == [*MESSAGES.values(), "got ***"]
    assert "input_text.note: unknown -> ***" in told["made"]
    assert '{"usercode": ***, "slot": 739}' in told["inline"]
    assert '{"message": "***", "data": {"volume": 4821}}' in told["inline"]
    assert 'expected true, actual "***"' in told["own"]
    assert '{"title": "Load 4821"}' in told["equal"]
    assert 'sensor.power: expected "739", actual "4821"' in told["chance"]
