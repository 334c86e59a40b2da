"""A two-part duration, which means hours and minutes.

`for: "05:00"` is five hours, though it is often written for five minutes. Write all three
parts, or `minutes: 5`. A duration under an hour, such as `"00:05"`, is five minutes, as its
writer nearly always intends, and is not reported.
"""

from collections.abc import Iterator

from hassay.base.wording import count
from hassay.logic.literals import seconds_in
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Node


@rule("short-duration", tier=0, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for node in durations(project):
        text, seconds = node.text.strip(), seconds_in(node)
        if text.count(":") == 1 and seconds and abs(seconds) >= 3600 and not node.secret:
            sign, (hours, minutes) = (
                text[0] * (text[0] in "+-"),
                divmod(int(abs(seconds)) // 60, 60),
            )
            length = count(hours, "hour") + (f" {count(minutes, 'minute')}" if minutes else "")
            yield Problem(
                node,
                f'"{text}" means {length}: two parts are hours and minutes',
                f'write "{sign}{hours:02}:{minutes:02}:00" for hours, '
                f'or "{sign}00:{hours:02}:{minutes:02}" for minutes',
            )


def durations(project: Project) -> Iterator[Node]:
    for routine in project.routines:
        for part in routine.walk():
            yield from (duration.node for duration in part.durations)
            if part.action.text.startswith("timer."):
                yield part.data["duration"]
    for definition in project.inventory.definitions:
        if definition.platform in ("template", "timer"):
            yield from (
                definition.node[k] for k in ("delay_on", "delay_off", "auto_off", "duration")
            )
