import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from hassay.testing.files import read_cases
from hassay.testing.matching import matches
from hassay.testing.model import Step
from hassay.testing.schema import schema_text
from support import EXAMPLE, ROOT, write


def read(tmp_path, text):
    return read_cases(tmp_path, write(tmp_path, {"a.test.yaml": text}) / "a.test.yaml")


def with_steps(*steps):
    return "tests:\n  - name: t\n    steps:\n" + "".join(f"      - {step}\n" for step in steps)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (with_steps("expcet: {light.a: on}"), 4, "did you mean expect?"),
        (with_steps("wait: 1s", "expect_calls: [{action: a.b, entity: c.d}]"), 5, "entity_id?"),
        (with_steps("expect: {light.a: {stat: on}}"), 4, "did you mean state?"),
        (with_steps("wait: 5m"), 2, "no expectation"),
        (with_steps("expect: {}"), 4, "at least 1"),
        (with_steps("expect: {light.a: }"), 4, "give a state"),
        (with_steps("expect_calls:"), 4, "write [] for no calls"),
        (with_steps("{expect_calls: [], only: }"), 4, "`only` needs a value"),
        (with_steps("{wait: 1s, expect_calls: []}"), 4, "one verb"),
        (with_steps("wait: 5", "expect_calls: []"), 4, "not a duration"),
        (with_steps("wait: 5:00", "expect_calls: []"), 4, "not a duration"),
        (with_steps("wait: 400d", "expect_calls: []"), 4, "at most 366 days"),
        (with_steps("wait_until: noon", "expect_calls: []"), 4, "sunrise or sunset"),
        (with_steps("expect_template: yes please"), 4, "expect_template"),
        (with_steps("expect: {Light Hall: on}"), 4, "domain.name"),
        (with_steps("expect: {a.b: on, a.b: off}"), 4, "given twice"),
        (with_steps("expect: [unclosed"), 4, "invalid YAML"),
        (with_steps("expect: {a.b: <x>}") + "    cases: [{y: 1}]", 5, "no value for <x>"),
        (with_steps("expect: {a.b: <x>}") + "    cases: [{x: 1, y: 2}]", 5, "nothing in the test"),
        (with_steps("expect_calls: []") + "    cases: []", 5, "one or more"),
        (with_steps("expect_calls: []") + "    at: 15/06/2026", 5, "not a date and time"),
        ("test:\n  - name: t\n", 1, "unknown key test"),
        ("tests: []", 1, "one or more tests"),
        ("", 1, "one or more tests"),
        ("tests: [caf\xe9]".encode("latin-1"), 1, "UTF-8"),
    ],
)
def test_a_mistake_is_an_error_at_its_line(tmp_path, text, line, message):
    (case,) = read(tmp_path, text)
    assert case.test is None
    assert case.error.startswith(f"a.test.yaml:{line}: ")
    assert message in case.error


def test_bare_words_and_times_mean_what_was_written(tmp_path):
    (case,) = read(
        tmp_path,
        with_steps("wait_until: 22:30", "wait: 1:00:00", "expect: {a.b: off, a.c: 007, a.d: No}"),
    )
    until, wait, expect = case.test.steps
    assert (until.wait_until, wait.wait) == ("22:30:00", 3600)
    assert [wanted.state for wanted in expect.expect.values()] == ["off", "007", "No"]


@pytest.mark.parametrize("typed", ["1.10", "21.50", "+5", ".5", "5.", "0x1F", "1.0e+3", "-0", "7"])
def test_a_bare_number_is_the_state_as_typed_and_still_a_number_in_data(tmp_path, typed):
    steps = (
        f"set: {{a.b: {typed}, a.c: {{state: <n>, attributes: {{n: {typed}}}}}, a.d: v<n>}}",
        "mqtt: {topic: t, payload: <n>}",
        "expect_calls: []",
    )
    (case,) = read(tmp_path, with_steps(*steps) + f"    cases: [{{n: {typed}}}]")
    states, message = case.test.steps[0].set, case.test.steps[1].mqtt
    assert [wanted.state for wanted in states.values()] == [typed, typed, f"v{typed}"]
    assert message.payload == typed
    assert json.dumps(states["a.c"].attributes) == json.dumps({"n": yaml.safe_load(typed)})


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(tmp_path):
    text = with_steps("set: {sensor.a: café}", "expect_calls: []")
    saved = ("\ufeff" + text.replace("\n", "\r\n") + "\r\n").encode()
    assert read(tmp_path, saved) == read(tmp_path, text)


def test_cases_keep_their_types_and_get_their_own_names(tmp_path):
    text = with_steps("call: {action: a.b, data: {n: <n>, text: is <n>}}", "expect_calls: []")
    cases = read(tmp_path, text + "    cases: [{n: 1}, {n: [2], name: list}]")
    assert {case.name: case.test.steps[0].call.data for case in cases} == {
        "t [n=1]": {"n": 1, "text": "is 1"},
        "t [list]": {"n": [2], "text": "is [2]"},
    }


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 23), st.integers(0, 59), st.integers(0, 59))
def test_every_spelling_of_a_duration_agrees(hours, minutes, seconds):
    total = hours * 3600 + minutes * 60 + seconds
    for text in (
        f"{total}s",
        f"{hours}h {minutes}m{seconds}s",
        f"{hours}:{minutes:02}:{seconds:02}",
    ):
        assert Step(wait=text).wait == total


@pytest.mark.parametrize(
    ("expected", "actual", "tolerance", "same"),
    [
        ("21", "21.0", 0, True),
        ("21.5", "21.6", 0.1, True),
        ("21.5", "21.61", 0.1, False),
        ("21", "unknown", 100, False),
        ("0123", "123", 0, False),
        (1234567890123, "1234567890124", 0, False),
        (1234567890123, "1234567890123", 0, True),
        ("on", "On", 0, False),
        ("off", False, 0, True),
        (True, 1, 0, False),
        ({"a": {"b": 1}}, {"a": {"b": 1, "c": 2}, "d": 3}, 0, True),
        ({"a": 1}, {}, 0, False),
        ([1, 2], [1, 2, 3], 0, False),
    ],
)
def test_matching(expected, actual, tolerance, same):
    assert matches(expected, actual, tolerance) is same


def test_the_schema_is_current_takes_the_examples_and_refuses_a_slip():
    assert (ROOT / "docs/test.schema.json").read_text() == schema_text(), "run make docs"
    schema = json.loads(schema_text())
    files = list(EXAMPLE.glob("tests/*.test.yaml"))
    assert files
    for path in files:
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(with_steps("expcet: {a.b: 1}")), schema)
