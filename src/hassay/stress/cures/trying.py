"""Whether a cure does harm: on an ordinary day, or under any fault that the home got through."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from hassay.ha.domains import domain_of
from hassay.protocol import StateUpdate
from hassay.stress import harm
from hassay.stress.faults import outages, readings, restarts
from hassay.stress.firings import Firing, Firings, with_source
from hassay.stress.parts import PartRunner
from hassay.trials.trial import Trial, change, wait

_MOST_FIRINGS = 3
_MOST_SOURCES = 2


@dataclass(frozen=True)
class Ordeal:
    """A trial in which the automation has real work to do, and what it must go on doing."""

    trial: Trial
    keeps: Literal["calls", "steps", "alerts", "closings"] = "closings"  # each with those after it


@dataclass(frozen=True)
class Outcome:
    calls: set[tuple[str, ...]]  # or the state of an entity
    alerts: int
    closed: set[str]
    errors: int


def ordeals(firings: Firings, own: Firing) -> Iterator[Ordeal]:
    """Every fault on the way that showed the finding, and an ordinary run of its other triggers."""
    guesses, opened = firings.guesses, _opened(firings)
    others = (next(firings.plain(t)) for t in firings.triggers if t is not own.trigger)
    for firing in (own, *(one for _, one in zip(range(_MOST_FIRINGS), others, strict=False))):
        yield Ordeal(_ended(firing.also_given(opened)), "calls")
    firing = own.also_given(opened)
    stimulus, whole = firing.stimulus, _ended(firing)
    for name, after in list(stimulus.after.items())[:1]:
        if outages.can_drop_out(guesses, name) and domain_of(name) not in outages.PRESSED:
            gone = [change(name, StateUpdate(state="unavailable")), wait(outages.OUTAGE)]
            is_alarm = harm.is_alarm(guesses, name, after.get("state"))
            meanwhile = replace(firing, start=firing.start.then(*gone))
            yield Ordeal(_ended(meanwhile), "alerts" if is_alarm else "closings")
            if stimulus.hold or firing.rest:
                early = [*stimulus.steps, wait(1), *outages.outage(guesses, name, after)]
                yield Ordeal(
                    firing.start.then(*early, wait(stimulus.hold + 1), *firing.rest), "alerts"
                )
    for source in readings.sources(firings)[:_MOST_SOURCES]:
        if source not in stimulus.after:
            yield Ordeal(with_source(guesses, whole, source, StateUpdate(state="unavailable")))
    if opened and (stimulus.hold or firing.rest):
        moment = (firing.start.seconds + 61 * stimulus.is_clock + whole.seconds) // 2
        yield Ordeal(
            restarts.with_steps_at(whole, moment, [{"restart": {}}]).then(wait(stimulus.hold))
        )
    if opened and firing.rest and not stimulus.is_clock:
        yield Ordeal(
            firing.trial.then(wait(1), *stimulus.undoing, *firing.cue, *firing.rest * 2, wait(1))
        )


def outcome(runner: PartRunner, firings: Firings, ordeal: Ordeal) -> Outcome | None:
    """None if it does not come to an end."""
    closings = _closings(firings)
    result = runner.attempt(ordeal.trial, closings)
    if result.refusal:
        return None
    calls = [call for call in runner.calls(result, firings.routine) if harm.is_outward(call)]
    last = result.states[-1]
    return Outcome(
        {(call["action"], *call["entity_id"]) for call in calls},
        sum(map(harm.alerts, calls)),
        {name for name, (closed, _) in closings.items() if last.get(name) == closed},
        len(result.errors),
    )


def value(runner: PartRunner, entity_id: str, ordeal: Ordeal) -> Outcome | None:
    result = runner.attempt(ordeal.trial, [entity_id])
    return (
        None
        if result.refusal
        else Outcome({(result.states[-1][entity_id],)}, 0, set(), len(result.errors))
    )


def still_acts(before: Outcome | None, after: Outcome | None) -> bool:
    """All that can be asked where an ordinary run was the fault."""
    return (
        after is not None
        and not after.errors
        and bool(after.calls or not (before and before.calls))
    )


def is_worse(ordeal: Ordeal, before: Outcome | None, after: Outcome | None) -> bool:
    if before is None or after is None:
        return before is not None
    return (
        after.errors > before.errors
        or not after.closed >= before.closed
        or (ordeal.keeps != "closings" and before.alerts > 0 and not after.alerts)
        or (ordeal.keeps == "steps" and not after.calls >= before.calls)
        or (ordeal.keeps == "calls" and after.calls != before.calls)
    )


def _ended(firing: Firing) -> Trial:
    return firing.to_the_end.then(wait(1))


def _closings(firings: Firings) -> dict[str, tuple[str, str]]:
    """The closed and the open state of each device that it may close, and not put back."""
    last = {
        name: way
        for command in firings.commands.values()
        for name in firings.wiring.affected(command)
        if (way := harm.written_way(command)) and firings.has_pauses
    }
    return {
        name: harm.closed_and_open(name, command.name)
        for command in firings.closings.values()
        for name in firings.wiring.affected(command)
        if name in firings.wiring.stand_ins and not (name in firings.needed and last.get(name) == 1)
    }


def _opened(firings: Firings) -> dict[str, StateUpdate]:
    return {name: StateUpdate(state=opened) for name, (_, opened) in _closings(firings).items()}
