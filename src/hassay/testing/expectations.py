"""The `expect` steps."""

import json
from typing import Any

from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.ha.domains import domain_of
from hassay.logic.templates import analyse
from hassay.protocol import Call
from hassay.testing.failures import located, place_of
from hassay.testing.failures.bearing import Subject, names_in
from hassay.testing.matching import (
    UNKNOWN_PHONE,
    are_the_calls,
    as_shown,
    by_groups,
    describe_call,
    differing,
    is_the_call,
    matches,
    narrowed,
)
from hassay.testing.model import ExpectedCall, Step

_TRUE = (True, "true", "True", "on", "yes")
_CONTRARY = {
    "on": "turn_off",
    "off": "turn_on",
    "locked": "unlock open",
    "unlocked": "lock",
    "open": "close_cover close_valve",
    "closed": "open_cover open_valve",
}


class Unmet(Exception):
    def __init__(self, summary: str, subject: Subject | None = None) -> None:
        super().__init__(summary)
        self.subject = subject


def verify(engines: Engines, home: Home, step: Step) -> None:
    checks = {
        "expect": _states,
        "expect_calls": _calls,
        "expect_template": _template,
        "expect_error": _error,
        "expect_no_log": _no_log,
    }
    checks[step.verb](engines, home, step)


def _states(engines: Engines, home: Home, step: Step) -> None:
    assert step.expect
    states, wrong = home.states(list(step.expect)), {}
    for entity_id, expected in step.expect.items():
        tolerance = expected.tolerance if expected.tolerance is not None else step.tolerance
        actual = {**states[entity_id]["attributes"], "": states[entity_id]["state"]}
        state = {} if expected.state is None else {"": expected.state}
        for key, value in {**state, **expected.attributes}.items():
            if not matches(value, actual.get(key), tolerance or 0):
                margin = f" within {tolerance:g}" if tolerance else ""
                line = (
                    f"expected {_shown(as_shown(value))}{margin}, actual {_shown(actual.get(key))}"
                )
                wrong[f"{entity_id} {key}".strip() + f": {line}"] = entity_id
    if wrong:
        first, *others = dict.fromkeys(wrong.values())
        contrary = _CONTRARY.get(str(step.expect[first].state), "").split()
        actions = [
            f"{domain}.{one}" for one in contrary for domain in (domain_of(first), "homeassistant")
        ]
        raise Unmet("\n".join(wrong), Subject([first], others, actions))


def _calls(engines: Engines, home: Home, step: Step) -> None:
    expected = step.expect_calls or []
    named = [name for call in expected for name in (call.action, *(call.entity_id or ()))]
    every, home.calls = by_groups(home.calls, [*named, *(step.only or ())]), []
    actual = narrowed(every, step.only) if step.only else every
    _require_known_phones(engines, every, [*named, *(step.only or ())])
    home.require(named)
    if step.only:
        home.require(step.only, recorded=True)
    if are_the_calls(expected, actual, step.tolerance or 0):
        return
    # Blueprints make many calls with an empty list of targets. They do nothing.
    actual = [call for call in actual if call["entity_id"] or call["data"].get("entity_id") != []]
    if are_the_calls(expected, actual, step.tolerance or 0):
        return
    missing, others = _unpaired(expected, actual, step.tolerance or 0)
    wanted = [describe_call(call.action, call.entity_id, as_shown(call.data)) for call in expected]
    made = [
        f"{describe_call(call['action'], call['entity_id'], call['data'])}"
        f" at {call['time'][11:19]}{place_of(engines, call['node'])}"
        for call in actual
    ]
    lines = [f"expected calls:{_rows(wanted)}", f"actual calls:{_rows(made)}"]
    subject = Subject(seen=names_in(others or actual))
    if not missing:
        lines += [] if others else ["they differ only in their order"]
    elif twin := next((one for one in others if _is_but_for_data(missing[0], one)), None):
        if len(twin["data"]) > 1:  # and so hard to compare by eye
            wrong = differing(missing[0].data, twin["data"], step.tolerance or 0)
            lines.append(f"{twin['action']} differs in {_shown(wrong)}")
    else:
        subject = subject._replace(missing=[missing[0].action, *(missing[0].entity_id or ())])
    raise Unmet("\n".join(lines), subject)


def _is_but_for_data(expected: ExpectedCall, actual: Call) -> bool:
    return is_the_call(expected.model_copy(update={"data": {}}), actual, 0)


def _unpaired(
    expected: list[ExpectedCall], actual: list[Call], tolerance: float
) -> tuple[list[ExpectedCall], list[Call]]:
    missing, others = [], list(actual)
    for call in expected:
        if made := next((one for one in others if is_the_call(call, one, tolerance)), None):
            others.remove(made)
        else:
            missing.append(call)
    return missing, others


def _require_known_phones(engines: Engines, calls: list[Call], named: list[str]) -> None:
    phone = next((name for name in named if name.startswith("notify.mobile_app_")), None)
    call = next((call for call in calls if call["action"] == UNKNOWN_PHONE), None)
    if phone and call and UNKNOWN_PHONE not in named:
        raise Unmet(
            f"not checked: whether a device action went to {phone}{place_of(engines, call['node'])}"
            f"\nfix: run `hassay snapshot`, or expect it as {UNKNOWN_PHONE}"
        )


def _template(engines: Engines, home: Home, step: Step) -> None:
    assert step.expect_template
    named = analyse(step.expect_template)["names"]
    home.require([name for kind, name, certain in named if kind == "entity" and certain])
    if (result := home.render(step.expect_template)) not in _TRUE:
        text = step.expect_template.strip()
        entities = [name for kind, name, _ in named if kind == "entity"]
        raise Unmet(f"{text}: expected true, actual {_shown(result)}", Subject(entities))


def _error(engines: Engines, home: Home, step: Step) -> None:
    assert step.expect_error
    others = [e for e in home.errors if step.expect_error.lower() not in e["text"].lower()]
    if len(others) == len(home.errors):
        actual = _rows([located(engines, error) for error in others])
        home.errors = []
        raise Unmet(f"expected an error with {_shown(step.expect_error)}\nactual errors:{actual}")
    home.errors = others


def _no_log(engines: Engines, home: Home, step: Step) -> None:
    assert step.expect_no_log
    if lines := [line for line in home.logged() if step.expect_no_log.lower() in line.lower()]:
        actual = _rows([" ".join(line.split()) for line in lines])
        raise Unmet(f"expected no logged error with {_shown(step.expect_no_log)}\nlogged:{actual}")


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _rows(lines: list[str], most: int = 20) -> str:
    rest = [f"... and {len(lines) - most} more"] if len(lines) > most else []
    return "".join(f"\n  {line}" for line in [*lines[:most], *rest]) or " none"
