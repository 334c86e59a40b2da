"""A reading falls to 0 or leaps: what do the automations do?"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hassay.base.wording import some
from hassay.ha.domains import domain_of
from hassay.logic.literals import as_number
from hassay.logic.steps import Command
from hassay.logic.templates import read_template
from hassay.logic.triggers import NumericTrigger, StateTrigger
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node
from hassay.stress import harm
from hassay.stress.cures import for_outages
from hassay.stress.faults import readings
from hassay.stress.faults.errors import may_raise, raised
from hassay.stress.firings import Firing, Firings, with_source
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, place, title
from hassay.trials.guesses import StateGuesser
from hassay.trials.trial import change, wait

# Amounts that really are nothing at times, and many times as much at others.
_SWINGS = re.compile(
    r"power(?!wall)|energy|current\b|watt|kwh|consum|produc|usage|rain|precip|illumin|lux|speed|flow"
    r"|solar|\bpv|_pv|count\b|today|daily|distance"
)
_MOST_SOURCES = 3


def extremes(guesses: StateGuesser, source: str) -> list[str]:
    """A leap is tried only from a real reading, which tells how large one may be."""
    number = as_number(guesses.usual(source))
    if (
        domain_of(source) != "sensor"
        or number is None
        or not _SWINGS.search(harm.about(guesses, source))
    ):
        return []
    is_real = not guesses.wiring.stand_ins[source]["invented"]
    has_no_end = guesses.attribute(source, "unit_of_measurement") != "%"
    return ["0", *[f"{10 * number:g}"] * bool(is_real and has_no_end and number)]


def moves(source: str, value: str) -> str:
    return f"{source} {'falls' if value == '0' else 'leaps'} to {value}"


def probes(firings: Firings) -> Iterator[Probe]:
    yield from _of_templates(firings)
    for trigger in firings.triggers:
        if isinstance(trigger, NumericTrigger) and trigger.above and trigger.below:
            yield from _of_a_range(firings, trigger)


def _of_templates(firings: Firings) -> Iterator[Probe]:
    guesses = firings.guesses
    nodes = (node for one in firings.in_charge_of for node in one.body.walk() if node.is_template)
    divides = any(map(_divides, nodes))
    takes_numbers = any(
        may_raise(command) for goal, command in firings.commands.items() if not goal.call
    )
    heard = (
        n
        for t in firings.triggers
        if isinstance(t, StateTrigger)
        for n in firings.wiring.targets(t)
    )
    every = dict.fromkeys([*readings.sources(firings), *firings.wiring.sources_of(heard)])
    tried = [
        (source, value)
        for source in every
        for value in extremes(guesses, source)
        if (divides if value == "0" else takes_numbers)
    ]
    for firing in readings.ways(firings)[:2] if tried else ():
        for source, value in tried[: 2 * _MOST_SOURCES]:
            yield Probe("value-jumps", partial(_raises, firing, source, value), firing)


def _divides(template: Node) -> bool:
    """By something that is not a constant; or it takes a logarithm."""
    return any(
        one.callee == "log" or (one.kind in ("/", "//") and not one.operands[1].value.is_finite)
        for one in read_template(template.text).expressions
    )


def _raises(firing: Firing, source: str, value: str, runner: PartRunner) -> Reproduction | None:
    state = StateUpdate(state=value)
    if source in firing.stimulus.after:
        trial = firing.start.then(change(source, state), wait(firing.stimulus.hold), *firing.rest)
    else:
        trial = with_source(runner.guesses, firing.to_the_end, source, state)
    found = raised(runner, firing, f"when {moves(source, value)}", trial, runner.run(trial))
    if found is None:
        return None
    test = f"states('{source}') | float(0) != 0"
    cures = [for_outages.condition(firing.routine, test)] * (value == "0")
    return found.reproduction("value-jumps", f"a reading of {value} from {source}", cures)


def _of_a_range(firings: Firings, trigger: NumericTrigger) -> Iterator[Probe]:
    """A reading that steps over the range never enters it."""
    above, below = firings.guesses.bounds(trigger)
    if above is None or below is None or trigger.attribute or trigger.template_node:
        return
    is_a_fall = 0 <= above <= 1  # the range is for "next to nothing"
    for firing in firings.towards(trigger, firings.closings, 1):
        assert firing.goal and isinstance(firing.goal.step, Command)
        step = firing.goal.step
        states = {
            name: harm.closed_and_open(name, step.name)
            for name in firings.wiring.affected(step)
            if name in firings.wiring.stand_ins and domain_of(name) != "light"
        }
        for source in list(firing.stimulus.after)[:1] if states else ():
            opened = {name: StateUpdate(state=state) for name, (_, state) in states.items()}
            ends = (below + 1, 0) if is_a_fall else (above - 1, below)
            first, last = (StateUpdate(state=f"{number:g}") for number in ends)
            own = firing.also_given(opened)
            own = replace(own, start=own.start.also_given({source: first}))
            yield Probe("value-jumps", partial(_steps_over, own, last, is_a_fall, states), own)


def _steps_over(
    firing: Firing,
    last: StateUpdate,
    is_a_fall: bool,
    states: dict[str, tuple[str, str]],
    runner: PartRunner,
) -> Reproduction | None:
    routine, (source, *_) = firing.routine, firing.stimulus.after
    first, rest = firing.start.given[source], [wait(firing.stimulus.hold), *firing.rest]
    trial = firing.start.then(change(source, last), *rest, wait(1800))
    final = runner.run(trial, states).states[-1]
    stuck = [name for name, (_, opened) in states.items() if final.get(name) == opened]
    usual = runner.run(firing.to_the_end, states).states[-1] if stuck else {}
    if not (stuck := [name for name in stuck if usual[name] == states[name][0]]):
        return None
    assert isinstance(firing.trigger, NumericTrigger)
    return Reproduction(
        "value-jumps",
        place(routine, firing.trigger),
        f"when {source} goes from {first['state']} straight to {last['state']}, {title(routine)} "
        f"does not fire, which leaves {some(stuck, 3)} {harm.left(states[stuck[0]][1])}",
        f"{routine.name} notices a jump of {source}",
        trial.then({"expect": {name: states[name][0] for name in stuck}}),
        stuck,
        [routine],
        list(for_outages.of_a_range(firing.trigger, "above" if is_a_fall else "below")),
    )
