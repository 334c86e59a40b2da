import os
import signal
import subprocess
import sys
from textwrap import dedent

import pytest

from hassay.base.errors import CannotRun
from support import EXAMPLE, assert_all_pass, hassay, outcomes, small_home


def one_test(*steps, given="{}"):
    return f"tests:\n  - name: t\n    given: {given}\n    steps:\n" + "".join(
        f"      - {step}\n" for step in steps
    )


def failure(tmp_path, warm, text, files=()):
    report = warm.test(small_home(tmp_path, {"tests/a.test.yaml": text, **dict(files)}))
    assert report.exit_status == 1
    return report.tests[0]


def test_the_example_passes_strictly_as_a_user_runs_it():
    run = hassay("test", EXAMPLE, "--strict", "--format", "json")
    assert run.status == 0, run.out
    files = [test["file"] for test in run.json["tests"]]
    assert len(files) >= 15
    assert {file.rpartition(".")[2] for file in files} == {"yaml", "py"}


def test_a_failure_shows_expected_actual_time_and_the_false_condition(tmp_path, warm):
    text = one_test(
        "wait_until: '16:00'",
        "expect_calls: [{action: notify.mobile_app_phone}]",
        given="{input_boolean.guest_mode: on}",
    )
    result = failure(tmp_path, warm, text)
    assert (result.file, result.line) == ("tests/a.test.yaml", 6)
    assert result.message == dedent("""\
        expected calls:
          notify.mobile_app_phone
        actual calls: none
        at 2026-06-15 16:00:00+01:00
        why:
          automation "Peak warning" ran, and this condition was false: input_boolean.guest_mode has state on, wanted state off (automations.yaml:45)
        timeline:
          16:00:00  sensor.tou_period: standard -> peak
          16:00:00  automation "Peak warning" triggered by state of sensor.tou_period (automations.yaml:41)
          16:00:00  automation "Peak warning": condition false: input_boolean.guest_mode has state on, wanted state off (automations.yaml:45)
          (1 line left out)""")  # noqa: E501


RAISES = """
automation:
  - id: r
    alias: Raises
    triggers: {trigger: event, event_type: go}
    conditions: "{{ states('sensor.house_power') | float > 0 }}"
    actions:
      - delay: 5
      - delay: "{{ 1 / 0 }}"
  - id: w
    alias: Watches
    triggers:
      trigger: template
      value_template: "{{ is_state('sensor.washer_status', 'done') and none + 1 }}"
    actions: []
"""


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["expect: {light.hall: on}"], 'light.hall: expected "on", actual "off"'),
        (["expect: {light.hall: {attributes: {brightness: 3}}}"], "brightness: expected 3"),
        (["expect_template: '{{ 1 > 2 }}'"], "expected true, actual false"),
        (["expect_template: \"{{ states('light.hall') }}\""], 'expected true, actual "off"'),
        (["set: {light.hal: on}", "expect_calls: []"], "unknown entity light.hal; did you mean"),
        (["expect: {light.gone: unavailable}"], "unknown entity light.gone"),
        (["{expect_calls: [], only: [light.hal]}"], "light.hal matches no entity or action"),
        (["expect_calls: [{action: light.turn_onn}]"], "did you mean light.turn_on?"),
        (["call: {action: light.blink}", "expect_calls: []"], "unknown action light.blink"),
        (["call: {action: lock.lock}", "expect_calls: []"], "calling lock.lock raised"),
        (["mock: {action: a.b, error: x}", "expect_calls: []"], "unknown action a.b"),
        (["webhook: {webhook_id: x}", "expect_calls: []"], "listens for the webhook x"),
        (["trigger: {type: pressed}", "expect_calls: []"], "no automation"),
        (["wait_until: 2020-01-01 00:00", "expect_calls: []"], "is in the past"),
        (["wait_until: 2027-03-28 01:30", "expect_calls: []"], "the clocks go forward"),
        (
            ["call: {action: light.turn_on, target: {entity_id: light.hal}}", "expect_calls: []"],
            "light.hal matches no",
        ),
        (
            ["call: {action: light.turn_on, target: {area_id: hal}}", "expect_calls: []"],
            "unknown area hal",
        ),
        (["expect_template: \"{{ not is_state('light.hal', 'on') }}\""], "light.hal matches no"),
        (["{expect_calls: [], only: [script.lock_up]}"], "they show as state"),
        (["{expect_calls: [], only: [input_boolean.*]}"], "they show as state"),
        (["set: {binary_sensor.hall_motion: On}", "expect_calls: []"], 'is never "On"'),
        (["set: {sensor.washer_status: done}", "expect_calls: []"], "trigger for 'Watches'"),
        (["expect_error: boom"], "actual errors: none"),
        (["set: {binary_sensor.hall_motion: on}", "expect_calls: []"], "light.turn_on light.hall"),
        (["expect_calls: []", "fire: {event_type: go}", "wait: 5s"], "zero (packages/r.yaml:9)"),
        (
            ["set: {sensor.house_power: unknown}", "fire: {event_type: go}", "expect_calls: []"],
            "invalid input 'unknown'",
        ),
        (
            ["wait_until: sunset", "expect: {light.porch: off}"],
            'automation "Porch at sunset" is still waiting at this step (automations.yaml:34)',
        ),
        (
            [
                "call: {action: script.lock_up}",
                "set: {binary_sensor.hall_motion: on}",
                "expect_calls: [{action: light.turn_on}, {action: lock.lock}]",
            ],
            "actual calls:\n  lock.lock lock.front_door",
        ),
    ],
)
def test_what_fails_a_test(tmp_path, warm, steps, message):
    result = failure(tmp_path, warm, one_test(*steps), {"packages/r.yaml": RAISES})
    assert message in result.message


def test_mocks_expected_errors_and_isolation_between_tests(tmp_path, warm):
    package = """
    script:
      forecast:
        sequence:
          - action: weather.get_forecasts
            entity_id: weather.home
            data: {type: daily}
            response_variable: reply
          - {action: notify.mobile_app_phone, data: {message: "{{ reply.rain }} mm"}}
    """
    tests = """
    tests:
      - name: response
        steps:
          - mock: {action: weather.get_forecasts, response: {rain: 4}}
          - call: {action: script.forecast}
          - expect_calls:
              - {action: weather.get_forecasts, entity_id: weather.home}
              - {action: notify.mobile_app_phone, data: {message: 4 mm}}
      - name: error
        given: {light.hall: on}
        steps:
          - mock: {action: lock.lock, error: jammed}
          - call: {action: input_button.press, target: {entity_id: input_button.goodnight}}
          - expect_error: jammed
          - expect: {light.hall: on}
      - name: nothing is left over, and the test's own call is not counted
        steps:
          - expect: {light.hall: off}
          - call: {action: lock.lock, target: {entity_id: lock.front_door}}
          - expect_calls: []
    """
    files = {"packages/f.yaml": package, "tests/fixtures/entities_allow.txt": "weather.home"}
    assert_all_pass(warm.test(small_home(tmp_path, {**files, "tests/a.test.yaml": tests})))


def test_secrets_stay_out_of_a_failure(tmp_path, warm):
    files = {
        "secrets.yaml": "latitude: 51.5\nnote: planted-secret\nlong: a/" + "planted" * 99,
        "packages/s.yaml": """
        script:
          s:
            sequence:
              - {action: notify.mobile_app_phone, data: {message: !secret note}}
              - {action: lock.unlock, entity_id: lock.front_door, data: {code: "8642"}}
              - variables: {long: !secret long}
              - {action: notify.mobile_app_phone, data: {message: "{{ long | urlencode }}"}}
              - action: light.turn_on
                target: {entity_id: light.hall}
                data: {brightness: "{{ long | int }}"}
                continue_on_error: true
        """,
    }
    result = failure(
        tmp_path, warm, one_test("call: {action: script.s}", "expect_calls: []"), files
    )
    assert "lock.unlock" in result.message
    assert "planted" not in result.message
    assert "8642" not in result.message


def test_running_nothing_is_not_green(tmp_path, warm):
    small_home(tmp_path)
    with pytest.raises(CannotRun, match="nothing to run"):
        warm.test(tmp_path)
    assert [skip.what for skip in warm.test(tmp_path, check=True).skipped] == ["behaviour tests"]
    small_home(tmp_path, {"tests/a.test.yaml": one_test("expect_calls: []")})
    with pytest.raises(CannotRun, match="no test matches zzz"):
        warm.test(tmp_path, select="zzz")
    small_home(tmp_path, {"scripts.yaml": "a: [\n"})
    with pytest.raises(CannotRun, match="does not load"):
        warm.test(tmp_path)


PYTHON_TESTS = """
import pytest

def test_passes(home):
    home.set("binary_sensor.hall_motion", "on")
    home.expect_calls([{"action": "light.turn_on", "entity_id": "light.hall"}])
    assert home.state("light.hall") == "on"

def test_fails(home):
    home.expect("light.hall", "on")

def test_raises_in_its_last_step(home):
    home.mock("light.turn_on", error="no radio")
    home.set("binary_sensor.hall_motion", "on")

@pytest.mark.skip(reason="not today")
def test_skipped(home):
    pass
"""


def test_python_tests_under_hassay_test(tmp_path, warm):
    files = {"tests/test_mine.py": PYTHON_TESTS, "tests/test_broken.py": "def broken(:"}
    done = hassay("test", small_home(tmp_path, files), "--no-check", "--format", "json")
    results = {test["name"]: test["message"] for test in done.json["tests"]}
    assert done.status == 1
    assert results.pop("test_passes") is None
    assert 'expected "on", actual "off"' in results.pop("test_fails")
    assert "no radio" in results.pop("test_raises_in_its_last_step")
    assert "SyntaxError" in results.pop("tests/test_broken.py")
    assert not results
    assert done.json["skipped"] == [
        {"what": "tests/test_mine.py: test_skipped", "why": "not today"}
    ]


def test_pytest_collects_both_kinds_and_spreads_them_with_xdist(tmp_path):
    files = {"tests/test_mine.py": PYTHON_TESTS, "tests/a.test.yaml": one_test("expect_calls: []")}
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-n", "2", "-q", "-rA"],
        cwd=small_home(tmp_path, files),
        capture_output=True,
        text=True,
    )
    assert "2 failed, 2 passed, 1 skipped" in done.stdout, done.stdout
    assert "PASSED tests/a.test.yaml::t" in done.stdout


def test_tests_run_in_parallel_with_results_in_order(tmp_path, warm):
    rows = ", ".join(f"{{n: {n}}}" for n in range(8))
    text = one_test("set: {sensor.house_power: <n>}", "expect: {sensor.house_power: 3}")
    small_home(tmp_path, {"tests/a.test.yaml": f"{text}    cases: [{rows}]"})
    results = outcomes(warm.test(tmp_path, jobs=2))
    assert [result == "passed" for result in results.values()] == [n == 3 for n in range(8)]


@pytest.mark.parametrize(
    ("command", "slip", "passed", "failed"),
    [
        ("test", "light.turn_off", "Passed: 1 test passed", "Failed: 1 test failed"),
        ("check", "light.turn_onn", "Passed", "Failed: 1 error"),
    ],
)
def test_watch_runs_again_on_each_save_and_stops_cleanly(tmp_path, command, slip, passed, failed):
    text = one_test("set: {binary_sensor.hall_motion: on}", "expect: {light.hall: on}")
    home = small_home(tmp_path, {"tests/a.test.yaml": text})
    watch = subprocess.Popen(
        [sys.executable, "-m", "hassay", command, home, "--watch"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )

    def next_run():
        lines = []
        for line in watch.stdout:
            if line.startswith("Watching"):
                return "".join(lines)
            lines.append(line)
        return "".join([*lines, "ended"])

    try:
        assert passed in next_run()
        automations = (home / "automations.yaml").read_text()
        (home / "automations.yaml").write_text(automations.replace("light.turn_on", slip, 1))
        assert failed in next_run()
        (home / "automations.yaml").write_text(automations)
        assert passed in next_run()
    finally:
        os.kill(watch.pid, signal.SIGINT)
        watch.communicate()
    assert watch.returncode == 130


def test_a_test_file_with_the_wrong_name_is_not_passed_over(tmp_path, warm):
    report = warm.test(small_home(tmp_path, {"tests/test_hall.yaml": one_test("expect_calls: []")}))
    assert report.exit_status == 1
    assert "must end in .test.yaml" in report.tests[0].message
