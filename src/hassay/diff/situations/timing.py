"""How long a situation must be watched."""

from datetime import time
from itertools import product

from hassay.diff.calls import FURTHEST
from hassay.diff.changes.subjects import Subject
from hassay.diff.situations.aiming import goals_from
from hassay.diff.situations.waits import pauses_before
from hassay.logic.parts import Part, Watching
from hassay.logic.steps import Pause, Wait
from hassay.logic.triggers import TimePatternTrigger, TimeTrigger
from hassay.trials.guesses import seconds
from hassay.trials.routes import turns
from hassay.trials.stimuli import LONGEST

_MOST_TICKS = 60  # of a time pattern, that are sat through while a run waits


def whole_run(subject: Subject) -> float:
    """Long enough for a run of either version to end, within reason."""
    edited = {site.part for hunk in subject.hunks for site in hunk}
    longest = 0.0
    for version, routine in subject.routines.items():
        routines = [routine, *version.wiring.scripts_called_by(routine)]
        parts = [part for one in routines for part in one.walk()]
        holds = (t.hold for t in parts if isinstance(t, Watching) and t.role == "trigger")
        pauses = [
            seconds(part.length, FURTHEST if part in edited else 900) * turns(part)
            for part in parts
            if isinstance(part, Pause)
        ]
        is_open = any(isinstance(part, Wait) for part in parts)
        longest = max(longest, max(map(seconds, holds), default=0) + sum(pauses) + 2 * is_open)
    triggers = (t for routine in subject.routines.values() for t in routine.triggers)
    periods = [LONGEST / n for t in triggers if (n := len(clocks_of(t)))]
    is_timing = any(part.durations for part in edited)
    return min([longest, *(period * _MOST_TICKS * (10 if is_timing else 1) for period in periods)])


def past_the_changes(subject: Subject) -> float:
    """How long after its trigger a run has passed each changed part, and acted on it."""
    sites = [site for hunk in subject.hunks for site in hunk]
    if sites and all(isinstance(site.part.parent, Wait) for site in sites):
        return 60 + max(
            seconds(length) for site in sites for length in [None, *site.part.durations]
        )
    if not sites or any(site.part.durations or isinstance(site.part, Pause) for site in sites):
        return LONGEST
    goals = [site._replace(part=goal) for site in sites for goal in goals_from(site)[:2]]
    return 2 + max(
        sum(seconds(pause.length, 900) for pause in pauses_before(site))
        for site in (*sites, *goals)
    )


def clocks_of(part: Part) -> list[time]:
    if isinstance(part, TimePatternTrigger):
        units = map(part.matching, ("hours", "minutes", "seconds"))
        return [time(hour, minute, second) for hour, minute, second in product(*units)]
    return [one.clock for one in part.at if one.clock] if isinstance(part, TimeTrigger) else []
