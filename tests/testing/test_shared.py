"""What a file's tests share, and all tests."""

import pytest

from hassay.testing.discovery import find_tests
from hassay.testing.files import read_cases
from support import assert_all_pass, outcomes, write

HOME = """
input_boolean: {holiday: , guests: }
input_text: {sky: , hour: }
automation:
  - triggers: [{trigger: homeassistant, event: start}, {trigger: event, event_type: ask}]
    conditions: "{{ has_value('light.hall') or has_value('lock.door') }}"
    actions:
      - {action: rest_command.sky, response_variable: reply}
      - {action: input_text.set_value, entity_id: input_text.sky, data: {value: "{{ reply.sky }}"}}
"""
FOR_ALL = """
at: "2026-01-12 06:00"
given:
  input_boolean.holiday: on
  light.hall: {state: on, attributes: {brightness: 9}}
setup:
  - mock: {action: rest_command.sky, response: {sky: grey}}
"""
PYTHON = """
import pytest

pytestmark = pytest.mark.home(given={"input_boolean.guests": "on"})

def test_shares(home):
    home.expect({"input_boolean.holiday": "on", "input_boolean.guests": "on"})
    assert (home.state("input_text.sky"), home.now.hour) == ("grey", 6)

@pytest.mark.home(setup=[{"mock": {"action": "rest_command.sky", "response": {"sky": "red"}}}])
def test_goes_over_it(home):
    home.given({"input_boolean.holiday": "off"})
    home.expect({"input_boolean.holiday": "off", "input_text.sky": "red"})

@pytest.mark.home(shared=False)
def test_stands_alone(home):
    assert (home.state("input_boolean.holiday"), home.now.hour) == ("off", 12)
"""


def test_the_nearest_word_wins(tmp_path, warm):
    files = {
        "configuration.yaml": HOME,
        "tests/shared.yaml": FOR_ALL,
        "tests/test_python.py": PYTHON,
        "tests/top.test.yaml": """
        tests:
          - name: from above, and nothing from a folder below
            steps:
              - expect: {input_boolean.holiday: on, input_boolean.guests: off, input_text.sky: grey}
              - expect_template: "{{ now().hour == 6 }}"
          - name: alone
            shared: false
            steps: [{expect: {input_boolean.holiday: off}}]
        """,
        "tests/rooms/shared.yml": "given: {input_boolean.guests: on}",
        "tests/rooms/hall.test.yaml": """
        at: "2026-01-12 07:00"
        given: {light.hall: {attributes: {brightness: 200}}}
        setup:
          - fire: {event_type: ask}
          - mock: {action: rest_command.sky, error: down}
        tests:
          - name: all three, and the calls of the set-up are not counted
            given: {input_boolean.holiday: off}
            steps:
              - expect:
                  input_boolean.holiday: off
                  input_boolean.guests: on
                  light.hall: {state: on, attributes: {brightness: 200}}
              - expect_template: "{{ now().hour == 7 }}"
              - expect_calls: []
              - fire: {event_type: ask}
              - expect_error: down
          - name: its own mock holds from start-up on
            steps:
              - mock: {action: rest_command.sky, response: {sky: blue}}
              - expect: {input_text.sky: blue}
              - fire: {event_type: ask}
              - expect_calls: [{action: rest_command.sky}]
        """,
    }
    report = warm.test(write(tmp_path, files))
    assert_all_pass(report)
    assert len(report.tests) == 7


@pytest.mark.parametrize(
    ("shared", "message"),
    [
        ("\ngiven: {light.hal: on}", "did you mean light.hall? (tests/shared.yaml:2)"),
        ("\ngiven: {light.hall: dim}", "its states are off, on (tests/shared.yaml:2)"),
        ("setup:\n  - set: {light.hal: on}", "did you mean light.hall? (tests/shared.yaml:2)"),
    ],
)
def test_a_fault_in_what_is_shared_is_shown_there(tmp_path, warm, shared, message):
    test = "tests: [{name: t, steps: [{expect_calls: []}]}]"
    files = {"configuration.yaml": HOME, "tests/shared.yaml": shared, "tests/a.test.yaml": test}
    assert message in outcomes(warm.test(write(tmp_path, files)))["t"]


@pytest.mark.parametrize(
    ("shared", "head", "message"),
    [
        ("givn: {light.a: on}", "", "shared.yaml:1: unknown key givn; did you mean given?"),
        ("given: [", "", "shared.yaml:1"),
        ("- light.a", "", "shared.yaml:1: expected keys and values"),
        ("", "mocks: []", "a.test.yaml:1: unknown key mocks; beside `tests:` go"),
        ("", "setup: [{expect_calls: []}]", "an expectation belongs in a test"),
        ("", "given: {sensor.a: <n>}", "<n> is filled in only within a test"),
    ],
)
def test_a_slip_fails_the_file(tmp_path, shared, head, message):
    test = f"{head}\ntests: [{{name: t, steps: [{{expect_calls: []}}]}}]"
    write(tmp_path, {"shared.yaml": shared, "a.test.yaml": test})
    (case,) = read_cases(tmp_path, tmp_path / "a.test.yaml", tmp_path)
    assert message in case.error


def test_a_misnamed_shared_file_is_not_passed_over(tmp_path):
    names = ("shared.yaml", "a/Shared.yaml", "b/shared.yaml.txt", "c/shared.yaml.bak")
    refused = find_tests(write(tmp_path, dict.fromkeys(names, "given: {light.a: on}"))).refused
    assert [path.parent.name for path in refused] == ["a", "b"]
