"""An unquoted time that YAML reads as a number.

YAML takes `22:30` for the base-60 number 1350. A time trigger, a time condition or a schedule
then fails. As a duration it counts seconds, so `for: 5:00` is five minutes while `for: "5:00"`
is five hours; that is a warning. A bare three-part duration means the same either way.
"""

from collections.abc import Iterator

from hassay.rules import Problem, Project, rule
from hassay.rules.model import TimeCondition, TimeTrigger
from hassay.rules.times.short_duration import durations
from hassay.source.nodes import Node


@rule("bare-time", tier=0)
def check(project: Project) -> Iterator[Problem]:
    for node in _times_of_day(project):
        if node.bare and ":" in node.bare and isinstance(node.value, int):
            message = f"YAML reads a bare {node.bare} as the number {node.value}, not as a time"
            yield Problem(node, message, f'write "{node.bare}" in quotes')
    for node in durations(project):
        if node.bare and node.bare.count(":") == 1:
            yield Problem(
                node,
                f"a bare {node.bare} is minutes and seconds, but in quotes it is hours and minutes",
                'write all three parts in quotes: "HH:MM:SS"',
                severity="warning",
            )


def _times_of_day(project: Project) -> Iterator[Node]:
    for routine in project.routines:
        for part in routine.walk():
            if isinstance(part, TimeTrigger):
                yield from (moment.node for moment in part.at)
            elif isinstance(part, TimeCondition):
                yield from (moment.node for moment in (part.after, part.before) if moment)
            if part.action.text in ("input_datetime.set_datetime", "time.set_value"):
                yield part.data["time"]
    configuration = project.configuration
    for _, schedule in configuration.named("schedule"):
        yield from (node[key] for node in schedule.walk() for key in ("from", "to"))
    for _, helper in configuration.named("input_datetime"):
        yield helper["initial"]
    for sensor in configuration.listed("binary_sensor"):
        if sensor["platform"].text == "tod":
            yield from (sensor["after"], sensor["before"])
