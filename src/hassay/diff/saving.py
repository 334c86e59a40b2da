"""Turns a difference into a behaviour test, which passes on the head and fails on the base."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from hassay.client.engines import Engines
from hassay.diff.search.search import Case
from hassay.ha.domains import HELPERS, domain_of
from hassay.logic.routines import Routine
from hassay.privacy.masking import without_private
from hassay.protocol import Call
from hassay.testing.matching import narrowed
from hassay.testing.model import Step
from hassay.testing.tested_home import Failed, TestedHome
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import TrialRunner
from hassay.trials.trial import Result, Trial, Written, seconds_of, wait


def as_test(case: Case, guesses: StateGuesser) -> Trial | None:
    """It is proven on the whole of both versions, as `hassay test` would run it."""
    base, head = case.subject.versions
    runner = TrialRunner(head.engines, guesses)
    owners = (case.subject.routines.get(head), case.divergence.owner)
    involved = [routine for routine in owners if isinstance(routine, Routine)]
    helpers = [
        name
        for made in case.divergence.group.calls
        for name in made.call["entity_id"]
        if domain_of(name) in HELPERS and head.wiring.exists(name)
    ]
    for trial in _endings(case):
        result = runner.attempt(trial, helpers)
        trial = result.trial.also_given(runner.bystanders(result, involved))
        result = runner.attempt(trial, helpers)
        if result.refusal:
            continue
        trial = runner.settled(trial, result, involved)
        for expectation in _expectations(case, result):
            test = trial.then(expectation)
            if _passes(head.engines, test) and not _passes(base.engines, test):
                return test
    return None


def _endings(case: Case) -> Iterator[Trial]:
    """The trial as far as the first difference, so that a change of timing counts too."""
    trial, divergence = case.plan.trial, case.divergence
    if divergence.states:
        yield replace(trial, steps=trial.steps[: divergence.states[0].steps]).tidied()
        return
    first = datetime.fromisoformat(divergence.group.calls[0].call["time"]).replace(tzinfo=None)
    elapsed = (first - datetime.fromisoformat(trial.at)).total_seconds()
    for end in (round(elapsed) + 1, elapsed + 0.2):
        steps: list[Written] = []
        for step in trial.steps:
            if (length := seconds_of(step)) >= end:
                steps.append(wait(end))
                break
            steps.append(step)
            end -= length
        yield replace(trial, steps=tuple(steps)).tidied()
    yield trial.tidied()


def _expectations(case: Case, result: Result) -> Iterator[Written]:
    """From the narrowest to the widest."""
    for one in case.divergence.states:
        if one.new is not None:
            value = {"attributes": {one.attribute: one.new}} if one.attribute else one.new
            yield {"expect": {one.entity: value}}
    calls = [made.call for made in case.divergence.group.calls if _is_listed(made.call)]
    listed = list(filter(_is_listed, result.calls))
    targets = [name for call in calls for name in call["entity_id"] or [call["action"]]]
    for only in (targets, [call["action"] for call in calls]) if calls else ():
        only = list(dict.fromkeys(only))
        yield {"expect_calls": list(map(expected_call, narrowed(listed, only))), "only": only}
    if result.states[-1]:
        yield {"expect": result.states[-1]}
    if calls:
        yield {"expect_calls": list(map(expected_call, listed))}


def expected_call(call: Call) -> dict[str, Any]:
    """A call as a test expects it, less what is private."""
    data = without_private(call["data"])
    fields = {"action": call["action"], "entity_id": call["entity_id"], "data": data}
    return {key: value for key, value in fields.items() if value}


def _is_listed(call: Call) -> bool:
    return domain_of(call["action"]) not in HELPERS


def _passes(engines: Engines, test: Trial) -> bool:
    home = TestedHome(engines)
    try:
        home.start_with(test.at, test.given)
        for step in test.steps:
            home.perform(Step.model_validate(step))
        home.finish()
    except Failed:
        return False
    finally:
        home.close()
    return True
