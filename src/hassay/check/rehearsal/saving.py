"""Writes a finding out as a behaviour test, once that is seen to fail for the same reason."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from hassay.check.rehearsal.problems import Found
from hassay.check.rehearsal.run import Rehearsal
from hassay.ha.domains import ENTITY_ID
from hassay.logic.routines import Routine
from hassay.logic.steps import Pause
from hassay.trials.guesses import merged, seconds
from hassay.trials.routes import Route
from hassay.trials.runner import TrialRunner
from hassay.trials.stimuli import LONGEST
from hassay.trials.trial import Result, Trial, Written, change, wait

_MOST_ROUTES = 3
_EXCEPTION = re.compile(r"^\w+: ")


def failing_trial(rehearsal: Rehearsal, found: Found) -> Trial | None:
    """It is tried in the whole home, at the clock's own pace, as the user's test will be."""
    runner = TrialRunner(rehearsal.engines, rehearsal.guesses)
    said = _EXCEPTION.sub("", found.fault["message"]).partition(" but no default")[0]
    if found.fault["kind"] == "value":
        said = next(iter(ENTITY_ID.findall(said)), said)
    for route in found.routes[:_MOST_ROUTES]:
        routine = route.aim.routine
        involved = [routine, *runner.wiring.scripts_called_by(routine)] if routine else []
        for trial in _trials(rehearsal, route, found, involved):
            result = runner.attempt(trial)
            trial = runner.settled(runner.as_run(trial), result, involved)
            trial = trial.also_given(runner.bystanders(result, involved))
            if _shows(runner.attempt(trial), said):
                return trial.then({"expect_no_log": said[:100]}).tidied()
    return None


def _shows(result: Result, said: str) -> bool:
    """Any other error would keep the test failing once this one is cured."""
    raised = [" ".join(error["text"].split()) for error in result.errors]
    logged = (" ".join(line.split()) for line in result.whole_log)
    is_alone = not result.refusal and all(said in text for text in raised)
    return is_alone and any(said in text for text in (*raised, *logged))


def _trials(
    rehearsal: Rehearsal, route: Route, found: Found, involved: list[Routine]
) -> Iterator[Trial]:
    wiring, stimulus = rehearsal.guesses.wiring, route.stimulus
    tops = [*(routine.body for routine in involved), *found.problem.explained_by]
    sources = wiring.sources_of(name for top in tops for name in wiring.named_in(top))
    given = {name: rehearsal.background[name] for name in sources if name in rehearsal.background}
    if not involved:  # an entity is computed when its sources change
        yield Trial(tuple(change(*one) for one in route.given.items()), given, str(route.moment))
        return
    given |= {name: merged(given.get(name, {}), state) for name, state in route.given.items()}
    if involved[0].domain == "automation" and (name := wiring.entity_of(involved[0])):
        is_off = rehearsal.guesses.states.get(name, {}).get("state") == "off"
        given |= {name: {"state": "on"}} if is_off else {}
    lead = min(route.lead + 1, LONGEST) if route.lead else 0
    at = route.moment - timedelta(seconds=lead + 60 * stimulus.is_clock)
    steps: list[Written] = [wait(lead), *stimulus.steps, wait(stimulus.hold)]
    for pause, cues in route.at_pauses.items():
        steps += [*cues, wait(_length(pause))]
    trial = Trial(tuple(steps), given, at.isoformat(" ")).tidied()
    yield trial
    if rest := sum(_length(pause) for routine in involved for pause in routine.find(Pause)):
        yield replace(trial, steps=(*trial.steps, wait(min(rest, 7 * LONGEST))))


def _length(pause: Pause) -> float:
    return max(0, min(seconds(pause.length), LONGEST))
