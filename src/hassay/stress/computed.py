"""A device drops out and comes back unchanged: what do templates and meters do?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from hassay.base.wording import some
from hassay.ha.domains import ANY_ENTITYS_STATES
from hassay.logic.literals import as_number
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node
from hassay.stress.outages import can_drop_out, outage
from hassay.stress.probes import Probe, Reproduction, in_brief
from hassay.trials.guesses import StateGuesser
from hassay.trials.runner import TrialRunner
from hassay.trials.trial import Trial, Written

_SWEPT_AT_ONCE = 100


def subjects(guesses: StateGuesser) -> dict[str, list[str]]:
    """The template entities and meters, each with the devices that it is computed from."""
    wiring = guesses.wiring
    return {
        name: sources
        for name, definition in wiring.defined.items()
        if definition.platform in ("template", "utility_meter") and name in guesses.states
        if (sources := [s for s in wiring.sources_of([name]) if can_drop_out(guesses, s)])
    }


def probes(runner: TrialRunner) -> Iterator[Probe]:
    """Takes the devices out one after another in one home, to see which deserve a trial."""
    guesses, users = runner.guesses, defaultdict(list)
    for name, sources in subjects(guesses).items():
        for source in sources:
            users[source].append(name)
    meters = [name for name in subjects(guesses) if _is_meter(guesses, name)]
    every = list(users)
    for first in range(0, len(every), _SWEPT_AT_ONCE):
        sources = every[first : first + _SWEPT_AT_ONCE]
        start = _at_rest(guesses, [name for source in sources for name in users[source]])
        steps = [_outage(guesses, start, source) for source in sources]
        sweep = start.then(*(step for three in steps for step in three[::2]))
        result = runner.attempt(sweep, meters)
        if result.refusal:
            yield Probe("outage-raises", partial(_sweep, sweep), subject=some(sources, 3))
            continue
        raising = {n for source in sources for n in users[source] if _errors(result.logged, n)}
        for name in sorted(raising):
            named = guesses.wiring.named_in(guesses.wiring.defined[name].node)
            candidates = [s for s in guesses.wiring.sources_of(named) if s in sources]
            yield Probe("outage-raises", partial(_raises, name, candidates[:4]), subject=name)
        for index, source in enumerate(sources):
            before, during, after = result.states[2 * index : 2 * index + 3]
            for meter in (name for name in users[source] if name in meters):
                if _jump(guesses, meter, before[meter], during[meter], after[meter]):
                    yield Probe("meter-jumps", partial(_jumps, meter, source), subject=meter)


def _sweep(trial: Trial, runner: TrialRunner) -> None:
    """Raises Unfinished, so that what the sweep would have tried is named."""
    runner.run(trial)


def _is_meter(guesses: StateGuesser, name: str) -> bool:
    definition = guesses.wiring.defined[name]
    is_total = definition.node["state_class"].text == "total_increasing"
    return name.startswith("sensor.") and (definition.platform == "utility_meter" or is_total)


def _jump(guesses: StateGuesser, meter: str, *readings: str) -> bool:
    before, during, after = map(as_number, readings)
    if guesses.wiring.defined[meter].platform == "utility_meter":
        return after is not None and abs(after - (before or 0)) > 1e-6
    # Statistics take a fall of over a tenth for a new cycle, and count what follows as use.
    return before is not None and during is not None and during < 0.9 * before and after == before


def _at_rest(guesses: StateGuesser, names: list[str]) -> Trial:
    given = guesses.background(names)
    meters = [name for name in names if _is_meter(guesses, name)]
    for source in guesses.wiring.sources_of(meters):
        if as_number(guesses.usual(source)) == 0:  # a fall to 0 would not show
            given[source] = StateUpdate(state="20")
    return Trial(given=given)


def _outage(guesses: StateGuesser, start: Trial, source: str) -> list[Written]:
    return outage(guesses, source, start.given.get(source, StateUpdate()))


def _errors(logged: list[str], name: str) -> list[str]:
    pattern = re.compile(rf"in entity '{name}'|template for {name}\b")
    return list(filter(pattern.search, logged))


def _raises(name: str, sources: list[str], runner: TrialRunner) -> Reproduction | None:
    guesses = runner.guesses
    start = _at_rest(guesses, [name])
    for source in sources:
        steps = _outage(guesses, start, source)
        result = runner.run(start.then(*steps), [name])
        errors = _errors(result.logged, name)
        # One that is blank at rest raises for want of data, whatever the outage does.
        if not errors or result.states[0][name] in ANY_ENTITYS_STATES:
            continue
        if _errors(runner.run(start.then(steps[1])).logged, name):
            return None
        definition = guesses.wiring.defined[name].node
        return Reproduction(
            "outage-raises",
            _template_in(definition, errors[0]),
            f"{name} raises while {source} is unavailable: {in_brief(errors[0])}",
            f"add `availability: \"{{{{ has_value('{source}') }}}}\"`, or give it a default",
            f"{name} copes with an outage of {source}",
            start.then(*steps, {"expect_no_log": name}),
        )
    return None


def _template_in(definition: Node, error: str) -> Node:
    templates = (node for node in definition.walk() if node.is_template)
    return next((node for node in templates if node.text.strip() in error), definition)


def _jumps(meter: str, source: str, runner: TrialRunner) -> Reproduction | None:
    guesses, wiring = runner.guesses, runner.wiring
    start = _at_rest(guesses, [meter])
    between = [name for name in wiring.upstream([meter]) if name in wiring.computed]
    gone, _, back = _outage(guesses, start, source)
    result = runner.run(start.then(gone, back), [meter])
    readings = [states[meter] for states in result.states]
    if not _jump(guesses, meter, *readings):
        return None
    # The fault lies with the template that makes a number of the outage.
    readers = (
        n
        for n in between
        if n in wiring.defined and source in wiring.named_in(wiring.defined[n].node)
    )
    culprit = next(readers, meter)
    if wiring.defined[meter].platform == "utility_meter":
        what = f"{meter} counts it as use"
        limit = abs(as_number(readings[0]) or 0) + 0.001
        test = start.then(gone, back, _template(f"states('{meter}') | float(0) | abs < {limit:g}"))
    else:
        what = f"{meter} falls and rises again, which statistics count as use"
        least = 0.9 * (as_number(readings[0]) or 0)
        test = start.then(gone, _template(f"states('{meter}') | float({least:g}) >= {least:g}"))
    definition = wiring.defined[culprit]
    return Reproduction(
        "meter-jumps",
        definition.node["state"] or definition.heading,
        f"when {source} drops out and comes back unchanged, {what}",
        f"give {culprit} `availability: \"{{{{ has_value('{source}') }}}}\"`",
        f"{meter} does not jump on an outage of {source}",
        test,
    )


def _template(expression: str) -> Written:
    return {"expect_template": f"{{{{ {expression} }}}}"}
