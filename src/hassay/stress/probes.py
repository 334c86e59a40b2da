"""A fault to try, and what is kept when it shows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from hassay.findings.messages import without_python
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.report.text import gist
from hassay.source.nodes import Node
from hassay.trials.runner import TrialRunner
from hassay.trials.trial import Trial


@dataclass
class Reproduction:
    rule: str
    at: Node
    message: str
    cure: str
    name: str  # of the test: what should hold
    test: Trial  # ends with the expectation that fails
    entities: list[str] = field(default_factory=list)  # those that come to harm
    routines: list[Routine] = field(default_factory=list)  # those to blame
    is_minor: bool = False


@dataclass
class Probe:
    """Something to try. `optional` names the starting states that it may not need."""

    rule: str
    judge: Callable[[TrialRunner], Reproduction | None]
    optional: Iterable[str] = ()
    subject: str = ""  # what it is tried on, unless that is an automation


def title(routine: Routine) -> str:
    return f'"{routine.name}"'


def in_brief(error: str) -> str:
    return without_python(gist(error))


def described(routine: Routine) -> str:
    return f"{title(routine)} at {routine.heading.location}"


def place(routine: Routine, part: Part | None) -> Node:
    """A line of the routine's own file, though the part may be in a blueprint or a script."""
    is_own = part and part.node.location.file == routine.heading.location.file
    return part.node if part and is_own else routine.heading


def recently(runner: TrialRunner, routines: list[Routine], seconds: float) -> str:
    """A template expression: how many of these automations have acted in the last `seconds`."""
    names = [runner.wiring.entity_of(routine) for routine in routines]
    return (
        f"{names} | map('state_attr', 'last_triggered') | select"
        f" | select('ge', now() - timedelta(seconds={seconds:g})) | list | count"
    )
