"""All that happens in the situation that shows a difference, in both versions."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo

from hassay.diff.calls import SideCall
from hassay.diff.reporting.wording import Wording, shown
from hassay.diff.search.search import Case
from hassay.privacy.masking import mask_data
from hassay.report.model import Moment
from hassay.report.text import as_data
from hassay.trials.trial import seconds_of

_MOST_ALIKE = 60  # calls that both versions made


def timeline(case: Case, wording: Wording, zone: tzinfo) -> list[Moment]:
    moments = [*_inputs(case, wording, zone), *_calls(case), *_states(case, wording)]
    moments.sort(key=lambda moment: datetime.fromisoformat(moment.time))
    return [replace(moment, time=wording.time(moment.time)) for moment in moments]


def _inputs(case: Case, wording: Wording, zone: tzinfo) -> Iterator[Moment]:
    plan, trial = case.plan, case.plan.trial
    now = datetime.fromisoformat(trial.at).replace(tzinfo=zone)
    for text in wording.standing({**plan.given, **plan.before}):
        yield Moment(now.isoformat(), "both", "input", text)
    for step in trial.steps:
        if "wait" not in step:
            yield Moment(now.isoformat(), "both", "input", wording.step(step))
        now += timedelta(seconds=seconds_of(step))


def _calls(case: Case) -> Iterator[Moment]:
    """A call differs if it does for any of its targets."""

    def key(made: SideCall) -> tuple[object, ...]:
        return made.side, made.timestamp, made.call["action"], repr(made.call["data"])

    differing = case.divergence.group.calls
    targets = {(key(made), name) for made in differing for name in made.target[1] or [""]}
    alike = 0
    for made in sorted(case.divergence.calls, key=lambda made: made.timestamp):
        differs = any((key(made), name) in targets for name in made.target[1] or [""])
        alike += not differs
        if differs or alike <= _MOST_ALIKE:
            action, names = made.target
            words = (action, ", ".join(names), as_data(mask_data(made.call["data"])))
            text = " ".join(filter(None, words))
            yield Moment(made.call["time"], made.side, "call", text, differs)


def _states(case: Case, wording: Wording) -> Iterator[Moment]:
    for one in case.divergence.states:
        name = wording.name(one.entity)
        what = f"the {one.attribute} of {name}" if one.attribute else name
        old, new = (shown(one.entity, one.attribute, value) for value in (one.old, one.new))
        for side, value in (("base", old), ("head", new)):
            text = f"{what} is {'absent' if value is None else value}"
            yield Moment(one.time.isoformat(), side, "state", text, True)  # type: ignore[arg-type]
