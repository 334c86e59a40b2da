"""What happens while a run waits, so that it goes on to a part."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice, product

from hassay.diff.changes.subjects import Site
from hassay.diff.situations.guards import guards_of
from hassay.diff.situations.plan import Later, Plan, States
from hassay.logic.parts import Part, Precondition
from hassay.logic.steps import Call, Delay, Pause, Wait, WaitForTemplate, WaitForTrigger
from hassay.logic.triggers import Trigger
from hassay.trials.guesses import StateGuesser, seconds
from hassay.trials.reaching import meet_guards
from hassay.trials.routes import steps_before, turns
from hassay.trials.situation import Situation
from hassay.trials.stimuli import LONGEST, Stimulus, stimulate
from hassay.trials.template_goals import meet_template
from hassay.trials.trial import change

_MOST_WAITS = 5  # whose endings are varied
_MOST_WAYS = 10

Ending = Trigger | WaitForTemplate | None  # with none, its time runs out


def pauses_before(site: Site) -> list[Delay | Wait]:
    """With the part itself, if it is a wait."""
    found: list[Part] = []
    for last in (*site.via, site.part):
        awaited = [part for part in (last.parent, last) if isinstance(part, Wait)]
        found += [*steps_before(last), *awaited]
    return [part for part in found if isinstance(part, Delay | Wait)]


def through_waits(guesses: StateGuesser, site: Site, plan: Plan) -> Iterator[Plan]:
    """First with each wait ended, then with more and more of them ended otherwise or timed out."""
    pauses = pauses_before(site)
    waits = [pause for pause in pauses if isinstance(pause, Wait)][-_MOST_WAITS:]
    options = [list(enumerate(_endings(wait, site.part))) for wait in waits]
    ways = sorted(product(*options), key=lambda way: sum(bool(rank) for rank, _ in way))
    busy = _in_scripts(site, waits[0]) if waits else 0
    for way in islice(ways, _MOST_WAYS) if pauses else ():
        endings: dict[Part, Ending] = {
            wait: ending for wait, (_, ending) in zip(waits, way, strict=True)
        }
        later = tuple(_later(guesses, site, plan, endings))
        yield replace(plan, later=later)
        if later and busy:  # a script that it calls may still have been waiting
            first = later[0]._replace(seconds=later[0].seconds + busy)
            yield replace(plan, later=(first, *later[1:]))


def out_of_loop(guesses: StateGuesser, site: Site, plan: Plan) -> Iterator[Plan]:
    """What ends the loop that a part is in comes about during its first round."""
    if (loop := site.part.branch) and loop.kind == "repeat" and loop.conditions:
        situation = Situation(guesses)
        meet_guards(situation, [Precondition(loop.conditions, loop.tests_afterwards, False)])
        if steps := tuple(change(*entry) for entry in situation.states.items()):
            yield replace(plan, later=(*plan.later, Later(plan.hold + 1, steps)))


def _in_scripts(site: Site, pause: Wait) -> float:
    """How long the scripts that are called before a wait may hold the run up."""
    version = site.version
    called = {n for step in steps_before(pause) if isinstance(step, Call) for n in step.scripts}
    own = [routine for routine in version.routines if f"{routine.domain}.{routine.key}" in called]
    scripts = {one for script in own for one in (script, *version.wiring.scripts_called_by(script))}
    pauses = (part for script in scripts for part in script.find(Pause))
    return min(sum(seconds(part.length, 60) * turns(part) for part in pauses), LONGEST)


def _endings(pause: Delay | Wait, part: Part) -> list[Ending]:
    own: list[Ending] = [pause] if isinstance(pause, WaitForTemplate) else []
    if isinstance(pause, WaitForTrigger):
        own += sorted(pause.triggers, key=lambda trigger: trigger is not part)[:3]
    return [*own, None] if pause.length or not own else own


def _later(
    guesses: StateGuesser, site: Site, plan: Plan, endings: dict[Part, Ending]
) -> Iterator[Later]:
    """In each pause, the states come about that the conditions after it ask for."""
    held: States = {**plan.given, **plan.after}
    passed, last = plan.hold, plan.moment  # seconds since the last thing that happened, and when
    for pause, guards in _stretches(site):
        situation = Situation(guesses)
        situation.trigger, situation.moment = plan.trigger, last + timedelta(seconds=passed + 60)
        ending = endings.get(pause, _endings(pause, site.part)[0])
        stimulus = _stimulus(situation, ending)
        meet_guards(situation, guards)
        wanted = {name: s for name, s in situation.states.items() if name not in stimulus.after}
        moves = {name: s for name, s in (wanted | stimulus.before).items() if held.get(name) != s}
        held |= moves | stimulus.after
        steps = [change(*entry) for entry in moves.items()]
        steps += [] if stimulus.is_clock else stimulus.steps
        length = seconds(pause.length, 60)
        soon = min(1, length / 2) if pause.length else 1
        if steps:
            yield Later(passed + soon, tuple(steps))
            last += timedelta(seconds=passed + soon)
            passed = stimulus.hold if ending else length - soon
        elif not ending:
            passed += length
        if stimulus.is_clock:
            until = ((situation.moment - last).total_seconds() - passed) % LONGEST + passed + 1
            yield Later(until, ())
            passed, last = 0, last + timedelta(seconds=until)


def _stimulus(situation: Situation, ending: Ending) -> Stimulus:
    if isinstance(ending, Trigger):
        return stimulate(situation, ending)
    if ending:
        meet_template(situation, ending.scope, ending.template_node)
    return Stimulus()


def _stretches(site: Site) -> list[tuple[Delay | Wait, list[Precondition]]]:
    """Each pause on the way to a part, with the guards between it and the next."""
    stretches: list[tuple[Delay | Wait, list[Precondition]]] = [
        (pause, []) for pause in pauses_before(site)
    ]
    chain = (*site.via, site.part)
    for depth, part in enumerate(chain):
        for guard in guards_of(part):
            if before := pauses_before(site._replace(part=guard.conditions[0], via=chain[:depth])):
                stretches[min(len(before), len(stretches)) - 1][1].append(guard)
    return stretches
