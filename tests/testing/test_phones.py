"""Notifications, their buttons, and device actions."""

from support import assert_all_pass, outcomes, write

HOME = """
input_text: {heard: }
notify:
  - platform: group
    name: family
    services: [{action: mobile_app_ada_s_pixel}, {action: mobile_app_bo}]
script:
  ask:
    mode: parallel
    sequence:
      - variables: {shut: "{{ 'SHUT_' ~ context.id }}"}
      - domain: mobile_app
        type: notify
        device_id: pixel
        title: "{{ door }}"
        message: "{{ door }} is open"
        data:
          actions: [{action: "{{ shut }}", title: "Yes"}, {action: URI, title: Look, uri: /x}]
      - wait_for_trigger:
          trigger: event
          event_type: mobile_app_notification_action
          event_data: {action: "{{ shut }}"}
      - {action: cover.close_cover, target: {entity_id: "cover.{{ door }}"}}
  tell:
    sequence:
      action: notify.family
      data:
        title: Bins
        message: "{{ text | default('Which bin?') }}"
        data: {tag: bins, action_data: {day: 2}, actions: [{action: REPLY, title: Say}]}
  squawk:
    sequence: {domain: zha, type: squawk, device_id: pixel}
  covers:
    sequence: {action: cover.stop_cover, entity_id: [cover.garage, cover.gate]}
automation:
  - triggers: {trigger: event, event_type: mobile_app_notification_action}
    actions:
      action: input_text.set_value
      entity_id: input_text.heard
      data:
        value: >
          {% set got = trigger.event.data %}
          {{ got.get('reply_text') }}/{{ got.get('tag') }}/{{ got.get('action_data', {}).get('day') }}
"""  # noqa: E501
SNAPSHOT = {
    "format": 1,
    "states": [{"entity_id": f"cover.{name}", "state": "open"} for name in ("garage", "gate")],
    "services": {"notify": {"mobile_app_ada_s_pixel": {}, "mobile_app_bo": {}}},
    "devices": [
        {"id": "pixel", "name": "Ada's Pixel", "name_by_user": "Old", "manufacturer": "Google"},
        {"id": "iphone", "name": "Bo", "manufacturer": "Apple"},
    ],
}
ASK = "{call: {action: script.ask, data: {door: garage}}}"
TELL = "{call: {action: script.tell}}"


def home_with(folder, tests, snapshot=SNAPSHOT):
    files = {"configuration.yaml": HOME, "tests/a.test.yaml": tests}
    return write(folder, files | ({"tests/fixtures/snapshot.json": snapshot} if snapshot else {}))


def test_a_button_is_pressed_by_its_title(tmp_path, warm, version):
    tests = """
    tests:
      - name: a device action is the phone's own, and its id is made as it runs
        steps:
          - call: {action: script.ask, data: {door: garage}}
          - expect_calls: [{action: notify.mobile_app_ada_s_pixel, data: {message: garage is open}}]
          - answer: Yes
          - expect_calls: [{action: cover.close_cover, entity_id: cover.garage}]
      - name: the latest, or the one that is named
        steps:
          - call: {action: script.ask, data: {door: garage}}
          - call: {action: script.ask, data: {door: gate}}
          - call: {action: script.ask, data: {door: gate}}
          - answer: {title: Yes, notification: garage}
          - expect: {cover.garage: closed, cover.gate: open}
          - answer: {contains: Ye}
          - expect: {cover.gate: closed}
      - name: each app sends back what it really does
        steps:
          - call: {action: script.tell}
          - expect_calls: [{action: notify.family, data: {message: Which bin?}}]
          - answer: {title: Say, reply: green, phone: notify.mobile_app_ada_s_pixel}
          - expect: {input_text.heard: green/bins/None}
          - answer: {title: Bins, reply: black}
          - expect: {input_text.heard: black/None/2}
      - name: a group still counts as its members
        steps:
          - call: {action: script.tell}
          - expect_calls: [{action: notify.mobile_app_bo}]
            only: notify.mobile_app_bo
          - call: {action: script.tell}
          - call: {action: script.tell}
          - expect_calls: [{action: notify.family}, {action: notify.family}]
            only: notify.family
      - name: a mock reaches a device action
        steps:
          - mock: {action: notify.mobile_app_ada_s_pixel, error: no signal}
          - call: {action: script.ask, data: {door: garage}}
          - expect_error: no signal
      - name: another integration's device action
        steps: [{call: {action: script.squawk}}, {expect_calls: [{action: zha.squawk}]}]
    """
    assert_all_pass(warm.test(home_with(tmp_path, tests), version))


def test_what_nobody_could_press_fails(tmp_path, warm):
    clear = "{call: {action: script.tell, data: {text: clear_notification}}}"
    cases = {
        'script "ask" was not called': "{answer: Yes}",
        '"garage"} has "Yes", "Look"': f"{ASK}, {{answer: No}}",
        "it was answered": f"{ASK}, {{answer: Yes}}, {{answer: Yes}}",
        "it was cleared": f"{TELL}, {clear}, {{answer: {{title: Say, reply: x}}}}",
        "opens a link": f"{ASK}, {{answer: Look}}",
        "asks for text": f"{TELL}, {{answer: Say}}",
        "takes no `reply`": f"{ASK}, {{answer: {{title: Yes, reply: x}}}}",
    }
    tests = "tests:\n" + "".join(
        f"  - {{name: t{number}, steps: [{steps}, {{expect_template: '{{{{ true }}}}'}}]}}\n"
        for number, steps in enumerate(cases.values())
    )
    results = outcomes(warm.test(home_with(tmp_path, tests))).values()
    for message, result in zip(cases, results, strict=True):
        assert message in result


def test_without_a_snapshot_the_phone_is_not_guessed(tmp_path, warm):
    tests = f"""
    tests:
      - name: plain
        steps:
          - {ASK}
          - expect_calls: [{{action: mobile_app.notify, data: {{title: garage}}}}]
          - answer: Yes
          - expect: {{cover.garage: closed}}
      - name: named
        steps: [{ASK}, {{expect_calls: [], only: notify.mobile_app_bo}}]
      - name: any
        steps: [{ASK}, {{expect_calls: [], only: notify.*}}]
    """
    results = outcomes(warm.test(home_with(tmp_path, tests, None)))
    assert results["plain"] == "passed"
    assert results["named"].startswith("not checked: whether a device action went to notify.mob")
    assert "actual calls:\n  mobile_app.notify" in results["any"]
