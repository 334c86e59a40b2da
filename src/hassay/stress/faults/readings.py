"""What an automation reads is unavailable as it runs."""

from collections.abc import Iterator
from functools import partial

from hassay.ha.domains import domain_of
from hassay.logic.literals import as_number
from hassay.logic.steps import Command
from hassay.logic.triggers import SunTrigger, TimePatternTrigger, TimeTrigger
from hassay.protocol import Call, StateUpdate
from hassay.stress import harm
from hassay.stress.cures import for_outages
from hassay.stress.faults.errors import is_risky, may_raise, own_errors, raised
from hassay.stress.faults.outages import can_drop_out
from hassay.stress.firings import Firing, Firings, Goal, with_source
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, none_of, place, title
from hassay.trials.shrinking import shrink
from hassay.trials.trial import Trial

_MOST_WAYS = 3  # through one automation
_MOST_ASKED = 3  # of the sources that the conditions on one way ask about
_MOST_TRIES = 12
_CLOCKS = (SunTrigger, TimePatternTrigger, TimeTrigger)
GONE = StateUpdate(state="unavailable")


def sources(firings: Firings) -> list[str]:
    """The devices behind all that it reads. A variable or an input may hold an entity's id."""
    wiring, owners = firings.wiring, firings.in_charge_of
    uses = [use for owner in owners for use in wiring.uses(owner)]
    read = [use.entity for use in uses if use.how == "reads"]
    read += [n for o in owners for t in o.body.walk() if t.is_template for n in wiring.named_in(t)]
    used = {use.entity for use in uses}
    read += [name for owner in owners for name in wiring.named_in(owner.body) if name not in used]
    devices = wiring.sources_of(name for name in read if domain_of(name) != "script")
    return [name for name in devices if can_drop_out(firings.guesses, name)]


def ways(firings: Firings) -> list[Firing]:
    """To the steps that hold a template, or stand behind one or behind a limit."""
    goals = [g for g in firings.goals if g.owner in firings.in_charge_of and _computes(firings, g)]
    written = (node for node in firings.routine.body["variables"].walk() if node.is_template)
    has_variables = any(map(is_risky, written))
    found: dict[object, Firing] = {}
    for trigger in firings.triggers:
        reached = {firing.goal for firing in found.values()}
        left = [goal for goal in goals if goal not in reached]
        for firing in firings.towards(trigger, left, _MOST_WAYS):
            found.setdefault(repr((firing.route.states, firing.route.moment)), firing)
        if len(found) >= _MOST_WAYS or (found and not _tells_triggers_apart(goals)):
            break
    if not found and (goals or has_variables):
        return [next(firings.plain(trigger)) for trigger in firings.triggers[:1]]
    return list(found.values())[:_MOST_WAYS]


def probes(firings: Firings) -> Iterator[Probe]:
    if not (every := sources(firings)):
        return
    seen: set[str] = set()
    for firing in ways(firings):
        moved = firings.wiring.sources_of(firing.stimulus.after)
        asked = firings.wiring.sources_of(firing.route.states)
        # With one of those gone the run may take another way, so each goes alone.
        if rest := [name for name in every if name not in asked and name not in moved]:
            yield Probe("outage-raises", partial(_goes_wrong, firing, rest), firing)
        numbers = firings.wiring.sources_of(sorted(firing.route.ranged))
        fresh = [n for n in numbers if n in every and n not in moved and n not in seen]
        for name in fresh[:_MOST_ASKED]:
            seen.add(name)
            yield Probe("outage-raises", partial(_goes_wrong, firing, [name]), firing)


def _computes(firings: Firings, goal: Goal) -> bool:
    if may_raise(goal.step):
        return True
    if not isinstance(goal.step, Command):
        return False
    tested = (p for guard in goal.step.guards for top in guard.conditions for p in top.walk())
    is_timed = any(isinstance(trigger, _CLOCKS) for trigger in firings.triggers)
    return any(
        may_raise(part) or (is_timed and part.type in ("template", "numeric_state"))
        for part in tested
    )


def _tells_triggers_apart(goals: list[Goal]) -> bool:
    return len({(goal.call or goal.step).scope.trigger_ids for goal in goals}) > 1


def _during(runner: PartRunner, firing: Firing, names: list[str], state: StateUpdate) -> Trial:
    trial = firing.to_the_end
    for name in names:
        trial = with_source(runner.guesses, trial, name, state)
    return trial


def _goes_wrong(firing: Firing, suspects: list[str], runner: PartRunner) -> Reproduction | None:
    def raises(names: list[str]) -> bool:
        return bool(
            names and own_errors(runner, firing, runner.run(_during(runner, firing, names, GONE)))
        )

    def takes_for_zero(names: list[str]) -> bool:
        return bool(names and _on_a_zero(runner, firing, names))

    if raises(suspects):
        if own_errors(runner, firing, runner.run(firing.to_the_end)):
            return None
        source = shrink(suspects, raises, _MOST_TRIES)[0]
        trial = _during(runner, firing, [source], GONE)
        found = raised(runner, firing, f"while {source} is unavailable", trial, runner.run(trial))
        return found.of_an_outage(source, []) if found else None
    numbers = [name for name in suspects if as_number(runner.guesses.usual(name)) is not None]
    if not (_suspicious(runner, firing, suspects) and takes_for_zero(numbers)):
        return None
    source = shrink(numbers, takes_for_zero, _MOST_TRIES)[0]
    return _acts_on_a_zero(runner, firing, source)


def _suspicious(runner: PartRunner, firing: Firing, names: list[str]) -> list[Call]:
    """What would do harm, if it came of a made-up number."""
    calls = runner.calls(runner.run(_during(runner, firing, names, GONE)), firing.routine)
    # Under another trigger, the reading only decides whether a real event is acted on.
    decides = firing.stimulus.is_clock and bool(firing.route.ranged)

    def does_harm(call: Call) -> bool:
        if harm.takes_a_number(call["action"]):
            return 0 in call["data"].values()
        is_guarded = any(harm.is_guarded(runner.guesses, name) for name in call["entity_id"])
        return decides and (harm.alerts(call) or (harm.way_of(call) > 0 and is_guarded))

    return list(filter(does_harm, calls))


def _on_a_zero(runner: PartRunner, firing: Firing, names: list[str]) -> list[Call]:
    """The harmful calls that come as they would of a reading of 0, and not of a large one."""

    def made(state: str) -> set[tuple[object, ...]]:
        result = runner.run(_during(runner, firing, names, StateUpdate(state=state)))
        return set(map(_essence, runner.calls(result, firing.routine)))

    calls = _suspicious(runner, firing, names)
    for state, is_alike in (("30", False), ("0", True)):
        if calls and not is_alike and firing.route.ranged:
            state = "100000"
        if calls:
            seen = made(state)
            calls = [call for call in calls if (_essence(call) in seen) == is_alike]
    return calls


def _essence(call: Call) -> tuple[object, ...]:
    is_zero = harm.takes_a_number(call["action"]) and 0 in call["data"].values()
    return call["action"], is_zero, *call["entity_id"]


def _acts_on_a_zero(runner: PartRunner, firing: Firing, source: str) -> Reproduction | None:
    routine, wiring = firing.routine, runner.wiring
    if not (calls := _on_a_zero(runner, firing, [source])):
        return None
    trial = _during(runner, firing, [source], GONE)
    for name in (name for call in calls if not harm.is_outward(call) for name in call["entity_id"]):
        trial = trial.also_given({name: StateUpdate(state=_not_zero(runner, name))})
    owners = [routine, *wiring.scripts_called_by(routine)]
    at = runner.engines.node(calls[0]["node"] or 0).location
    step = next((part for one in owners for part in one.walk() if part.node.location == at), None)
    named = (name for one in owners for name in wiring.named_in(one.body))
    read = [name for name in dict.fromkeys(named) if source in wiring.sources_of([name])]
    return Reproduction(
        "outage-fires",
        place(routine, step),
        f"{title(routine)} takes {source} for 0 while it is unavailable: "
        f"it calls {harm.worded(calls)}",
        f"{routine.name} does not act on an outage of {source}",
        trial.then(none_of(runner, routine, calls, runner.run(trial, harm.targets_of(calls)))),
        harm.targets_of(calls),
        [routine],
        list(for_outages.of_a_reading(wiring, routine, source, read[:1], step)),
    )


def _not_zero(runner: PartRunner, helper: str) -> str:
    return next((state for state in runner.guesses.choices(helper) if as_number(state)), "1")
