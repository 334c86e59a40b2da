"""A two-part duration, which means hours and minutes.

`for: "05:00"` is five hours, though it is often written for five minutes. Write all three
parts, or `minutes: 5`. A duration under an hour, such as `"00:05"`, is five minutes, as its
writer nearly always intends, and is not reported.
"""

import re
from collections.abc import Iterator

from hassay.base.wording import count
from hassay.rules import Problem, Project, rule
from hassay.source.nodes import Node

_TWO_PARTS = re.compile(r"([-+]?)(\d{1,4}):(\d\d?)")
_PART_KEYS = ("for", "delay", "timeout", "offset", "after_offset", "before_offset")


@rule("short-duration", tier=0, severity="warning")
def check(project: Project) -> Iterator[Problem]:
    for node in durations(project):
        match = _TWO_PARTS.fullmatch(node.text.strip())
        if match and not node.secret and (hours := int(match[2])):
            sign, minutes = match[1], int(match[3])
            length = count(hours, "hour") + (f" {count(minutes, 'minute')}" if minutes else "")
            yield Problem(
                node,
                f'"{match[0]}" means {length}: two parts are hours and minutes',
                f'write "{sign}{hours:02}:{minutes:02}:00" for hours, '
                f'or "{sign}00:{hours:02}:{minutes:02}" for minutes',
            )


def durations(project: Project) -> Iterator[Node]:
    for routine in project.routines:
        for part in routine.walk():
            for holder in (part.node, part.node["options"]):
                yield from (holder[key] for key in _PART_KEYS)
            if part.action.text.startswith("timer."):
                yield part.data["duration"]
    for definition in project.inventory.definitions:
        if definition.platform in ("template", "timer"):
            yield from (
                definition.node[k] for k in ("delay_on", "delay_off", "auto_off", "duration")
            )
