"""Takes the runs that Home Assistant's start set off to their end, before a test begins."""

from collections.abc import Iterator

from homeassistant.helpers.script import _set_result_unless_done

from hassay.engine.clock import VirtualLoop
from hassay.engine.home.runs import Run, current_part, current_run
from hassay.logic.routines import Part
from hassay.logic.steps import Repeat

_MOST_WAITS = 1000


def cut_waits_short(loop: VirtualLoop) -> None:
    """Each delay and timeout ends at once, and the clock stays where it is.

    What would never end goes on in the test: a wait with no timeout, a `while` or `until`, and
    the second round of automations that trigger one another.
    """
    first_run: dict[tuple[int, str], Run] = {}
    for _ in range(_MOST_WAITS):
        for timer in loop.timers_of(_set_result_unless_done):
            run, part = (timer.get_context().get(name) for name in (current_run, current_part))
            if not (isinstance(run, Run) and isinstance(part, Part)):
                continue
            # A script may be called again; an automation that runs again may do so for ever.
            is_first = first_run.setdefault((run.position, part.path), run) is run
            if (is_first or run.caller) and not _is_in_open_loop(run, part):
                loop.fire_early(timer)
                break
        else:
            return


def _is_in_open_loop(run: Run, part: Part) -> bool:
    repeats = (step for step in _steps_around(run, part) if isinstance(step, Repeat))
    return any(repeat.branches[0].conditions for repeat in repeats)


def _steps_around(run: Run, part: Part) -> Iterator[Part]:
    step: Part | None = part
    while step := step and step.parent:
        yield step
    if run.caller and run.caller.at:
        yield from _steps_around(run.caller, run.caller.at)
