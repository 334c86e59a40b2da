"""Calendars, to-do lists, forecasts and other actions that answer."""
# ruff: noqa: E501 - a step reads best on one line

import pytest

from support import LATEST, assert_all_pass, write

HOME = """
homeassistant: {time_zone: Europe/London}
automation:
  - triggers: {trigger: calendar, entity_id: calendar.a, event: start}
    actions: {action: notify.phone, data: {message: "{{ trigger.calendar_event.summary }}"}}
  - triggers: {trigger: homeassistant, event: start}
    actions:
      - {action: weather.get_forecasts, entity_id: weather.a, data: {type: daily}, response_variable: r}
      - {action: todo.get_items, entity_id: todo.a, response_variable: r}
script:
  agenda:
    sequence:
      - {action: calendar.get_events, entity_id: calendar.a, data: {duration: {days: 3}}, response_variable: r}
      - {action: notify.phone, data: {message: "{{ r['calendar.a'].events | map(attribute='summary') | join(',') }}"}}
  items:
    sequence:
      - {action: todo.get_items, entity_id: todo.a, data: {status: "{{ status | default('needs_action') }}"}, response_variable: r}
      - {action: notify.phone, data: {message: "{{ r['todo.a']['items'] | map(attribute='summary') | join(',') }}"}}
  take: {sequence: {action: todo.remove_item, entity_id: todo.a, data: {item: Milk}}}
  forecast:
    sequence:
      - {action: weather.get_forecasts, entity_id: weather.a, data: {type: "{{ kind }}"}, response_variable: r}
      - variables: {f: "{{ r['weather.a'].forecast }}"}
      - {action: notify.phone, data: {message: "{{ f | count }} {{ f[1].datetime }} {{ f[1].temperature | int }} {{ f[1].condition }}"}}
  ask:
    sequence:
      - {action: conversation.process, data: {text: Hello}, response_variable: said}
      - {action: workday.check_date, entity_id: binary_sensor.work, data: {check_date: "2026-06-20"}, response_variable: day}
      - action: ai_task.generate_data
        data: {task_name: a, instructions: b, structure: {cars: {selector: {number: }}, mood: {selector: {select: {options: [calm, busy]}}}}}
        response_variable: made
      - action: notify.phone
        data: {message: "{{ said.response.speech.plain.speech }} {{ day['binary_sensor.work'].workday }} {{ made.data.cars }} {{ made.data.mood }}"}
"""


def told(*messages):
    calls = ", ".join(f'{{action: notify.phone, data: {{message: "{text}"}}}}' for text in messages)
    return f"{{expect_calls: [{calls}], only: [notify.phone]}}"


def event(summary, start, end):
    span = f'start_date_time: "2026-06-15 {start}", end_date_time: "2026-06-15 {end}"'
    return f"{{call: {{action: calendar.create_event, target: {{entity_id: calendar.a}}, data: {{summary: {summary}, {span}}}}}}}"


def todo(action, data):
    return f"{{call: {{action: todo.{action}, target: {{entity_id: todo.a}}, data: {{{data}}}}}}}"


TESTS = f"""
tests:
  - name: events are kept in order, shown, and set off triggers
    given: {{calendar.a: {{attributes: {{message: Given, start_time: 2026-06-15 16:00:00, end_time: 2026-06-15 17:00:00}}}}}}
    steps:
      - {event("Late", "14:30", "15:30")}
      - {event("Early", "14:00", "15:00")}
      - restart: {{}}
      - call: {{action: script.agenda}}
      - {told("Early,Late,Given")}
      - expect: {{calendar.a: {{state: off, attributes: {{message: Early}}}}}}
      - wait_until: "15:10"
      - {told("Early", "Late")}
      - expect: {{calendar.a: {{state: on, attributes: {{message: Late}}}}}}
      - restart: {{down: 30m}}
      - expect: {{calendar.a: {{state: off, attributes: {{message: Given}}}}}}
      - wait_until: "17:00"
      - {told("Given")}
      - expect_template: "{{{{ is_state('calendar.a', 'off') and not state_attr('calendar.a', 'message') }}}}"
  - name: items are kept
    steps:
      - {todo("add_item", "item: Milk")}
      - {todo("add_item", "item: Tea")}
      - {todo("update_item", "item: Milk, status: completed")}
      - restart: {{}}
      - expect: {{todo.a: 1}}
      - call: {{action: script.items}}
      - call: {{action: script.items, data: {{status: completed}}}}
      - {todo("remove_completed_items", "")}
      - call: {{action: script.items, data: {{status: completed}}}}
      - {told("Tea", "Milk", "")}
  - name: an item whose name is not known may be any
    given: {{todo.a: 2}}
    steps:
      - call: {{action: script.take}}
      - expect: {{todo.a: 1}}
      - call: {{action: script.items}}
      - {told("Item 2")}
      - call: {{action: script.take}}
      - expect_error: Milk
  - name: an empty list has nothing to remove
    given: {{todo.a: 0}}
    steps: [{{call: {{action: script.take}}}}, {{expect_error: Milk}}]
  - name: a list of unknown length may have it
    steps: [{{call: {{action: script.take}}}}, {{expect: {{todo.a: 0}}}}]
  - name: a long list keeps its count
    given: {{todo.a: 100000}}
    steps: [{todo("add_item", "item: Milk")}, {{expect: {{todo.a: 100001}}}}]
  - name: forecasts
    given: {{weather.a: sunny}}
    steps:
      - call: {{action: script.forecast, data: {{kind: daily}}}}
      - call: {{action: script.forecast, data: {{kind: hourly}}}}
      - set: {{weather.a: {{attributes: {{temperature_unit: °F}}}}}}
      - call: {{action: script.forecast, data: {{kind: twice_daily}}}}
      - {told("7 2026-06-16T11:00:00+00:00 15 partlycloudy", "48 2026-06-15T12:00:00+00:00 15 partlycloudy", "14 2026-06-15T17:00:00+00:00 59 partlycloudy")}
  - name: a kind of forecast that it lacks
    given: {{weather.a: {{state: sunny, attributes: {{supported_features: 1}}}}}}
    steps: [{{call: {{action: script.forecast, data: {{kind: hourly}}}}}}, {{expect_error: hourly}}]
  - name: other responses
    steps: [{{call: {{action: script.ask}}}}, {told("stand-in False 0 calm")}]
"""


@pytest.mark.parametrize("version", [LATEST, "2026.1.1"])
def test_they_answer(tmp_path, warm, version):
    write(tmp_path, {"configuration.yaml": HOME, "tests/a.test.yaml": TESTS})
    assert_all_pass(warm.test(tmp_path, version))


def test_a_made_up_answer_is_not_held_against_the_home(tmp_path, warm):
    asked = {
        "calendar.a": ("get_events", {"duration": {"hours": 1}}, "events[0].summary.x.y"),
        "todo.a": ("get_items", {}, "get('items')[0].summary.x.y"),
        "weather.a": ("get_forecasts", {"type": "daily"}, "forecast[9].temperature.x.y"),
    }
    automations = [
        {
            "triggers": {"trigger": "homeassistant", "event": "start"},
            "actions": [
                {"action": f"{name.partition('.')[0]}.{action}", "entity_id": name, "data": data}
                | {"response_variable": "r"},
                {"event": "e", "event_data": {"value": f"{{{{ (r.values() | first).{path} }}}}"}},
            ],
        }
        for name, (action, data, path) in asked.items()
    ]
    states = [{"entity_id": name, "state": "0"} for name in asked]
    snapshot = {"format": 1, "states": states}
    write(tmp_path, {"configuration.yaml": {"automation": automations}})
    report = warm.check(write(tmp_path, {"tests/fixtures/snapshot.json": snapshot}), tiers=(4,))
    assert report.findings == []
    assert sum("a stand-in may have caused" in str(skip) for skip in report.skipped) == 3
