"""Covers, valves, locks and alarm panels report after the call, and may take time or jam."""
# ruff: noqa: E501 - a step reads best on one line

from support import assert_all_pass, outcomes, write

HOME = """
input_boolean: {flag: }
automation:
  - mode: queued
    triggers: {trigger: state, entity_id: [cover.a, valve.a, lock.a, alarm_control_panel.a], to: ~}
    actions: {action: notify.seen, data: {message: "{{ trigger.to_state.state }}"}}
  - triggers: {trigger: state, entity_id: [light.a, cover.b]}
    actions: {event: other}
script:
  by_trigger:
    sequence:
      - {action: "{{ what }}", target: {entity_id: "{{ which }}"}}
      - {action: input_boolean.toggle, entity_id: input_boolean.flag}
      - {repeat: {count: 20, sequence: [{parallel: [{event: a}, {delay: 0}]}]}}
      - wait_for_trigger:
          - {trigger: state, entity_id: cover.a, to: closed}
          - {trigger: state, entity_id: valve.a, to: closed}
          - {trigger: state, entity_id: lock.a, to: locked}
          - {trigger: state, entity_id: alarm_control_panel.a, to: armed_away}
        timeout: 60
      - {action: notify.done, data: {message: "{{ wait.remaining | int }}"}}
  by_template:
    sequence:
      - {action: "{{ what }}", target: {entity_id: "{{ which }}"}}
      - {wait_template: "{{ is_state(which, ['closed', 'locked', 'armed_away']) }}", timeout: 60}
      - {action: notify.done, data: {message: "{{ wait.remaining | int }}"}}
  by_polling:
    sequence:
      - repeat:
          until: "{{ is_state(which, ['closed', 'locked', 'armed_away']) }}"
          sequence: {action: "{{ what }}", target: {entity_id: "{{ which }}"}}
      - {action: notify.done, data: {message: "60"}}
  both:
    sequence:
      - {action: cover.close_cover, entity_id: [cover.a, cover.b]}
      - {wait_for_trigger: {trigger: state, entity_id: cover.a, to: closing}}
      - {wait_for_trigger: {trigger: state, entity_id: cover.a, to: closed}}
      - {wait_template: "{{ is_state('cover.b', 'closed') }}"}
      - {action: notify.done, data: {message: "{{ now().isoformat() }}"}}
"""
FIELDS = ("which", "what", "from", "via", "to", "stuck")
KINDS = [
    "cover.a cover.close_cover open closing closed open",
    "valve.a valve.close_valve open closing closed open",
    "lock.a lock.lock unlocked locking locked jammed",
    "alarm_control_panel.a alarm_control_panel.alarm_arm_away disarmed arming armed_away disarmed",
]
FOR_EACH_WAIT = """
  - name: at once, SCRIPT, <which>
    given: {<which>: <from>}
    steps:
      - call: {action: script.SCRIPT, data: {what: <what>, which: <which>}}
      - expect: {<which>: <to>}
      - expect_calls: [{action: notify.seen, data: {message: <via>}}, {action: notify.seen, data: {message: <to>}}]
        only: [notify.seen]
"""
FOR_EACH_KIND = """
  - name: a wait ends when the device arrives, <which>
    given: {<which>: <from>}
    steps:
      - call: {action: script.by_trigger, data: {what: <what>, which: <which>}}
      - expect_calls: [{action: notify.done, data: {message: 60}}]
        only: [notify.done]
      - set: {<which>: <from>}
      - device: {<which>: {travel: 20s}}
      - call: {action: script.by_trigger, data: {what: <what>, which: <which>}}
      - wait: 19s
      - expect: {<which>: <via>}
      - wait: 1s
      - expect_calls: [{action: notify.done, data: {message: 40}}]
        only: [notify.done]
  - name: a jam, which outlives a restart, <which>
    given: {<which>: <from>}
    steps:
      - device: {<which>: {jam: true}}
      - restart: {}
      - call: {action: script.by_template, data: {what: <what>, which: <which>}}
      - wait: 1m
      - expect: {<which>: <stuck>}
      - expect_calls: [{action: notify.done, data: {message: 0}}]
        only: [notify.done]
      - device: {<which>: {jam: false}}
      - call: {action: <what>, target: {entity_id: <which>}}
      - expect: {<which>: <to>}
  - name: a movement outlives a restart, <which>
    given: {<which>: <from>}
    steps:
      - device: {<which>: {travel: 100s}}
      - call: {action: <what>, target: {entity_id: <which>}}
      - restart: {down: 45s}
      - wait: 54s
      - expect: {<which>: <via>}
      - restart: {down: 2s}
      - expect: {<which>: <to>}
  - name: what a test sets ends a movement, <which>
    given: {<which>: <from>}
    steps:
      - device: {<which>: {travel: 10s}}
      - call: {action: <what>, target: {entity_id: <which>}}
      - set: {<which>: unavailable}
      - wait: 1m
      - expect: {<which>: unavailable}
  - name: a device that is there already says nothing, <which>
    given: {<which>: <to>}
    steps: [{call: {action: <what>, target: {entity_id: <which>}}}, {expect_calls: []}]
"""
OTHERS = """
  - name: stop and reverse
    given: {cover.a: closed}
    steps:
      - device: {cover.a: {travel: 20s}}
      - call: {action: cover.open_cover, target: {entity_id: cover.a}}
      - wait: 9s
      - expect: {cover.a: {state: opening, attributes: {current_position: 40}}}
      - call: {action: cover.stop_cover, target: {entity_id: cover.a}}
      - wait: 1m
      - expect: {cover.a: {state: open, attributes: {current_position: 45}}}
      - call: {action: cover.open_cover, target: {entity_id: cover.a}}
      - wait: 3s
      - call: {action: cover.close_cover, target: {entity_id: cover.a}}
      - expect: {cover.a: {state: closing, attributes: {current_position: 60}}}
      - wait: 11s
      - expect: {cover.a: closing}
      - wait: 1s
      - expect: {cover.a: {state: closed, attributes: {current_position: 0}}}
  - name: a door with no position jams half way
    given: {cover.a: {state: closed, attributes: {supported_features: 11}}}
    steps:
      - device: {cover.a: {travel: 20s}}
      - call: {action: cover.open_cover, target: {entity_id: cover.a}}
      - wait: 10s
      - device: {cover.a: {jam: true}}
      - wait: 1m
      - expect: {cover.a: open}
      - expect_template: "{{ 'current_position' not in states.cover.a.attributes }}"
      - device: {cover.a: {jam: false}}
      - call: {action: cover.close_cover, target: {entity_id: cover.a}}
      - wait: 10s
      - expect: {cover.a: closed}
  - name: disarming ends the exit delay
    given: {alarm_control_panel.a: disarmed}
    steps:
      - device: {alarm_control_panel.a: {travel: 30s}}
      - call: {action: alarm_control_panel.alarm_arm_away, target: {entity_id: all}}
      - call: {action: alarm_control_panel.alarm_disarm, target: {entity_id: all}}
      - expect: {alarm_control_panel.a: disarmed}
      - wait: 1m
      - expect: {alarm_control_panel.a: disarmed}
  - name: several at once, in no time
    given: {cover.a: open, cover.b: open}
    steps:
      - call: {action: script.both}
      - expect_calls: [{action: notify.done, data: {message: "2026-06-15T12:00:00+00:00"}}]
        only: [notify.done]
"""


def test_devices_report_after_the_call(tmp_path, warm):
    waits = ("by_trigger", "by_template", "by_polling")
    tests = OTHERS
    for kind in KINDS:
        text = "".join(FOR_EACH_WAIT.replace("SCRIPT", name) for name in waits) + FOR_EACH_KIND
        for field, value in zip(FIELDS, kind.split(), strict=True):
            text = text.replace(f"<{field}>", value)
        tests += text
    files = {"tests/a.test.yaml": f"tests:{tests}"}
    assert_all_pass(warm.test(write(tmp_path, {"configuration.yaml": HOME, **files})))


def test_a_light_cannot_jam(tmp_path, warm):
    steps = [{"device": {"light.a": {"jam": True}}}, {"expect_calls": []}]
    tests = {"tests": [{"name": "light", "steps": steps}]}
    write(tmp_path, {"configuration.yaml": HOME, "tests/a.test.yaml": tests})
    assert outcomes(warm.test(tmp_path))["light"].startswith("light.a cannot travel or jam")
