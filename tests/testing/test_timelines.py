"""A failure shows what bears on it."""

import pytest

from support import write

BRANCH = """
      - conditions:
          - {{condition: trigger, id: "{id}"}}
          - {{condition: state, entity_id: input_select.mode, state: "{mode}"}}
          - {{condition: numeric_state, entity_id: sensor.lux, below: 20}}
        sequence: {{action: {action}, entity_id: !input light}}"""
MODES = [f"m{number}" for number in range(20)]
BLUEPRINT = """\
blueprint: {name: Large, domain: automation, input: {motion: , light: }}
triggers:
  - {trigger: state, entity_id: !input motion, to: "on", id: "on"}
  - {trigger: state, entity_id: !input motion, to: "off", id: "off"}
conditions:
  - or: ["{{ is_state('sensor.lux', 'never') }}", "{{ has_value('sensor.lux') }}"]
actions:
  - choose:""" + "".join(
    BRANCH.format(id=state, mode=mode, action=f"light.turn_{state}")
    for mode in MODES
    for state in ("off", "on")
)
HOME = f"""
input_select: {{mode: {{options: {MODES}}}}}
input_boolean: {{noise: }}
automation:
  - alias: Hall
    use_blueprint: {{path: l.yaml, input: {{motion: binary_sensor.motion, light: light.hall}}}}
  - alias: Stairs
    use_blueprint: {{path: l.yaml, input: {{motion: binary_sensor.motion, light: light.stairs}}}}
  - alias: Noise
    triggers: {{trigger: time_pattern, minutes: "*"}}
    actions: {{action: input_boolean.toggle, entity_id: input_boolean.noise}}
  - alias: Mode
    triggers: {{trigger: event, event_type: evening}}
    actions: {{action: input_select.select_option, entity_id: input_select.mode, data: {{option: m7}}}}
"""  # noqa: E501
TESTS = """
given: {sensor.lux: 50, binary_sensor.motion: off, light.hall: off}
tests:
  - name: too bright
    steps:
      - fire: {event_type: evening}
      - set: {binary_sensor.motion: on}
      - wait: 1h
      - expect: {light.hall: on}
  - name: no change
    steps: [{set: {binary_sensor.motion: off}}, {expect: {light.hall: on}}]
  - name: unwanted
    given: {sensor.lux: 1}
    steps: [{set: {binary_sensor.motion: on}}, {expect_calls: [], only: light.hall}]
  - name: noise
    steps: [{wait: 1h}, {expect: {input_boolean.noise: unavailable}}]
"""
PYTHON = """
def test_plain_assert(home):
    home.given({"sensor.lux": 50})
    home.set("binary_sensor.motion", "on")
    assert home.state("light.hall") == "on"
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory, warm):
    files = {"configuration.yaml": HOME, "blueprints/automation/l.yaml": BLUEPRINT}
    files |= {"tests/a.test.yaml": TESTS, "tests/test_b.py": PYTHON}
    return {t.name: t for t in warm.test(write(tmp_path_factory.mktemp("home"), files)).tests}


def test_of_forty_false_conditions_the_nearest_miss_is_shown(results):
    failure = results["too bright"].failure
    saw = "sensor.lux has state 50.0, wanted state below 20.0"
    assert [(entry.kind, entry.text) for entry in failure.timeline[:-1]] == [
        ("step", "the test fired evening"),
        ("run", "automation \"Mode\" triggered by event 'evening'"),
        ("state", "input_select.mode: m0 -> m7"),
        ("step", "binary_sensor.motion: off -> on"),
        ("run", 'automation "Hall" triggered by state of binary_sensor.motion'),
        ("condition", f'automation "Hall": condition false: {saw}'),
    ]
    (why,) = failure.why
    assert why.text == f'automation "Hall" ran, and this condition was false: {saw}'
    before, after = BLUEPRINT.splitlines()[why.line - 2 :][:3:2]
    assert '"m7"' in before and "turn_on" in after


def test_a_step_that_changed_nothing_says_so(results):
    message = results["no change"].message
    assert 'automation "Hall" was not triggered' in message
    assert "binary_sensor.motion was set to the state that it had" in message


def test_an_unwanted_call_shows_its_own_run(results):
    message = results["unwanted"].message
    assert "called light.turn_on light.hall" in message
    assert "Stairs" not in message and "condition" not in message


def test_what_repeats_is_shown_first_and_last(results):
    runs = [e.time[11:16] for e in results["noise"].failure.timeline if e.kind == "run"]
    assert runs == ["12:01", "12:59", "13:00"]


def test_a_plain_assert_has_a_timeline_too(results):
    result = results["test_plain_assert"]
    assert "sensor.lux has state 50.0" in result.message
    assert [entry.kind for entry in result.failure.timeline] == ["step", "run", "condition", "gap"]


THROUGH_VARIABLES = {
    "blueprints/automation/v.yaml": """
        blueprint: {name: V, domain: automation, input: {light: , lux: }}
        variables: {light: !input light, lux: !input lux, always: false, code: input_text.code}
        triggers: {trigger: event, event_type: go}
        conditions:
          - or: ["{{ always }}", "{{ states(lux) | int < 20 }}", "{{ states(code) == '' }}"]
        actions:
          - {action: light.turn_on, target: {entity_id: "{{ light }}"}}
          - {action: switch.turn_on, target: {entity_id: "{{ [] }}"}}
        """,
    "configuration.yaml": """
        input_text: {code: {mode: password}}
        automation:
          use_blueprint: {path: v.yaml, input: {light: light.hall, lux: sensor.lux}}
        """,
    "tests/a.test.yaml": """
        given: {input_text.code: planted-4711}
        tests:
          - name: t
            cases: [{lux: 5}, {lux: 50}]
            given: {sensor.lux: <lux>}
            steps:
              - fire: {event_type: go}
              - expect: {light.hall: on}
              - expect_calls: [{action: light.turn_on}]
        """,
}


def test_a_blueprint_that_works_through_variables_is_followed(tmp_path, warm):
    dark, bright = warm.test(write(tmp_path, THROUGH_VARIABLES)).tests
    assert dark.outcome == "passed"  # though it also turned on no switches
    assert bright.failure.why[0].text.endswith("< 20 }}, sensor.lux has state 50")
    assert "always" not in bright.message
    assert "input_text.code has state" in bright.message and "4711" not in bright.message
