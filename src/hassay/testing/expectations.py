"""The `expect` steps."""

import json
from collections.abc import Collection
from typing import Any

from hassay.client.engines import Engines
from hassay.client.home import Home
from hassay.logic.templates import analyse
from hassay.testing.explain import located, place_of
from hassay.testing.matching import describe_call, is_the_call, matches, narrowed
from hassay.testing.model import Step

_TRUE = (True, "true", "True", "on", "yes")


class Unmet(Exception):
    def __init__(self, summary: str, about: Collection[str] = ()) -> None:
        super().__init__(summary)
        self.about = about  # the entities and actions that it concerns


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
                line = f"expected {_shown(value)}{margin}, actual {_shown(actual.get(key))}"
                wrong[f"{entity_id} {key}".strip() + f": {line}"] = entity_id
    if wrong:
        raise Unmet("\n".join(wrong), wrong.values())


def _calls(engines: Engines, home: Home, step: Step) -> None:
    expected = step.expect_calls or []
    named = [name for call in expected for name in (call.action, *(call.entity_id or ()))]
    actual = narrowed(home.calls, step.only) if step.only else home.calls
    home.calls = []
    home.require(named)
    if step.only:
        home.require(step.only, recorded=True)
    pairs = zip(expected, actual, strict=False)
    if len(expected) == len(actual) and all(
        is_the_call(e, a, step.tolerance or 0) for e, a in pairs
    ):
        return
    missing = [
        e for e in expected if not any(is_the_call(e, a, step.tolerance or 0) for a in actual)
    ]
    wanted = [describe_call(call.action, call.entity_id, call.data) for call in expected]
    made = [
        f"{describe_call(call['action'], call['entity_id'], call['data'])}"
        f" at {call['time'][11:19]}{place_of(engines, call['node'])}"
        for call in actual
    ]
    summary = f"expected calls:{_rows(wanted)}\nactual calls:{_rows(made)}"
    raise Unmet(summary, [n for c in missing for n in (c.action, *(c.entity_id or ()))])


def _template(engines: Engines, home: Home, step: Step) -> None:
    assert step.expect_template
    named = analyse(step.expect_template)["names"]
    home.require([name for kind, name, certain in named if kind == "entity" and certain])
    if (result := home.render(step.expect_template)) not in _TRUE:
        text = step.expect_template.strip()
        raise Unmet(f"{text}: expected true, actual {_shown(result)}")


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
