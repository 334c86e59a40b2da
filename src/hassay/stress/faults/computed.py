"""A device drops out, or its reading falls or leaps: what do templates and meters do?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from hassay.base.wording import some
from hassay.client.wiring import Wiring
from hassay.ha.domains import ANY_ENTITYS_STATES, domain_of
from hassay.logic.literals import as_number
from hassay.logic.routines import Routine
from hassay.logic.triggers import StartOrStopTrigger, TimePatternTrigger
from hassay.protocol import StateUpdate
from hassay.source.nodes import Node
from hassay.stress.cures import for_outages
from hassay.stress.cures.rewriting import Cure
from hassay.stress.faults.jumps import extremes, moves
from hassay.stress.faults.outages import can_drop_out
from hassay.stress.firings import Firings
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, holds, in_brief
from hassay.trials.guesses import StateGuesser
from hassay.trials.trial import Result, Trial, Written, change, wait

_MOST_SOURCES = 4  # that are tried alone, to find the one at fault
_MOST_TIMED = 12  # sources of one block that are tried in turn
_GONE = "unavailable"
_OF_A_TEMPLATE = re.compile(r"(?i)template ?error|UndefinedError|ZeroDivisionError|TypeError")


@dataclass(frozen=True)
class Setting:
    """A home at rest, and what makes a template block with triggers work its entities out anew."""

    start: Trial
    block: Routine | None = None
    refresh: tuple[Written, ...] = ()
    heard: frozenset[str] = frozenset()  # the devices whose own changes do that

    def moving(self, source: str, state: str) -> list[Written]:
        return [
            change(source, StateUpdate(state=state)),
            *(() if source in self.heard else self.refresh),
        ]

    def at_rest(self, guesses: StateGuesser, source: str) -> str:
        for step in reversed(self.start.steps):
            if isinstance(state := step.get("set", {}).get(source), str):
                return state
        return self.start.given.get(source, StateUpdate()).get("state") or guesses.usual(source)

    def there_and_back(self, guesses: StateGuesser, source: str, state: str) -> list[Written]:
        return [*self.moving(source, state), *self.moving(source, self.at_rest(guesses, source))]


def subjects(guesses: StateGuesser) -> list[str]:
    """The template entities and meters that are computed from a device."""
    return [
        name
        for name, definition in guesses.wiring.defined.items()
        if definition.platform in ("template", "utility_meter") and name in guesses.states
        if _sources(guesses, name)
    ]


def probes(runner: PartRunner, names: list[str]) -> Iterator[Probe]:
    """Moves the devices one after another in one home, to see which deserve a trial."""
    groups: dict[Routine | None, list[str]] = defaultdict(list)
    for name in filter(runner.has, names):
        groups[block_behind(runner.wiring, name)].append(name)
    for group in groups.values():
        yield from _swept(runner, group)


def at_rest(guesses: StateGuesser, name: str) -> Trial:
    return _setting(guesses, [name]).start


def _sources(guesses: StateGuesser, name: str) -> list[str]:
    return [source for source in guesses.wiring.sources_of([name]) if can_drop_out(guesses, source)]


@lru_cache(maxsize=1)
def _blocks(wiring: Wiring) -> dict[Node, Routine]:
    blocks = (r for r in wiring.routines if r.domain == "template" and r.triggers)
    return {
        entry: r for r in blocks for entries in r.body.children() for entry in entries.as_list()
    }


def block_behind(wiring: Wiring, name: str) -> Routine | None:
    """Its own block if that has triggers. For a meter, that of what it counts."""
    names = wiring.upstream([name]) if wiring.defined[name].platform == "utility_meter" else [name]
    blocks = (_blocks(wiring).get(wiring.defined[n].node) for n in names if n in wiring.defined)
    return next(filter(None, blocks), None)


def _setting(guesses: StateGuesser, names: list[str]) -> Setting:
    wiring, given = guesses.wiring, guesses.background(names)
    for source in wiring.sources_of(name for name in names if _is_meter(guesses, name)):
        if as_number(guesses.usual(source)) == 0:  # a fall to 0 would not show
            given[source] = StateUpdate(state="20")
    if (block := block_behind(wiring, names[0])) is None:
        return Setting(Trial(given=given))
    firings = Firings(guesses, block, 0)
    trigger = min(
        firings.triggers,
        key=lambda t: (isinstance(t, StartOrStopTrigger), t.type != "time_pattern"),
    )
    firing = firings.to(trigger, next(iter(firings.goals), None))
    start = replace(
        firing.trial,
        given=firing.trial.given | {n: s for n, s in given.items() if n not in firing.route.given},
    )
    if isinstance(trigger, TimePatternTrigger):
        refresh = [wait(_period(trigger))]
    elif firing.stimulus.is_clock:
        refresh = [wait(24 * 3600)]
    else:
        refresh = [*firing.stimulus.undoing, *firing.cue]
    return Setting(
        start, block, tuple(refresh), frozenset(wiring.sources_of(firing.stimulus.after))
    )


def _period(pattern: TimePatternTrigger) -> int:
    """Long enough to be sure of a match."""
    for unit, size, whole in (("hours", 3600, 24), ("minutes", 60, 60), ("seconds", 1, 60)):
        if 0 < len(found := pattern.matching(unit)) < whole:
            return size * max(
                b - a for a, b in zip(found, [*found[1:], found[0] + whole], strict=True)
            )
    return 1


def _swept(runner: PartRunner, names: list[str]) -> Iterator[Probe]:
    guesses = runner.guesses
    setting = _setting(guesses, names)
    every = list(dict.fromkeys(source for name in names for source in _sources(guesses, name)))
    every = every[:_MOST_TIMED] if setting.block else every
    meters = [name for name in names if _is_meter(guesses, name)]
    faults = {
        "outage-raises": [(source, _GONE) for source in every],
        "value-jumps": [(source, value) for source in every for value in extremes(guesses, source)],
    }
    for rule, tried in faults.items():
        if not tried:
            continue
        rounds = [setting.there_and_back(guesses, *one) for one in tried]
        sweep = setting.start.then(*(step for steps in rounds for step in steps))
        result = runner.attempt(sweep, meters)
        if result.refusal:
            yield Probe(rule, partial(_unfinished, sweep), entity=some(names, 3))
            continue
        raising = {name: found for name in names if (found := _errors(result, name, setting))}
        calm = runner.attempt(setting.start) if raising else result
        for name, errors in raising.items():
            if not _errors(calm, name, setting):  # or it raises for want of data
                own = [one for one in tried if one[0] in _sources(guesses, name)]
                own.sort(key=lambda one: one[0] not in errors[0])
                yield Probe(rule, partial(_raises, rule, name, own[:_MOST_SOURCES]), entity=name)
        at = len(setting.start.steps)
        for (source, state), steps in zip(tried, rounds, strict=True):
            moments = (at, at + len(steps) // 2, at := at + len(steps))
            for meter in (name for name in meters if source in _sources(guesses, name)):
                readings = [result.states[moment][meter] for moment in moments]
                if state == _GONE and _jump(guesses, meter, *readings):
                    yield Probe("meter-jumps", partial(_jumps, meter, source), entity=meter)
                elif state == "0" and source in setting.heard and _falls(*readings[:2]):
                    yield Probe("meter-jumps", partial(_loses, meter, source), entity=meter)


def _unfinished(trial: Trial, runner: PartRunner) -> None:
    """Raises Unfinished, so that what the sweep would have tried is named."""
    runner.run(trial)


def _errors(result: Result, name: str, setting: Setting) -> list[str]:
    """An error in a block's variables or steps names no entity."""
    own = re.compile(rf"(in entity '|template for |Sensor |for entity ){re.escape(name)}\b")
    nameless = (
        line
        for line in result.logged
        if setting.block and _OF_A_TEMPLATE.search(line) and "template for " not in line
        if any(node.is_template and node.text.strip() in line for node in setting.block.body.walk())
    )
    return [*filter(own.search, result.logged), *nameless]


def _raises(
    rule: str, name: str, tried: list[tuple[str, str]], runner: PartRunner
) -> Reproduction | None:
    guesses, wiring = runner.guesses, runner.wiring
    setting, definition = _setting(guesses, [name]), wiring.defined[name].node
    for source, state in tried:
        trial = setting.start.then(*setting.there_and_back(guesses, source, state))
        result = runner.run(trial, [name])
        errors = _errors(result, name, setting)
        if not errors or result.states[len(setting.start.steps)][name] in ANY_ENTITYS_STATES:
            continue
        if state == _GONE and _raises_anyway(runner, setting, name, source):
            continue
        holder = setting.block.body if setting.block else definition
        templates = (
            node for top in (definition, holder) for node in top.walk() if node.is_template
        )
        template = next((node for node in templates if node.text.strip() in errors[0]), definition)
        when, fault = f"when {moves(source, state)}", f"a reading of {state} from {source}"
        cures = list(for_outages.of_a_zero(template, source)) if state == "0" else []
        if state == _GONE:
            when, fault = f"while {source} is unavailable", f"an outage of {source}"
            cures = _cures(wiring, setting, name, source)
        said = name if name in errors[0] else in_brief(errors[0])[:40]
        return Reproduction(
            rule,
            template,
            f"{name} raises {when}: {in_brief(errors[0])}",
            f"{name} copes with {fault}",
            trial.then({"expect_no_log": said}),
            [name],
            cures=cures,
        )
    return None


def _raises_anyway(runner: PartRunner, setting: Setting, name: str, source: str) -> bool:
    """In the source's other ordinary state too, where an outage only takes the same branch."""
    guesses = runner.guesses
    others = (s for s in guesses.choices(source) if s != setting.at_rest(guesses, source))
    if domain_of(source) == "sensor" or (other := next(others, None)) is None:
        return False
    trial = setting.start.then(*setting.there_and_back(guesses, source, other))
    return bool(_errors(runner.run(trial), name, setting))


def _cures(wiring: Wiring, setting: Setting, name: str, source: str) -> list[Cure]:
    sealings = list(for_outages.availability(wiring, name, source))
    own = (
        [for_outages.of_a_block(setting.block, source, source in setting.heard)]
        if setting.block
        else []
    )
    return [*own, *sealings[:1], *sealings[1:][-1:]]


def _is_meter(guesses: StateGuesser, name: str) -> bool:
    definition = guesses.wiring.defined[name]
    is_total = definition.node["state_class"].text == "total_increasing"
    return name.startswith("sensor.") and (definition.platform == "utility_meter" or is_total)


def _falls(before: str, during: str) -> bool:
    """Statistics take a fall of over a tenth for a new cycle, and count what follows as use."""
    first, then = as_number(before), as_number(during)
    return first is not None and then is not None and then < 0.9 * first


def _jump(guesses: StateGuesser, meter: str, before: str, during: str, after: str) -> bool:
    last = as_number(after)
    has_grown = last is not None and abs(last - (as_number(before) or 0)) > 1e-6
    return has_grown or (
        guesses.wiring.defined[meter].platform != "utility_meter" and _falls(before, during)
    )


def _jumps(meter: str, source: str, runner: PartRunner) -> Reproduction | None:
    guesses, wiring = runner.guesses, runner.wiring
    setting = _setting(guesses, [meter])
    start, steps = setting.start, setting.there_and_back(guesses, source, _GONE)
    states = runner.run(start.then(*steps), [meter]).states[len(start.steps) :]
    before, during, after = (states[at][meter] for at in (0, len(steps) // 2, -1))
    # One that adds up over time grows in an ordinary home too.
    idle = setting.there_and_back(guesses, source, setting.at_rest(guesses, source))
    usual = runner.run(start.then(*idle), [meter]).states[-1][meter] if setting.block else before
    limit = abs(as_number(usual) or 0) + 0.001
    if wiring.defined[meter].platform != "utility_meter" and _falls(before, during):
        what = f"{meter} falls and rises again, which statistics count as use"
        test = start.then(*steps[: len(steps) // 2], _stays_above(meter, before))
    elif abs(as_number(after) or 0) > limit:
        what = f"{meter} counts it as use"
        test = start.then(*steps, holds(f"states('{meter}') | float(0) | abs < {limit:.10g}"))
    else:
        return None
    return Reproduction(
        "meter-jumps",
        _culprit(wiring, meter, source),
        f"when {source} drops out and comes back unchanged, {what}",
        f"{meter} does not jump on an outage of {source}",
        test,
        [meter],
        cures=_cures(wiring, setting, meter, source),
    )


def _loses(meter: str, source: str, runner: PartRunner) -> Reproduction | None:
    """A total that adds up each change of a counter, and so also its reset."""
    setting, definition = _setting(runner.guesses, [meter]), runner.wiring.defined[meter].node
    trial = setting.start.then(*setting.moving(source, "0"))
    before, after = (states[meter] for states in runner.run(trial, [meter]).states[-2:])
    if "from_state" not in repr(setting.block and setting.block.body.plain()) or not _falls(
        before, after
    ):
        return None
    assert setting.block
    rises = "trigger.to_state.state | float(0) >= trigger.from_state.state | float(0)"
    return Reproduction(
        "meter-jumps",
        definition["state"] or definition,
        f"when {source} is reset to 0, {meter} loses what it had counted",
        f"{meter} does not fall when {source} is reset",
        trial.then(_stays_above(meter, before)),
        [meter],
        cures=[for_outages.condition(setting.block, rises)],
    )


def _stays_above(meter: str, reading: str) -> Written:
    least = 0.9 * (as_number(reading) or 0)
    return holds(f"states('{meter}') | float({least:g}) >= {least:g}")


def _culprit(wiring: Wiring, meter: str, source: str) -> Node:
    """The template that makes a number of the outage."""
    between = (wiring.defined[n] for n in wiring.upstream([meter]) if n in wiring.defined)
    readers = (one for one in between if source in wiring.named_in(one.node))
    definition = next(readers, wiring.defined[meter])
    return definition.node["state"] or definition.heading
