"""Finds a way to a part by trial, where the conditions before it could not be worked out."""

from collections.abc import Callable, Generator, Mapping, Sequence
from itertools import chain, islice, takewhile

from hassay.diff.changes.subjects import Hunk, Site
from hassay.diff.situations.choices import Choices
from hassay.diff.situations.guards import guards_of
from hassay.diff.situations.plan import Plan
from hassay.diff.situations.variations import gambles, in_turn, moved, together, varied
from hassay.diff.situations.waits import through_waits
from hassay.logic.parts import Part, Precondition
from hassay.trials.guesses import StateGuesser

_MOST_TRIES = 16  # at one obstacle

Reached = Mapping[Part, set[bool | None]]  # with the results of conditions


def climb(
    guesses: StateGuesser,
    site: Site,
    plan: Plan,
    reached_in: Callable[[Plan], Reached],
    choices_of: Callable[[Hunk], Choices],
) -> Generator[Plan, None, Plan | None]:
    """Varies what stopped the run, and keeps each situation that gets further than the last.

    Each that it yields is to be run before the next is asked for. It returns the one that arrived.
    """
    guards = [guard for part in (*site.via, site.part) for guard in guards_of(part)]

    def progress(one: Plan) -> tuple[bool, int, bool]:
        reached = reached_in(one)
        passed = takewhile(lambda guard: _is_passed(guard, reached), guards)
        return site.part in reached, len(list(passed)), bool(reached)

    while not (best := progress(plan))[0]:
        reached = reached_in(plan)
        tested = [c for guard in guards[best[1] :][:1] for c in guard.conditions if c in reached]
        # If no condition stopped it, the last step that it came to may have raised.
        stopping = tested or [part for part in site.routine.walk() if part in reached][-1:]
        parts: Sequence[Part | None] = stopping or [plan.trigger]
        choices = choices_of([site._replace(part=part) for part in parts if part])
        turned = in_turn([varied(guesses, plan, choices), together(guesses, plan, choices)])
        turned = turned if stopping else in_turn([turned, moved(guesses, plan, choices)])
        tries = chain(
            through_waits(guesses, site, plan),
            islice(chain(turned, gambles(guesses, [plan], choices)), _MOST_TRIES),
        )
        for other in tries:
            yield other
            if progress(other) > best:
                plan = other
                break
        else:
            return None
    return plan


def _is_passed(guard: Precondition, reached: Reached) -> bool:
    tested = (reached.get(condition, ()) for condition in guard.conditions if condition.is_live)
    return (all if guard.holds else any)(guard.holds in results for results in tested)
