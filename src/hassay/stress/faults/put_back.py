"""A run changes something for a while. After a restart, is it still put back?"""

from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

from hassay.logic.triggers import StartOrStopTrigger
from hassay.stress import harm
from hassay.stress.cures import for_runs
from hassay.stress.faults.restarts import GRACE, SHORTEST, pause_at, with_steps_at
from hassay.stress.firings import Firing, Firings
from hassay.stress.parts import PartRunner
from hassay.stress.probes import Probe, Reproduction, place, title
from hassay.trials.trial import Result, Trial, seconds_of, wait

_MOST_WAYS = 2


class _Left(NamedTuple):
    entity: str
    how: str
    moment: float  # of the restart
    usual: Any  # as a test expects it


def probes(firings: Firings) -> Iterator[Probe]:
    def puts_back(name: str, way: int) -> bool:
        is_on_again = bool(firings.needed) and (way > 0 or name == "scene.turn_on")
        return is_on_again or name.endswith(".set_temperature")

    goals = [g for g, one in firings.commands.items() if puts_back(one.name, harm.written_way(one))]
    triggers = [t for t in firings.triggers if not isinstance(t, StartOrStopTrigger)]
    ways = (one for t in triggers * firings.has_pauses for one in firings.towards(t, goals, 4))
    exposed = (one for one in ways if sum(map(seconds_of, one.rest)) >= SHORTEST)
    for way in islice(exposed, _MOST_WAYS):
        firing = way.also_given(firings.needed)
        yield Probe("lost-on-restart", partial(_stays, firings, firing), firing)


def _stays(firings: Firings, firing: Firing, runner: PartRunner) -> Reproduction | None:
    routine, trial = firing.routine, firing.to_the_end.then(wait(GRACE))
    usual = runner.run(trial, firings.needed)
    for left in (*_left_off(runner, usual, firings), *_left_set(runner, usual, firing)):
        pause, word = pause_at(firings, firing, None, left.moment)
        return Reproduction(
            "lost-on-restart",
            place(routine, pause if pause in routine.walk() else firing.trigger),
            f"a restart during the {word} in {title(routine)} leaves {left.entity} {left.how}",
            f"{routine.name} survives a restart",
            _broken(trial, left.moment).then({"expect": {left.entity: left.usual}}),
            [left.entity],
            [routine],
            list(for_runs.of_a_delay(routine, pause)),
        )
    return None


def _left_off(runner: PartRunner, usual: Result, firings: Firings) -> Iterator[_Left]:
    trial = usual.trial
    for name in filter(runner.has, firings.needed):
        states = [held[name] for held in usual.states]
        for step, state, time in zip(trial.steps, states, usual.times, strict=False):
            if seconds_of(step) >= SHORTEST and state == "off" not in (states[0], states[-1]):
                moment = usual.offset(time.isoformat()) + seconds_of(step) // 2
                if runner.run(_broken(trial, moment), [name]).states[-1][name] == "off":
                    yield _Left(name, "off", moment, states[-1])


def _left_set(runner: PartRunner, usual: Result, firing: Firing) -> Iterator[_Left]:
    """A boost, or a setback."""

    def settings(calls: list[Any], name: str) -> list[tuple[float, float]]:
        own = (c for c in calls if name in c["entity_id"] and "temperature" in c["data"])
        return [(usual.offset(call["time"]), float(call["data"]["temperature"])) for call in own]

    calls = [c for c in runner.calls(usual, firing.routine) if harm.takes_a_number(c["action"])]
    for name in filter(runner.has, harm.targets_of(calls)):
        for (began, first), (ended, last) in list(pairwise(settings(calls, name)))[-1:]:
            if ended - began >= SHORTEST and first != last:
                broken = runner.run(_broken(usual.trial, moment := (began + ended) // 2))
                if all(time < moment for time, _ in settings(broken.calls, name)):
                    restored = {"attributes": {"temperature": last}}
                    yield _Left(name, f"set to {first:g}", moment, restored)


def _broken(trial: Trial, moment: float) -> Trial:
    return with_steps_at(trial, moment, [{"restart": {}}])
