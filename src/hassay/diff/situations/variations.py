"""Other situations, made from one by changing its inputs."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from itertools import permutations, product
from random import Random

from hassay.diff.situations.aiming import at_clock
from hassay.diff.situations.choices import Choices
from hassay.diff.situations.dials import START
from hassay.diff.situations.plan import Plan
from hassay.ha.domains import domain_of
from hassay.logic.templates import Reading
from hassay.trials.guesses import StateGuesser

_MOST_GAMBLES = 200


def in_turn(streams: Iterable[Iterable[Plan]]) -> Iterator[Plan]:
    """One from each, and round again. None is begun before its turn."""
    waiting = deque(map(iter, streams))
    while waiting:
        if plan := next(stream := waiting.popleft(), None):
            waiting.append(stream)
            yield plan


def varied(guesses: StateGuesser, plan: Plan, choices: Choices) -> Iterator[Plan]:
    """One input at a time."""
    clocks = (at_clock(guesses, plan, clock) for clock in _beside(choices.clocks))
    days = (replace(plan, moment=datetime.combine(d, plan.moment.time())) for d in choices.days)
    leads = (replace(plan, lead=length + 1) for length in choices.lengths)
    states = [
        [plan.setting(guesses, key, value) for value in values]
        for key, values in choices.values.items()
    ]
    yield from in_turn([*states[:2], clocks, days, in_turn(states[2:]), leads])
    for day, clock in product(choices.days[1:7], _beside(choices.clocks[:4])):
        yield at_clock(guesses, replace(plan, moment=datetime.combine(day, START.time())), clock)


def together(guesses: StateGuesser, plan: Plan, choices: Choices) -> Iterator[Plan]:
    """More and more inputs of a kind at one value, for a template that counts or sums them."""
    alike: dict[tuple[str, str], list[Reading]] = defaultdict(list)
    for key in choices.values:
        if isinstance(key, Reading) and key.entity not in plan.after:
            alike[domain_of(key.entity), key.attribute].append(key)

    def growing(keys: list[Reading], value: object) -> Iterator[Plan]:
        grown = plan.setting(guesses, keys[0], value)
        for key in keys[1:]:
            if value in choices.values[key]:
                yield (grown := grown.setting(guesses, key, value))

    return in_turn(
        growing(keys, value) for keys in alike.values() for value in choices.values[keys[0]][:4]
    )


def moved(guesses: StateGuesser, plan: Plan, choices: Choices) -> Iterator[Plan]:
    """Each input from each of its values to each other, the farthest first."""

    def moves(key: Reading, values: list[object]) -> Iterator[Plan]:
        pairs = sorted(permutations(range(len(values[:7])), 2), key=max)
        pairs += [(len(values) - 1, 0), (0, len(values) - 1)]
        return (plan.moving(guesses, key, values[a], values[b]) for a, b in pairs)

    return in_turn(moves(k, v) for k, v in choices.values.items() if isinstance(k, Reading))


def _beside(clocks: list[time]) -> list[time]:
    moments = (datetime.combine(START, c) + timedelta(minutes=n) for c in clocks for n in (1, -1))
    return [moment.time() for moment in moments]


def gambles(guesses: StateGuesser, bases: list[Plan], choices: Choices) -> Iterator[Plan]:
    chance = Random(0)
    for _ in range(_MOST_GAMBLES):
        plan = chance.choice(bases)
        for key, values in choices.values.items():
            if chance.random() < 0.6 and (values[:-1] or values):
                plan = plan.setting(guesses, key, chance.choice(values[:-1] or values))
        if choices.days and chance.random() < 0.5:
            moment = datetime.combine(chance.choice(choices.days), plan.moment.time())
            plan = replace(plan, moment=moment)
        if choices.clocks:
            plan = at_clock(guesses, plan, chance.choice(_beside(choices.clocks)))
        yield plan
