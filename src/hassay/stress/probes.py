"""A fault to try, and what is kept when it shows."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hassay.findings.messages import without_python
from hassay.logic.parts import Part
from hassay.logic.routines import Routine
from hassay.protocol import Call
from hassay.report.text import gist
from hassay.source.nodes import Node
from hassay.stress.cures.rewriting import Cure
from hassay.stress.firings import Firing
from hassay.stress.harm import is_outward
from hassay.stress.parts import PartRunner
from hassay.trials.trial import Result, Trial, Written


@dataclass
class Reproduction:
    rule: str
    at: Node
    message: str
    name: str  # of the test: what should hold
    test: Trial  # ends with the expectation that fails
    entities: list[str] = field(default_factory=list)  # those that come to harm
    routines: list[Routine] = field(default_factory=list)  # the automations to blame
    cures: list[Cure] = field(default_factory=list)  # untried
    company: list[Routine] = field(default_factory=list)  # the automations that it showed among
    alike: list[tuple[Node, str]] = field(default_factory=list)  # other places of the same fault
    advice: str | None = None  # of the first cure that came through its trials

    @property
    def key(self) -> object:
        """An automation has one finding of a kind, though several triggers may show it."""
        return self.rule, frozenset(self.routines) or self.at.location


@dataclass
class Probe:
    """Something to try, on an automation by way of a firing, or else on a computed entity."""

    rule: str
    judge: Callable[[PartRunner], Reproduction | None]
    firing: Firing | None = None
    entity: str = ""
    company: list[Routine] = field(default_factory=list)  # other automations that have a part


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


def holds(expression: str) -> Written:
    return {"expect_template": f"{{{{ {expression} }}}}"}


def recently(runner: PartRunner, routines: list[Routine], seconds: float) -> str:
    """A template expression: how many of these automations have acted in the last `seconds`."""
    names = [runner.wiring.entity_of(routine) for routine in routines]
    return (
        f"{names} | map('state_attr', 'last_triggered') | select"
        f" | select('ge', now() - timedelta(seconds={seconds:g})) | list | count"
    )


def none_of(runner: PartRunner, routine: Routine, calls: list[Call], result: Result) -> Written:
    """The expectation that they are not made. It leaves out what a cure would leave."""
    others = [call for call in result.calls if runner.maker(call) is not routine]
    taken = {name for call in others for name in (call["action"], *call["entity_id"])}
    outward = list(filter(is_outward, calls))
    actions = {call["action"] for call in outward} - taken
    targets = {n for call in outward for n in call["entity_id"] if runner.wiring.exists(n)} - taken
    if only := sorted(actions or targets):
        return {"expect_calls": [], "only": only}
    first, last = result.states[0], result.states[-1]
    moved = (n for call in calls for n in call["entity_id"] if first.get(n) != last.get(n))
    if kept := {name: first[name] for name in moved}:
        return {"expect": kept}
    return holds(f"{recently(runner, [routine], result.trial.seconds)} == 0")
