"""A time trigger in the hour that the clocks change.

In Europe/London, a trigger at 01:30 never fires on the last Sunday in March and fires twice on
the last Sunday in October. Move it out of that hour. The hour comes from the home's own time
zone, so a zone with no clock change has no such finding.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from hassay.rules import Problem, Project, Skip, rule
from hassay.rules.model import TimeTrigger


@rule("clock-change", tier=2, severity="warning")
def check(project: Project) -> Iterator[Problem | Skip]:
    times = [
        (moment.node, moment.clock)
        for routine in project.routines
        for trigger in routine.find(TimeTrigger)
        for moment in trigger.at
        if moment.clock and not moment.node.secret
    ]
    if not times:
        return
    if not project.time_zone:
        yield Skip("clock-change", "no time zone in the configuration or a snapshot")
        return
    try:
        zone = ZoneInfo(project.time_zone)
    except (KeyError, ValueError, OSError):
        return  # tier 1 reports the zone
    days = _days_around_changes(zone)
    for node, at in times:
        moments = (datetime.combine(day, at, zone) for day in days)
        # A local time that is skipped or repeated has a different offset on each fold.
        effects = {
            "fires twice when the clocks go back"
            if moment.timestamp() < moment.replace(fold=1).timestamp()
            else "is skipped when the clocks go forward"
            for moment in moments
            if moment.utcoffset() != moment.replace(fold=1).utcoffset()
        }
        if effects:
            message = f"{node.text} {' and '.join(sorted(effects, reverse=True))} in {zone.key}"
            yield Problem(node, message, "choose a time outside the hour of the change")


def _days_around_changes(zone: ZoneInfo) -> list[datetime]:
    today = datetime.now(UTC)
    days = [(today + timedelta(days=number)).astimezone(zone) for number in range(-1, 368)]
    return [
        day
        for before, after in pairwise(days)
        if before.utcoffset() != after.utcoffset()
        for day in (before, after)
    ]
