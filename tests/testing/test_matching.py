import random
import re

import pytest

from hassay.testing.matching import BadMatch, matches
from support import outcomes, write


@pytest.mark.parametrize(
    ("expected", "actual", "holds"),
    [
        ({"contains": "open"}, "The door is open.", True),
        ({"contains": "Open"}, "The door is open.", False),
        ({"contains": ["door", "shut"]}, "The door is open.", False),
        ({"contains": "None"}, None, False),
        ({"contains": 21}, 21.5, True),
        ({"matches": r"^\d+ W$"}, "2300 W", True),
        ({"matches": r"^\d+ W$"}, "unknown W", False),
        ({"contains": "W", "matches": "^3"}, "2300 W", False),
        (re.compile("(?i)OPEN"), "open", True),
        ({"contains": {"title": "Yes"}}, [{"title": "No"}, {"title": "Yes", "action": "Y"}], True),
        ({"contains": "a"}, ["ab"], False),
        ({"contains": "a"}, {"contains": "a"}, True),  # data that has such a key
        ({"contains": "a"}, {"contains": "ab"}, False),
    ],
)
def test_parts_and_patterns(expected, actual, holds):
    assert matches({"message": expected}, {"message": actual}) is holds


@pytest.mark.parametrize("expected", [{"contains": ""}, {"contains": []}, {"matches": "("}])
def test_one_that_could_not_tell_is_refused(expected):
    with pytest.raises(BadMatch):
        matches(expected, "text")


def test_a_part_is_taken_literally():
    chance = random.Random(1)
    for _ in range(500):
        text, part = ("".join(chance.choices("a.*(\\\n", k=size)) for size in (9, 2))
        assert matches({"contains": part}, text) is (part in text)


def test_in_a_test_and_never_in_its_output_if_private(tmp_path, warm):
    files = {
        "configuration.yaml": """
        input_text: {note: {initial: Bins go out today}, alarm_code: {mode: password}}
        script:
          s: {sequence: {action: lock.unlock, entity_id: lock.door, data: {code: "864213"}}}
        """,
        "tests/a.test.yaml": """
        tests:
          - name: holds
            steps:
              - expect: {input_text.note: {contains: Bins}}
              - expect: {input_text.note: {state: {matches: today$}}}
          - {name: fails, steps: [{expect: {input_text.note: {contains: tomorrow}}}]}
          - {name: state, steps: [{expect: {input_text.alarm_code: {contains: "97531"}}}]}
          - name: data
            steps:
              - call: {action: script.s}
              - expect_calls: [{action: lock.unlock, data: {code: {contains: "97531"}}}]
        """,
    }
    results = outcomes(warm.test(write(tmp_path, files)))
    assert results["holds"] == "passed"
    assert 'expected "...tomorrow...", actual "Bins go out today"' in results["fails"]
    assert all("expected" in results[n] and "97531" not in results[n] for n in ("state", "data"))
